//! What a caller gets for an upstream's reply.

use std::io;

use axum::body::Body;
use futures_util::stream;
use serde_json::json;

use crate::{harness::skip_time, recorder::Recorder};

const TOOLS: &str = "
tools:
  get: { description: It., http: GET /it, timeout: 20s, retries: 0 }
  post: { description: It., http: POST /it }
  pick: { description: It., http: GET /it, select: 'items[?n > `0`].n' }
  typed: { description: It., http: GET /it, output: { n: number, note?: string } }";

#[tokio::test]
async fn numbers_keep_their_spelling_however_a_reply_is_reshaped() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    for n in
        ["9007199254741001", "45000000", "1.10", "5.0", "0.00000012", "1234567890123456789012345"]
    {
        for (tool, reply, result) in [
            ("get", format!("\u{feff}{{\r\n  \"n\":{n}\n}}\n"), format!(r#"{{"n":{n}}}"#)),
            (
                "pick",
                format!(r#"{{"say":"\"1.100\\","items":[{{"n":0}},{{"n":{n}}}]}}"#),
                format!("[{n}]"),
            ),
            ("typed", format!(r#"{{"note":null,"n":{n}}}"#), format!(r#"{{"n":{n}}}"#)),
        ] {
            upstream.reply_json(200, reply);
            let response = running.client().call(tool, json!({})).await;
            assert_eq!(response.result()["content"][0]["text"], result);
            assert!(
                response.text.contains(&format!(r#""structuredContent":{result}"#)),
                "{}",
                response.text
            );
        }
    }
}

#[tokio::test]
async fn a_reply_that_is_not_json_becomes_the_block_for_its_type() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let blob = |kind| json!({ "type": "resource", "resource": { "uri": "result:get", "mimeType": kind, "blob": "AP8=" } });
    for (media_type, body, block) in [
        ("text/csv; charset=utf-8", "é,b".as_bytes(), json!({ "type": "text", "text": "é,b" })),
        (
            "text/plain",
            "\u{feff}a\r\n".as_bytes(),
            json!({ "type": "text", "text": "\u{feff}a\r\n" }),
        ),
        ("image/svg+xml", b"<svg/>", json!({ "type": "text", "text": "<svg/>" })),
        (
            "IMAGE/PNG",
            b"\0\xff",
            json!({ "type": "image", "mimeType": "image/png", "data": "AP8=" }),
        ),
        (
            "audio/wav",
            b"\0\xff",
            json!({ "type": "audio", "mimeType": "audio/wav", "data": "AP8=" }),
        ),
        ("application/pdf", b"\0\xff", blob("application/pdf")),
        ("text/plain", b"\0\xff", blob("text/plain")),
    ] {
        upstream.reply(200, &[("content-type", media_type)], body);
        assert_eq!(
            running.client().call("get", json!({})).await.result()["content"],
            json!([block])
        );
    }
}

#[tokio::test]
async fn a_json_file_is_downloaded_as_it_was_written() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    for (disposition, text) in
        [("inline; filename=a.json", "[\r\n  1\r\n]\n"), ("inline;filename=f.txt", "[1]")]
    {
        let headers = [("content-type", "application/json"), ("content-disposition", disposition)];
        upstream.reply(200, &headers, "[\r\n  1\r\n]\n");
        let result = running.client().call("get", json!({})).await.result();
        assert_eq!(result["content"][0]["text"], text);
    }
}

#[tokio::test]
async fn an_empty_reply_is_its_status() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, status) in
        [("post", 204), ("post", 202), ("pick", 204), ("typed", 204), ("get", 304)]
    {
        upstream.reply_json(status, "");
        assert_eq!(
            running.client().call(tool, json!({})).await.output(),
            json!({ "status": status })
        );
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_used_says_that_the_request_was_accepted() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let nested = "[".repeat(10_000) + &"]".repeat(10_000);
    for (tool, reply, why) in [
        ("get", "<html>", "is not JSON"),
        ("pick", &nested, "is nested too deeply"),
        ("typed", r#"{"n":"one"}"#, "does not fit the tool's output: `n` must be a number"),
    ] {
        upstream.reply_json(200, reply);
        let failure = running.client().call(tool, json!({})).await.failure();
        assert_eq!(failure["error"], "upstream_invalid_reply");
        assert_eq!(
            failure["message"],
            format!("The API accepted the request, but its reply {why}.")
        );
    }
}

#[tokio::test]
async fn a_reply_is_read_up_to_sixteen_mebibytes() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let text = [("content-type", "text/plain")];
    upstream.reply(200, &text, "a".repeat(16 << 20));
    let result = running.client().call("get", json!({})).await.result();
    assert!(result["content"][1]["text"].as_str().unwrap().contains(r#""total":16777216"#));
    let endless = stream::repeat_with(|| io::Result::Ok(vec![b'a'; 1 << 16]));
    for body in [Body::from("a".repeat((16 << 20) + 1)), Body::from_stream(endless)] {
        upstream.reply(200, &text, body);
        assert_eq!(
            running.client().call("get", json!({})).await.failure()["error"],
            "result_too_large"
        );
    }
}

#[tokio::test]
async fn a_stalled_reply_times_out() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    upstream.reply(200, &[], Body::from_stream(stream::pending::<io::Result<String>>()));
    let client = running.client();
    let (response, ()) = tokio::join!(client.call("get", json!({})), async {
        upstream.requests.recv().await;
        skip_time(21).await;
    });
    assert_eq!(response.failure()["error"], "timeout");
}

#[tokio::test]
async fn a_broken_reply_is_retryable_only_if_the_call_is_safe_to_repeat() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, retryable) in [("get", true), ("post", false)] {
        upstream.reply(
            200,
            &[],
            Body::from_stream(stream::iter([Ok("{"), Err(io::Error::other("cut"))])),
        );
        let response = running.client().call(tool, json!({})).await;
        assert_eq!(response.failure()["error"], "upstream_unavailable");
        assert_eq!(response.failure()["retryable"], retryable);
        assert!(!response.text.contains("127.0.0.1"));
    }
}

#[tokio::test]
async fn each_status_has_its_code() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, status, code, retryable) in [
        ("get", 302, "upstream_rejected", false),
        ("post", 307, "upstream_rejected", false),
        ("get", 401, "upstream_unauthorized", false),
        ("get", 403, "upstream_rejected", false),
        ("get", 404, "not_found", false),
        ("post", 429, "upstream_rate_limited", true),
        ("get", 500, "upstream_unavailable", true),
        ("post", 500, "upstream_unavailable", false),
        ("post", 503, "upstream_unavailable", true),
    ] {
        upstream.reply(status, &[], "");
        let failure = running.client().call(tool, json!({})).await.failure();
        assert_eq!(
            json!([failure["status"], failure["error"], failure["retryable"]]),
            json!([status, code, retryable])
        );
        assert_eq!(upstream.only().uri(), "/v1/it");
    }
}

#[tokio::test]
async fn a_failure_carries_the_upstreams_explanation() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let (problem, long) = (json!({ "title": "Sold out" }), "é".repeat(5000));
    for (header, body, member, expected) in [
        (
            ("content-type", "application/problem+json"),
            problem.to_string(),
            "problem",
            problem.clone(),
        ),
        (("content-type", "application/json"), problem.to_string(), "body", problem.clone()),
        (("content-type", "text/html"), long.clone(), "body", json!(long[..4096])),
        (("retry-after", "90"), String::new(), "resets_at", json!("2027-01-31T09:01:30Z")),
        (
            ("retry-after", "Sun, 31 Jan 2027 10:00:00 GMT"),
            String::new(),
            "resets_at",
            json!("2027-01-31T10:00:00Z"),
        ),
        (("retry-after", "9223372036854775807"), String::new(), "resets_at", json!(null)),
    ] {
        upstream.reply(429, &[header], body);
        assert_eq!(
            running.client().call("get", json!({})).await.failure()[member],
            expected,
            "{header:?}"
        );
    }
}
