//! When one call makes several requests: retries and redirects.

use serde_json::json;

use crate::recorder::Recorder;

const TOOLS: &str = "
tools:
  get: { description: It., http: GET /it }
  once: { description: It., http: GET /it, retries: 0 }
  hurried: { description: It., http: GET /it, timeout: 4s }
  put: { description: It., http: PUT /it, input: { n: { type: integer, default: 1 } } }
  post: { description: It., http: POST /it, input: { n: { type: integer, default: 1 } } }
  search: { description: It., http: POST /it, effect: read }";

#[tokio::test]
async fn a_passing_failure_is_retried_only_where_repeating_is_safe() {
    for (tool, statuses, retry_after, requests) in [
        ("get", &[503][..], "soon", 2),
        ("get", &[429, 502], "0", 3),
        ("get", &[503, 504, 408], "0", 3),
        ("put", &[503], "Sun, 31 Jan 2027 08:00:00 GMT", 2),
        ("search", &[503], "0", 2),
        ("post", &[503], "0", 1),
        ("once", &[503], "0", 1),
        ("get", &[500], "0", 1),
        ("get", &[404], "0", 1),
        ("get", &[429], "60", 1),
        ("hurried", &[429], "5", 1),
    ] {
        let (mut upstream, running) = Recorder::behind(TOOLS).await;
        for status in statuses {
            upstream.reply(*status, &[("retry-after", retry_after)], "");
        }
        let result = running.client().call(tool, json!({})).await.result();
        let received = upstream.received();
        assert_eq!(received.len(), requests, "{tool} {statuses:?}");
        assert!(received.iter().all(|request| request.body() == received[0].body()));
        let last = statuses.get(requests - 1).unwrap_or(&200);
        assert_eq!(result["structuredContent"]["status"], *last, "{tool} {statuses:?}");
    }
}

#[tokio::test]
async fn a_redirect_within_the_origin_is_followed() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, status, line, body) in [
        ("get", 301, "GET /v1/new?a=1", ""),
        ("get", 302, "GET /v1/new?a=1", ""),
        ("post", 303, "GET /v1/new?a=1", ""),
        ("post", 307, "POST /v1/new?a=1", r#"{"n":1}"#),
        ("put", 308, "PUT /v1/new?a=1", r#"{"n":1}"#),
    ] {
        upstream.reply(status, &[("location", "new?a=1#part")], "");
        upstream.reply_json(200, "[7]");
        assert_eq!(running.client().call(tool, json!({})).await.output(), json!([7]));
        let last = upstream.received().pop().unwrap();
        assert_eq!(format!("{} {}", last.method(), last.uri()), line);
        assert_eq!(last.body(), body);
    }
}

#[tokio::test]
async fn another_origin_is_never_fetched() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let mut other = Recorder::start(None).await;
    let signed = format!("{}/file?signature=1", other.url);
    for (tool, status, is_error) in [("get", 302, false), ("post", 303, false), ("post", 307, true)]
    {
        upstream.reply(status, &[("location", &signed)], "");
        let result = running.client().call(tool, json!({})).await.result();
        assert_eq!(result["structuredContent"]["location"], signed);
        assert_eq!(result["isError"] == true, is_error);
        assert_eq!((upstream.lines().len(), other.lines().len()), (1, 0));
    }
}

#[tokio::test]
async fn a_loop_or_an_unclear_redirect_of_a_write_is_an_error() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, status, requests) in [("get", 302, 6), ("post", 302, 1), ("put", 301, 1)] {
        (0..requests).for_each(|_| upstream.reply(status, &[("location", "/v1/it")], ""));
        let failure = running.client().call(tool, json!({})).await.failure();
        assert_eq!(failure["error"], "upstream_rejected");
        assert_eq!(upstream.lines().len(), requests);
    }
}

#[tokio::test]
async fn a_write_is_a_success_even_if_its_result_cannot_be_read() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    upstream.reply(303, &[("location", "/v1/it/9")], "");
    upstream.reply(403, &[], "");
    let output = running.client().call("post", json!({})).await.output();
    assert_eq!(json!([output["status"], output["location"]]), json!([303, "/v1/it/9"]));
}
