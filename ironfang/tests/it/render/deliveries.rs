//! Webhooks and buckets.

use aws_lc_rs::hmac;
use axum::{body::Bytes, http::Request};
use rmcp::model::ProtocolVersion;
use serde_json::json;

use super::*;
use crate::{database::on_both_stores, harness::stdout, site::Site};

const TEST: &str = "render.destination.test";
const S3_SECRET: &str = "secret-of-the-bucket";

async fn add_webhook(client: &Client, url: &str) -> Value {
    client.ok("render.destination.create", json!({ "name": "CI", "url": url })).await
}

fn add_bucket(server: &Server, site: &Site) -> String {
    let words = format!(
        "destinations add-s3 archive --endpoint {} --bucket shots --prefix team",
        site.url("")
    );
    let keys = [("AWS_ACCESS_KEY_ID", "key"), ("AWS_SECRET_ACCESS_KEY", S3_SECRET)];
    stdout(server.admin_command(&words).envs(keys)).trim().into()
}

fn mac(key: &[u8], message: &[u8]) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), message).as_ref().into()
}

/// The event in a request, verified as a receiver would.
fn verified(request: &Request<Bytes>, webhook: &Value) -> Value {
    let header = |name| request.headers()[name].to_str().unwrap();
    let secret = text(&webhook["signing_secret"]);
    let key =
        Vec::from_iter((0..32).map(|at| u8::from_str_radix(&secret[2 * at..][..2], 16).unwrap()));
    let signed = [header("ironfang-timestamp").as_bytes(), b".", request.body()].concat();
    assert_eq!(header("ironfang-signature"), format!("v1={}", hex(mac(&key, &signed))));
    let event: Value = serde_json::from_slice(request.body()).unwrap();
    assert_eq!(event["id"], header("ironfang-event-id"));
    event
}

/// Checks a request as S3 would, by Signature Version 4.
fn assert_signed_for_s3(request: &Request<Bytes>) {
    const SIGNED: [&str; 3] = ["host", "x-amz-content-sha256", "x-amz-date"];
    let header = |name| request.headers()[name].to_str().unwrap();
    let (_, signature) = header("authorization").split_once("Signature=").unwrap();
    let canonical = format!(
        "{}\n{}\n\n{}\n{}\n{}",
        request.method(),
        request.uri().path(),
        SIGNED.map(|name| format!("{name}:{}\n", header(name))).concat(),
        SIGNED.join(";"),
        hex(digest(&SHA256, request.body())),
    );
    let time = header("x-amz-date");
    let scope = [&time[..8], "us-east-1", "s3", "aws4_request"];
    let key = scope
        .iter()
        .fold(format!("AWS4{S3_SECRET}").into_bytes(), |key, part| mac(&key, part.as_bytes()));
    let hash = hex(digest(&SHA256, canonical.as_bytes()));
    let message = format!("AWS4-HMAC-SHA256\n{time}\n{}\n{hash}", scope.join("/"));
    assert_eq!(
        (request.method().as_str(), signature),
        ("PUT", hex(mac(&key, message.as_bytes())).as_str())
    );
}

fn for_webhook(webhook: &Value) -> Value {
    json!({ "html": "a", "delivery": { "webhook_destination": webhook["id"] } })
}

on_both_stores!(a_webhook_is_retried_under_one_event_id_across_a_crash);
async fn a_webhook_is_retried_under_one_event_id_across_a_crash(store: &[&str]) {
    let (receiver, certificate) = Site::https().await;
    let mut server =
        stalled_server(&[store, &["--extra-ca", certificate.path().to_str().unwrap()]].concat());
    let client = server.client().await;
    let webhook =
        add_webhook(&client, &receiver.answer("/", 503, ("retry-after", "2"), Vec::new())).await;
    let job = client.cancel(&client.ok(SCREENSHOT, for_webhook(&webhook)).await).await;
    let waiting = client.job_once(&job, |job| job["deliveries"][0]["error"].is_string()).await;
    assert_eq!(waiting["deliveries"][0]["error"], "It answered with HTTP status 503.");

    server.crash_and_restart();
    receiver.answer("/", 204, ("server", "back"), Vec::new());
    let client = server.client().await;
    client.job_once(&job, |job| job["deliveries"][0]["status"] == "delivered").await;
    let events = Vec::from_iter(receiver.received("/").iter().map(|it| verified(it, &webhook)));
    assert!(events.len() > 1 && events.iter().all(|event| *event == events[0]), "{events:?}");
    assert_eq!(events[0]["type"], "render.job.cancelled");
    assert_eq!(events[0]["data"]["job"]["job_id"], job["job_id"]);
}

on_both_stores!(a_destination_is_tested_switched_off_by_failures_and_deleted);
async fn a_destination_is_tested_switched_off_by_failures_and_deleted(store: &[&str]) {
    let (receiver, certificate) = Site::https().await;
    let server =
        stalled_server(&[store, &["--extra-ca", certificate.path().to_str().unwrap()]].concat());
    let (client, stranger) = (server.client().await, server.stranger().await);
    let mut webhook = add_webhook(&client, &receiver.url("/")).await;
    let id = json!({ "destination_id": webhook["id"] });
    assert_eq!(client.ok(TEST, id.clone()).await, json!({ "ok": true }));
    assert_eq!(
        verified(&receiver.request("/", 0).await, &webhook)["type"],
        "render.destination.test"
    );
    webhook.as_object_mut().unwrap().remove("signing_secret");
    let list = async |client: &Client| {
        client.ok("render.destination.list", json!({})).await["destinations"].take()
    };
    assert_eq!([list(&client).await, list(&stranger).await], [json!([webhook]), json!([])]);
    for tool in [TEST, "render.destination.delete"] {
        stranger.refused(tool, id.clone(), "not_found", "no destination").await;
    }

    receiver.answer("/", 404, ("server", "gone"), Vec::new());
    assert_eq!(client.ok(TEST, id.clone()).await["error"], "It answered with HTTP status 404.");
    for _ in 0..10 {
        let job = client.cancel(&client.ok(SCREENSHOT, for_webhook(&webhook)).await).await;
        let job = client.job_once(&job, |job| job["deliveries"][0]["status"] == "failed").await;
        assert_eq!(job["deliveries"][0]["attempts"], 1);
    }
    client.refused(SCREENSHOT, for_webhook(&webhook), "destination_disabled", "switched off").await;
    server.admin(&format!("destinations enable {}", text(&webhook["id"])));

    let job = client.ok(SCREENSHOT, for_webhook(&webhook)).await;
    for _ in 0..2 {
        assert_eq!(client.ok("render.destination.delete", id.clone()).await["deleted"], true);
    }
    let job = client
        .job_once(&client.cancel(&job).await, |job| job["deliveries"][0]["status"] == "failed")
        .await;
    assert_eq!(job["deliveries"][0]["error"], "The destination has been deleted.");
    assert_eq!((receiver.received("/").len(), list(&client).await), (12, json!([])));
}

#[tokio::test]
async fn a_bad_delivery_is_refused_before_there_is_a_job() {
    let (server, site) = (stalled_server(&[]), Site::http().await);
    let client = server.client().await;
    let bucket = add_bucket(&server, &site);
    let keyed = |key| json!({ "storage_destination": bucket, "storage_key": key });
    let cases = [
        (json!({ "webhook_destination": bucket }), "bad_destination", "other type"),
        (
            json!({ "webhook_destination": uuid::Uuid::nil() }),
            "unknown_destination",
            "webhook_destination",
        ),
        (json!({ "storage_key": "a" }), "invalid_arguments", "needs a `storage_destination`"),
        (keyed("../a"), "invalid_arguments", "segments"),
        (keyed("/a"), "invalid_arguments", "segments"),
        (keyed("{time}"), "invalid_arguments", "segments"),
        (keyed("a/{external_id}"), "invalid_arguments", "needs an `external_id`"),
    ];
    for (delivery, code, words) in cases {
        let shot = json!({ "html": "a", "external_id": "../up", "delivery": delivery });
        client.refused(SCREENSHOT, shot, code, words).await;
    }
    let shot = json!({ "html": "a", "delivery": keyed("a") });
    server.stranger().await.refused(SCREENSHOT, shot.clone(), "unknown_destination", "").await;
    let narrow = server
        .connect(
            ProtocolVersion::V_2026_07_28,
            &["--scope", "render:render", "--scope", "ironfang:mcp"],
        )
        .await;
    narrow.refused(SCREENSHOT, shot, "delivery_not_allowed", "render:destinations").await;
    let plain = json!({ "name": "a", "url": site.url("/") });
    client.refused("render.destination.create", plain, "bad_destination", "https").await;
    assert_eq!(client.tally("render.screenshot").await, [0, 0]);

    for file in ["store.sqlite", "store.sqlite-wal"] {
        let stored = std::fs::read(server.path(file)).unwrap();
        assert!(!String::from_utf8_lossy(&stored).contains(S3_SECRET), "{file}");
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn an_output_reaches_its_bucket_and_the_webhook_hears_how_it_went() {
    let (s3, (receiver, certificate)) = (Site::http().await, Site::https().await);
    let server = server(&["--extra-ca", certificate.path().to_str().unwrap()]);
    let client = server.client().await;
    let (bucket, webhook) =
        (add_bucket(&server, &s3), add_webhook(&client, &receiver.url("/")).await);
    assert_eq!(client.ok(TEST, json!({ "destination_id": bucket })).await["ok"], true);
    let shot = |key: &str| {
        let delivery = json!({ "webhook_destination": webhook["id"], "storage_destination": bucket, "storage_key": key });
        json!({ "html": "<body bgcolor=red>", "width": 50, "external_id": "order-7", "delivery": delivery })
    };

    let job = client.run(SCREENSHOT, shot("{date}/{external_id}/{job_id}.png")).await;
    let event = verified(&receiver.request("/", 0).await, &webhook);
    assert_eq!(event["type"], "render.job.succeeded");
    let upload = s3.request("/shots/team/2", 0).await;
    assert_signed_for_s3(&upload);
    let date = text(&job["created_at"])[..10].replace('-', "/");
    assert_eq!(
        upload.uri().path(),
        format!("/shots/team/{date}/order-7/{}.png", text(&job["job_id"]))
    );
    assert_eq!(upload.headers()["content-type"], "image/png");
    assert_eq!(*upload.body(), download(&event["data"]["job"]).await);

    s3.answer("/shots/team/denied", 403, ("server", "s3"), Vec::new());
    let job = client.run(SCREENSHOT, shot("denied")).await;
    let events = [receiver.request("/", 1).await, receiver.request("/", 2).await]
        .map(|it| verified(&it, &webhook));
    let failure = events.iter().find(|event| event["type"] == "render.delivery.failed").unwrap();
    assert_eq!(failure["data"]["delivery"]["error"], "It answered with HTTP status 403.");
    let job = client.ended(&job).await;
    assert_eq!(
        json!([job["status"], job["deliveries"][1]["status"]]),
        json!(["succeeded", "failed"])
    );
}
