//! Lists: what they show, their pages, and how a client hears that they changed.

use serde_json::{Value, json};

use crate::{
    client::each,
    harness::{ECHO, Running, catalog, echoes, skip_time},
};

const TOOLS: &str = "
tools:
  look: { description: Look., effect: read, output: json, aliases: [peek] }
  drop: { description: Drop., title: Drop it, effect: destroy, scope: [read, write] }
  sign: { description: Sign., effect: write, people_only: true }";

async fn start(server: &str) -> Running {
    let handlers = echoes(&["look", "drop", "sign"]);
    Running::start(catalog(server, TOOLS), |builder| builder.product(handlers)).await
}

#[tokio::test]
async fn a_tool_is_listed_with_its_hints_and_facts() {
    let running = start("").await;
    let tool = &running.client().list("tools/list").await["tools"][1];
    assert_eq!(tool["title"], "Drop it");
    assert_eq!(tool["inputSchema"]["type"], "object");
    assert_eq!(
        tool["annotations"],
        json!({ "readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": false })
    );
    assert_eq!(tool["_meta"]["shop/scopes"], json!(["read", "write"]));
    assert_eq!(tool["_meta"]["shop/risk"], "high");
    assert_eq!(tool["_meta"].get("shop/usage"), None);
}

#[tokio::test]
async fn an_alias_is_callable_but_unlisted() {
    let mut running = start("").await;
    assert!(!running.client().list("tools/list").await.to_string().contains("peek"));
    assert_eq!(running.client().call("peek", json!({})).await.output(), json!({}));
    assert_eq!(running.recorded(), ["look ok"]);
}

#[tokio::test]
async fn a_list_that_depends_on_the_token_is_private() {
    for (listing, token, shown) in [
        ("all", "alice", &["look", "drop", "sign"][..]),
        ("all", "machine", &["look", "drop"]),
        ("granted", "alice,read", &["look", "sign"]),
        ("granted", "alice,read,-write", &["look", "sign"]),
        ("granted", "machine,read,write", &["look", "drop"]),
        ("granted", "alice", &[]),
    ] {
        let running = start(&format!("listing: {listing}")).await;
        // Another caller's list is kept by now, and must not be the one that is sent.
        running.client().list("tools/list").await;
        let list = running.client().token(token).list("tools/list").await;
        assert_eq!(each(&list["tools"], "name"), shown, "{listing} for {token}");
        assert_eq!(list["cacheScope"], "private");
    }
}

#[tokio::test]
async fn cursors_walk_every_page_once() {
    let running = start("page_size: 2").await;
    for (token, expected) in
        [("alice", json!([["look", "drop"], ["sign"]])), ("machine", json!([["look", "drop"]]))]
    {
        let (mut pages, mut cursor) = (Vec::new(), Value::Null);
        while pages.is_empty() || !cursor.is_null() {
            let client = running.client().token(token);
            let page = client.rpc("tools/list", json!({ "cursor": cursor })).await.result();
            pages.push(json!(each(&page["tools"], "name")));
            cursor = page["nextCursor"].clone();
        }
        assert_eq!(json!(pages), expected);
    }
}

#[tokio::test]
async fn a_bad_cursor_is_invalid_params() {
    let running = start("page_size: 2").await;
    for token in ["alice", "machine"] {
        for cursor in ["2", "-1", "", "next", "18446744073709551615"] {
            let response =
                running.client().token(token).rpc("tools/list", json!({ "cursor": cursor })).await;
            assert_eq!(response.refusal(), (200, -32602), "{cursor}");
        }
    }
}

#[tokio::test]
async fn a_listener_hears_only_of_the_changes_that_it_asked_for() {
    let changing = |tools: &str, prompt: &str| {
        let prompts = format!("prompts: {{ {prompt}: {{ description: Say., text: Hello. }} }}");
        catalog("list_changes: true", &format!("{tools}\n{prompts}"))
    };
    let running = Running::start(changing(ECHO, "greet"), |builder| builder).await;
    let client = running.client();
    let filter = json!({ "toolsListChanged": true, "resourcesListChanged": true });
    let mut events =
        client.events("subscriptions/listen", json!({ "notifications": filter })).await;
    let meta = json!({ "io.modelcontextprotocol/subscriptionId": 1 });
    let first = events.next().await;
    assert_eq!(first["method"], "notifications/subscriptions/acknowledged");
    assert_eq!(
        first["params"],
        json!({ "_meta": meta, "notifications": { "toolsListChanged": true } })
    );

    running.server.replace(changing(ECHO, "wave")).unwrap();
    assert_eq!(each(&client.list("prompts/list").await["prompts"], "name"), ["wave"]);
    running.server.replace(changing(TOOLS, "wave")).unwrap();
    let change = events.next().await;
    assert_eq!(change["method"], "notifications/tools/list_changed");
    assert_eq!(change["params"]["_meta"], meta);
    let list = client.list("tools/list").await;
    assert_eq!((&list["tools"][0]["name"], &list["ttlMs"]), (&json!("look"), &json!(0)));

    let stopped = running.stop();
    assert_eq!(events.next().await["result"], json!({ "resultType": "complete", "_meta": meta }));
    assert_eq!(events.next().await, Value::Null);
    stopped.await.unwrap();
}

#[tokio::test]
async fn a_listener_is_let_go_after_an_hour() {
    let running = start("list_changes: true").await;
    let mut events =
        running.client().events("subscriptions/listen", json!({ "notifications": {} })).await;
    events.next().await;
    skip_time(3601).await;
    assert_eq!(events.next().await["result"]["resultType"], "complete");
}

#[tokio::test]
async fn a_catalog_that_cannot_be_served_replaces_nothing() {
    let running = Running::echo().await;
    let error = running.server.replace(catalog("", TOOLS)).unwrap_err();
    assert!(error.to_string().contains("no handler `look`"), "{error}");
    assert_eq!(running.client().call("echo", json!({})).await.output(), json!({}));
}
