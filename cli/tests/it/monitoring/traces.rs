//! Trace context on its way to an upstream, and spans on theirs to a collector.

use std::collections::BTreeMap;

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::{KeyValue, any_value},
    trace::v1::{span::SpanKind, status::StatusCode},
};
use prost::Message;
use serde_json::{Value, json};

use super::{Headers, Peer, Watched, json_lines};
use crate::project::Project;

const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const OTHER: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

/// Calls `look`, and gives the `traceparent` and `tracestate` of each request that it leads to.
async fn passed_on(
    server: &Watched,
    peer: &mut Peer,
    meta: Value,
    headers: Headers<'_>,
) -> Vec<String> {
    let params = json!({ "name": "look", "arguments": { "text": "confidential" }, "_meta": meta });
    server.call(params, headers).await;
    let requests = std::iter::from_fn(|| peer.requests.try_recv().ok());
    let context = |(_, headers, _): (_, axum::http::HeaderMap, _)| {
        let values = ["traceparent", "tracestate", "baggage"].map(|name| headers.get(name));
        Vec::from_iter(values.into_iter().flatten().map(|it| it.to_str().unwrap())).join(" ")
    };
    requests.map(context).collect()
}

#[tokio::test]
async fn with_no_exporter_a_valid_context_passes_to_the_token_endpoint_and_the_upstream() {
    let (project, mut peer) = (Project::empty(), Peer::start().await);
    let server = Watched::start(peer.serve(&project, "--no-auth"), &[]);
    let mut check = async |meta: Value, headers: Headers<'_>, wanted: &[&str]| {
        assert_eq!(passed_on(&server, &mut peer, meta.clone(), headers).await, wanted, "{meta}");
    };
    let split = [("traceparent", OTHER), ("tracestate", "a=1 ,"), ("tracestate", "b@c=2 3")];
    let joined = format!("{OTHER} a=1,b@c=2 3");
    check(json!({}), &split, &[&joined, &joined]).await;
    check(json!({}), &[], &[""]).await;
    check(json!({}), &[("traceparent", PARENT), ("traceparent", OTHER)], &[""]).await;
    check(json!({ "traceparent": PARENT, "baggage": "user=a" }), &split, &[PARENT]).await;
    check(json!({ "traceparent": 5 }), &split, &[&joined]).await;

    let ids = &PARENT[3..52];
    for (parent, wanted) in [
        (format!("00-{ids}-00"), format!("00-{ids}-00")),
        (format!("00-{ids}-ff"), format!("00-{ids}-03")),
        (format!("cc-{ids}-01-more"), PARENT.into()),
    ] {
        check(json!({ "traceparent": parent }), &[], &[&wanted]).await;
    }
    for invalid in [
        format!("ff-{ids}-01"),
        format!("00-{ids}-01-more"),
        format!("cc-{ids}-01.more"),
        format!("00-{ids}-+1"),
        format!("00-{ids}"),
        PARENT.to_uppercase(),
        PARENT.replace(&ids[..32], &"0".repeat(32)),
        PARENT.replace(&ids[33..], &"0".repeat(16)),
    ] {
        check(json!({ "traceparent": invalid, "tracestate": "a=1" }), &[], &[""]).await;
    }

    let (many, long) = (Vec::from_iter((0..33).map(|n| format!("k{n}=v"))), "v".repeat(256));
    for (state, wanted) in [
        (many[..32].join(","), format!(" {}", many[..32].join(","))),
        (format!("a={long},b={long},c=1"), format!(" a={long},c=1")),
        (many.join(","), String::new()),
        ("a=1,B=2".into(), String::new()),
        ("a=1\r\nx: y".into(), String::new()),
        ("a=".into(), String::new()),
    ] {
        let meta = json!({ "traceparent": PARENT, "tracestate": state });
        check(meta, &[], &[&format!("{PARENT}{wanted}")]).await;
    }
    assert_eq!(json_lines(&server.stop().await)[0]["trace_id"], OTHER[3..35]);
}

#[tokio::test]
async fn a_span_continues_the_callers_trace_and_is_the_upstreams_parent() {
    let (project, mut peer) = (Project::empty(), Peer::start().await);
    let mut collector = Peer::start().await;
    let variables = [
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &*collector.url),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-key=a%20b"),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.version=9"),
        // So that only the stop sends them.
        ("OTEL_BSP_SCHEDULE_DELAY", "3600000"),
    ];
    let mut server = Watched::start(peer.serve(&project, ""), &variables);
    let token = project.toolcast("token").success();
    server.token.clone_from(&token);
    let meta = json!({ "traceparent": PARENT, "tracestate": "a=1" });
    let sent = passed_on(&server, &mut peer, meta, &[("traceparent", OTHER)]).await;
    let unsampled = PARENT.replace("-01", "-00");
    let quiet = passed_on(&server, &mut peer, json!({}), &[("traceparent", &unsampled)]).await;
    assert!(quiet[0].starts_with(&PARENT[..36]) && quiet[0].ends_with("-00"), "{quiet:?}");
    server.call(json!({ "name": "look", "arguments": { "confidential": 1 } }), &[]).await;
    let log = json_lines(&server.stop().await);

    let (uri, headers, body) = collector.requests.try_recv().unwrap();
    assert_eq!(uri, "/v1/traces");
    assert_eq!([&headers["content-type"], &headers["x-key"]], ["application/x-protobuf", "a b"]);
    let text = String::from_utf8_lossy(&body);
    assert!(!text.contains("confidential") && !text.contains(token.trim()), "{text}");
    let export = ExportTraceServiceRequest::decode(body).unwrap().resource_spans.remove(0);
    let resource = texts(&export.resource.unwrap().attributes);
    assert_eq!([&resource["service.name"], &resource["service.version"]], ["toolcast", "9"]);
    let [good, bad] = &export.scope_spans[0].spans[..] else { panic!("{:?}", export.scope_spans) };

    let context = |trace: &[u8], span: &[u8]| format!("00-{}-{}-01", hex(trace), hex(span));
    assert_eq!(context(&good.trace_id, &good.parent_span_id), PARENT);
    assert_eq!(context(&good.links[0].trace_id, &good.links[0].span_id), OTHER);
    assert_eq!(sent, vec![context(&good.trace_id, &good.span_id) + " a=1"; 2]);
    assert_eq!((&*good.name, good.kind()), ("tools/call look", SpanKind::Server));
    let record = log.iter().find(|line| line["message"] == "call").unwrap();
    assert_eq!(
        json!(texts(&good.attributes)),
        json!({
            "mcp.method.name": "tools/call", "mcp.protocol.version": "2025-11-25",
            "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "look",
            "jsonrpc.request.id": "7", "network.protocol.name": "http", "network.transport": "tcp",
            "toolcast.outcome": "ok", "toolcast.request.id": record["request_id"],
        })
    );

    assert!(bad.parent_span_id.is_empty());
    assert_eq!(log.last().unwrap()["trace_id"], hex(&bad.trace_id));
    assert_eq!(texts(&bad.attributes)["error.type"], "tool_error");
    let status = bad.status.as_ref().unwrap();
    assert_eq!((status.code(), &*status.message), (StatusCode::Error, "invalid_arguments"));
}

#[tokio::test]
async fn the_standard_switches_turn_the_exporter_off() {
    let (project, mut peer) = (Project::empty(), Peer::start().await);
    let url = peer.url.clone();
    for switch in [("OTEL_SDK_DISABLED", "TRUE"), ("OTEL_TRACES_EXPORTER", "none")] {
        let variables = [("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &*url), switch];
        let server = Watched::start(peer.serve(&project, "--no-auth"), &variables);
        assert_eq!(passed_on(&server, &mut peer, json!({}), &[]).await, ["", ""]);
        server.stop().await;
        assert!(peer.requests.is_empty());
    }
}

fn texts(attributes: &[KeyValue]) -> BTreeMap<String, String> {
    let text = |attribute: &KeyValue| match attribute.value.clone().unwrap().value.unwrap() {
        any_value::Value::StringValue(text) => (attribute.key.clone(), text),
        other => panic!("{other:?}"),
    };
    attributes.iter().map(text).collect()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
