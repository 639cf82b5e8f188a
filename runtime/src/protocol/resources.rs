//! `resources/read`.

use hyper::StatusCode;
use serde_json::{Value, json};
use toolcast_manifest::{Handler, RuntimeCode};

use super::{Reply, Request, RpcError, blocks, envelope::required, input, uri};
use crate::{Block, Payload, arguments::Source, product::Output, route::Route};

pub async fn read(request: Request<'_>) -> Result<Reply, RpcError> {
    let (loaded, revision) = (request.exchange.loaded, request.revision);
    let wanted = required("uri", &request.params.uri)?;
    let not_found = |message: &str, mut data: Value| {
        data["uri"] = wanted.into();
        RpcError::new(revision.resource_not_found_code(), StatusCode::OK, message.into()).with(data)
    };
    let candidates = loaded.resources().flat_map(|(resource, route)| {
        let templates = [&resource.uri].into_iter().chain(&resource.aliases);
        templates.filter_map(move |template| {
            Some((uri::specificity(template), uri::variables(template, wanted)?, resource, route))
        })
    });
    let best = candidates.max_by_key(|(specificity, ..)| *specificity);
    let (_, variables, resource, route) =
        best.ok_or_else(|| not_found("Resource not found", json!({})))?;

    let (operation, arguments) = (&resource.operation, Value::Object(variables));
    let mut call = request.call("resources/read");
    let authorised = Route::authorise(operation, &call)?;
    call.round = input::round(route, operation, &arguments, &request)?;
    let blocks = match route.run(authorised, operation, &call, arguments, Source::Text).await {
        Ok(Output::Json(json)) => {
            let payload = Payload::Text(json.into());
            vec![Block::Resource { uri: None, mime_type: "application/json".into(), payload }]
        }
        Ok(Output::Content(content)) => content,
        Ok(Output::Messages(messages)) => {
            messages.0.into_iter().map(|message| message.content).collect()
        }
        Err(error) if error.is(RuntimeCode::NotFound) => {
            return Err(not_found(error.message(), error.to_json()));
        }
        Err(error) => {
            return input::interrupted(request.id, &call, &error).ok_or_else(|| error.into());
        }
    };
    let contents = blocks
        .into_iter()
        .map(|block| blocks::contents(block, wanted, resource.mime_type.as_deref()));
    let is_static = matches!(operation.handler, Handler::Text(_) | Handler::Base64(_));
    let ttl_ms = if is_static { loaded.listings.offer.ttl_ms() } else { 0 };
    let result = Value::from_iter([("contents", Value::from_iter(contents))]);
    Ok(request.complete(&revision.cacheable(result, ttl_ms, "private")))
}
