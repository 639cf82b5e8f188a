//! `tools/call`.

use std::{
    borrow::Cow,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, future::BoxFuture};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, value::RawValue};
use toolcast_manifest::{Effect, Handler, Operation};

use super::{
    Progress, Reply, Request, Revision, RpcError, blocks, envelope::required, input, mirror, tasks,
};
use crate::{
    Call, Error, Result, Server,
    arguments::Source,
    product::Output,
    route::{Authorised, Route},
};

/// What a response holds besides its result's JSON, rounded up.
const FRAME_BYTES: usize = 256;
const MAX_KEY: usize = 255;

pub async fn call(mut request: Request<'_>) -> Result<Reply, RpcError> {
    let loaded = request.exchange.loaded;
    let arguments = Value::Object(request.params.arguments.take().unwrap_or_default());
    let name = required("name", &request.params.name)?;
    let index = loaded
        .find_tool(name)
        .ok_or_else(|| RpcError::invalid_params(format!("Unknown tool: {name}")))?;
    let (tool, route) = loaded.tool(index);
    mirror::check_params(&loaded.listings.mirrored[index], &arguments, &request)?;
    let mut call = request.call("tools/call");
    let (index, arguments) =
        route.passed_on(&tool.operation, &call, &arguments).unwrap_or((index, arguments));
    let (tool, route) = loaded.tool(index);
    let authorised = Route::authorise(&tool.operation, &call)?;
    let as_task = tasks::is_wanted(tool, &request)?;
    call.round = input::round(route, &tool.operation, &arguments, &request)?;

    let token =
        request.params.meta.progress_token.filter(|_| tool.progress && request.exchange.can_stream);
    let (progress, stream) = token.map(Progress::channel).unzip();
    call.progress = progress;
    if tool.effect != Effect::Read {
        call.idempotency_key = idempotency_key(&request)?;
    }
    // Before 2026-07-28, a lost connection is not a cancellation. Nor is it ever for a call that is
    // accounted for: its retry must find a result, and its usage must be counted.
    let outlives_client = request.exchange.headers.is_some()
        && (!request.revision.is_modern() || route.is_accounted(&call));
    let work = run(request.id.to_owned(), call, authorised, index, arguments, as_task);

    let server = request.exchange.server;
    Ok(match (stream, outlives_client) {
        (None, false) => work.await,
        (None, true) => Detachable(Some(Box::pin(work)), Cow::Borrowed(server)).await,
        (Some(stream), false) => stream.until(Box::pin(work)).await,
        (Some(stream), true) => {
            stream.until(Detachable(Some(Box::pin(work)), Cow::Owned(server.clone()))).await
        }
    })
}

/// The key in `_meta`, or else in the `Idempotency-Key` header.
fn idempotency_key(request: &Request) -> Result<Option<String>, RpcError> {
    let header = request.exchange.headers.and_then(|headers| headers.get("idempotency-key"));
    let in_header = header.map(|key| key.to_str().unwrap_or_default());
    let Some(key) = request.params.meta.idempotency_key.as_deref().or(in_header) else {
        return Ok(None);
    };
    if !(1..=MAX_KEY).contains(&key.len()) || !key.is_ascii() {
        return Err(RpcError::malformed_params(format!(
            "an idempotency key is 1 to {MAX_KEY} ASCII characters"
        )));
    }
    // The header's draft standard puts the key in quotes, and most clients do not.
    Ok(Some(key.trim_matches('"').into()))
}

async fn run(
    id: Box<RawValue>,
    call: Call,
    authorised: Authorised,
    index: usize,
    arguments: Value,
    as_task: bool,
) -> Reply {
    let (tool, route) = call.loaded.tool(index);
    let outcome = route.run(authorised, &tool.operation, &call, arguments, Source::Json).await;
    match outcome.as_ref().err().and_then(|error| input::interrupted(&id, &call, error)) {
        Some(reply) => reply,
        None if as_task => tasks::created(&id, &call, tool, outcome),
        None => ToolResult::new(outcome, &tool.operation, call.revision).reply(&id, &call),
    }
}

/// A tool's result, failed or not, in a revision's shape.
pub enum ToolResult {
    /// JSON, which is sent both as text and as structured content.
    Json {
        json: Box<RawValue>,
        wrapped: bool,
    },
    Blocks(Vec<Value>),
    Failure(Value),
}

impl ToolResult {
    pub fn new(outcome: Result<Output>, operation: &Operation, revision: Revision) -> Self {
        match outcome {
            Ok(Output::Json(json)) => {
                // A declared output is wrapped by its schema, so that every value it admits is wrapped alike.
                // A binding may answer with an object of its own in its place.
                let is_object = || match &operation.output_schema {
                    Some(schema) if !matches!(operation.handler, Handler::Http(_)) => {
                        schema["type"] == "object"
                    }
                    _ => json.get().starts_with('{'),
                };
                Self::Json { wrapped: revision.wraps_results() && !is_object(), json }
            }
            Ok(Output::Content(content)) => Self::Blocks(
                content
                    .into_iter()
                    .map(|block| blocks::block(block, revision, &operation.name))
                    .collect(),
            ),
            Ok(Output::Messages(_)) => {
                Self::Failure(Error::internal("a tool answered with messages").to_json())
            }
            Err(error) => Self::Failure(error.to_json()),
        }
    }

    pub fn reply(&self, id: &RawValue, call: &Call) -> Reply {
        let json_bytes = if let Self::Json { json, .. } = self { json.get().len() } else { 0 };
        // The text is the JSON again, and escaping adds about a quarter.
        let size = FRAME_BYTES + json_bytes * 9 / 4;
        Reply::sized_result(id, size, call.revision.frame(&call.loaded, "complete", self))
    }
}

impl Serialize for ToolResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(tag = "type", rename = "text")]
        struct Text<'a> {
            text: &'a str,
        }
        #[derive(Serialize)]
        struct Wrapped<'a> {
            result: &'a RawValue,
        }

        let mut result = serializer.serialize_map(None)?;
        match self {
            Self::Json { json, wrapped } => {
                result.serialize_entry("content", &[Text { text: json.get() }])?;
                match wrapped {
                    true => {
                        result.serialize_entry("structuredContent", &Wrapped { result: json })?
                    }
                    false => result.serialize_entry("structuredContent", json)?,
                }
            }
            Self::Blocks(blocks) => result.serialize_entry("content", blocks)?,
            Self::Failure(error) => {
                result.serialize_entry("content", &[Text { text: &error.to_string() }])?;
                result.serialize_entry("structuredContent", error)?;
                result.serialize_entry("isError", &true)?;
            }
        }
        result.end()
    }
}

/// Work that goes on by itself if it is dropped unfinished. It spawns nothing otherwise.
struct Detachable<'s>(Option<BoxFuture<'static, Reply>>, Cow<'s, Server>);

impl Future for Detachable<'_> {
    type Output = Reply;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Reply> {
        let reply = ready!(
            self.0.as_mut().expect("a finished future is not polled").as_mut().poll(context)
        );
        self.0 = None;
        Poll::Ready(reply)
    }
}

impl Drop for Detachable<'_> {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let delays_stop = self.1.0.changes.subscribe();
            runtime.spawn(work.map(move |_| drop(delays_stop)));
        }
    }
}
