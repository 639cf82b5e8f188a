//! Arguments as a request. Each value is encoded for its place, so it can never become structure.

use std::borrow::Cow;

use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Request,
    header::{self, HeaderName, HeaderValue},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use toolcast_manifest::{Binding, Body, Method, Part, Template};

use super::digits;
use crate::{Result, arguments::invalid_field};

/// Everything but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn build(base: &str, binding: &Binding, mut arguments: Value) -> Result<Request<Full<Bytes>>> {
    let mut request = Request::default();
    *request.method_mut() = match binding.method {
        Method::Get => hyper::Method::GET,
        Method::Post => hyper::Method::POST,
        Method::Put => hyper::Method::PUT,
        Method::Patch => hyper::Method::PATCH,
        Method::Delete => hyper::Method::DELETE,
    };
    let url = url(base, &binding.target, &arguments)?;
    *request.uri_mut() =
        url.try_into().map_err(|_| invalid_field("", "makes a URL that is too long"))?;
    let headers = request.headers_mut();
    headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, */*;q=0.5"));
    for (name, field) in &binding.headers {
        let values: Vec<Cow<str>> = items(&arguments[field]).map(text).collect();
        if !values.is_empty() {
            let value = values
                .join(",")
                .parse()
                .map_err(|_| invalid_field(field, "must not hold control characters"))?;
            headers.insert(name.parse::<HeaderName>()?, value);
        }
    }
    let body = match (&binding.body, arguments.as_object_mut()) {
        (Body::Field(name), _) => arguments.get(name),
        (Body::Rest, Some(members)) => {
            let in_header = |name: &str| binding.headers.iter().any(|(_, field)| field == name);
            members.retain(|name, _| {
                !in_header(name) && !binding.target.variables().any(|variable| variable == name)
            });
            Some(&arguments)
        }
        _ => None,
    };
    if let Some(body) = body {
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        *request.body_mut() = digits::to_json(body, "")?.into();
    } else if matches!(binding.method, Method::Post | Method::Put | Method::Patch) {
        // Some servers answer 411 to these methods without it.
        headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
    }
    Ok(request)
}

fn url(base: &str, target: &Template, arguments: &Value) -> Result<String> {
    let mut url = String::with_capacity(base.len() + 128) + base;
    for part in &target.path {
        match part {
            Part::Text(fixed) => url += fixed,
            Part::Segment(field) => push_segment(&mut url, field, &text(&arguments[field]))?,
            Part::Segments(field) => {
                for (index, segment) in text(&arguments[field]).split('/').enumerate() {
                    url += if index == 0 { "" } else { "/" };
                    push_segment(&mut url, field, segment)?;
                }
            }
        }
    }
    let mut separator = if url.contains('?') { '&' } else { '?' };
    for field in &target.query {
        for value in items(&arguments[field]) {
            url.push(std::mem::replace(&mut separator, '&'));
            url.extend(utf8_percent_encode(field, RESERVED));
            url.push('=');
            url.extend(utf8_percent_encode(&text(value), RESERVED));
        }
    }
    Ok(url)
}

/// Servers resolve dot segments and merge empty ones, which would change the route.
fn push_segment(url: &mut String, field: &str, segment: &str) -> Result<()> {
    // Some decode `%2F` before they resolve, so a dot segment is refused behind a slash as well.
    if segment.is_empty() || segment.split(['/', '\\']).any(|piece| piece == "." || piece == "..") {
        return Err(invalid_field(
            field,
            "must not be empty, or have `.` or `..` as a part of its path",
        ));
    }
    url.extend(utf8_percent_encode(segment, RESERVED));
    Ok(())
}

/// A list's items, or any other value alone. Null is no value.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|item| !item.is_null())
}

fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        // Rust prints a float in full, where JSON would use an exponent.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        other => other.to_string().into(),
    }
}
