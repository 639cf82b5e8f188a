//! W3C Trace Context, which the runtime carries from a caller to an upstream.

use std::any::Any;

use hyper::{HeaderMap, header::HeaderName};

static TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
static TRACESTATE: HeaderName = HeaderName::from_static("tracestate");
/// `sampled` and `random-trace-id`. The others are reserved, and must be sent as zero.
const KNOWN_FLAGS: u8 = 0b11;
const MAX_MEMBERS: usize = 32;
const MAX_STATE_BYTES: usize = 512;
const LONG_MEMBER_BYTES: usize = 128;

/// The trace that a call is part of.
#[derive(Debug)]
pub struct Trace {
    /// What the call's own requests name as their parent.
    pub context: TraceContext,
    /// The [`Gate`](crate::Gate)'s span, as a type that only it can name.
    pub span: Option<Box<dyn Any + Send + Sync>>,
}

/// A request, as a [`Gate`](crate::Gate) needs it to start a span.
#[derive(Debug)]
pub struct Arrival<'a> {
    /// The protocol method.
    pub method: &'static str,
    /// The JSON-RPC id, as JSON.
    pub id: &'a str,
    /// The protocol revision.
    pub revision: &'static str,
    /// Whether it came over HTTP, and not stdio.
    pub is_http: bool,
    /// The context in `_meta`.
    pub in_message: Option<TraceContext>,
    /// The context in the HTTP headers.
    pub in_headers: Option<TraceContext>,
}

/// A place in a trace: a valid `traceparent`, and its `tracestate`.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceContext {
    /// The trace.
    pub trace_id: u128,
    /// The span within it.
    pub span_id: u64,
    /// The lowest bit says whether the trace is being recorded.
    pub flags: u8,
    /// Tracing systems' own entries. It may be empty.
    pub state: String,
}

impl TraceContext {
    /// `None` if `parent` is invalid. An invalid `state` is only left out.
    pub(crate) fn parse(parent: &str, state: &str) -> Option<Self> {
        let mut fields = parent.trim_ascii().split('-');
        let mut hex = |digits: usize| {
            let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            let field = fields.next().filter(|it| it.len() == digits && it.bytes().all(is_hex))?;
            u128::from_str_radix(field, 16).ok()
        };
        let (version, trace_id, span_id, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
        // A later version may add fields.
        let is_whole = version > 0 || fields.next().is_none();
        (is_whole && version != 0xff && trace_id != 0 && span_id != 0).then(|| Self {
            trace_id,
            span_id: span_id as u64,
            flags: flags as u8 & KNOWN_FLAGS,
            state: checked_state(state).unwrap_or_default(),
        })
    }

    pub(crate) fn of_headers(headers: &HeaderMap) -> Option<Self> {
        let mut parents = headers.get_all(&TRACEPARENT).into_iter();
        let parent = parents.next().filter(|_| parents.next().is_none())?;
        let states = headers.get_all(&TRACESTATE).into_iter().map(|state| state.to_str());
        let states = states.collect::<Result<Vec<_>, _>>().unwrap_or_default();
        Self::parse(parent.to_str().ok()?, &states.join(","))
    }

    pub(crate) fn add_to(&self, headers: &mut HeaderMap) {
        if headers.contains_key(&TRACEPARENT) {
            return;
        }
        let parent = format!("00-{:032x}-{:016x}-{:02x}", self.trace_id, self.span_id, self.flags);
        for (name, text) in [(&TRACEPARENT, &parent), (&TRACESTATE, &self.state)] {
            if let (false, Ok(value)) = (text.is_empty(), text.parse()) {
                headers.insert(name, value);
            }
        }
    }
}

/// The list, if it is valid, cut to size as the specification says: long members first, then the last.
fn checked_state(state: &str) -> Option<String> {
    let members = state.split(',').map(|member| member.trim_matches([' ', '\t']));
    let mut members = Vec::from_iter(members.filter(|it| !it.is_empty()).take(MAX_MEMBERS + 1));
    if members.len() > MAX_MEMBERS || !members.iter().all(|member| is_member(member)) {
        return None;
    }
    while members.join(",").len() > MAX_STATE_BYTES {
        let long = members.iter().rposition(|member| member.len() > LONG_MEMBER_BYTES);
        members.remove(long.unwrap_or(members.len() - 1));
    }
    Some(members.join(","))
}

fn is_member(member: &str) -> bool {
    let (key, value) = member.split_once('=').unwrap_or_default();
    let starts_key = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    [key, value].iter().all(|part| (1..=256).contains(&part.len()))
        && key.starts_with(starts_key)
        && key.chars().all(|c| starts_key(c) || "_-*/@".contains(c))
        && value.chars().all(|c| matches!(c, ' '..='~') && c != '=')
}
