//! `toolcast serve`, in front of a loopback upstream.

use axum::{Json, Router, extract::Request, http::request::Parts};
use serde_json::json;
use tokio::{
    net::TcpListener,
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
};

use crate::{
    project::{Project, Run},
    server::Server,
};

const CUSTOMER: &str = "0198c1de-7c3a-7000-8000-000000000001";

/// The example's catalog being served, and the requests that reach its upstream.
async fn serve(project: &Project) -> (Server, UnboundedReceiver<Parts>) {
    let (sender, requests) = unbounded_channel();
    let upstream = Router::new().fallback(async move |request: Request| {
        sender.send(request.into_parts().0).unwrap();
        Json(json!({ "items": [{ "id": 7, "total": "12.50", "margin": "private" }] }))
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let words = format!("serve --upstream-url http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, upstream).await });
    (Server::start(project.command(env!("CARGO_BIN_EXE_toolcast"), &words)), requests)
}

#[tokio::test]
async fn a_binding_reaches_the_upstream_with_its_credential_and_none_of_the_callers() {
    let project = Project::new();
    let (server, mut requests) = serve(&project).await;
    let token = project.toolcast("token").success();

    let answer = server.call(&token, "orders.list", json!({ "customer_id": CUSTOMER })).await;
    assert_eq!(answer, json!({ "orders": [{ "id": 7, "total": "12.50" }] }));

    let Parts { method, uri, headers, .. } = requests.try_recv().unwrap();
    assert_eq!(format!("{method} {uri}"), format!("GET /v1/customers/{CUSTOMER}/orders?limit=20"));
    assert_eq!(headers["authorization"], "Bearer upstream-secret");
    let sent = Vec::from_iter(headers.values().map(|value| value.to_str().unwrap())).concat();
    assert!(!sent.contains(token.trim()) && !sent.contains("of-the-caller"), "{headers:?}");
}

#[tokio::test]
async fn a_narrow_token_is_challenged_before_the_upstream_is_called() {
    let project = Project::new();
    let (server, requests) = serve(&project).await;
    let token = project.toolcast("token --scope shipping:quote").success();

    let call = json!({ "name": "orders.list", "arguments": { "customer_id": CUSTOMER } });
    let response = server.post(&token, "tools/call", call).await;
    assert_eq!(response.status(), 403);
    let challenge = response.headers()["www-authenticate"].to_str().unwrap();
    for part in [r#"error="insufficient_scope""#, "orders:read", "resource_metadata="] {
        assert!(challenge.contains(part), "{challenge}");
    }
    assert!(requests.is_empty());
}

#[tokio::test]
async fn a_metered_binding_counts_once_for_each_idempotency_key_up_to_its_allowance() {
    let project = Project::new();
    let meters = "meters:\n  order: { unit: order, description: An order. }\n\nerrors:";
    project.replace("catalog.yaml", "errors:", meters);
    let place = "      place:
        description: Order an item.
        http: POST /orders
        meter: order
        input: { sku: string }
      list:";
    project.replace("catalog.yaml", "      list: # an", &format!("{place} # an"));
    let (server, requests) = serve(&project).await;
    let token = project.toolcast("token").success();
    project.toolcast("admin usage allowance order 2").success();

    let cases = [
        ("one", "tea", None, 1),
        ("one", "tea", None, 1),
        ("one", "jam", Some("idempotency_conflict"), 1),
        ("two", "jam", None, 2),
        ("three", "jam", Some("free_allowance_exhausted"), 2),
        ("two", "jam", None, 2),
    ];
    for (key, sku, error, sent) in cases {
        let meta = json!({ "Idempotency-Key": key });
        let call = json!({ "name": "orders.place", "arguments": { "sku": sku }, "_meta": meta });
        let reply: serde_json::Value =
            server.post(&token, "tools/call", call).await.json().await.unwrap();
        let answer = &reply["result"]["structuredContent"];
        assert_eq!(answer["error"].as_str(), error, "{reply}");
        assert_eq!(answer["items"][0]["id"] == 7, error.is_none(), "{reply}");
        assert_eq!(requests.len(), sent, "{key} {sku}");
    }
    let shown = project.toolcast("admin usage show").success();
    let row = shown.lines().find(|line| line.starts_with("order ")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().take(4)), ["order", "2", "0", "2"]);
}

#[tokio::test]
async fn a_typed_tool_has_no_handler_here_and_says_so() {
    let project = Project::new();
    let (server, _requests) = serve(&project).await;
    let token = project.toolcast("token").success();
    let answer = server.call(&token, "shipping.quote", json!({ "weight_g": 1 })).await;
    assert_eq!(answer["error"], "product_not_enabled");
}

#[test]
fn a_missing_credential_stops_the_server_from_starting() {
    let project = Project::new();
    let mut command = project.command(env!("CARGO_BIN_EXE_toolcast"), "serve --listen 127.0.0.1:0");
    assert!(Run::of(command.env_remove("SHOP_API_TOKEN")).failure(1).contains("SHOP_API_TOKEN"));
}
