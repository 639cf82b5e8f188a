//! Keywords that only an enforced schema has, for rules that a published one cannot state.

use serde::{Deserialize, Serialize};

use crate::Duration;

/// On a property: the value that is filled in when it is absent.
pub const FILL: &str = "x-toolcast-fill";

/// On any schema: a list of [`Rule`]s.
pub const RULES: &str = "x-toolcast-rules";

/// On a top-level input, in both schemas: the `Mcp-Param-*` header that mirrors it.
pub const MCP_HEADER: &str = "x-mcp-header";

/// A condition beyond JSON Schema. Most say that a value fits its Rust type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// A whole number that fits 64 signed bits.
    Signed,
    /// A whole number that fits 64 unsigned bits.
    Unsigned,
    /// An `http` or `https` URL.
    Url,
    /// Bytes in base64.
    Base64,
    /// A calendar date.
    Date,
    /// An instant.
    Timestamp,
    /// A duration within these inclusive bounds.
    Duration(Duration, Duration),
    /// An object with exactly one of these members.
    ExactlyOne(Vec<String>),
    /// An object with at most one of these members.
    AtMostOne(Vec<String>),
}
