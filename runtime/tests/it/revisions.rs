//! What each revision introduces itself with, and which headers it must agree with.

use serde_json::{Value, json};

use crate::{
    client::{MODERN, OLDER},
    harness::{Running, catalog, echoes},
};

#[tokio::test]
async fn initialize_agrees_to_a_revision_that_has_a_handshake() {
    let running = Running::echo().await;
    let client = running.client().speaking("2025-03-26");
    let others = [MODERN, "2024-11-05", "soon"].map(|asked| (asked, "2025-11-25"));
    for (asked, agreed) in OLDER.map(|revision| (revision, revision)).into_iter().chain(others) {
        let response = client.rpc("initialize", json!({ "protocolVersion": asked })).await;
        let result = response.result();
        assert_eq!(result["protocolVersion"], agreed);
        assert_eq!(result["serverInfo"]["name"], "shop");
        assert!(result["instructions"].is_string());
        assert_eq!(response.header("mcp-session-id"), "");
    }
    let notice = client.post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await;
    assert_eq!((notice.status, notice.text.as_str()), (202, ""));
}

#[tokio::test]
async fn discovery_names_every_revision_and_only_what_is_declared() {
    let running = Running::echo().await;
    let result = running.client().list("server/discover").await;
    assert_eq!(result["supportedVersions"], json!([MODERN, OLDER[0], OLDER[1], OLDER[2]]));
    assert_eq!(result["capabilities"], json!({ "tools": {} }));
    assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "shop");
    for method in [
        "resources/list",
        "prompts/list",
        "completion/complete",
        "tasks/get",
        "subscriptions/listen",
    ] {
        assert_eq!(
            running.client().rpc(method, json!({})).await.refusal(),
            (404, -32601),
            "{method}"
        );
    }
}

#[tokio::test]
async fn declared_features_are_advertised_in_each_revisions_terms() {
    let product = "
jobs: { get: get, cancel: get }
tools:
  get: { description: Get., effect: read, input: { id: string }, output: json }
  make: { description: Make., effect: write, task: optional, output: json }
resources:
  terms: { uri: 'shop://terms', description: Terms., text: None. }
prompts:
  review: { description: Review., input: { tone: { enum: [brief] } }, text: '{tone}' }";
    let running = Running::start(catalog("list_changes: true", product), |builder| builder).await;
    let changes = json!({ "listChanged": true });
    assert_eq!(
        running.client().list("server/discover").await["capabilities"],
        json!({
            "tools": changes, "resources": changes, "prompts": changes, "completions": {},
            "extensions": { "io.modelcontextprotocol/tasks": {} },
        })
    );
    for revision in OLDER {
        let mut expected =
            json!({ "tools": {}, "resources": {}, "prompts": {}, "completions": {} });
        if revision == "2025-11-25" {
            expected["tasks"] = json!({ "requests": { "tools": { "call": {} } }, "cancel": {} });
        }
        let client = running.client().speaking(revision);
        let result =
            client.rpc("initialize", json!({ "protocolVersion": revision })).await.result();
        assert_eq!(result["capabilities"], expected, "{revision}");
    }
}

#[tokio::test]
async fn only_the_newest_revision_has_result_types_and_cache_fields() {
    let running = Running::echo().await;
    let fields =
        |result: Value| json!([result["resultType"], result["ttlMs"], result["cacheScope"]]);
    for method in ["server/discover", "tools/list"] {
        assert_eq!(
            fields(running.client().list(method).await),
            json!(["complete", 300_000, "public"])
        );
    }
    for revision in OLDER {
        let list = running.client().speaking(revision).list("tools/list").await;
        assert_eq!(fields(list), json!([null, null, null]));
    }
}

#[tokio::test]
async fn ping_and_initialize_exist_only_before_the_newest_revision() {
    let running = Running::echo().await;
    for revision in OLDER {
        assert_eq!(running.client().speaking(revision).list("ping").await, json!({}));
    }
    for method in ["ping", "initialize"] {
        assert_eq!(running.client().rpc(method, json!({})).await.refusal(), (404, -32601));
    }
}

#[tokio::test]
async fn an_unknown_revision_is_told_the_known_ones() {
    let running = Running::echo().await;
    let client = running.client().speaking("2099-01-01");
    for response in [
        client.rpc("tools/list", json!({})).await,
        client.post(r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#).await,
        client.post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await,
    ] {
        assert_eq!(response.refusal(), (400, -32022));
        assert_eq!(response.json["error"]["data"]["requested"], "2099-01-01");
        assert_eq!(response.json["error"]["data"]["supported"][0], MODERN);
    }
}

#[tokio::test]
async fn the_newest_revision_needs_its_meta() {
    let running = Running::echo().await;
    let client = running.client().header("mcp-method", "tools/list");
    for meta in [
        json!({}),
        json!({ "io.modelcontextprotocol/protocolVersion": MODERN }),
        json!({ "io.modelcontextprotocol/clientCapabilities": {} }),
    ] {
        let params = json!({ "_meta": meta });
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": params });
        assert_eq!(client.post(body.to_string()).await.refusal(), (400, -32602), "{meta}");
    }
}

#[tokio::test]
async fn headers_must_agree_with_the_body_and_come_once() {
    let running = Running::echo().await;
    let client = running.client();
    for (name, right, wrong) in [
        ("mcp-protocol-version", MODERN, "2025-11-25"),
        ("mcp-method", "tools/call", "TOOLS/CALL"),
        ("mcp-name", "echo", "other"),
        ("mcp-name", "=?base64?ZWNobw==?=", "=?base64?ZWNob?="),
    ] {
        let agreeing = client.header(name, right);
        assert_eq!(agreeing.call("echo", json!({})).await.output(), json!({}));
        for client in
            [client.header(name, wrong), client.header(name, ""), agreeing.header(name, right)]
        {
            let response = client.call("echo", json!({})).await;
            assert_eq!(response.refusal(), (400, -32020), "{name}");
            assert_eq!(response.json["id"], 1);
        }
    }
    let disguised = client.header("mcp-method", "tools/list").rpc("prompts/list", json!({})).await;
    assert_eq!(disguised.refusal(), (400, -32020));
}

#[tokio::test]
async fn mirrored_arguments_must_agree_with_their_headers() {
    let product = "
tools:
  flat:
    description: Flat.
    effect: read
    output: json
    input:
      zone?: { type: string, mcp_header: Zone }
      size?: { type: integer, mcp_header: Size }
      dry?: { type: boolean, mcp_header: Dry }
  nested:
    description: Nested.
    effect: read
    output: json
    input:
      schema:
        type: object
        properties: { to: { type: object, properties: { zone: { type: string, x-mcp-header: Zone } } } }";
    let running = Running::typed(product, echoes(&["flat", "nested"])).await;
    for (tool, arguments, header, value, agrees) in [
        ("flat", json!({ "zone": "eu" }), "mcp-param-zone", "eu", true),
        ("flat", json!({ "zone": "é" }), "mcp-param-zone", "=?base64?w6k=?=", true),
        ("flat", json!({ "zone": null }), "mcp-param-zone", "", true),
        ("flat", json!({ "zone": ["eu"] }), "mcp-param-zone", "", true),
        ("flat", json!({ "size": 42 }), "mcp-param-size", "42.0", true),
        ("flat", json!({ "dry": true }), "mcp-param-dry", "true", true),
        ("nested", json!({ "to": { "zone": "eu" } }), "mcp-param-zone", "eu", true),
        ("flat", json!({ "zone": "eu" }), "mcp-param-zone", "us", false),
        ("flat", json!({ "zone": "eu" }), "mcp-param-zone", "", false),
        ("flat", json!({}), "mcp-param-zone", "eu", false),
        ("flat", json!({ "size": 42 }), "mcp-param-size", "43", false),
        ("flat", json!({ "dry": true }), "mcp-param-dry", "True", false),
        ("nested", json!({ "to": r#"{"zone":"eu"}"# }), "mcp-param-zone", "", false),
    ] {
        let response = running.client().header(header, value).call(tool, arguments.clone()).await;
        let code = response.json["error"]["code"].as_i64();
        let expected = if agrees { (200, None) } else { (400, Some(-32020)) };
        assert_eq!((response.status, code), expected, "{arguments} and {value:?}");
    }
    let older = running.client().speaking("2025-11-25");
    assert_eq!(older.call("flat", json!({ "zone": "eu" })).await.output()["result"]["zone"], "eu");
}
