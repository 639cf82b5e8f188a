//! How a call fails.

use std::{any::Any, borrow::Cow, fmt};

use serde::Serialize;
use serde_json::{Map, Value};
use toolcast_manifest::RuntimeCode;

/// What a handler returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call: a stable code and a message for the caller, and a cause only for the log.
///
/// `?` turns any other error into `internal_error`, without showing its text to the caller.
///
/// ```
/// # use toolcast_runtime::Error;
/// let error = Error::new("out_of_stock", "That item has sold out.").with("sku", "A-1");
/// assert_eq!(error.code(), "out_of_stock");
/// ```
#[derive(Debug)]
pub struct Error(Box<Inner>);

#[derive(Debug, Serialize)]
struct Inner {
    error: Cow<'static, str>,
    message: String,
    retryable: bool,
    #[serde(flatten)]
    details: Map<String, Value>,
    #[serde(skip)]
    cause: Option<String>,
    #[serde(skip)]
    original: Option<Box<dyn Any + Send + Sync>>,
    #[serde(skip)]
    interruption: Option<Interruption>,
}

/// An end to a call that the protocol answers in a way of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interruption {
    /// The call has questions for the client.
    InputRequired,
    /// The client lacks this capability.
    MissingCapability(&'static str),
}

impl Error {
    /// An error that is not worth retrying. Prefer the generated `ErrorCode`, whose codes are documented.
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self(Box::new(Inner {
            error: code.into(),
            message: message.into(),
            retryable: false,
            details: Map::new(),
            cause: None,
            original: None,
            interruption: None,
        }))
    }

    /// An `internal_error`. The caller sees nothing of `cause`, which is logged.
    pub fn internal(cause: impl fmt::Display + Send + Sync + 'static) -> Self {
        let mut error = Self::of(RuntimeCode::Internal, "The server could not complete the call.");
        error.0.cause = Some(format!("{cause:#}"));
        error.0.original = Some(Box::new(cause));
        error
    }

    /// Says whether the same call may succeed later.
    #[must_use]
    pub fn retryable(mut self, retryable: bool) -> Self {
        self.0.retryable = retryable;
        self
    }

    /// Adds a fact for the caller, such as `resets_at`. It cannot replace one of the three standard members.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        if !["error", "message", "retryable"].contains(&name) {
            self.0.details.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        }
        self
    }

    /// Adds a cause, which is logged and never shown to the caller.
    #[must_use]
    pub fn caused_by(mut self, cause: impl fmt::Display) -> Self {
        self.0.cause = Some(cause.to_string());
        self
    }

    /// The stable code.
    pub fn code(&self) -> &str {
        &self.0.error
    }

    /// The message for the caller.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// An error with one of the runtime's own codes.
    pub fn of(code: RuntimeCode, message: impl Into<String>) -> Self {
        Self::new(code.as_str(), message).retryable(code.retryable())
    }

    /// Whether the same call may succeed later.
    pub fn is_retryable(&self) -> bool {
        self.0.retryable
    }

    /// Whether it has this code of the runtime's.
    pub fn is(&self, code: RuntimeCode) -> bool {
        self.code() == code.as_str()
    }

    pub(crate) fn interrupting(mut self, interruption: Interruption) -> Self {
        self.0.interruption = Some(interruption);
        self
    }

    pub(crate) fn interruption(&self) -> Option<Interruption> {
        self.0.interruption
    }

    /// The cause, which is only for the log.
    pub fn cause(&self) -> Option<&str> {
        self.0.cause.as_deref()
    }

    /// What an `internal_error` was made from, if that is a `T`.
    pub fn original<T: Any>(&self) -> Option<&T> {
        self.0.original.as_ref()?.downcast_ref()
    }

    /// `error`, `message`, `retryable` and any other facts.
    pub(crate) fn to_json(&self) -> Value {
        serde_json::json!(self.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code(), self.message())
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        let text = causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"));
        Self::internal(error).caused_by(text)
    }
}
