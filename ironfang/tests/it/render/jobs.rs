//! What may become a job, who sees it, and how it is stopped.

use serde_json::json;

use super::*;
use crate::{database::on_both_stores, site::Site};

on_both_stores!(a_cancelled_job_counts_nothing_and_only_its_connection_sees_it);
async fn a_cancelled_job_counts_nothing_and_only_its_connection_sees_it(store: &[&str]) {
    let server = stalled_server(store);
    let client = server.client().await;
    let items =
        json!({ "kind": "pdf", "items": [{ "html": "a" }, { "html": "b" }, { "html": "c" }] });
    let batch = client.ok("render.batch.create", items).await;
    let jobs = batch["jobs"].as_array().unwrap();
    client.job_once(&jobs[0], |job| job["status"] == "running").await;
    assert_eq!(client.own_tally("render.pdf").await, [0, 3]);
    assert_eq!(client.result(&jobs[0], "").await["error"]["data"]["error"], "result_not_ready");

    for other in [server.colleague().await, server.stranger().await] {
        for tool in ["render.job.get", "render.job.cancel"] {
            other.refused(tool, id_of(&jobs[0]), "not_found", "no job").await;
        }
        other
            .refused(
                "render.batch.get",
                json!({ "batch_id": batch["id"] }),
                "not_found",
                "no batch",
            )
            .await;
        assert_eq!(other.result(&jobs[0], "").await["error"]["data"]["error"], "not_found");
        assert_eq!(other.own_tally("render.pdf").await, [0, 0]);
    }

    assert_eq!(client.ok("render.job.cancel", id_of(&jobs[2])).await["status"], "cancelled");
    for job in jobs {
        let job = client.cancel(job).await;
        assert_eq!(json!([job["status"], job["usage"]["committed"]]), json!(["cancelled", 0]));
    }
    assert_eq!(client.tally("render.pdf").await, [0, 0]);
}

#[tokio::test]
async fn a_task_is_cancelled_in_both_dialects_by_its_connection_alone() {
    let server = stalled_server(&[]);
    let (client, colleague) = (server.client().await, server.colleague().await);
    for revision in [OLDER, NEWER] {
        let call = json!({ "name": SCREENSHOT, "arguments": { "html": "a" }, "task": {} });
        let created = client.rpc(revision, "tools/call", call).await["result"].take();
        let task = json!({ "taskId": created.get("task").unwrap_or(&created)["taskId"] });
        let status = async || {
            client.rpc(revision, "tasks/get", task.clone()).await["result"]["status"].take()
        };
        assert_eq!(
            colleague.rpc(revision, "tasks/cancel", task.clone()).await["error"]["code"],
            -32602
        );
        assert_eq!(status().await, "working");

        client.rpc(revision, "tasks/cancel", task.clone()).await;
        assert_eq!(
            eventually(async || Some(status().await).filter(|it| it != "working")).await,
            "cancelled"
        );
    }
    assert_eq!(client.tally("render.screenshot").await, [0, 0]);
}

#[tokio::test]
async fn a_private_address_is_refused_unless_the_operator_opens_it() {
    let server = Server::start_with(|command| command.args(["--chromium", STALLED]));
    let (client, site) = (server.client().await, Site::http().await);
    let url = site.url("/");
    let secure = url.replace("http:", "https:");
    let cases = [
        (SCREENSHOT, json!({ "url": url }), "bad_target"),
        ("render.pdf.create", json!({ "url": url }), "bad_target"),
        ("render.bundle.create", json!({ "url": url }), "bad_target"),
        ("render.clip.create", json!({ "background": url }), "bad_target"),
        ("render.batch.create", json!({ "kind": "pdf", "items": [{ "url": url }] }), "bad_target"),
        (
            "render.signed_url.create",
            json!({ "kind": "screenshot", "url": url, "ttl_seconds": 9 }),
            "bad_target",
        ),
        ("render.destination.create", json!({ "name": "a", "url": secure }), "bad_destination"),
        (
            "render.destination.create",
            json!({ "name": "a", "url": secure.replace("127.0.0.1", "localhost") }),
            "bad_destination",
        ),
    ];
    for (tool, arguments, code) in cases {
        client.refused(tool, arguments, code, "--allow-egress").await;
    }
    let added = server.admin(&format!("destinations add-webhook a {secure}"));
    let id = added.lines().nth(1).unwrap().split(' ').next();
    let tried = client.ok("render.destination.test", json!({ "destination_id": id })).await;
    assert!(tried["ok"] == false && text(&tried["error"]).contains("no public address"), "{tried}");
    assert!(site.received("/").is_empty());
}

#[tokio::test]
async fn a_missing_program_is_in_the_banner_and_its_tools_count_nothing() {
    let server = Server::start_with(|command| command.env("PATH", "/nowhere"));
    for program in ["Chromium", "ffmpeg"] {
        assert!(server.banner.contains(&format!("Missing     {program}")), "{}", server.banner);
    }
    let client = server.client().await;
    client
        .refused(SCREENSHOT, json!({ "html": "a" }), "browser_unavailable", "not installed")
        .await;
    client.refused("render.clip.create", json!({}), "video_disabled", "not installed").await;
    client.ok("render.qr.create", json!({ "data": "a" })).await;
    for meter in ["render.screenshot", "render.video_second_fhd"] {
        assert_eq!(client.tally(meter).await, [0, 0]);
    }
}

#[tokio::test]
async fn one_host_is_limited_across_organisations() {
    let (server, site) = (stalled_server(&["--host-rate-limit", "2"]), Site::http().await);
    let (client, stranger) = (server.client().await, server.stranger().await);
    let page = json!({ "url": site.url("/") });
    client.ok(SCREENSHOT, page.clone()).await;
    client.ok("render.batch.create", json!({ "kind": "pdf", "items": [page, page] })).await;

    let error = stranger.refused(SCREENSHOT, page, "target_rate_limited", "127.0.0.1").await;
    assert!(error["retryable"] == true && error["resets_at"].is_string(), "{error}");
    assert_eq!(stranger.tally("render.screenshot").await, [0, 0]);
    stranger.ok(SCREENSHOT, json!({ "html": "a" })).await;
}
