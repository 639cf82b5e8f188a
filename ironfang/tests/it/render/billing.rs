//! Allowances, limits and repeats.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::database::{on_both_stores, tamper};

/// A screenshot's answer, by a bare request so that many can be under way at once.
async fn shoot(client: &Client, html: &str, meta: Value) -> Value {
    let call = json!({ "name": SCREENSHOT, "arguments": { "html": html }, "_meta": meta });
    client.rpc(OLDER, "tools/call", call).await["result"]["structuredContent"].take()
}

on_both_stores!(concurrent_calls_are_admitted_exactly_up_to_the_allowance);
async fn concurrent_calls_are_admitted_exactly_up_to_the_allowance(store: &[&str]) {
    let server = stalled_server(store);
    let client = server.client().await;
    server.admin("usage allowance render.screenshot 50");

    let answers = join_all((0..200).map(|_| shoot(&client, "a", json!({})))).await;
    let (admitted, refused): (Vec<_>, Vec<_>) =
        answers.iter().partition(|it| it["job_id"].is_string());
    let codes = BTreeSet::from_iter(refused.iter().map(|error| text(&error["error"])));
    assert_eq!((admitted.len(), codes), (50, ["free_allowance_exhausted"].into()));
    assert_eq!(client.tally("render.screenshot").await, [0, 50]);
}

on_both_stores!(concurrent_calls_with_one_key_make_one_job);
async fn concurrent_calls_with_one_key_make_one_job(store: &[&str]) {
    let mut server = stalled_server(store);
    let client = server.client().await;
    let key = json!({ "Idempotency-Key": "order-1" });

    let answers = join_all((0..20).map(|_| shoot(&client, "a", key.clone()))).await;
    assert_eq!(BTreeSet::from_iter(answers.iter().map(|job| text(&job["job_id"]))).len(), 1);
    assert_eq!(shoot(&client, "b", key.clone()).await["error"], "idempotency_conflict");
    assert_eq!(client.tally("render.screenshot").await, [0, 1]);

    server.crash_and_restart();
    assert_eq!(
        shoot(&server.client().await, "a", key.clone()).await["job_id"],
        answers[0]["job_id"]
    );
    assert_ne!(
        text(&shoot(&server.colleague().await, "a", key).await["job_id"]),
        answers[0]["job_id"]
    );
}

on_both_stores!(each_term_refuses_with_its_own_code);
async fn each_term_refuses_with_its_own_code(store: &[&str]) {
    let server = stalled_server(store);
    let client = server.client().await;
    let usage = client.ok("render.usage.get", json!({})).await;
    let next_month = format!("{}T00:00:00Z", text(&usage["period_end"]));
    let two = json!({ "kind": "screenshot", "items": [{ "html": "a" }, { "html": "b" }] });
    let steps = [
        ("allowance render.screenshot 1; price render.screenshot 0.5", "free_allowance_exhausted"),
        ("pay-as-you-go on; pause", "paid_usage_paused"),
        ("resume; limit 0.49", "account_budget_exhausted"),
        ("limit 0.5; limit 0.49 --product render", "product_budget_exhausted"),
        ("limit none --product render; connection-budget 1", "mcp_budget_exhausted"),
        ("connection-budget 2; call-ceiling 1", "operation_too_large"),
    ];
    for (commands, code) in steps {
        for command in commands.split("; ") {
            server.admin(&format!("usage {command}"));
        }
        let error = client.refused("render.batch.create", two.clone(), code, "").await;
        let resets_at = (code != "operation_too_large").then_some(next_month.as_str());
        assert_eq!(error["resets_at"].as_str(), resets_at, "{code}");
        assert_eq!(client.tally("render.screenshot").await, [0, 0], "{code}");
    }
    server.admin("usage call-ceiling 2");
    client.ok("render.batch.create", two.clone()).await;

    tamper(&server, store, "UPDATE usage SET used = 3").await;
    let usage = client.ok("render.usage.get", json!({})).await;
    assert_eq!(json!([usage["mode"], usage["settled"]]), json!(["enabled", "1.00"]));
    let expected = json!({
        "id": "render.screenshot", "unit": "screenshot", "free_allowance": 1, "used": 3,
        "reserved": 2, "remaining_free": 0, "billable": 2, "charge": "1.00",
    });
    assert_eq!(usage["meters"][0], expected);

    tamper(&server, store, "ALTER TABLE reservations RENAME TO lost").await;
    let error =
        client.refused("render.batch.create", two, "billing_temporarily_unavailable", "").await;
    assert_eq!(error["retryable"], true);
    client.ok("render.template.list", json!({})).await;
}
