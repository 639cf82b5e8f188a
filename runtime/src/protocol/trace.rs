//! The trace context of a request.

use serde_json::value::RawValue;

use super::Request;
use crate::{Arrival, Trace, TraceContext};

impl Request<'_> {
    /// The gate's span, or else the caller's own context. A message's outranks its transport's.
    pub(super) fn trace(&self, method: &'static str) -> Option<Box<Trace>> {
        let (meta, headers) = (&self.params.meta, self.exchange.headers);
        // A value that is not even text is ignored like any other invalid one.
        let text = |raw: Option<&RawValue>| serde_json::from_str::<String>(raw?.get()).ok();
        let with_state = |parent: String| {
            TraceContext::parse(&parent, &text(meta.tracestate).unwrap_or_default())
        };
        let arrival = Arrival {
            method,
            id: self.id.get(),
            revision: self.revision.as_str(),
            is_http: headers.is_some(),
            in_message: text(meta.traceparent).and_then(with_state),
            in_headers: headers.and_then(TraceContext::of_headers),
        };
        let gate = self.exchange.server.0.settings.gate.as_ref();
        let trace = gate.and_then(|gate| gate.trace(&arrival)).or_else(|| {
            Some(Trace { context: arrival.in_message.or(arrival.in_headers)?, span: None })
        });
        trace.map(Box::new)
    }
}
