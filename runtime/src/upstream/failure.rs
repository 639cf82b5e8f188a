//! An upstream's failures as tool errors.

use hyper::{header, http::response::Parts};
use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser};
use serde_json::Value;
use toolcast_manifest::RuntimeCode;

use super::{exchange::Exchange, reply::media_type};
use crate::Error;

/// How much of an error's body the caller is shown.
const MAX_BODY: usize = 4096;
pub const CAUTION: &str = " It may have taken effect, so check before repeating it.";

/// No whole reply came. The cause names addresses, so it is only logged.
pub fn unreachable(error: &dyn std::error::Error, retryable: bool) -> Error {
    let causes =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
    let message = format!("The API did not answer.{}", if retryable { "" } else { CAUTION });
    Error::of(RuntimeCode::UpstreamUnavailable, message)
        .retryable(retryable)
        .caused_by(causes.collect::<Vec<_>>().join(": "))
}

/// The reply was not a success.
pub fn refused(exchange: &Exchange, head: &Parts, body: &[u8]) -> Error {
    let (now, repeats_safely) = (exchange.call.server.now(), exchange.repeats_safely);
    let status = head.status.as_u16();
    let mut answered = format!("The API answered {}.", head.status);
    if let (401 | 403, unset @ [_, ..]) = (status, &exchange.bound.upstream.unset[..]) {
        let names = unset.join(" and ");
        answered += &format!(" The server lacks a credential: its operator must set {names}.");
    }
    let mut error = match status {
        401 => {
            return Error::of(RuntimeCode::UpstreamUnauthorized, answered).with("status", status);
        }
        404 | 410 => Error::of(RuntimeCode::NotFound, answered),
        429 => Error::of(RuntimeCode::UpstreamRateLimited, answered),
        408 | 503 => Error::of(RuntimeCode::UpstreamUnavailable, answered),
        500.. if repeats_safely => Error::of(RuntimeCode::UpstreamUnavailable, answered),
        500.. => Error::of(RuntimeCode::UpstreamUnavailable, answered + CAUTION).retryable(false),
        _ => Error::of(RuntimeCode::UpstreamRejected, answered),
    };
    error = error.with("status", status);
    if let Some(time) = resets_at(head, now) {
        error = error.with("resets_at", time);
    }
    // JSON is read and written again first, so that no other spelling of the secret survives.
    let text = serde_json::from_slice::<Value>(body)
        .map_or_else(|_| String::from_utf8_lossy(body).into(), |json| json.to_string());
    let mut text = exchange.redacted(&text);
    text.truncate(text.floor_char_boundary(MAX_BODY));
    match serde_json::from_str::<Value>(&text) {
        _ if text.trim().is_empty() => error,
        Ok(problem) if media_type(head) == "application/problem+json" => {
            error.with("problem", problem)
        }
        Ok(json) => error.with("body", json),
        Err(_) => error.with("body", text),
    }
}

/// The time that `Retry-After` names.
pub fn resets_at(head: &Parts, now: Timestamp) -> Option<Timestamp> {
    let value = head.headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Timestamp::from_second(now.as_second())
            .ok()?
            .checked_add(SignedDuration::from_secs(seconds))
            .ok(),
        Err(_) => DateTimeParser::new().parse_timestamp(value).ok(),
    }
}
