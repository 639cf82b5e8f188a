//! A request's body: JSON, a form, multipart or raw bytes.

use std::borrow::Cow;

use hyper::header::HeaderValue;
use serde::Serializer;
use serde_json::Value;
use toolcast_manifest::{Body, Content, Encoding, Style};
use uuid::Uuid;

use super::{
    digits,
    request::{Inputs, is_hidden, plain},
    style::{self, Given, Pairs, percent_encoded, verbatim},
};
use crate::{
    Result,
    arguments::{decode_base64, invalid_field},
};

const ANY_BYTES: &str = "application/octet-stream";

/// The `Content-Type` and the bytes, unless there is no body or its field is absent.
pub fn write(inputs: Inputs) -> Result<Option<(HeaderValue, Vec<u8>)>> {
    let Some(Body { media_type, encoding, content }) = &inputs.binding.body else {
        return Ok(None);
    };
    let declared = inputs.binding.members().unwrap_or_default();
    let is_reserved = |name: &str| is_hidden(declared, name);
    let members: Vec<Given> = match content {
        Content::Members(_) => {
            // An undeclared argument may not stand in for a renamed member either.
            let is_taken =
                |name: &str| is_reserved(name) || declared.iter().any(|m| m.name == name);
            inputs.others().try_for_each(|other| other.check_name(other.name, &is_taken))?;
            inputs.given(declared).chain(inputs.others()).collect()
        }
        Content::Field(field) => match (inputs.arguments.get(field), encoding) {
            (Some(value), Encoding::Json) => {
                return Ok(Some((media_type.parse()?, style::json(value).into())));
            }
            (None | Some(Value::Null), _) => return Ok(None),
            (Some(value), Encoding::Raw) => return raw(field, value, media_type).map(Some),
            (Some(Value::Object(members)), _) => {
                members.iter().map(|(name, value)| plain(name, field, value)).collect()
            }
            _ => return Err(invalid_field(field, "must be an object")),
        },
    };
    Ok(Some(match encoding {
        Encoding::Multipart { files } => multipart(&members, files, &is_reserved)?,
        Encoding::Form => (media_type.parse()?, form(&members, &is_reserved)?.into()),
        _ => (media_type.parse()?, digits::to_json(&Object(&members), "")?.into()),
    }))
}

struct Object<'a>(&'a [Given<'a>]);

impl serde::Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|member| (member.name, &member.value)))
    }
}

fn is_compound(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn form(members: &[Given], is_reserved: &dyn Fn(&str) -> bool) -> Result<String> {
    let mut form = String::new();
    let emit = &mut |name: &str, value: &str| {
        let separator = if form.is_empty() { "" } else { "&" };
        form.extend([separator, &percent_encoded(name), "=", value]);
    };
    let mut pairs = Pairs { escape: percent_encoded, is_reserved, emit };
    for member in members {
        if member.value.is_null() {
            // A form has no null. An empty value is how APIs clear a field.
            (pairs.emit)(member.name, "");
        }
        let is_nested = style::items(&member.value).any(is_compound);
        pairs.add(member, if is_nested { Style::Deep } else { Style::Repeat })?;
    }
    Ok(form)
}

fn raw(field: &str, value: &Value, declared: &str) -> Result<(HeaderValue, Vec<u8>)> {
    let (own_type, bytes) = match value {
        Value::String(text) => (None, text.as_bytes().into()),
        file => file_contents(field, file)?,
    };
    let usual = if declared.contains('*') { ANY_BYTES } else { declared };
    let media_type = own_type.filter(|_| usual == ANY_BYTES).unwrap_or(usual);
    Ok((media_type.parse()?, bytes.into()))
}

/// A `file`'s media type and bytes.
fn file_contents<'a>(field: &str, file: &'a Value) -> Result<(Option<&'a str>, Cow<'a, [u8]>)> {
    let media_type = file["media_type"].as_str();
    let is_printable = |text: &str| text.bytes().all(|b| b == b' ' || b.is_ascii_graphic());
    if media_type.is_some_and(|text| !text.contains('/') || !is_printable(text)) {
        return Err(invalid_field(field, "must have a `media_type` such as text/plain, or none"));
    }
    let decoded = || file["base64"].as_str().and_then(decode_base64).map(Cow::Owned);
    let bytes = file["text"].as_str().map(|text| text.as_bytes().into()).or_else(decoded);
    Ok((media_type, bytes.ok_or_else(|| invalid_field(field, "must have `text` or `base64`"))?))
}

fn multipart(
    members: &[Given],
    files: &[String],
    is_reserved: &dyn Fn(&str) -> bool,
) -> Result<(HeaderValue, Vec<u8>)> {
    // Random, so that no value can hold it.
    let mut parts = Parts { boundary: Uuid::new_v4().simple().to_string(), bytes: Vec::new() };
    for member in members.iter().filter(|member| !member.value.is_null()) {
        let (name, value) = (member.name, &*member.value);
        match member.style {
            _ if files.iter().any(|file| file == name) => {
                for file in style::items(value) {
                    let (media_type, bytes) = file_contents(member.field, file)?;
                    let usual = if file["text"].is_string() { "text/plain" } else { ANY_BYTES };
                    let file_name = file["name"].as_str().unwrap_or(name);
                    parts.add(name, Some(file_name), media_type.or(Some(usual)), &bytes);
                }
            }
            None => style::items(value).for_each(|item| {
                let media_type = is_compound(item).then_some("application/json");
                parts.add(name, None, media_type, style::text(item).as_bytes());
            }),
            Some(style) => {
                let media_type = (style == Style::Json).then_some("application/json");
                let emit = &mut |name: &str, text: &str| {
                    parts.add(name, None, media_type, text.as_bytes())
                };
                Pairs { escape: verbatim, is_reserved, emit }.add(member, style)?;
            }
        }
    }
    let Parts { boundary, mut bytes } = parts;
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    Ok((format!("multipart/form-data; boundary={boundary}").parse()?, bytes))
}

struct Parts {
    boundary: String,
    bytes: Vec<u8>,
}

impl Parts {
    fn add(&mut self, name: &str, file_name: Option<&str>, media_type: Option<&str>, bytes: &[u8]) {
        let mut head = format!("--{}\r\nContent-Disposition: form-data", self.boundary);
        head += &format!("; name={}", quoted(name));
        head.extend(file_name.map(|name| format!("; filename={}", quoted(name))));
        head.extend(media_type.map(|media_type| format!("\r\nContent-Type: {media_type}")));
        self.bytes.extend([head.as_bytes(), b"\r\n\r\n", bytes, b"\r\n"].into_iter().flatten());
    }
}

/// Escapes as a browser does. Parsers disagree about a backslash, so that is escaped too.
fn quoted(name: &str) -> String {
    let escaped = name.chars().map(|c| match c {
        '"' | '\\' | '\0'..='\x1f' | '\x7f' => format!("%{:02X}", u32::from(c)),
        _ => c.into(),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
