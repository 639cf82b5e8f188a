//! Receipts and bundles, and what they reveal of tampering.

use serde_json::json;

use super::{Run, routed, server, verify};
use crate::{
    database::tamper,
    harness::{http, text},
};

#[tokio::test]
async fn payload_bytes_come_only_with_the_organisations_api_key() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    run.hook("a private body").await;
    let export = run.ok("evidence.export", json!({})).await;
    assert!(!json!([run.events().await, &export]).to_string().contains("private"));

    server.stranger().await;
    let strangers_key = server.admin("api-keys add theirs --org strangers");
    for (bearer, status) in [(&client.token, 401), (&strangers_key, 404)] {
        let response = http().get(text(&export["download"])).bearer_auth(bearer).send().await;
        assert_eq!(response.unwrap().status(), status);
    }
    let bundle = String::from_utf8_lossy(&run.bundle(&server).await).into_owned();
    assert!(bundle.contains("a private body"));
    assert!(bundle.contains(text(&export["manifest"]["files"][0]["sha256"])));
}

#[tokio::test]
async fn an_altered_receipt_payload_or_timeline_is_found_out() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    run.hook("abc").await;
    run.ok("run.finish", json!({ "outcome": "fail" })).await;
    let forged =
        run.ok("evidence.receipt", json!({})).await.to_string().replace("\"fail\"", "\"pass\"");
    assert!(verify(&server, forged.as_bytes()).await.unwrap_err().contains("does not fit"));

    for (statement, words) in [
        (
            "UPDATE rig_payloads SET record = replace(record, 'YWJj', 'YWJk')",
            "is not what was received",
        ),
        ("DELETE FROM rig_events WHERE sequence = 5", "breaks at event 5"),
        ("UPDATE rig_events SET record = replace(record, 'POST', 'PUT')", "breaks at event 3"),
    ] {
        tamper(&server, &[], statement).await;
        let error = verify(&server, &run.bundle(&server).await).await.unwrap_err();
        assert!(error.contains(words), "{error}");
    }
    run.refused("evidence.receipt", json!({}), "chain_broken", "event 3").await;
}
