//! A span for each call, by OpenTelemetry's conventions for MCP. It holds nothing of the call's
//! arguments, result or token, and no error's message, which may quote them.

mod export;

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use opentelemetry::{
    Context, InstrumentationScope, KeyValue,
    trace::{
        Link, Span as _, SpanContext, SpanKind, Status, TraceContextExt, TraceFlags, Tracer,
        TracerProvider,
    },
};
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, Span};
use toolcast_runtime::{Arrival, Record, Trace, TraceContext};

use crate::Egress;

/// How long a stop waits for the collector.
const PATIENCE: Duration = Duration::from_secs(5);
/// A JSON-RPC id is the caller's own text.
const MAX_ID_BYTES: usize = 64;

pub struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

/// A sampled request's span, which ends when it is dropped.
struct Open {
    span: Span,
    /// What the last operation adds. A request for a task may run many.
    attributes: Vec<KeyValue>,
    status: Status,
}

impl Traces {
    /// `None` unless the environment names a collector.
    pub fn start(egress: &Arc<Egress>) -> Result<Option<Self>> {
        let scope =
            InstrumentationScope::builder("toolcast").with_version(env!("CARGO_PKG_VERSION"));
        let provider = export::provider(egress)?;
        Ok(provider
            .map(|provider| Self { tracer: provider.tracer_with_scope(scope.build()), provider }))
    }

    pub fn span(&self, arrival: &Arrival) -> Trace {
        let parent = arrival.in_message.as_ref().or(arrival.in_headers.as_ref());
        let transport = arrival.in_headers.iter().filter(|headers| Some(*headers) != parent);
        let links = transport.map(|headers| Link::with_context(remote(headers)));
        let id = arrival.id.trim_matches('"');
        let attributes = [
            KeyValue::new("mcp.method.name", arrival.method),
            KeyValue::new("mcp.protocol.version", arrival.revision),
            KeyValue::new(
                "jsonrpc.request.id",
                id[..id.floor_char_boundary(MAX_ID_BYTES)].to_owned(),
            ),
            KeyValue::new("network.transport", if arrival.is_http { "tcp" } else { "pipe" }),
        ];
        let http = arrival.is_http.then(|| KeyValue::new("network.protocol.name", "http"));
        let context = parent.map(|it| Context::new().with_remote_span_context(remote(it)));
        let span = (self.tracer.span_builder(arrival.method))
            .with_kind(SpanKind::Server)
            .with_attributes(attributes.into_iter().chain(http))
            .with_links(links.collect())
            .start_with_context(&self.tracer, &context.unwrap_or_default());
        let own = span.span_context();
        let context = TraceContext {
            trace_id: u128::from_be_bytes(own.trace_id().to_bytes()),
            span_id: u64::from_be_bytes(own.span_id().to_bytes()),
            flags: own.trace_flags().to_u8(),
            state: parent.map(|parent| parent.state.clone()).unwrap_or_default(),
        };
        let open = span.is_recording().then(|| Open {
            span,
            attributes: Vec::new(),
            status: Status::Unset,
        });
        Trace { context, span: open.map(|open| Box::new(Mutex::new(open)) as _) }
    }

    pub fn record(&self, record: &Record) {
        let span = record.call.trace().and_then(|trace| trace.span.as_ref());
        if let Some(open) = span.and_then(|span| span.downcast_ref::<Mutex<Open>>()) {
            open.lock().unwrap_or_else(PoisonError::into_inner).describe(record);
        }
    }

    pub async fn finish(&self) {
        let provider = self.provider.clone();
        let sent = tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(PATIENCE));
        if let Ok(Err(error)) = sent.await {
            tracing::warn!(cause = %error, "cannot send the last spans");
        }
    }
}

impl Open {
    fn describe(&mut self, record: &Record) {
        let (call, name) = (record.call, record.name);
        let is_tool = call.method() == "tools/call";
        let target = match call.method() {
            "tools/call" => Some("gen_ai.tool.name"),
            "prompts/get" => Some("gen_ai.prompt.name"),
            _ => None,
        };
        if target.is_some() {
            self.span.update_name(format!("{} {name}", call.method()));
        }
        let error = match record.outcome {
            "ok" | "input_required" => None,
            // These two end without a result.
            "cancelled" | "insufficient_scope" => Some(record.outcome),
            _ if is_tool => Some("tool_error"),
            code => Some(code),
        };
        let attributes = [
            (target.unwrap_or("toolcast.name"), Some(name)),
            ("gen_ai.operation.name", is_tool.then_some("execute_tool")),
            ("error.type", error),
            ("toolcast.outcome", Some(record.outcome)),
            ("toolcast.request.id", Some(&call.request_id().to_string())),
        ];
        let present = |(key, value): (_, Option<&str>)| Some(KeyValue::new(key, value?.to_owned()));
        self.attributes = attributes.into_iter().filter_map(present).collect();
        self.status = error.map_or(Status::Unset, |_| Status::error(record.outcome.to_owned()));
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.span.set_attributes(std::mem::take(&mut self.attributes));
        self.span.set_status(std::mem::take(&mut self.status));
    }
}

fn remote(context: &TraceContext) -> SpanContext {
    let (flags, state) =
        (TraceFlags::new(context.flags), context.state.parse().unwrap_or_default());
    SpanContext::new(context.trace_id.into(), context.span_id.into(), flags, true, state)
}
