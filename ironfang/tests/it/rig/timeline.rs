//! Waiting, counting, and what survives load and a crash.

use std::{cell::RefCell, collections::BTreeSet};

use futures_util::future::{join_all, select_all};
use serde_json::{Value, json};

use super::{Run, interactions, server, verify};
use crate::{
    database::on_both_stores,
    harness::{column, eventually, http, text},
};

fn hook() -> Value {
    json!({ "hook": { "type": "callback" } })
}

on_both_stores!(a_thousand_callbacks_from_32_senders_leave_no_gap);
async fn a_thousand_callbacks_from_32_senders_leave_no_gap(store: &[&str]) {
    let server = server(store);
    let client = server.client().await;
    let run = &Run::with(&client, hook()).await;
    let senders = (0..32).map(|sender| async move {
        let mut ids = Vec::new();
        for number in (sender..1000).step_by(32) {
            ids.push(run.hook(&format!("{number}")).await);
        }
        ids
    });
    let acknowledged = join_all(senders).await.concat();
    assert_eq!(run.post("hook", "one too many").await.status(), 429);

    let events = run.events().await;
    assert_eq!(events.len(), 1002);
    let recorded = BTreeSet::from_iter(column(&events[2..], "id"));
    assert_eq!(recorded, acknowledged.iter().map(text).collect());
    assert_eq!(interactions(&client).await, 1000);
    assert!(verify(&server, &run.bundle(&server).await).await.unwrap().contains("1002 events"));
}

on_both_stores!(nothing_acknowledged_is_lost_when_the_server_is_killed);
async fn nothing_acknowledged_is_lost_when_the_server_is_killed(store: &[&str]) {
    let mut server = server(store);
    let client = server.client().await;
    let run = Run::with(&client, hook()).await;
    let (url, acknowledged) = (run.url("hook", ""), RefCell::new(Vec::new()));
    let send = async || http().post(&url).send().await?.error_for_status()?.json::<Value>().await;
    let senders = join_all((0..32).map(|_| async {
        while let Ok(reply) = send().await {
            acknowledged.borrow_mut().push(reply);
        }
    }));
    tokio::join!(senders, async {
        eventually(async || (acknowledged.borrow().len() >= 100).then_some(())).await;
        server.crash_and_restart();
    });

    let client = server.client().await;
    let run = Run { client: &client, detail: run.detail };
    assert_eq!(run.ok("run.get", json!({})).await, run.detail);
    let events = run.events().await;
    for reply in acknowledged.take() {
        assert_eq!(
            events[reply["sequence"].as_u64().unwrap() as usize - 1]["id"],
            reply["event_id"]
        );
    }
    assert_eq!(interactions(&client).await, events.len() - 2);
    assert_eq!(run.ok("evidence.export", json!({})).await["manifest"]["chain"]["valid"], true);
}

#[tokio::test]
async fn a_wait_finds_the_first_event_that_fits_or_times_out() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, hook()).await;
    let timed_out =
        run.ok("event.wait", json!({ "type": "callback.received", "timeout": "1s" })).await;
    assert_eq!((&timed_out["matched"], &timed_out["next_since"]), (&json!(false), &json!(2)));
    assert!(text(&timed_out["notice"]).contains("untrusted"));
    run.refused(
        "event.wait",
        json!({ "type": "callback.received", "resource": "hoook" }),
        "not_found",
        "`hoook`",
    )
    .await;

    // The seventeenth is refused, which shows that the others are waiting.
    let arguments = run.arguments(
        json!({ "type": "callback.received", "match": { "body_bytes": 2 }, "timeout": "60s" }),
    );
    // One rmcp client sends no more than sixteen requests at once.
    let second = server.client().await;
    let clients = [&client, &second].into_iter().cycle().take(17);
    let waits = clients.map(|it| Box::pin(it.call("rig.event.wait", arguments.clone())));
    let (refused, _, waiting) = select_all(waits).await;
    assert_eq!(refused.unwrap_err()["error"], "too_many_waiters");
    let ids = [run.hook("a").await, run.hook("bb").await, run.hook("cc").await];
    for woken in join_all(waiting).await {
        assert_eq!(woken.unwrap()["event"]["id"], ids[1]);
    }
    let next = run.ok("event.wait", json!({ "type": "callback.received", "since": 4 })).await;
    assert_eq!(next["event"]["id"], ids[2]);
    let by_header = json!({ "headers_contains": "content-length: 2" });
    assert_eq!(run.wait("callback.received", by_header).await["id"], ids[1]);
}

on_both_stores!(a_retry_counts_once_and_a_refusal_is_recorded);
async fn a_retry_counts_once_and_a_refusal_is_recorded(store: &[&str]) {
    let server = server(store);
    let client = server.client().await;
    let run = Run::with(&client, hook()).await;
    server.admin("usage allowance rig.interaction 2");
    for (key, body, status) in
        [("a", "x", 200), ("a", "x", 200), ("a", "y", 200), ("b", "x", 429), ("a", "x", 200)]
    {
        let request = http().post(run.url("hook", "")).header("webhook-id", key).body(body);
        assert_eq!(request.send().await.unwrap().status(), status, "{key} {body}");
    }
    assert_eq!(interactions(&client).await, 2);
    assert_eq!(run.data("callback.received").await.len(), 4);
    assert_eq!(column(&run.data("usage.refused").await, "code"), ["free_allowance_exhausted"]);
}
