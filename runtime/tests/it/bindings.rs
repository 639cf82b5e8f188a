//! The request that an upstream receives.

use serde_json::json;

use crate::{client::each, recorder::Recorder};

const TOOLS: &str = "
tools:
  item: { description: It., http: 'GET /items/{id}', input: { id: string } }
  file: { description: It., http: 'GET /files/{+path}', input: { path: string } }
  find:
    description: It.
    http: GET /items{?q}
    input: { q?: string, tag?: [string], id?: integer, min?: number, all?: boolean }
  edit:
    description: It.
    http: { request: 'PATCH /items/{id}{?notify}', headers: { If-Match: etag } }
    input: { id: integer, notify?: boolean, etag?: string, note?: { type: string, nullable: true }, more?: json }
  put: { description: It., http: { request: PUT /tags, body: tags }, input: { tags?: [string] } }";

#[tokio::test]
async fn each_value_is_encoded_for_its_place_in_the_url() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, arguments, target) in [
        ("item", json!({ "id": "q1/plan?v#2" }), "/items/q1%2Fplan%3Fv%232"),
        ("item", json!({ "id": "%2e%2e é;" }), "/items/%252e%252e%20%C3%A9%3B"),
        ("file", json!({ "path": "a b/c..d/e?f" }), "/files/a%20b/c..d/e%3Ff"),
        ("find", json!({}), "/items"),
        ("find", json!({ "q": "a&b=c+d#", "all": true }), "/items?q=a%26b%3Dc%2Bd%23&all=true"),
        ("find", json!({ "q": "", "tag": ["a", "b,c"] }), "/items?q=&tag=a&tag=b%2Cc"),
        ("find", json!({ "id": 9_007_199_254_741_001_i64 }), "/items?id=9007199254741001"),
        ("find", json!({ "min": 4.5e7 }), "/items?min=45000000"),
        ("find", json!({ "min": 1e-7 }), "/items?min=0.0000001"),
    ] {
        running.client().call(tool, arguments).await.output();
        assert_eq!(upstream.lines(), [format!("GET /v1{target}")]);
    }
}

#[tokio::test]
async fn a_value_that_would_change_the_route_or_the_headers_is_never_sent() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let ids = ["", ".", "..", "../admin", "a\\..\\b"].map(|id| ("item", "id", json!({ "id": id })));
    let paths =
        ["", "/etc", "a//b", "a/../b", "a/."].map(|path| ("file", "path", json!({ "path": path })));
    let header = ("edit", "etag", json!({ "id": 1, "etag": "a\r\nX-Admin: 1" }));
    for (tool, field, arguments) in ids.into_iter().chain(paths).chain([header]) {
        let failure = running.client().call(tool, arguments).await.failure();
        assert_eq!(each(&failure["fields"], "field"), [field]);
    }
    assert_eq!(upstream.lines(), [""; 0]);
}

#[tokio::test]
async fn each_field_goes_to_one_place() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let arguments = json!({ "id": 7, "notify": false, "etag": "\"v1\"", "note": "a\",\"b" });
    running.client().call("edit", arguments).await.output();
    let request = upstream.only();
    assert_eq!(format!("{} {}", request.method(), request.uri()), "PATCH /v1/items/7?notify=false");
    assert_eq!(request.headers()["if-match"], "\"v1\"");
    assert_eq!(request.headers()["content-type"], "application/json");
    assert_eq!(request.body(), r#"{"note":"a\",\"b"}"#);
}

#[tokio::test]
async fn a_body_keeps_its_shape_and_its_digits() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let numbers =
        json!([9_007_199_254_741_001_i64, 45_000_000, 1e21, 1.2e-7, 0.300_000_000_000_000_04]);
    let written = r#"{"more":[9007199254741001,45000000,1000000000000000000000,0.00000012,0.30000000000000004]}"#;
    for (tool, arguments, body) in [
        ("edit", json!({ "id": 7 }), "{}"),
        ("edit", json!({ "id": 7, "note": null }), r#"{"note":null}"#),
        ("edit", json!({ "id": 7, "more": numbers }), written),
        ("put", json!({ "tags": ["a"] }), r#"["a"]"#),
        ("put", json!({}), ""),
    ] {
        running.client().call(tool, arguments).await.output();
        let request = upstream.only();
        assert_eq!(request.body(), body);
        assert_eq!(request.headers()["content-length"], body.len().to_string());
    }
}

#[tokio::test]
async fn nothing_of_the_callers_request_goes_upstream() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    upstream.reply(200, &[("set-cookie", "upstream=1")], "");
    let client = running.client().header("cookie", "session=1").header("user-agent", "caller");
    for _ in 0..2 {
        let response = client.header("x-tenant", "other").call("find", json!({})).await;
        assert_eq!(response.header("set-cookie"), "");
        let request = upstream.only();
        let mut names: Vec<&str> = request.headers().keys().map(|name| name.as_str()).collect();
        names.sort_unstable();
        assert_eq!(names, ["accept", "host", "user-agent"]);
        assert_ne!(request.headers()["user-agent"], "caller");
    }
}
