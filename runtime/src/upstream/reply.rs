//! A successful reply as a result.

use bytes::Bytes;
use hyper::{header, http::response::Parts};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};
use toolcast_manifest::RuntimeCode;

use super::{Bound, digits};
use crate::{
    Block, Error, Result,
    arguments::{Checker, Source},
    product::Output,
};

pub fn shape(bound: &Bound, head: &Parts, body: Bytes) -> Result<Output> {
    let media_type = media_type(head);
    let expects_json = bound.select.is_some() || bound.output.is_some();
    let mut json = if body.is_empty() {
        serde_json::value::to_raw_value(&json!({ "status": head.status.as_u16() }))?
    } else if expects_json || media_type == "application/json" || media_type.ends_with("+json") {
        on_one_line(&body).ok_or_else(|| invalid("is not JSON"))?
    } else {
        return Ok(Output::Content(vec![block(&media_type, body.into())]));
    };
    if let Some(select) = bound.select.as_ref().filter(|_| !body.is_empty()) {
        let data = jmespath::Variable::from_json(json.get())
            .map_err(|_| invalid("is nested too deeply"))?;
        let selected =
            select.search(data).map_err(|_| invalid("does not fit the tool's `select`"))?;
        json = rewritten(&selected, &json)?;
    }
    match &bound.output {
        Some(output) => fit(json, output),
        None => Ok(Output::Json(json)),
    }
}

/// The `Content-Type` without its parameters.
pub fn media_type(head: &Parts) -> String {
    let value = head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let essence =
        value.and_then(|value| value.split(';').next()).unwrap_or("application/octet-stream");
    essence.trim().to_ascii_lowercase()
}

/// Valid JSON without its line breaks and indentation. It is never re-serialised, so no digit changes.
fn on_one_line(body: &[u8]) -> Option<Box<RawValue>> {
    let text = std::str::from_utf8(body).ok()?.trim_start_matches('\u{feff}');
    let json: Box<RawValue> = serde_json::from_str(text).ok()?;
    if !json.get().contains('\n') && !json.get().contains('\r') {
        return Some(json);
    }
    // A JSON string cannot hold a raw line break, so every one is between tokens.
    RawValue::from_string(json.get().split(['\n', '\r']).map(str::trim_ascii).collect()).ok()
}

fn block(media_type: &str, bytes: Vec<u8>) -> Block {
    match media_type.split_once('/').unwrap_or_default() {
        ("image", subtype) if !subtype.ends_with("xml") => Block::image(media_type, bytes),
        ("audio", _) => Block::audio(media_type, bytes),
        (kind, subtype)
            if kind == "text"
                || ["xml", "yaml", "ndjson"].iter().any(|end| subtype.ends_with(end)) =>
        {
            String::from_utf8(bytes).map_or_else(
                |not_text| Block::bytes(media_type, not_text.into_bytes()),
                Block::Text,
            )
        }
        _ => Block::bytes(media_type, bytes),
    }
}

/// Clients throw on a result that breaks the published schema, so one is never sent.
fn fit(json: Box<RawValue>, output: &Checker) -> Result<Output> {
    let value: Value =
        serde_json::from_str(json.get()).map_err(|_| invalid("is nested too deeply"))?;
    if output.admits(&value) {
        return Ok(Output::Json(json));
    }
    let fitted = output.accept(value, Source::Json).map_err(|error| {
        let faults = error.message().trim_end_matches('.');
        invalid(&format!("does not fit the tool's output: {faults}"))
    })?;
    rewritten(&fitted, &json).map(Output::Json)
}

fn rewritten(value: &impl Serialize, source: &RawValue) -> Result<Box<RawValue>> {
    Ok(serde_json::from_slice(&digits::to_json(value, source.get())?)?)
}

fn invalid(why: &str) -> Error {
    Error::of(
        RuntimeCode::UpstreamInvalidReply,
        format!("The API accepted the request, but its reply {why}."),
    )
}
