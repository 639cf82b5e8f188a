//! Headers that repeat part of the body. A proxy may route on them, so they must agree with it.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{
    HeaderMap,
    header::{AsHeaderName, HeaderName},
};
use serde_json::Value;

use super::{Exchange, Request, RpcError};

static VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
static METHOD: HeaderName = HeaderName::from_static("mcp-method");
static NAME: HeaderName = HeaderName::from_static("mcp-name");

pub fn version<'a>(exchange: &Exchange<'a>) -> Result<Option<&'a str>, RpcError> {
    exchange.headers.map_or(Ok(None), |headers| single(headers, &VERSION, "MCP-Protocol-Version"))
}

/// Checks `Mcp-Method`.
pub fn check_method(method: &str, request: &Request) -> Result<(), RpcError> {
    let Some(headers) = mirrored(request) else { return Ok(()) };
    let agrees = single(headers, &METHOD, "Mcp-Method")? == Some(method);
    if agrees { Ok(()) } else { Err(RpcError::header_mismatch("Mcp-Method")) }
}

/// Checks `Mcp-Name`.
pub fn check_name(method: &str, request: &Request) -> Result<(), RpcError> {
    let Some(headers) = mirrored(request) else { return Ok(()) };
    let name = match method {
        "tools/call" | "prompts/get" => &request.params.name,
        "resources/read" => &request.params.uri,
        "tasks/get" | "tasks/update" | "tasks/cancel" => &request.params.task_id,
        _ => return Ok(()),
    };
    let agrees = decoded(headers, &NAME, "Mcp-Name")?.as_deref() == name.as_deref();
    if agrees { Ok(()) } else { Err(RpcError::header_mismatch("Mcp-Name")) }
}

/// Checks the `Mcp-Param-*` headers of a tool.
pub fn check_params(
    params: &[Param],
    arguments: &Value,
    request: &Request,
) -> Result<(), RpcError> {
    let Some(headers) = mirrored(request) else { return Ok(()) };
    for Param { header, path } in params {
        // Text in an object's place is parsed later, and could hold a value that no header showed.
        let value = path.iter().try_fold(arguments, |parent, name| match parent {
            Value::String(_) => None,
            _ => Some(&parent[name]),
        });
        let agrees = match (decoded(headers, header.as_str(), header)?, value) {
            // A list or an object has no header form. Validation refuses it, and says why.
            (None, Some(Value::Null | Value::Array(_) | Value::Object(_))) => true,
            (Some(sent), Some(Value::String(text))) => sent == *text,
            (Some(sent), Some(Value::Bool(flag))) => sent.parse() == Ok(*flag),
            (Some(sent), Some(Value::Number(number))) => sent.parse().ok() == number.as_f64(),
            _ => false,
        };
        if !agrees {
            return Err(RpcError::header_mismatch(header));
        }
    }
    Ok(())
}

/// An argument that clients mirror in a header.
pub struct Param {
    header: String,
    /// The member names that lead to it.
    path: Vec<String>,
}

impl Param {
    /// Every mirrored argument that `schema`, at `path`, reaches through `properties` alone.
    pub fn all_in(schema: &Value, path: &[String]) -> Vec<Self> {
        let own = schema[toolcast_manifest::keyword::MCP_HEADER].as_str();
        let own = own.map(|name| Self { header: format!("Mcp-Param-{name}"), path: path.into() });
        let fields = schema["properties"].as_object().into_iter().flatten();
        let nested = fields.flat_map(|(name, field)| {
            Self::all_in(field, &[path, std::slice::from_ref(name)].concat())
        });
        own.into_iter().chain(nested).collect()
    }
}

fn mirrored<'a>(request: &Request<'a>) -> Option<&'a HeaderMap> {
    request.exchange.headers.filter(|_| request.revision.is_modern())
}

/// A header's text. One that is repeated could be read differently by a proxy, so it is refused.
fn single<'h>(
    headers: &'h HeaderMap,
    name: impl AsHeaderName,
    label: &str,
) -> Result<Option<&'h str>, RpcError> {
    let mut values = headers.get_all(name).into_iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(text)), None) => Ok(Some(text)),
        _ => Err(RpcError::header_mismatch(label)),
    }
}

fn decoded<'h>(
    headers: &'h HeaderMap,
    name: impl AsHeaderName,
    label: &str,
) -> Result<Option<Cow<'h, str>>, RpcError> {
    let Some(text) = single(headers, name, label)? else { return Ok(None) };
    let Some(encoded) = text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="))
    else {
        return Ok(Some(text.into()));
    };
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(|text| Some(text.into())).ok_or_else(|| RpcError::header_mismatch(label))
}
