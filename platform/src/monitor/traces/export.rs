//! Sending spans by OTLP over HTTP, as the standard `OTEL_*` variables ask.

use std::{env, fmt, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use axum::http::{HeaderName, HeaderValue};
use opentelemetry::{Key, KeyValue};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{SpanExporter, WithHttpConfig};
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tokio::runtime::Handle;
use url::Url;

use crate::{
    Egress,
    cli::{PROGRAM, Usage},
};

const USUAL_TIMEOUT_MS: u64 = 10_000;
const SAMPLERS: [&str; 3] = ["always_on", "always_off", "traceidratio"];

/// A variable, what it must be, and the check of that.
type Rule = (&'static str, &'static str, fn(&str) -> bool);

/// The library would carry on with a default in place of each bad value, or quote a secret one.
const EXPORTER_RULES: [Rule; 5] = [
    ("ENDPOINT", "an http or https URL, with no user", is_endpoint),
    ("PROTOCOL", "http/protobuf", |it| it == "http/protobuf"),
    ("HEADERS", "a list such as name=value,name=value", |it| {
        it.split_terminator(',').all(is_header)
    }),
    ("TIMEOUT", "a number of milliseconds", is_count),
    ("COMPRESSION", "none", |it| it == "none"),
];
const RULES: [Rule; 6] = [
    (
        "OTEL_TRACES_SAMPLER",
        "always_on, always_off or traceidratio, alone or after parentbased_",
        |it| SAMPLERS.contains(&it.strip_prefix("parentbased_").unwrap_or(it)),
    ),
    ("OTEL_TRACES_SAMPLER_ARG", "a number from 0 to 1", |it| {
        it.parse().is_ok_and(|ratio: f64| (0.0..=1.0).contains(&ratio))
    }),
    ("OTEL_TRACES_EXPORTER", "otlp or none", |it| it == "otlp"),
    ("OTEL_BSP_SCHEDULE_DELAY", "a number of milliseconds", is_count),
    ("OTEL_BSP_MAX_QUEUE_SIZE", "a number above 0", is_count),
    ("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "a number above 0", is_count),
];

/// `None` unless an endpoint is set, so that nothing is ever sent to the library's default one.
pub fn provider(egress: &Arc<Egress>) -> Result<Option<SdkTracerProvider>> {
    let is =
        |name, wanted: &str| variable(name).is_some_and(|(_, it)| it.eq_ignore_ascii_case(wanted));
    if is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none") {
        return Ok(None);
    }
    if exporter_variable("ENDPOINT").is_none() {
        if is("OTEL_TRACES_EXPORTER", "otlp") {
            bail!(Usage("OTEL_TRACES_EXPORTER=otlp needs OTEL_EXPORTER_OTLP_ENDPOINT".into()));
        }
        return Ok(None);
    }
    let given = EXPORTER_RULES.iter().map(|rule| (exporter_variable(rule.0), rule));
    for (given, (_, wanted, is_valid)) in given.chain(RULES.iter().map(|it| (variable(it.0), it))) {
        if let Some((name, _)) = given.filter(|(_, value)| !is_valid(value)) {
            bail!(Usage(format!("{name} must be {wanted}")));
        }
    }
    let timeout = exporter_variable("TIMEOUT").and_then(|(_, millis)| millis.parse().ok());
    let timeout = Duration::from_millis(timeout.unwrap_or(USUAL_TIMEOUT_MS));
    let client = Client { egress: egress.clone(), runtime: Handle::current(), timeout };
    let exporter = SpanExporter::builder().with_http().with_http_client(client).build();
    let exporter = exporter.context("cannot export traces as the OTEL_* variables ask")?;
    Ok(Some(
        SdkTracerProvider::builder()
            .with_batch_exporter(exporter)
            .with_resource(resource())
            .build(),
    ))
}

/// A variable's name and value. OpenTelemetry takes an empty one as unset.
fn variable(name: &str) -> Option<(String, String)> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    Some((name.into(), value.to_string_lossy().into()))
}

fn exporter_variable(suffix: &str) -> Option<(String, String)> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{suffix}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{suffix}")))
}

fn is_endpoint(text: &str) -> bool {
    let is_web = Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    is_web && !text.contains('@') && text.parse::<axum::http::Uri>().is_ok()
}

fn is_header(pair: &str) -> bool {
    let (name, value) = pair.split_once('=').unwrap_or_default();
    name.trim().parse::<HeaderName>().is_ok()
        && !value.trim().is_empty()
        && value.parse::<HeaderValue>().is_ok()
}

fn is_count(text: &str) -> bool {
    text.parse::<std::num::NonZeroU32>().is_ok()
}

/// The program's name and version, unless the variables give others.
fn resource() -> Resource {
    let (given, program) = (Resource::builder().build(), PROGRAM.get());
    let is_unknown = |key| {
        given.get(&Key::new(key)).is_none_or(|value| value.as_str().starts_with("unknown_service"))
    };
    let own = [
        ("service.name", program.map(|it| &it.name)),
        ("service.version", program.and_then(|it| it.version.as_ref())),
    ];
    let own = own.into_iter().filter(|(key, _)| is_unknown(*key));
    let own = own.filter_map(|(key, value)| Some(KeyValue::new(key, value?.clone())));
    Resource::builder().with_attributes(own).build()
}

/// The platform's own client, which trusts `--extra-ca`, for the exporter's thread.
struct Client {
    egress: Arc<Egress>,
    runtime: Handle,
    timeout: Duration,
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (client, mut request) =
            (self.egress.trusted()?.clone(), reqwest::Request::try_from(request)?);
        *request.timeout_mut() = Some(self.timeout);
        let response = self.runtime.spawn(async move { client.execute(request).await }).await?;
        let response = response.map_err(|error| {
            let cause = format!("{:#}", anyhow::Error::from(error.without_url()));
            tracing::warn!(cause, "cannot reach the collector of traces");
            cause
        })?;
        // The status and `Retry-After` say all that is acted on, so the body is not read.
        Ok(Response::from(response).map(|_| Bytes::new()))
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
