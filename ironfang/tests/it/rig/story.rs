//! The story of docs/rig.md, as an agent would act it.

use serde_json::{Value, json};

use super::{Run, interactions, letter, list, server, verify};
use crate::{
    database::on_both_stores,
    harness::{Client, Server, eventually, http},
    site::Site,
};

/// The sample application: it charges a card, tries once more on a 5xx, and mails a receipt.
async fn check_out(run: &Run<'_>) {
    let charge = async || {
        http()
            .post(run.url("payments", "/charges"))
            .json(&json!({ "order": 7 }))
            .send()
            .await
            .unwrap()
    };
    let mut reply = charge().await;
    if reply.status().is_server_error() {
        reply = charge().await;
    }
    let charge: Value = reply.json().await.unwrap();
    let link = format!("https://shop.example/receipts/{}", charge["id"].as_str().unwrap());
    let html = format!("<a href=\"{link}\">Your receipt</a>");
    run.mail(&letter(run.field("inbox", "email_address"), "Thank you for order 7", &link, &html))
        .unwrap();
}

on_both_stores!(an_agent_tests_a_checkout_with_every_tool);
async fn an_agent_tests_a_checkout_with_every_tool(store: &[&str]) {
    let server = server(store);
    test_a_checkout(&server, &server.client().await).await;
}

pub async fn test_a_checkout(server: &Server, client: &Client) {
    let app = Site::http().await;
    let definition = json!({
        "version": 1,
        "resources": {
            "inbox": { "type": "email" },
            "hook": { "type": "callback", "connector": { "route": "app" } },
            "payments": { "type": "mock_http", "rules": [{
                "match": { "method": "POST", "path": "/charges" },
                "respond": { "status": 201, "json": { "id": "ch_{{request.json.order}}" }, "template": true },
            }] },
        },
        "expectations": [
            { "id": "mailed", "resource": "inbox", "event": "email.received", "match": { "subject_contains": "order 7" } },
            { "id": "handled", "resource": "hook", "event": "connector.request.completed", "match": { "status": 200 } },
        ],
    });
    let run = Run::of(client, definition.clone()).await;
    let suite_id = &run.detail["run"]["suite_id"];
    assert_eq!(list(&client.ok("rig.project.list", json!({})).await["projects"]).len(), 1);
    assert_eq!(client.ok("rig.suite.list", json!({})).await["suites"][0]["id"], *suite_id);
    let suite = client.ok("rig.suite.get", json!({ "suite_id": suite_id })).await;
    assert_eq!(suite["version"]["definition"], definition);
    assert_eq!(run.ok("run.get", json!({})).await, run.detail);
    let mut connector = run.connect(&app.url("/webhook")).await;
    assert_eq!(run.ok("connector.status", json!({})).await["online"], 1);

    run.ok(
        "fault.add",
        json!({ "resource": "payments", "type": "status_override", "status": 503 }),
    )
    .await;
    check_out(&run).await;
    let mail = run.wait("email.received", json!({})).await;
    assert_eq!(mail["data"]["links"], json!(["https://shop.example/receipts/ch_7"]));
    assert_eq!(run.data("mock.request.received").await.len(), 2);

    let fault = json!({ "resource": "hook", "type": "duplicate", "persistent": true });
    let fault = run.ok("fault.add", fault).await;
    let paid = run.hook("paid").await;
    let removed = run.ok("fault.remove", json!({ "fault_id": fault["fault"]["id"] })).await;
    assert_eq!(removed["fault"]["fired"], 1);
    let replay = run.ok("event.replay", json!({ "event_id": paid })).await;
    run.wait("connector.request.completed", json!({ "delivery_id": replay["delivery_id"] })).await;
    assert_eq!(
        Vec::from_iter(app.received("/webhook").iter().map(|it| it.body().clone())),
        ["paid"; 3]
    );
    run.ok("resource.create", json!({ "name": "spare", "type": "email" })).await;

    let finished = run.ok("run.finish", json!({})).await;
    assert_eq!(finished["run"]["outcome"], "pass");
    assert_eq!(finished["expectations"][0]["event_id"], mail["id"]);
    assert!(eventually(async || connector.0.try_wait().unwrap()).await.success());
    assert_eq!(run.ok("run.cancel", json!({})).await["run"], finished["run"]);
    assert_eq!(interactions(client).await, 4);

    let receipt = run.ok("evidence.receipt", json!({})).await;
    assert_eq!(receipt["receipt"]["verdicts"], json!({ "handled": "passed", "mailed": "passed" }));
    assert_eq!(receipt["receipt"]["events"], run.events().await.len());
    let head = receipt["receipt"]["chain_head"].as_str().unwrap();
    for evidence in [receipt.to_string().into_bytes(), run.bundle(server).await] {
        let verdict = verify(server, &evidence).await.unwrap();
        assert!(verdict.contains("outcome pass") && verdict.contains(head), "{verdict}");
    }
    assert_eq!(client.never_succeeded("rig."), [""; 0]);
}
