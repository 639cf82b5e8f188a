//! What differs between protocol revisions. Other modules ask here, and never compare revisions.

use serde::Serialize;
use serde_json::{Value, json, value::RawValue};
use toolcast_manifest::{REVISIONS, TASKS_EXTENSION, TaskSupport};

use super::{Exchange, RpcError, envelope::Params, listings::Offer, mirror};
use crate::loaded::Loaded;

/// In the order of [`REVISIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Revision {
    V2026_07_28,
    V2025_11_25,
    V2025_06_18,
    V2025_03_26,
}

use Revision::{V2025_03_26, V2025_06_18, V2025_11_25, V2026_07_28};

/// A result with the members that its revision adds to every result.
#[derive(Serialize)]
pub struct Framed<'a, T> {
    #[serde(rename = "resultType", skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(flatten)]
    result: T,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<&'a RawValue>,
}

/// A result with the hints on caching that its revision has.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cacheable<T> {
    #[serde(flatten)]
    result: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_scope: Option<&'static str>,
}

impl Revision {
    pub const LATEST: Self = V2026_07_28;
    /// The revision of a client that names none, since later ones must.
    pub const UNSTATED: Self = V2025_03_26;
    pub const ALL: [Self; 4] = [V2026_07_28, V2025_11_25, V2025_06_18, V2025_03_26];

    pub fn as_str(self) -> &'static str {
        REVISIONS[self as usize]
    }

    fn named(name: &str) -> Result<Self, RpcError> {
        Self::ALL
            .into_iter()
            .find(|revision| revision.as_str() == name)
            .ok_or_else(|| RpcError::unsupported_version(name))
    }

    /// The answer to `initialize`: the revision asked for, or else the newest that has a handshake.
    pub fn negotiate(asked: Option<&str>) -> Self {
        asked
            .and_then(|name| Self::named(name).ok())
            .filter(|revision| !revision.is_modern())
            .unwrap_or(V2025_11_25)
    }

    /// The revision that the header names, or else the one that the transport assumes.
    pub fn of_transport(exchange: &Exchange) -> Result<Self, RpcError> {
        mirror::version(exchange)?.map_or(Ok(exchange.assumed), Self::named)
    }

    /// The revision of one request.
    pub fn of(exchange: &Exchange, method: &str, params: &Params) -> Result<Self, RpcError> {
        let missing = |key| {
            RpcError::malformed_params(format!("`_meta` lacks `io.modelcontextprotocol/{key}`"))
        };
        let Some(stated) = params.meta.version.as_deref() else {
            if method == "initialize" {
                return Ok(Self::negotiate(params.protocol_version.as_deref()));
            }
            let revision = Self::of_transport(exchange)?;
            let needs_meta = revision.is_modern() || method == "server/discover";
            return if needs_meta { Err(missing("protocolVersion")) } else { Ok(revision) };
        };
        if exchange.headers.is_some() && mirror::version(exchange)? != Some(stated) {
            return Err(RpcError::header_mismatch("MCP-Protocol-Version"));
        }
        match Self::named(stated)? {
            revision if revision.is_modern() && params.meta.capabilities.is_none() => {
                Err(missing("clientCapabilities"))
            }
            revision => Ok(revision),
        }
    }

    /// Whether requests stand alone, with no handshake. Such a revision also mirrors its body in
    /// headers, asks questions in results, and treats a lost connection as a cancellation.
    pub fn is_modern(self) -> bool {
        self == V2026_07_28
    }

    pub fn has(self, method: &str) -> bool {
        match method {
            "initialize" | "ping" => !self.is_modern(),
            "server/discover" | "subscriptions/listen" | "tasks/update" => self.is_modern(),
            "tasks/get" | "tasks/cancel" => self.is_modern() || self.has_task_param(),
            "tasks/result" => self.has_task_param(),
            _ => true,
        }
    }

    pub fn has_batches(self) -> bool {
        self == V2025_03_26
    }

    pub fn has_resource_links(self) -> bool {
        self != V2025_03_26
    }

    /// Whether a client asks for a task with a `task` parameter.
    pub fn has_task_param(self) -> bool {
        self == V2025_11_25
    }

    /// Whether a structured result must be an object.
    pub fn wraps_results(self) -> bool {
        !self.is_modern()
    }

    /// A listed tool's `execution.taskSupport`.
    pub fn task_support(self, support: TaskSupport) -> Option<&'static str> {
        match support {
            _ if !self.has_task_param() => None,
            TaskSupport::Forbidden => None,
            TaskSupport::Optional | TaskSupport::Required => Some("optional"),
            TaskSupport::Only => Some("required"),
        }
    }

    pub fn resource_not_found_code(self) -> i32 {
        if self.is_modern() { -32602 } else { -32002 }
    }

    pub fn frame<'a, T>(self, loaded: &'a Loaded, kind: &'static str, result: T) -> Framed<'a, T> {
        self.frame_with(&loaded.listings.result_meta, kind, result)
    }

    pub fn frame_with<'a, T>(
        self,
        meta: &'a RawValue,
        kind: &'static str,
        result: T,
    ) -> Framed<'a, T> {
        Framed {
            kind: self.is_modern().then_some(kind),
            result,
            meta: self.is_modern().then_some(meta),
        }
    }

    pub fn cacheable<T>(self, result: T, ttl_ms: u64, scope: &'static str) -> Cacheable<T> {
        Cacheable {
            result,
            ttl_ms: self.is_modern().then_some(ttl_ms),
            cache_scope: self.is_modern().then_some(scope),
        }
    }

    /// The server's capabilities, in this revision's terms.
    pub fn capabilities(self, offer: &Offer) -> Value {
        let list = || {
            if offer.list_changes && self.is_modern() {
                json!({ "listChanged": true })
            } else {
                json!({})
            }
        };
        let mut tasks = json!({ "requests": { "tools": { "call": {} } } });
        if offer.task_cancel {
            tasks["cancel"] = json!({});
        }
        let members = [
            ("tools", true, list()),
            ("resources", offer.resources, list()),
            ("prompts", offer.prompts, list()),
            ("completions", offer.completions, json!({})),
            ("tasks", offer.tasks && self.has_task_param(), tasks),
            ("extensions", offer.tasks && self.is_modern(), json!({ TASKS_EXTENSION: {} })),
        ];
        members
            .into_iter()
            .filter(|(_, offered, _)| *offered)
            .map(|(name, _, value)| (name, value))
            .collect()
    }
}
