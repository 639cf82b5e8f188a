//! `prompts/get`.

use serde_json::{Value, json};
use toolcast_manifest::Prompt;

use super::{Reply, Request, RpcError, blocks, envelope::required, input};
use crate::{Error, arguments::Source, loaded::Loaded, product::Output, route::Route};

pub async fn get(mut request: Request<'_>) -> Result<Reply, RpcError> {
    let mut arguments = request.params.arguments.take().unwrap_or_default();
    let (Prompt { operation }, route) =
        find(request.exchange.loaded, required("name", &request.params.name)?)?;
    // A client's form sends the optional arguments that were left blank.
    arguments.retain(|name, value| value != "" || operation.requires(name));
    let arguments = Value::Object(arguments);

    let mut call = request.call("prompts/get");
    let authorised = Route::authorise(operation, &call)?;
    call.round = input::round(route, operation, &arguments, &request)?;
    let messages = match route.run(authorised, operation, &call, arguments, Source::Text).await {
        Ok(Output::Messages(messages)) => messages.0.into_iter(),
        Ok(_) => return Err(Error::internal("a prompt did not answer with messages").into()),
        Err(error) => {
            return input::interrupted(request.id, &call, &error).ok_or_else(|| error.into());
        }
    };
    let messages = messages.map(|message| {
        json!({ "role": message.role, "content": blocks::block(message.content, request.revision, &operation.name) })
    });
    Ok(request.complete(
        &json!({ "description": operation.description, "messages": Value::from_iter(messages) }),
    ))
}

pub fn find<'l>(loaded: &'l Loaded, name: &str) -> Result<(&'l Prompt, &'l Route), RpcError> {
    loaded.prompt(name).ok_or_else(|| RpcError::invalid_params(format!("Unknown prompt: {name}")))
}
