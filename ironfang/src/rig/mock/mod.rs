//! How a mock chooses and builds its answer.

mod openapi;
mod sample;
mod template;

use axum::http::HeaderValue;
use ironfang_generated::types::{
    MockMatch, MockResponse, MockResponseContent as Content, MockRule, MockRuleAnswer,
    MockRuleRepeat,
};
use serde_json::{Value, json};

pub use openapi::stand_in;
use template::Facts;

use super::{events::is_same, ingress::Reply, payload::Payload, resources::Plan, timeline::Open};

/// The headers that say where a message ends, which only the listener may write.
const FRAMING: [&str; 3] = ["content-length", "transfer-encoding", "connection"];

/// The reply to a request, and what its event says about how that was chosen.
pub(super) fn answer(open: &mut Open, mock: &Plan, request: &Payload) -> (Reply, Value) {
    let call = open.state.tally(&format!("calls of {}", mock.name)) + 1;
    let json = serde_json::from_slice(&request.body).unwrap_or_default();
    let Some((rule, number)) =
        mock.rules.iter().zip(1..).find(|(it, _)| fits(&it.r#match, request, &json))
    else {
        let message = format!("No rule fits {} {}.", request.method, request.path_or_root());
        return (
            Reply::error(404, "no_mock_rule", &message),
            json!({ "call": call, "matched": false }),
        );
    };
    let before = open.state.tally(&format!("calls of {} rule {number}", mock.name)) as usize;
    let responses = responses(rule);
    let index = match rule.repeat {
        Some(MockRuleRepeat::Cycle) => before % responses.len(),
        _ => before.min(responses.len() - 1),
    };
    let step = index + 1;
    let facts = Facts {
        request,
        json: &json,
        run: open.id(),
        resource: &mock.name,
        call,
        step,
        now: open.now,
    };
    let reply = build(&responses[index], &facts);
    let reply = reply.unwrap_or_else(|why| Reply::error(500, "bad_template", &why));
    (reply, json!({ "call": call, "matched": true, "rule": number, "step": step }))
}

/// Finds what would stop a rule from answering, while its author can still be told.
pub fn check(rules: &[MockRule]) -> Result<(), String> {
    for (rule, number) in rules.iter().zip(1..) {
        let at = |why| format!("in rule {number}, {why}");
        if rule.r#match.path.as_ref().is_some_and(|path| !path.starts_with('/')) {
            return Err(at("`path` must start with `/`".into()));
        }
        responses(rule).iter().try_for_each(check_response).map_err(at)?;
    }
    Ok(())
}

fn check_response(response: &MockResponse) -> Result<(), String> {
    for (name, value) in response.headers.iter().flatten() {
        if FRAMING.contains(&name.to_ascii_lowercase().as_str()) {
            return Err(format!("the header `{name}` is set by the server"));
        }
        HeaderValue::from_str(value)
            .map_err(|_| format!("the header `{name}` holds a control character"))?;
    }
    let (request, json) = (&Payload::default(), &Value::Null);
    let (run, now) = Default::default();
    build(response, &Facts { request, json, run, resource: "", call: 1, step: 1, now }).map(drop)
}

fn responses(rule: &MockRule) -> &[MockResponse] {
    match &rule.answer {
        MockRuleAnswer::Respond(response) => std::slice::from_ref(response),
        MockRuleAnswer::Sequence(responses) => responses,
    }
}

fn fits(wanted: &MockMatch, request: &Payload, json: &Value) -> bool {
    wanted.method.as_ref().is_none_or(|it| it == "*" || it.eq_ignore_ascii_case(&request.method))
        && wanted.path.as_ref().is_none_or(|it| path_fits(it, request.path_or_root()))
        && wanted
            .headers
            .iter()
            .flatten()
            .all(|(name, it)| request.header(name).as_ref() == Some(it))
        && wanted
            .json
            .iter()
            .flatten()
            .all(|(key, it)| json.get(key).is_some_and(|got| is_same(got, it)))
}

fn path_fits(pattern: &str, path: &str) -> bool {
    let prefix = pattern.strip_suffix("/*");
    let mut segments = path.split('/');
    let fits = |wanted: &str, segment: &str| match (wanted.split_once('{'), wanted.rsplit_once('}'))
    {
        (Some((before, _)), Some((_, after))) => {
            let variable = segment.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            variable.is_some_and(|variable| !variable.is_empty())
        }
        _ => {
            wanted == segment
                || wanted == percent_encoding::percent_decode_str(segment).decode_utf8_lossy()
        }
    };
    prefix.unwrap_or(pattern).split('/').all(|it| segments.next().is_some_and(|got| fits(it, got)))
        && (prefix.is_some() || segments.next().is_none())
}

fn build(response: &MockResponse, facts: &Facts) -> Result<Reply, String> {
    let mut room = template::MAX_BYTES;
    let mut fill = |text: &str| match response.template {
        Some(true) => facts.fill(text, &mut room),
        _ => Ok(text.to_owned()),
    };
    let mut reply = Reply { status: response.status, ..Reply::default() };
    reply.delay = response.delay.map(Into::into).unwrap_or_default();
    for (name, value) in response.headers.iter().flatten() {
        // A line break from the request would otherwise start a header of the sender's choosing.
        let value = fill(value)?.replace(|it: char| it.is_ascii_control() && it != '\t', " ");
        reply.headers.push((name.to_ascii_lowercase(), value));
    }
    let (body, content_type) = match &response.content {
        None => return Ok(reply),
        Some(Content::Body(text)) => (fill(text)?, "text/plain; charset=utf-8"),
        Some(Content::Json(json)) => (filled(json, &mut fill)?.to_string(), "application/json"),
    };
    if !reply.headers.iter().any(|(name, _)| name == "content-type") {
        reply.headers.push(("content-type".into(), content_type.into()));
    }
    Ok(Reply { body: body.into(), ..reply })
}

fn filled(
    json: &Value,
    fill: &mut impl FnMut(&str) -> Result<String, String>,
) -> Result<Value, String> {
    match json {
        Value::String(text) => fill(text).map(Value::String),
        Value::Array(items) => items.iter().map(|item| filled(item, fill)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| Ok((fill(key)?, filled(it, fill)?))).collect()
        }
        _ => Ok(json.clone()),
    }
}
