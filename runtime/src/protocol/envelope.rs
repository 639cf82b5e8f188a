//! A JSON-RPC message, read in one pass that borrows from the body.

use std::{borrow::Cow, ops::Deref};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, value::RawValue};

use super::RpcError;
use crate::present;

#[expect(
    clippy::large_enum_variant,
    reason = "it is taken apart at once, and nearly always a request"
)]
pub enum Envelope<'a> {
    Request {
        id: &'a RawValue,
        method: Text<'a>,
        params: Params<'a>,
    },
    /// A notification or a response. A stateless server has nothing to do for either.
    Notice,
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a JSON-RPC message")]
struct Message<'a> {
    #[serde(borrow)]
    jsonrpc: Text<'a>,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<Text<'a>>,
    #[serde(borrow)]
    params: Option<Params<'a>>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

/// The parameters of every method. Those of the rarer ones stay unread until they are needed.
#[derive(Default, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    bound(deserialize = "'de: 'a"),
    expecting = "an object of parameters"
)]
pub struct Params<'a> {
    #[serde(rename = "_meta", deserialize_with = "or_default")]
    pub meta: Meta<'a>,
    pub name: Option<Text<'a>>,
    pub uri: Option<Text<'a>>,
    pub task_id: Option<Text<'a>>,
    pub cursor: Option<Text<'a>>,
    pub protocol_version: Option<Text<'a>>,
    pub request_state: Option<Text<'a>>,
    pub arguments: Option<Map<String, Value>>,
    pub task: Option<IgnoredAny>,
    pub input_responses: Option<&'a RawValue>,
    pub notifications: Option<&'a RawValue>,
    #[serde(rename = "ref")]
    pub reference: Option<&'a RawValue>,
    pub argument: Option<&'a RawValue>,
    pub context: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub version: Option<Text<'a>>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub capabilities: Option<Capabilities>,
    #[serde(rename = "progressToken")]
    pub progress_token: Option<&'a RawValue>,
    #[serde(rename = "Idempotency-Key", alias = "idempotency-key", alias = "idempotencyKey")]
    pub idempotency_key: Option<Text<'a>>,
    pub traceparent: Option<&'a RawValue>,
    pub tracestate: Option<&'a RawValue>,
}

/// The client capabilities that change an answer.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, expecting = "an object of capabilities")]
pub struct Capabilities {
    pub sampling: Option<IgnoredAny>,
    pub roots: Option<IgnoredAny>,
    elicitation: Option<Elicitation>,
    extensions: Option<Extensions>,
}

#[derive(Clone, Copy, Deserialize)]
struct Elicitation {
    form: Option<IgnoredAny>,
    url: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/tasks")]
    tasks: Option<IgnoredAny>,
}

impl Capabilities {
    /// An `elicitation` that names no mode means forms.
    pub fn forms(self) -> bool {
        self.elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
    }

    pub fn tasks(self) -> bool {
        self.extensions.is_some_and(|extensions| extensions.tasks.is_some())
    }
}

/// As much of a message as can be read whatever its parameters are.
#[derive(Deserialize)]
pub struct Peek<'a> {
    #[serde(borrow)]
    pub jsonrpc: Option<Text<'a>>,
    #[serde(borrow, default, deserialize_with = "present")]
    pub id: Option<&'a RawValue>,
    #[serde(borrow)]
    pub method: Option<Text<'a>>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
}

type Fault<'a> = (Option<&'a RawValue>, RpcError);

impl<'a> Envelope<'a> {
    /// Reads a message. An error comes with the request's id, if that much can be read.
    pub fn parse(text: &'a str) -> Result<Self, Fault<'a>> {
        let message: Message = match serde_json::from_str(text) {
            Ok(message) => message,
            Err(error) => return diagnose(text, &error),
        };
        let id = message.id.filter(|id| is_id(id));
        let invalid = |why| Err((id, RpcError::invalid_request(why)));
        match (message.method, id) {
            _ if !text.starts_with('{') => invalid("a message is a JSON object"),
            _ if &*message.jsonrpc != "2.0" => invalid("`jsonrpc` must be \"2.0\""),
            (Some(method), Some(id)) => {
                Ok(Self::Request { id, method, params: message.params.unwrap_or_default() })
            }
            (Some(_), None) if message.id.is_some() => {
                invalid("`id` must be a string or an integer")
            }
            (None, _) if message.result.is_none() && message.error.is_none() => {
                invalid("`method` is missing")
            }
            _ => Ok(Self::Notice),
        }
    }
}

/// Tells bad JSON from a bad request, and that from bad parameters.
///
/// Parameters can be valid JSON and still unreadable: too deep, or with half a surrogate pair.
/// Their error keeps the id, without which a stdio client would wait for ever.
fn diagnose<'a>(text: &'a str, error: &serde_json::Error) -> Result<Envelope<'a>, Fault<'a>> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| (None, RpcError::parse(error)))?;
    let peek = serde_json::from_str::<Peek>(text).ok().filter(|_| text.starts_with('{'));
    let id = peek.as_ref().and_then(|peek| peek.id).filter(|id| is_id(id));
    match peek {
        Some(Peek { jsonrpc: Some(_), method: Some(_), params: Some(_), id: given }) => {
            given.map_or(Ok(Envelope::Notice), |_| Err((id, RpcError::malformed_params(error))))
        }
        _ => Err((id, RpcError::invalid_request(error))),
    }
}

fn is_id(id: &RawValue) -> bool {
    id.get().starts_with('"') || id.get().bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

fn or_default<'de, D: serde::Deserializer<'de>, T: Default + Deserialize<'de>>(
    field: D,
) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

/// A parameter that its method must have.
pub fn required<'p>(name: &str, parameter: &'p Option<Text>) -> Result<&'p str, RpcError> {
    parameter.as_deref().ok_or_else(|| RpcError::malformed_params(format!("`{name}` is missing")))
}

/// Reads a parameter that was left unread. An absent one reads as `null`.
pub fn read<'a, T: Deserialize<'a>>(
    name: &str,
    parameter: Option<&'a RawValue>,
) -> Result<T, RpcError> {
    serde_json::from_str(parameter.map_or("null", RawValue::get))
        .map_err(|error| RpcError::malformed_params(format!("`{name}`: {error}")))
}
