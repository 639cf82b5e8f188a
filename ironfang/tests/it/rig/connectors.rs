//! `ironfang rig connect`.

use std::process::Stdio;

use serde_json::json;

use super::{Connector, Run, connect_command, routed, said, server};
use crate::{
    database::{on_both_stores, tamper},
    harness::{http, text},
    site::Site,
};

on_both_stores!(a_connector_receives_what_queued_and_comes_back_after_a_crash);
async fn a_connector_receives_what_queued_and_comes_back_after_a_crash(store: &[&str]) {
    let (mut server, app) = (server(store), Site::http().await);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    let body = vec![0, 159, 146, 150, b'\r', b'\n'];
    let request =
        http().put(run.url("hook", "/more?b=%20")).header("authorization", "Signature abc");
    request.body(body.clone()).send().await.unwrap();
    assert_eq!(run.ok("connector.status", json!({})).await["pending_deliveries"], 1);
    let event = run.wait("callback.received", json!({ "method": "PUT" })).await;
    assert_eq!(event["data"]["headers"]["authorization"], "[redacted]");

    let _connector = run.connect(&app.url("/in?a=1")).await;
    run.ok("event.replay", json!({ "event_id": event["id"] })).await;
    run.drained().await;
    for index in 0..2 {
        let arrived = app.request("/in", index).await;
        assert_eq!(format!("{} {}", arrived.method(), arrived.uri()), "PUT /in/more?a=1&b=%20");
        assert_eq!(arrived.headers()["authorization"], "Signature abc");
        assert_eq!(*arrived.body(), body);
    }

    server.crash_and_restart();
    run.hook("after").await;
    assert_eq!(app.request("/in", 2).await.body(), "after");
}

#[tokio::test]
async fn a_token_works_once_in_time_and_for_its_own_routes() {
    let (server, app) = (server(&[]), Site::http().await);
    let client = server.client().await;
    let (run, target) = (Run::with(&client, routed()).await, app.url("/in"));
    run.refused(
        "connector.prepare",
        json!({ "routes": ["other"] }),
        "invalid_arguments",
        "no route `other`",
    )
    .await;
    let prepared = run.ok("connector.prepare", json!({})).await;
    let command = || connect_command(&prepared, &target);
    let fails = |result: Result<String, String>, words| {
        assert!(result.as_ref().is_err_and(|it| it.contains(words)), "{result:?}")
    };

    fails(said(command().env_remove("IRONFANG_CONNECT_TOKEN")), "set IRONFANG_CONNECT_TOKEN");
    fails(said(command().arg(format!("--route=other={target}"))), "not for the route `other`");
    let connector = Connector(command().stdout(Stdio::null()).spawn().unwrap());
    run.wait("connector.connected", json!({})).await;
    fails(said(&mut command()), "has been used");
    drop(connector);
    run.wait("connector.disconnected", json!({})).await;
    assert_eq!(run.ok("connector.status", json!({})).await["connectors"][0]["status"], "offline");

    let late = run.ok("connector.prepare", json!({})).await;
    let expiry = text(&late["bootstrap_expires_at"]);
    tamper(
        &server,
        &[],
        &format!(
            "UPDATE rig_connectors SET record = replace(record, '{expiry}', '2020-01-01T00:00:00Z')"
        ),
    )
    .await;
    fails(said(&mut connect_command(&late, &target)), "has expired");
}

#[tokio::test]
async fn a_callback_goes_nowhere_but_below_its_target() {
    let (server, app) = (server(&[]), Site::http().await);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    let _connector =
        run.connect(&app.answer("/in", 307, ("location", "/elsewhere"), Vec::new())).await;

    run.hook("redirected").await;
    http().post(run.url("hook", "/..%2Felsewhere")).send().await.unwrap();
    run.wait("connector.request.completed", json!({ "status": 307 })).await;
    run.wait("connector.request.completed", json!({ "error_contains": "leaves" })).await;
    assert_eq!(app.received("/").len(), 1);
}
