//! What goes back to the client.

use bytes::Bytes;
use futures_util::stream::BoxStream;
use hyper::StatusCode;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::{Revision, RpcError};

/// Room for a small result, so that writing one allocates once.
const USUAL_BYTES: usize = 1024;

pub struct Reply {
    pub status: StatusCode,
    /// The scopes that a 403 asks for.
    pub step_up: Option<String>,
    pub body: Body,
}

/// Messages are JSON on one line.
pub enum Body {
    Empty,
    Message(Vec<u8>),
    /// One message: its own start, and an end that is shared between requests and never copied.
    Shared(Vec<u8>, Bytes),
    /// Notifications, and then the response.
    Stream(BoxStream<'static, Vec<u8>>),
}

impl Reply {
    pub const ACCEPTED: Self =
        Self { status: StatusCode::ACCEPTED, step_up: None, body: Body::Empty };

    pub fn result(id: &RawValue, result: impl Serialize) -> Self {
        Self::written(id, |message| write(message, result))
    }

    /// The result is what `write` appends.
    pub fn written(id: &RawValue, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut message = start(id);
        write(&mut message);
        message.push(b'}');
        Self::ok(Body::Message(message))
    }

    /// A result that [`end`] serialised earlier.
    pub fn shared(id: &RawValue, end: &Bytes) -> Self {
        Self::ok(Body::Shared(start(id), end.clone()))
    }

    pub fn stream(messages: BoxStream<'static, Vec<u8>>) -> Self {
        Self::ok(Body::Stream(messages))
    }

    pub fn error(id: Option<&RawValue>, revision: Revision, error: &RpcError) -> Self {
        #[derive(Serialize)]
        struct Failure<'a> {
            jsonrpc: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            id: Option<&'a RawValue>,
            error: &'a RpcError,
        }
        // Clients of the older revisions read a JSON-RPC error only from a 200.
        let status = if revision.is_modern() || error.step_up.is_some() {
            error.status
        } else {
            StatusCode::OK
        };
        let body = Body::Message(to_json(Failure { jsonrpc: "2.0", id, error }));
        Self { status, step_up: error.step_up.clone(), body }
    }

    /// An error that belongs to no request.
    pub fn refusal(error: &RpcError) -> Self {
        Self::error(None, Revision::LATEST, error)
    }

    pub fn batch(replies: Vec<Self>) -> Self {
        // A client that steps up sends the whole batch again, so only one in which nothing ran can be a 403.
        let step_up = replies.iter().map(|reply| reply.step_up.clone()).collect::<Option<Vec<_>>>();
        let messages: Vec<Vec<u8>> =
            replies.into_iter().filter_map(|reply| reply.body.into_message()).collect();
        if messages.is_empty() {
            return Self::ACCEPTED;
        }
        let body = Body::Message([&b"["[..], &messages.join(&b','), b"]"].concat());
        let Some(asked) = step_up else { return Self::ok(body) };
        let scopes: std::collections::BTreeSet<&str> =
            asked.iter().flat_map(|scopes| scopes.split(' ')).collect();
        Self {
            status: StatusCode::FORBIDDEN,
            step_up: Some(Vec::from_iter(scopes).join(" ")),
            body,
        }
    }

    fn ok(body: Body) -> Self {
        Self { status: StatusCode::OK, step_up: None, body }
    }
}

impl Body {
    /// The message of a body that is one message.
    pub fn into_message(self) -> Option<Vec<u8>> {
        match self {
            Self::Message(message) => Some(message),
            Self::Shared(start, end) => Some([&start, &end[..]].concat()),
            Self::Empty | Self::Stream(_) => None,
        }
    }
}

pub fn notification(method: &str, params: Value) -> Vec<u8> {
    to_json(json!({ "jsonrpc": "2.0", "method": method, "params": params }))
}

/// A response from its result on.
pub fn end(result: impl Serialize) -> Vec<u8> {
    let mut message = to_json(result);
    message.push(b'}');
    message
}

/// A response up to its result.
fn start(id: &RawValue) -> Vec<u8> {
    let mut message = Vec::with_capacity(USUAL_BYTES);
    for part in [r#"{"jsonrpc":"2.0","id":"#, id.get(), r#","result":"#] {
        message.extend(part.as_bytes());
    }
    message
}

fn to_json(value: impl Serialize) -> Vec<u8> {
    let mut json = Vec::new();
    write(&mut json, value);
    json
}

pub fn write(buffer: &mut Vec<u8>, value: impl Serialize) {
    serde_json::to_writer(buffer, &value).expect("the protocol's own types have only string keys");
}

/// Appends `object` up to where one more member would start.
pub fn write_open_object(buffer: &mut Vec<u8>, object: impl Serialize) {
    write(buffer, object);
    buffer.pop();
    if buffer.last() != Some(&b'{') {
        buffer.push(b',');
    }
}
