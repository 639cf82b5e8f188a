//! MCP itself: a message in, a reply out, whatever carries them.

mod blocks;
mod completion;
mod describe;
mod envelope;
mod input;
mod listen;
mod listings;
mod mirror;
mod progress;
mod prompts;
mod reply;
mod resources;
mod revision;
mod rpc_error;
mod tasks;
mod tool_result;
mod tools;
mod trace;
mod uri;

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use hyper::HeaderMap;
use serde_json::{json, value::RawValue};
use uuid::Uuid;

pub use envelope::{Capabilities, Peek};
pub use listings::Listings;
pub use progress::Progress;
pub use reply::{Body, Reply};
pub use revision::Revision;
pub use rpc_error::RpcError;

use crate::{Call, Caller, Server, loaded::Loaded, transport::Share};
use envelope::{Envelope, Params};
use listings::List;
use tool_result::ToolResult;

/// The largest message, in bytes.
pub const MAX_MESSAGE_BYTES: usize = 4 << 20;
const MAX_BATCH: usize = 32;
/// A request that waits for something to happen ends after this, so that its token is checked again.
const MAX_WAIT: Duration = Duration::from_secs(3600);

/// What a transport knows about a message.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub server: &'a Server,
    pub loaded: &'a Arc<Loaded>,
    pub caller: &'a Arc<Caller>,
    pub request_id: Uuid,
    /// Absent on stdio.
    pub headers: Option<&'a HeaderMap>,
    pub share: Option<&'a Share>,
    /// The revision of a message that names none.
    pub assumed: Revision,
    pub can_stream: bool,
}

/// A well-formed request of a known revision.
struct Request<'a> {
    exchange: Exchange<'a>,
    id: &'a RawValue,
    revision: Revision,
    bytes: usize,
    params: Params<'a>,
}

/// Answers one message, or one batch.
pub async fn respond(exchange: Exchange<'_>, body: &[u8]) -> Reply {
    let Ok(text) = simdutf8::basic::from_utf8(body) else {
        return Reply::refusal(&RpcError::parse("the body is not UTF-8"));
    };
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    if text.starts_with('[') {
        return Box::pin(batch(exchange, text))
            .await
            .unwrap_or_else(|error| Reply::refusal(&error));
    }
    single(exchange, text).await
}

async fn single(exchange: Exchange<'_>, text: &str) -> Reply {
    let (id, method, params) = match Envelope::parse(text) {
        Ok(Envelope::Request { id, method, params }) => (id, method, params),
        Ok(Envelope::Notice) => {
            let revision = Revision::of_transport(&exchange);
            return revision.map_or_else(|error| Reply::refusal(&error), |_| Reply::ACCEPTED);
        }
        Err((id, error)) => return Reply::error(id, Revision::LATEST, &error),
    };
    let revision = match Revision::of(&exchange, &method, &params) {
        Ok(revision) => revision,
        Err(error) => return Reply::error(Some(id), Revision::LATEST, &error),
    };
    let request = Request { exchange, id, revision, bytes: text.len(), params };
    dispatch(&method, request)
        .await
        .unwrap_or_else(|error| Reply::error(Some(id), revision, &error))
}

async fn dispatch(method: &str, request: Request<'_>) -> Result<Reply, RpcError> {
    let offer = &request.exchange.loaded.listings.offer;
    mirror::check_method(method, &request)?;
    if !request.revision.has(method) || !offer.covers(method) {
        return Err(RpcError::method_not_found(method));
    }
    mirror::check_name(method, &request)?;
    // The rarer methods are boxed, so that their state is not part of every call's future.
    match method {
        "tools/call" => tools::call(request).await,
        "tools/list" => listings::page(List::Tools, &request),
        "resources/list" => listings::page(List::Resources, &request),
        "resources/templates/list" => listings::page(List::Templates, &request),
        "prompts/list" => listings::page(List::Prompts, &request),
        "initialize" | "server/discover" => Ok(listings::introduction(&request)),
        "ping" => Ok(request.complete(&json!({}))),
        "resources/read" => Box::pin(resources::read(request)).await,
        "prompts/get" => Box::pin(prompts::get(request)).await,
        "completion/complete" => Box::pin(completion::complete(request)).await,
        "subscriptions/listen" => listen::listen(&request),
        "tasks/get" => Box::pin(tasks::get(request)).await,
        "tasks/result" => Box::pin(tasks::result(request)).await,
        "tasks/update" => Box::pin(tasks::update(request)).await,
        "tasks/cancel" => Box::pin(tasks::cancel(request)).await,
        _ => Err(RpcError::method_not_found(method)),
    }
}

async fn batch(exchange: Exchange<'_>, text: &str) -> Result<Reply, RpcError> {
    let messages: Vec<&RawValue> = serde_json::from_str(text).map_err(RpcError::parse)?;
    if !Revision::of_transport(&exchange)?.has_batches() {
        return Err(RpcError::invalid_request(
            "only revision 2025-03-26 has batches; send one message",
        ));
    }
    if messages.is_empty() || messages.len() > MAX_BATCH {
        return Err(RpcError::invalid_request(format!("a batch holds 1 to {MAX_BATCH} messages")));
    }
    let exchange = Exchange { can_stream: false, ..exchange };
    Ok(Reply::batch(join_all(messages.iter().map(|message| single(exchange, message.get()))).await))
}

impl Exchange<'_> {
    /// Whether the token still gives what it gave when a long request began.
    async fn still_stands(self) -> bool {
        let (Some(authenticator), Some(headers)) =
            (&self.server.0.settings.authenticator, self.headers)
        else {
            return true;
        };
        let now = crate::access::authenticate(&**authenticator, headers).await;
        now.is_ok_and(|caller| caller.scopes == self.caller.scopes)
    }
}

impl Request<'_> {
    /// What a handler will know of this request.
    fn call(&self, method: &'static str) -> Call {
        Call {
            server: self.exchange.server.clone(),
            loaded: self.exchange.loaded.clone(),
            caller: self.exchange.caller.clone(),
            request_id: self.exchange.request_id,
            method,
            request_bytes: self.bytes,
            revision: self.revision,
            capabilities: self.params.meta.capabilities.unwrap_or_default(),
            round: None,
            progress: None,
            idempotency_key: None,
            _share: self.exchange.share.cloned(),
            trace: self.trace(method),
        }
    }

    fn complete(&self, result: &impl serde::Serialize) -> Reply {
        Reply::result(self.id, self.revision.frame(self.exchange.loaded, "complete", result))
    }
}
