//! Batches.

use serde_json::json;

use super::*;
use crate::{database::on_both_stores, site::Site};

const BATCH: &str = "render.batch.create";

async fn batch_once(client: &Client, batch: &Value, is_ready: impl Fn(&Value) -> bool) -> Value {
    eventually(async || {
        // Showing a hundred jobs costs enough to slow the renders down.
        tokio::time::sleep(std::time::Duration::from_millis(350)).await;
        Some(client.ok("render.batch.get", json!({ "batch_id": batch["id"] })).await)
            .filter(&is_ready)
    })
    .await
}

#[tokio::test]
async fn a_batch_is_refused_whole_and_names_its_bad_part() {
    let server = stalled_server(&[]);
    let client = server.client().await;
    let cases = [
        (json!({}), json!({ "width": 100 }), "items[1]: It needs a `url` or `html`"),
        (json!({ "html": "a" }), json!({ "kind": "pdf" }), "items[1]: It needs a `url` or `html`"),
        (json!({}), json!({ "html": "a", "landscape": true }), "items[1]: `landscape` is not"),
        (json!({}), json!({ "html": "a", "kind": "pdf", "width": 99 }), "items[1]: `width` is not"),
        (json!({ "paper_format": "A3" }), json!({ "html": "a" }), "default: `paper_format` is not"),
    ];
    for (default, item, words) in cases {
        let batch =
            json!({ "kind": "screenshot", "default": default, "items": [{ "html": "a" }, item] });
        client.refused(BATCH, batch, "invalid_arguments", words).await;
    }
    assert_eq!(client.tally("render.screenshot").await, [0, 0]);
}

#[tokio::test]
async fn an_organisation_may_have_a_thousand_unfinished_jobs() {
    let server = stalled_server(&[]);
    let client = server.client().await;
    let of = |count| json!({ "kind": "pdf", "items": vec![json!({ "html": "a" }); count] });
    for count in [100; 9].into_iter().chain([99]) {
        client.ok(BATCH, of(count)).await;
    }
    client.refused(BATCH, of(2), "queue_full", "999 unfinished").await;
    client.ok(BATCH, of(1)).await;
    assert_eq!(client.tally("render.pdf").await, [0, 1000]);
    server.stranger().await.ok(BATCH, of(2)).await;
}

on_both_stores!(
    #[ignore = "needs Chromium; scripts/test runs it"]
    a_crash_loses_no_job_and_counts_none_twice
);
async fn a_crash_loses_no_job_and_counts_none_twice(store: &[&str]) {
    let (site, (receiver, certificate)) = (Site::http().await, Site::https().await);
    let mut server =
        server(&[store, &["--extra-ca", certificate.path().to_str().unwrap()]].concat());
    let client = server.client().await;
    let webhook = client
        .ok("render.destination.create", json!({ "name": "a", "url": receiver.url("/") }))
        .await;
    let mut items = Vec::from_iter((0..100).map(|index| json!({ "width": 100 + index })));
    items[0] = json!({ "html": "<body bgcolor=blue>", "height": 50 });
    items[1] = json!({ "kind": "pdf", "html": "a" });
    items[98] =
        json!({ "url": site.answer("/gone", 410, ("content-type", "text/html"), "Gone".into()) });
    let batch = json!({
        "kind": "screenshot", "items": items, "external_id": "nightly",
        "default": { "url": site.page("/", "<body bgcolor=red>"), "width": 80, "height": 40 },
        "delivery": { "webhook_destination": webhook["id"] },
    });
    let batch = client.ok(BATCH, batch).await;
    let before =
        batch_once(&client, &batch, |batch| batch["counts"]["succeeded"].as_u64() > Some(10)).await;
    assert_eq!(json!([before["done"], before["completed_at"]]), json!([false, null]));

    server.crash_and_restart();
    let client = server.client().await;
    let after = batch_once(&client, &batch, |batch| batch["done"] == true).await;
    let counts = json!({ "total": 100, "queued": 0, "running": 0, "succeeded": 99, "failed": 1, "cancelled": 0 });
    assert_eq!((&after["counts"], text(&after["external_id"])), (&counts, "nightly"));
    for (meter, used) in [("render.screenshot", 98), ("render.pdf", 1)] {
        assert_eq!([client.tally(meter).await, client.own_tally(meter).await], [[used, 0]; 2]);
    }
    for (index, expected) in [(0, (80, 50, BLUE)), (2, (102, 40, RED)), (99, (199, 40, RED))] {
        assert_eq!(looks(&download(&after["jobs"][index]).await), expected);
    }

    // Each end makes one event, which the crash may have sent twice under the same id.
    batch_once(&client, &batch, |batch| {
        batch["jobs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|job| job["deliveries"][0]["status"] == "delivered")
    })
    .await;
    let events = receiver.received("/").into_iter();
    let ids = events.map(|event| event.headers()["ironfang-event-id"].as_bytes().to_vec());
    assert_eq!(std::collections::BTreeSet::from_iter(ids).len(), 100);
}
