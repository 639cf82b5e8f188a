//! Values as text in OpenAPI's styles. A value is escaped or refused, and never becomes structure.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use toolcast_manifest::Style;

use super::digits;
use crate::{Error, Result, arguments::invalid_field};

/// Everything but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A parameter with its value.
pub struct Given<'a> {
    pub name: &'a str,
    /// The argument to blame for a value that cannot be sent.
    pub field: &'a str,
    pub value: Cow<'a, Value>,
    pub style: Option<Style>,
    pub explode: bool,
}

/// Makes text safe for its place.
pub type Escape = fn(&str) -> Cow<'_, str>;

pub fn percent_encoded(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, RESERVED).into()
}

pub fn verbatim(text: &str) -> Cow<'_, str> {
    text.into()
}

/// A place that holds names and values: a query, cookies or a form.
pub struct Pairs<'a> {
    pub escape: Escape,
    /// Whether a name belongs to a hidden parameter or to the credential.
    pub is_reserved: &'a dyn Fn(&str) -> bool,
    /// Takes each name as it is, with its escaped value.
    pub emit: &'a mut dyn FnMut(&str, &str),
}

impl Pairs<'_> {
    pub fn add(&mut self, given: &Given, usual: Style) -> Result<()> {
        let name = given.name;
        match (given.style.unwrap_or(usual), &*given.value) {
            (_, Value::Null) => {}
            (Style::Json, value) => (self.emit)(name, &(self.escape)(&json(value))),
            (Style::Deep, value) => self.deep(given, name, value)?,
            (Style::Repeat, Value::Object(members)) => {
                for (name, value) in members {
                    given.check_name(name, self.is_reserved)?;
                    self.repeat(name, value);
                }
            }
            (Style::Repeat, value) => self.repeat(name, value),
            (style, _) => {
                if let Some(joined) = given.joined(&delimiter(style, self.escape), self.escape)? {
                    (self.emit)(name, &joined);
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, name: &str, value: &Value) {
        items(value).for_each(|item| (self.emit)(name, &(self.escape)(&text(item))));
    }

    fn deep(&mut self, given: &Given, name: &str, value: &Value) -> Result<()> {
        let mut below = |key: &str, value| {
            // A server decodes a name before it splits it, so escaping a bracket would not help.
            if key.is_empty() || key.contains(['[', ']']) {
                return Err(given.refuse("must not have a key that is empty or holds `[` or `]`"));
            }
            let name = format!("{name}[{key}]");
            given.check_name(&name, self.is_reserved)?;
            self.deep(given, &name, value)
        };
        match value {
            Value::Object(members) => members.iter().try_for_each(|(key, value)| below(key, value)),
            Value::Array(_) => {
                items(value).enumerate().try_for_each(|(at, item)| below(&at.to_string(), item))
            }
            _ => {
                self.repeat(name, value);
                Ok(())
            }
        }
    }
}

impl Given<'_> {
    pub fn refuse(&self, problem: &str) -> Error {
        invalid_field(self.field, problem)
    }

    /// Refuses a name that the caller chose, if it is one that only the server may send.
    pub fn check_name(&self, name: &str, is_reserved: &dyn Fn(&str) -> bool) -> Result<()> {
        if is_reserved(name) {
            return Err(self.refuse("must not set a parameter that the server itself fills in"));
        }
        Ok(())
    }

    /// The value of a header. An empty list has none.
    pub fn header(&self) -> Result<Option<String>> {
        match self.style.unwrap_or(Style::Comma) {
            _ if self.value.is_null() => Ok(None),
            Style::Json => Ok(Some(json(&self.value))),
            style => self.joined(&delimiter(style, verbatim), verbatim),
        }
    }

    /// Appends the value to a path, within one segment unless it `keeps_slashes`.
    pub fn push_to_path(&self, url: &mut String, keeps_slashes: bool) -> Result<()> {
        // Servers resolve dot segments and merge empty ones, which would change the route. Some
        // decode `%2F` first, so a dot segment is refused behind an escaped slash as well.
        let changes_route = |text: &str| {
            text.is_empty()
                || text.split(['/', '\\']).any(|piece| piece == "." || piece == "..")
                || (keeps_slashes && text.split('/').any(str::is_empty))
        };
        let refusal =
            || self.refuse("must not be empty, or have `.` or `..` as a part of its path");
        let escape: Escape = match keeps_slashes {
            true => |text| percent_encoded(text).replace("%2F", "/").into(),
            false => percent_encoded,
        };
        let style = self.style.unwrap_or(Style::Comma);
        let lead = match style {
            Style::Label => ".".into(),
            Style::Matrix if self.explode && self.value.is_object() => ";".into(),
            Style::Matrix => format!(";{}=", percent_encoded(self.name)),
            _ => String::new(),
        };
        let is_unsafe = |text: &str| {
            changes_route(text) || (style == Style::Label && changes_route(&format!(".{text}")))
        };
        let raw = match &*self.value {
            value if style == Style::Json => json(value).into(),
            Value::Array(_) | Value::Object(_) => {
                if self.pieces().iter().any(|piece| is_unsafe(piece)) {
                    return Err(refusal());
                }
                let repeats_lead = self.explode && !lead.is_empty();
                let between = if repeats_lead { lead.clone() } else { delimiter(style, escape) };
                let joined = self.joined(&between, escape)?.ok_or_else(refusal)?;
                url.extend([lead, joined]);
                return Ok(());
            }
            Value::Null => return Err(refusal()),
            value => text(value),
        };
        if is_unsafe(&raw) {
            return Err(refusal());
        }
        url.extend([&*lead, &escape(&raw)]);
        Ok(())
    }

    /// A list's items, or an object's keys and values in turn.
    fn pieces(&self) -> Vec<Cow<'_, str>> {
        match self.value.as_object() {
            Some(members) => {
                let present = members.iter().filter(|(_, value)| !value.is_null());
                present.flat_map(|(key, value)| [key.into(), text(value)]).collect()
            }
            None => items(&self.value).map(text).collect(),
        }
    }

    fn joined(&self, delimiter: &str, escape: Escape) -> Result<Option<String>> {
        let (pieces, mut joined) = (self.pieces(), String::new());
        let is_compound = self.value.is_array() || self.value.is_object();
        let has_equals = self.explode && self.value.is_object();
        for (index, piece) in pieces.iter().enumerate() {
            let piece = escape(piece);
            let is_key = has_equals && index % 2 == 0;
            if is_compound && (piece.contains(delimiter) || (is_key && piece.contains('='))) {
                return Err(self.refuse("must not have an item that holds the API's separator"));
            }
            joined += match index {
                0 => "",
                _ if has_equals && !is_key => "=",
                _ => delimiter,
            };
            joined += &piece;
        }
        Ok((!pieces.is_empty()).then_some(joined))
    }
}

/// Only a comma may stand unescaped in a URL, and so be told from one inside an item.
fn delimiter(style: Style, escape: Escape) -> String {
    match style {
        Style::Space => escape(" ").into(),
        Style::Pipe => escape("|").into(),
        Style::Tab => escape("\t").into(),
        _ => ",".into(),
    }
}

/// A list's items, or any other value alone. Null is no value.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter(|item| !item.is_null())
}

pub fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| json(value).into(), Cow::Borrowed)
}

pub fn json(value: &Value) -> String {
    digits::to_json(value, "").unwrap_or_default()
}
