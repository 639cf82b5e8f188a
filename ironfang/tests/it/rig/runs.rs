//! Suites, and how runs start and end.

use serde_json::json;

use super::{Run, routed, server, suite};
use crate::{
    database::{on_both_stores, tamper},
    harness::{eventually, text},
};

on_both_stores!(a_suite_gets_a_version_only_when_its_definition_changes);
async fn a_suite_gets_a_version_only_when_its_definition_changes(store: &[&str]) {
    let server = server(store);
    let client = server.client().await;
    let mut arguments = suite(&client, json!({ "version": 1, "resources": routed() })).await;
    let first = client.ok("rig.suite.upsert", arguments.clone()).await;
    let again = client.ok("rig.suite.upsert", arguments.clone()).await;
    assert_eq!((&again["revised"], &again["version"]), (&json!(false), &first["version"]));

    arguments["definition"]["defaults"] = json!({ "run_ttl": "2h" });
    let revised = client.ok("rig.suite.upsert", arguments).await;
    assert_eq!(
        (&revised["revised"], &revised["suite"]["current_version"]),
        (&json!(true), &json!(2))
    );
    let suite_id = json!({ "suite_id": first["suite"]["id"] });
    for _ in 0..50 {
        assert_eq!(client.ok("rig.run.create", suite_id.clone()).await["run"]["ttl_seconds"], 7200);
    }
    client.refused("rig.run.create", suite_id, "active_run_limit", "50").await;
}

#[tokio::test]
async fn the_verdicts_decide_the_outcome_unless_one_is_given() {
    let server = server(&[]);
    let client = server.client().await;
    let expects = |method| json!([{ "id": "called", "resource": "hook", "event": "callback.received", "match": { "method": method } }]);
    for (expectations, given, outcome) in [
        (json!([]), json!({}), "none"),
        (expects("POST"), json!({}), "pass"),
        (expects("PUT"), json!({}), "fail"),
        (expects("PUT"), json!({ "outcome": "pass" }), "pass"),
    ] {
        let run = Run::of(
            &client,
            json!({ "version": 1, "resources": routed(), "expectations": expectations }),
        )
        .await;
        run.hook("").await;
        let finished = run.ok("run.finish", given).await;
        assert_eq!(finished["run"]["outcome"], outcome);
        assert_eq!(run.ok("run.finish", json!({ "outcome": "fail" })).await, finished);
    }
}

#[tokio::test]
async fn each_verdict_names_its_first_event_or_says_what_was_missing() {
    let server = server(&[]);
    let client = server.client().await;
    let resources = json!({ "hook": { "type": "callback" }, "idle": { "type": "callback" } });
    let expectations = json!([
        { "id": "long", "resource": "hook", "event": "callback.received", "match": { "body_bytes": 2 } },
        { "id": "made", "resource": "idle", "event": "resource.allocated" },
        { "id": "put", "resource": "hook", "event": "callback.received", "match": { "method": "PUT" } },
        { "id": "idle", "resource": "idle", "event": "callback.received" },
    ]);
    let definition = json!({ "version": 1, "resources": resources, "expectations": expectations });
    let run = Run::of(&client, definition).await;
    let ids = [run.hook("a").await, run.hook("ab").await, run.hook("cd").await];

    let verdicts = &run.ok("run.finish", json!({})).await["expectations"];
    assert_eq!((&verdicts[0]["event_id"], &verdicts[1]["sequence"]), (&ids[1], &json!(3)));
    assert_eq!(
        verdicts[2]["reason"],
        "`hook` had `callback.received`, but none that fits `match`."
    );
    assert_eq!(verdicts[3]["reason"], "`idle` had no `callback.received`.");
}

on_both_stores!(an_expired_run_accepts_nothing_and_is_later_deleted);
async fn an_expired_run_accepts_nothing_and_is_later_deleted(store: &[&str]) {
    let mut server = server(store);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    let expiry = text(&run.detail["run"]["expires_at"]);
    tamper(
        &server,
        store,
        &format!(
            "UPDATE rig_runs SET record = replace(record, '{expiry}', '2020-01-01T00:00:00Z')"
        ),
    )
    .await;

    assert_eq!(run.post("hook", "").await.status(), 410);
    run.refused(
        "resource.create",
        json!({ "name": "late", "type": "email" }),
        "run_not_active",
        "expired",
    )
    .await;
    assert_eq!(run.ok("run.finish", json!({})).await["run"]["status"], "expired");
    assert_eq!(run.events().await.pop().unwrap()["type"], "run.expired");

    tamper(&server, store, "UPDATE rig_runs SET expires_at = 0").await;
    server.crash_and_restart();
    eventually(async || (run.post("hook", "").await.status() == 404).then_some(())).await;
}

#[tokio::test]
async fn another_organisation_sees_nothing() {
    let server = server(&[]);
    let (client, stranger) = (server.client().await, server.stranger().await);
    let run = Run { client: &stranger, detail: Run::with(&client, routed()).await.detail };
    for tool in [
        "run.get",
        "run.finish",
        "run.cancel",
        "event.list",
        "connector.prepare",
        "connector.status",
        "evidence.export",
        "evidence.receipt",
    ] {
        run.refused(tool, json!({}), "not_found", "run").await;
    }
    stranger
        .refused(
            "rig.run.create",
            json!({ "suite_id": run.detail["run"]["suite_id"] }),
            "not_found",
            "suite",
        )
        .await;
    assert_eq!(stranger.ok("rig.project.list", json!({})).await["projects"], json!([]));
}

#[test]
fn a_second_server_on_the_same_store_finds_ports_of_its_own() {
    let mut first = server(&[]);
    let second = first.beside();
    for label in ["Rig HTTP", "Rig SMTP"] {
        let [first, second] = [&first.banner, &second]
            .map(|it| it.lines().find(|line| line.contains(label)).unwrap());
        assert_ne!(first, second);
    }
}
