//! `toolcast serve --watch`.

use std::{fs, process::Stdio};

use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
};

use crate::{project::Project, server::Server};

const NEW_PRODUCT: &str = "
  stock:
    scope: stock:read
    upstream: { url: 'https://api.example.com' }
    tools:
      count: { description: How many are left., http: GET /stock }
";

/// A watching server, and a way to answer each request that reaches its upstream.
async fn watch(project: &Project) -> (Server, mpsc::UnboundedReceiver<oneshot::Sender<Value>>) {
    let (sender, requests) = mpsc::unbounded_channel();
    let upstream = Router::new().fallback(async move || {
        let (reply, answer) = oneshot::channel::<Value>();
        sender.send(reply).unwrap();
        Json(answer.await.unwrap())
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let words = format!("serve --watch --upstream-url http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, upstream).await });
    let mut command = project.command(env!("CARGO_BIN_EXE_toolcast"), &words);
    command.stderr(Stdio::piped());
    (Server::start(command), requests)
}

async fn listing(server: &Server, token: &str) -> String {
    server.post(token, "tools/list", json!({})).await.text().await.unwrap()
}

#[tokio::test]
async fn a_save_by_renaming_adds_a_tool_and_a_scope_everywhere() {
    let project = Project::new();
    let (server, mut requests) = watch(&project).await;
    let edited = project.read("catalog.yaml").replace("scopes:", "scopes:\n  stock:read: Count.");
    project.save("catalog.yaml", &(edited + NEW_PRODUCT));
    server.log_until("Reloaded catalog.yaml: 3 tools");

    assert!(server.get("/.well-known/oauth-authorization-server").await.contains("stock:read"));
    assert!(server.get("/docs/mcp.md").await.contains("stock.count"));
    assert!(project.toolcast("admin tools list").success().contains("stock.count"));
    let token = project.toolcast("token --scope stock:read").success();
    let reply = async { requests.recv().await.unwrap().send(json!({ "left": 3 })).unwrap() };
    let (answer, ()) = tokio::join!(server.call(&token, "stock.count", json!({})), reply);
    assert_eq!(answer, json!({ "left": 3 }));
}

#[tokio::test]
async fn a_bad_save_is_explained_and_the_last_good_catalog_stays() {
    let project = Project::new();
    let (server, _requests) = watch(&project).await;
    let (good, token) = (project.read("catalog.yaml"), project.toolcast("token").success());
    let before = listing(&server, &token).await;
    let faults = [
        (Some(good.replace("customer_id: uuid", "customer_id: uiud")), "unknown type `uiud`"),
        (
            Some(good.replace("SHOP_API_TOKEN", "A_VARIABLE_THAT_IS_UNSET")),
            "A_VARIABLE_THAT_IS_UNSET",
        ),
        (None, "cannot read catalog.yaml"),
    ];
    for (text, cause) in faults {
        match text {
            Some(text) => project.save("catalog.yaml", &text),
            None => fs::remove_file(project.path("catalog.yaml")).unwrap(),
        }
        let log = server.log_until("still serving the last good catalog");
        assert!(log.contains(cause), "{log}");
        assert_eq!(listing(&server, &token).await, before);
    }
    project.write("catalog.yaml", good.replace("newest first", "oldest first"));
    server.log_until("Reloaded");
    assert!(listing(&server, &token).await.contains("oldest first"));
}

#[tokio::test]
async fn a_call_under_way_finishes_although_its_tool_is_removed() {
    let project = Project::new();
    let (server, mut requests) = watch(&project).await;
    let token = project.toolcast("token").success();
    let customer = json!({ "customer_id": "0198c1de-7c3a-7000-8000-000000000001" });
    let edit = async {
        let reply = requests.recv().await.unwrap();
        project.replace("catalog.yaml", "list: # an HTTP", "all: # an HTTP");
        server.log_until("Reloaded");
        reply.send(json!({ "items": [{ "id": 7, "total": "1" }] })).unwrap();
    };
    let (answer, ()) = tokio::join!(server.call(&token, "orders.list", customer), edit);
    assert_eq!(answer, json!({ "orders": [{ "id": 7, "total": "1" }] }));
    assert!(!listing(&server, &token).await.contains("orders.list"));
}

#[tokio::test]
async fn an_included_file_is_followed_from_before_it_exists() {
    let project = Project::new();
    let (server, _requests) = watch(&project).await;
    project.save("catalog.yaml", &(project.read("catalog.yaml") + "include: [stock.yaml]\n"));
    assert!(server.log_until("still serving").contains("cannot read `stock.yaml`"));
    project
        .save("stock.yaml", &format!("scopes: {{ stock:read: Count. }}\nproducts:{NEW_PRODUCT}"));
    server.log_until("Reloaded catalog.yaml: 3 tools");
    project.replace("stock.yaml", "are left", "remain");
    server.log_until("Reloaded");
    assert!(server.get("/docs/mcp.md").await.contains("How many remain."));
}
