//! `tools/call`.

use std::{
    borrow::Cow,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::{Value, value::RawValue};
use toolcast_manifest::Effect;

use super::{
    Progress, Reply, Request, RpcError, ToolResult, envelope::required, input, mirror, tasks,
};
use crate::{
    Call, Result, Server,
    arguments::Source,
    route::{Authorised, Route},
};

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
    let work = Box::pin(run(request.id.to_owned(), call, authorised, index, arguments, as_task));

    let server = request.exchange.server;
    Ok(match (stream, outlives_client) {
        (None, false) => work.await,
        (None, true) => Detachable(Some(work), Cow::Borrowed(server)).await,
        (Some(stream), false) => stream.until(work).await,
        (Some(stream), true) => {
            stream.until(Detachable(Some(work), Cow::Owned(server.clone()))).await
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
