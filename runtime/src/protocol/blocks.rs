//! Content on the wire.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::Revision;
use crate::{Block, Payload};

/// A content block of a tool's or a prompt's result. `owner` names a file that has no URI.
pub fn block(block: Block, revision: Revision, owner: &str) -> Value {
    let media = |kind, mime_type, bytes| json!({ "type": kind, "mimeType": mime_type, "data": BASE64_STANDARD.encode(bytes) });
    match block {
        Block::Text(text) => text_block(text),
        Block::Image(mime_type, bytes) => media("image", mime_type, bytes),
        Block::Audio(mime_type, bytes) => media("audio", mime_type, bytes),
        Block::Resource { .. } => {
            json!({ "type": "resource", "resource": contents(block, &format!("result:{owner}"), None) })
        }
        Block::Link { uri, name } if revision.has_resource_links() => {
            json!({ "type": "resource_link", "uri": uri, "name": name })
        }
        Block::Link { uri, name } => text_block(format!("{name}: {uri}")),
    }
}

/// One of the contents of the resource at `read`, whose declared media type is `declared`.
pub fn contents(block: Block, read: &str, declared: Option<&str>) -> Value {
    let (uri, mime_type, payload) = match block {
        Block::Text(text) => (None, "text/plain".into(), Payload::Text(text)),
        Block::Image(mime_type, bytes) | Block::Audio(mime_type, bytes) => {
            (None, mime_type, Payload::Bytes(bytes))
        }
        Block::Resource { uri, mime_type, payload } => (uri, mime_type, payload),
        Block::Link { uri, .. } => (None, "text/uri-list".into(), Payload::Text(uri)),
    };
    let is_vague =
        uri.is_none() && ["text/plain", "application/octet-stream"].contains(&mime_type.as_str());
    let mime_type = declared.filter(|_| is_vague).unwrap_or(&mime_type);
    let mut contents = json!({ "uri": uri.as_deref().unwrap_or(read), "mimeType": mime_type });
    match payload {
        Payload::Text(text) => contents["text"] = text.into(),
        Payload::Bytes(bytes) => contents["blob"] = BASE64_STANDARD.encode(bytes).into(),
    }
    contents
}

fn text_block(text: String) -> Value {
    Value::from_iter([("type", "text".into()), ("text", text)])
}
