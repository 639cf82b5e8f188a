//! A successful reply as a result.

use bytes::Bytes;
use hyper::{header, http::response::Parts};
use serde::Serialize;
use serde_json::{Value, value::RawValue};
use toolcast_manifest::RuntimeCode;

use super::{
    cut::{Cut, Unit},
    digits,
    envelope::Envelope,
    exchange::Exchange,
};
use crate::{
    Block, Error, Result,
    arguments::{Checker, Source},
    json::Json,
    product::Output,
};

/// Room for the note that follows text that was cut.
const NOTE_BYTES: usize = 512;

pub struct Reply<'a> {
    pub exchange: &'a Exchange<'a>,
    pub head: &'a Parts,
}

/// Why a reply cannot be used, as the end of a sentence.
type Unfit = String;

impl Reply<'_> {
    pub fn result(&self, body: Bytes) -> Result<Output> {
        let (bound, media_type) = (self.exchange.bound, media_type(self.head));
        if body.is_empty() {
            return self.status_alone(Envelope::new(self, None));
        }
        let is_json = media_type == "application/json" || media_type.ends_with("+json");
        let expects_json = bound.select.is_some() || bound.output.is_some();
        if !expects_json && (!is_json || self.is_download()) {
            return Ok(self.content(&media_type, body.into()));
        }
        let (json, marker) = match self.selected(&body) {
            Ok(selected) => selected,
            Err(why) => return self.status_alone(self.excused(Envelope::new(self, None), &why)?),
        };
        let mut envelope = Envelope::new(self, marker.as_ref());
        let json = match bound.output.as_ref().map_or(Ok(None), |output| fit(&json, output)) {
            Ok(fitted) => fitted.unwrap_or(json),
            Err(why) => {
                envelope = self.excused(envelope, &why)?;
                json
            }
        };
        envelope.around(json).map(Output::Json)
    }

    /// The bytes beyond which the result is cut. A resource is a file, and is read whole.
    pub fn limit(&self) -> usize {
        let is_resource = self.exchange.call.method == "resources/read";
        self.exchange.bound.binding.max_result.filter(|_| !is_resource).unwrap_or(usize::MAX)
    }

    fn status_alone(&self, mut envelope: Envelope) -> Result<Output> {
        envelope.facts.shift_insert(0, "status".into(), self.head.status.as_u16().into());
        Json::of(&envelope.beside(&[])).map(Output::Json)
    }

    /// An unusable reply fails a read. A write has been made, and an error would invite another.
    fn excused<'e>(&self, mut envelope: Envelope<'e>, why: &str) -> Result<Envelope<'e>> {
        let message = format!("The API accepted the request, but its reply {why}.");
        if self.exchange.bound.binding.method.is_safe() {
            return Err(Error::of(RuntimeCode::UpstreamInvalidReply, message));
        }
        envelope.facts.insert("status".into(), self.head.status.as_u16().into());
        envelope.facts.insert("note".into(), message.into());
        Ok(envelope)
    }

    /// The reply after `select`, and its next-page marker.
    fn selected(&self, body: &[u8]) -> Result<(Json, Option<Value>), Unfit> {
        let bound = self.exchange.bound;
        let text = simdutf8::basic::from_utf8(body).map(|it| it.trim_start_matches('\u{feff}'));
        let json = text.ok().and_then(Json::on_one_line).ok_or("is not JSON")?;
        if bound.select.is_none() && bound.marker.is_none() {
            return Ok((json, None));
        }
        let data = jmespath::Variable::from_json(json.get()).map_err(|_| "is nested too deeply")?;
        let data = jmespath::Rcvar::new(data);
        let search = |expression: &jmespath::Expression| {
            let mut context =
                jmespath::Context::new(expression.as_str(), &jmespath::DEFAULT_RUNTIME);
            jmespath::interpret(&data, expression.as_ast(), &mut context)
        };
        let marker = bound.marker.as_ref().and_then(|marker| search(marker).ok());
        let marker = marker.and_then(|found| serde_json::to_value(found).ok());
        let Some(select) = &bound.select else { return Ok((json, marker)) };
        let selected = search(select).map_err(|_| "does not fit the tool's `select`")?;
        Ok((rewritten(&selected, &json)?, marker))
    }

    /// Whether the reply names itself as a file. Spring puts `f.txt` on ordinary JSON replies.
    fn is_download(&self) -> bool {
        self.head.headers.get(header::CONTENT_DISPOSITION).is_some_and(|value| {
            let value = String::from_utf8_lossy(value.as_bytes()).to_lowercase();
            value.contains("filename") && value != "inline;filename=f.txt"
        })
    }

    fn content(&self, media_type: &str, bytes: Vec<u8>) -> Output {
        let (mut cuts, limit) = (Vec::new(), self.limit());
        let block = match block(media_type, bytes) {
            // A download is never cut. As bytes, it stays out of a model's context.
            Block::Text(text) if text.len() > limit && self.is_download() => {
                Block::bytes(media_type, text)
            }
            Block::Text(mut text) if text.len() > limit => {
                let (total, end) = (text.len(), limit.saturating_sub(NOTE_BYTES));
                text.truncate(text.floor_char_boundary(end));
                let (path, kept) = ("text".into(), text.len());
                cuts.push(Cut { path, unit: Unit::Bytes, kept, total, is_page: false });
                Block::Text(text)
            }
            block => block,
        };
        let beside = Envelope::new(self, None).beside(&cuts);
        let note = (!beside.is_empty()).then(|| Block::Text(Value::from(beside).to_string()));
        Output::Content([block].into_iter().chain(note).collect())
    }
}

/// The `Content-Type` without its parameters.
pub fn media_type(head: &Parts) -> String {
    let value = head.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let essence =
        value.and_then(|value| value.split(';').next()).unwrap_or("application/octet-stream");
    essence.trim().to_ascii_lowercase()
}

fn block(media_type: &str, bytes: Vec<u8>) -> Block {
    const TEXTUAL: [&str; 7] = ["xml", "yaml", "json", "javascript", "sql", "diff", "patch"];
    match media_type.split_once('/').unwrap_or_default() {
        ("image", subtype) if !subtype.ends_with("xml") => Block::image(media_type, bytes),
        ("audio", _) => Block::audio(media_type, bytes),
        (kind, subtype) if kind == "text" || TEXTUAL.iter().any(|end| subtype.ends_with(end)) => {
            String::from_utf8(bytes).map_or_else(
                |not_text| Block::bytes(media_type, not_text.into_bytes()),
                Block::Text,
            )
        }
        _ => Block::bytes(media_type, bytes),
    }
}

/// Clients throw on a result that breaks the published schema. Returns `json` mended, if it needs it.
fn fit(json: &Json, output: &Checker) -> Result<Option<Json>, Unfit> {
    let value: Value = serde_json::from_str(json.get()).map_err(|_| "is nested too deeply")?;
    if output.admits(&value) {
        return Ok(None);
    }
    let fitted = output.accept(value, Source::Json).map_err(|error| {
        format!("does not fit the tool's output: {}", error.message().trim_end_matches('.'))
    })?;
    rewritten(&fitted, json).map(Some)
}

fn rewritten(value: &impl Serialize, source: &Json) -> Result<Json, Unfit> {
    let json = digits::to_json(value, source.get()).and_then(RawValue::from_string);
    json.map(Json::from).map_err(|error| format!("cannot be written again: {error}"))
}
