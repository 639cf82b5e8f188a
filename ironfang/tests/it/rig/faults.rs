//! Each fault, as the other end of the socket sees it.

use std::{
    io::ErrorKind,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{Run, mock, routed, server};
use crate::{database::on_both_stores, harness::column, site::Site};

/// Every byte of the mock's answer, or how the connection broke.
async fn raw_answer(run: &Run<'_>) -> Result<String, ErrorKind> {
    let url: url::Url = run.url("api", "").parse().unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", url.port().unwrap())).await.unwrap();
    let request = format!("GET {} HTTP/1.1\r\nhost: rig\r\nconnection: close\r\n\r\n", url.path());
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.map(|_| answer).map_err(|error| error.kind())
}

async fn arm(run: &Run<'_>, resource: &str, mut fault: Value) -> Value {
    fault["resource"] = resource.into();
    run.ok("fault.add", fault).await["fault"].take()
}

#[tokio::test]
async fn a_mock_overrides_resets_cuts_and_throttles() {
    let server = server(&[]);
    let (client, body) = (server.client().await, "0123456789abcdef".repeat(2));
    let respond = json!({ "status": 200, "headers": { "x-kept": "yes" }, "body": body });
    let run = Run::with(&client, mock(json!([{ "match": {}, "respond": respond }]))).await;

    arm(&run, "api", json!({ "type": "status_override", "status": 503, "count": 2 })).await;
    for status in [503, 503, 200] {
        let answer = raw_answer(&run).await.unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
        assert!(answer.contains("x-kept: yes") && answer.ends_with(&body), "{answer}");
    }

    arm(&run, "api", json!({ "type": "connection_reset" })).await;
    assert_eq!(raw_answer(&run).await, Err(ErrorKind::ConnectionReset));

    arm(&run, "api", json!({ "type": "partial_response", "bytes": 5, "count": 2 })).await;
    let answer = raw_answer(&run).await.unwrap();
    assert!(answer.contains("content-length: 32") && answer.ends_with("\r\n\r\n01234"), "{answer}");
    assert!(run.post("api", "").await.bytes().await.is_err());

    arm(&run, "api", json!({ "type": "bandwidth_limit", "bytes_per_second": 64 })).await;
    let started = Instant::now();
    assert_eq!(run.post("api", "").await.text().await.unwrap(), body);
    assert!(started.elapsed() >= Duration::from_millis(500));

    let (status, cut) = ("status_override", "partial_response");
    let fired = [status, status, "connection_reset", cut, cut, "bandwidth_limit"];
    assert_eq!(column(&run.data("fault.injected").await, "type"), fired);
}

on_both_stores!(callbacks_are_dropped_duplicated_reordered_altered_and_delayed);
async fn callbacks_are_dropped_duplicated_reordered_altered_and_delayed(store: &[&str]) {
    let (server, app) = (server(store), Site::http().await);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    let _connector = run.connect(&app.url("/in")).await;
    let mutate = |steps| json!({ "type": "payload_mutation", "mutations": steps });
    let edits = json!([
        { "op": "set", "path": "/items/-", "value": null },
        { "op": "remove", "path": "/a~1b" },
        { "op": "remove", "path": "/absent" },
        { "op": "replace", "find": "paid", "replace": "lost" },
    ]);
    let cases: [(Value, &[&str], &[&str]); 6] = [
        (json!({ "type": "drop" }), &["a", "b"], &["b"]),
        (json!({ "type": "duplicate", "copies": 2 }), &["a", "b"], &["a", "a", "a", "b"]),
        (json!({ "type": "reorder", "batch": 3 }), &["a", "b", "c", "d"], &["c", "b", "a", "d"]),
        (
            mutate(edits),
            &[r#"{"z":"paid","a/b":1,"items":[1]}"#],
            &[r#"{"items":[1,null],"z":"lost"}"#],
        ),
        (mutate(json!([{ "op": "truncate", "bytes": 2 }])), &["abcd"], &["ab"]),
        (json!({ "type": "delay", "delay": "700ms" }), &["late"], &["late"]),
    ];
    for (fault, sent, expected) in &cases {
        arm(&run, "hook", fault.clone()).await;
        let (before, started) = (app.received("/in").len(), Instant::now());
        for body in *sent {
            run.hook(body).await;
        }
        run.drained().await;
        let arrived = Vec::from_iter(app.received("/in").drain(before..).map(|it| it.into_body()));
        assert_eq!(arrived, *expected, "{fault}");
        assert!(fault["type"] != "delay" || started.elapsed() >= Duration::from_millis(700));
    }
    let fired = run.data("fault.injected").await;
    assert_eq!(column(&fired, "type"), column(&cases.map(|case| case.0), "type"));
    assert_eq!(fired[3]["skipped"], json!(["Mutation 3: the body has nothing at that path."]));

    let reorder = json!({ "type": "reorder", "batch": 2 });
    let fault = arm(&run, "hook", reorder.clone()).await;
    let released = run.hook("released").await;
    run.ok("fault.remove", json!({ "fault_id": fault["id"] })).await;
    run.wait("connector.request.completed", json!({ "event_id": released })).await;
    arm(&run, "hook", reorder).await;
    let held = run.hook("held").await;
    run.ok("run.finish", json!({})).await;
    run.wait("callback.forwarded", json!({ "event_id": held, "outcome": "held" })).await;
}

#[tokio::test]
async fn a_fault_that_cannot_work_is_refused() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    for (mut fault, words) in [
        (json!({ "type": "connection_reset" }), "is for a mock"),
        (json!({ "type": "delay" }), "takes the parameter `delay`"),
        (json!({ "type": "duplicate", "batch": 2 }), "takes the parameter `copies`"),
        (json!({ "type": "drop", "bytes": 1 }), "takes no parameter"),
        (
            json!({ "type": "payload_mutation", "mutations": [{ "op": "set", "path": "/a" }] }),
            "`value`",
        ),
        (
            json!({ "type": "payload_mutation", "mutations": [{ "op": "remove", "path": "a" }] }),
            "start with",
        ),
    ] {
        fault["resource"] = "hook".into();
        run.refused("fault.add", fault, "invalid_arguments", words).await;
    }
    let drop = json!({ "resource": "hook", "type": "drop" });
    run.ok("fault.add", drop.clone()).await;
    run.refused("fault.add", drop, "conflict", "already has").await;
}
