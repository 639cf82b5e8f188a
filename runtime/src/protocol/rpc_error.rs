//! JSON-RPC errors, each with the HTTP status that the specification gives it.

use std::fmt::Display;

use hyper::StatusCode;
use serde::Serialize;
use serde_json::{Value, json};
use toolcast_manifest::{REVISIONS, RuntimeCode};

use crate::{Error, route::StepUp};

/// A message may quote the request, which can be megabytes long.
const MAX_MESSAGE: usize = 4000;

#[derive(Debug, Serialize)]
pub struct RpcError {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Value>>,
    #[serde(skip)]
    pub status: StatusCode,
    /// The scopes that a 403 asks for.
    #[serde(skip)]
    pub step_up: Option<String>,
}

impl RpcError {
    pub fn new(code: i32, status: StatusCode, mut message: String) -> Self {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE));
        Self { code, message, data: None, status, step_up: None }
    }

    pub fn with(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }

    pub fn parse(why: impl Display) -> Self {
        Self::new(-32700, StatusCode::BAD_REQUEST, format!("Parse error: {why}"))
    }

    pub fn invalid_request(why: impl Display) -> Self {
        Self::refused(StatusCode::BAD_REQUEST, format!("Invalid request: {why}"))
    }

    /// A request that is turned away before it is read.
    pub fn refused(status: StatusCode, message: impl Into<String>) -> Self {
        Self::new(-32600, status, message.into())
    }

    pub fn method_not_found(method: &str) -> Self {
        Self::new(-32601, StatusCode::NOT_FOUND, format!("Method not found: {method}"))
    }

    /// Parameters that do not have the method's shape.
    pub fn malformed_params(why: impl Display) -> Self {
        Self::new(-32602, StatusCode::BAD_REQUEST, format!("Invalid params: {why}"))
    }

    /// Well-formed parameters that name nothing, or nothing valid.
    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(-32602, StatusCode::OK, message.into())
    }

    pub fn header_mismatch(header: &str) -> Self {
        let message =
            format!("Header mismatch: {header} is missing or malformed, or differs from the body");
        Self::new(-32020, StatusCode::BAD_REQUEST, message)
    }

    /// `required` is a client capabilities object.
    pub fn missing_capability(required: Value) -> Self {
        let message = format!("This request needs the client capability {required}");
        Self::new(-32021, StatusCode::BAD_REQUEST, message)
            .with(json!({ "requiredCapabilities": required }))
    }

    pub fn unsupported_version(requested: &str) -> Self {
        let error =
            Self::new(-32022, StatusCode::BAD_REQUEST, "Unsupported protocol version".into());
        error.with(json!({ "supported": REVISIONS, "requested": requested }))
    }
}

impl From<StepUp> for RpcError {
    fn from(StepUp(scopes): StepUp) -> Self {
        let scopes = scopes.join(" ");
        let error = Self::refused(
            StatusCode::FORBIDDEN,
            format!("Insufficient scope: authorise again with {scopes}"),
        );
        Self {
            step_up: Some(scopes.clone()),
            ..error.with(json!({ "error": "insufficient_scope", "scope": scopes }))
        }
    }
}

/// A handler's error, for the methods whose results cannot hold one.
impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        let is_the_callers =
            error.is(RuntimeCode::InvalidArguments) || error.is(RuntimeCode::NotFound);
        Self::new(
            if is_the_callers { -32602 } else { -32603 },
            StatusCode::OK,
            error.message().into(),
        )
        .with(error.to_json())
    }
}
