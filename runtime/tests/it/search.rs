//! Search mode.

use serde_json::{Value, json};

use crate::{
    client::{Client, MODERN, OLDER, each},
    harness::{Running, catalog, echoes},
};

const TOOLS: &str = "
tools:
  list_orders: { description: List a customer's orders., effect: read, output: json }
  get_order: { description: Get one order. It has its lines., effect: read, input: { id: integer }, output: { id: integer } }
  create_order: { description: Create an order., effect: write, scope: write, input: { note?: string }, output: json }
  delete_repo: { description: Delete a repo., effect: destroy, scope: admin, output: json }
  sign_contract: { description: Sign a contract., effect: write, people_only: true, output: json }";

async fn start(server: &str) -> Running {
    let handlers =
        echoes(&["list_orders", "get_order", "create_order", "delete_repo", "sign_contract"]);
    Running::start(catalog(&format!("search: true, {server}"), TOOLS), |builder| {
        builder.product(handlers)
    })
    .await
}

async fn found(client: &Client, query: &str) -> Vec<Value> {
    let output = client.call("search_tools", json!({ "query": query })).await.output();
    each(&output["tools"], "name").into_iter().cloned().collect()
}

#[tokio::test]
async fn only_the_search_tools_are_listed_with_hints_that_hold() {
    let tools = start("").await.client().list("tools/list").await["tools"].take();
    let names = [
        "search_tools",
        "describe_tool",
        "call_read_tool",
        "call_write_tool",
        "call_destructive_tool",
    ];
    assert_eq!(each(&tools, "name"), names);
    let hint = |name: &str| {
        Value::from_iter(each(&tools, "annotations").into_iter().map(|hints| hints[name].clone()))
    };
    assert_eq!(hint("readOnlyHint"), json!([true, true, true, false, false]));
    assert_eq!(hint("destructiveHint"), json!([false, false, false, false, true]));
}

#[tokio::test]
async fn plain_words_find_a_tool_by_stems_related_verbs_and_abbreviations() {
    let running = start("").await;
    for (query, best) in [
        ("make a new order", "create_order"),
        ("all orders of a customer", "list_orders"),
        ("remove the repository", "delete_repo"),
        ("see the latest orders", "list_orders"),
        ("report", "create_order"),
        ("signing contracts", "sign_contract"),
    ] {
        assert_eq!(found(&running.client(), query).await[0], best, "{query}");
    }
    assert_eq!(found(&running.client(), "weather forecasts").await, [""; 0]);
    assert_eq!(found(&running.client(), "search_tools describe_tool").await, [""; 0]);
}

#[tokio::test]
async fn a_described_tool_is_called_through_the_tool_of_its_effect() {
    let mut running = start("").await;
    for revision in [MODERN].into_iter().chain(OLDER) {
        let client = running.client().speaking(revision);
        let described = client.call("describe_tool", json!({ "name": "get_order" })).await.output();
        assert_eq!(
            (&described["call_with"], &described["inputSchema"]["required"]),
            (&json!("call_read_tool"), &json!(["id"]))
        );
        for arguments in [json!({ "id": 7.0 }), json!(r#"{"id":7}"#)] {
            let response = client
                .call("call_read_tool", json!({ "name": "get_order", "arguments": arguments }))
                .await;
            assert_eq!(response.output(), json!({ "id": 7 }));
        }
        assert_eq!(running.recorded(), ["describe_tool ok", "get_order ok", "get_order ok"]);
    }
    assert_eq!(
        running.client().call("get_order", json!({ "id": 1 })).await.output(),
        json!({ "id": 1 })
    );
}

#[tokio::test]
async fn a_calling_tool_runs_nothing_of_another_effect_and_skips_no_check() {
    let running = start("").await;
    for (tool, arguments, code, says) in [
        (
            "call_read_tool",
            json!({ "name": "create_order" }),
            "invalid_arguments",
            "call_write_tool",
        ),
        (
            "call_write_tool",
            json!({ "name": "delete_repo" }),
            "invalid_arguments",
            "call_destructive_tool",
        ),
        ("call_read_tool", json!({ "name": "get_order" }), "invalid_arguments", "`id` is required"),
        (
            "call_read_tool",
            json!({ "name": "get_order", "id": 1 }),
            "invalid_arguments",
            "`id` is not a field",
        ),
        ("call_read_tool", json!({ "name": "call_read_tool" }), "not_found", "search_tools"),
        ("describe_tool", json!({ "name": "nothing" }), "not_found", "search_tools"),
    ] {
        let failure = running.client().call(tool, arguments).await.failure();
        assert_eq!(failure["error"], code, "{failure}");
        assert!(failure["message"].as_str().unwrap().contains(says), "{failure}");
    }
    let response =
        running.client().call("call_destructive_tool", json!({ "name": "delete_repo" })).await;
    assert_eq!(response.status, 403);
    assert!(response.header("www-authenticate").ends_with(r#"scope="read write admin""#));
}

#[tokio::test]
async fn search_hides_what_a_list_would_hide() {
    let running = start("listing: granted").await;
    assert_eq!(found(&running.client(), "repo contract").await, ["sign_contract"]);
    let robot = running.client().token("machine,read,write");
    assert_eq!(found(&robot, "repo contract create").await, ["create_order"]);
    for tool in ["describe_tool", "call_write_tool"] {
        assert_eq!(
            robot.call(tool, json!({ "name": "sign_contract" })).await.failure()["error"],
            "not_found"
        );
    }
}
