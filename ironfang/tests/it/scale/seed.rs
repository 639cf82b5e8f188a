//! Fills a store: real calls make one row of each kind, and SQL copies it.

use serde_json::{Value, json};

use crate::{
    database::tamper,
    harness::{Client, Server, eventually, http, text},
    site::Site,
};

pub const ROWS: i64 = 10_000;
/// It has no description, so it breaks one of the starter rules.
pub const PAGE: &str = "<!doctype html><title>Shop</title>";

/// The id of a copy.
pub fn copy(number: u32) -> String {
    format!("00000000-0000-7000-8000-{number:012}")
}

/// Gives the real rows' ids, under the names that the tools take.
pub async fn fill(server: &Server, store: &[&str], client: &Client, site: &Site) -> Value {
    std::fs::write(server.path("card.html"), PAGE).unwrap();
    let template_id = server.admin("templates set card card.html");
    server.admin(&format!("destinations add-webhook ci {}", webhook(site)));
    let job_id = screenshot(client, PAGE).await;

    let url = site.page("/", PAGE);
    let site_id = json!(server.admin(&format!("sites add shop {url} --requests-per-second 100")));
    audit(client, &site_id).await;
    let audit_id = audit(client, &site_id).await;
    let finding = client.ok("audit.finding.list", json!({})).await["findings"][0].take();

    let project = client.ok("rig.project.create", json!({ "slug": "shop", "name": "Shop" })).await;
    let project_id = &project["project"]["id"];
    let definition = json!({ "version": 1, "resources": { "hook": { "type": "callback" } } });
    let suite = json!({ "project_id": project_id, "slug": "shop", "definition": definition });
    let suite_id = client.ok("rig.suite.upsert", suite).await["suite"]["id"].take();
    let run_id = run(client, &suite_id).await;
    server.admin("api-keys add ci");
    server.admin("clients add service --scope ironfang:mcp");

    let clones = include_str!("clones.sql").replace("{rows}", &ROWS.to_string());
    tamper(server, store, &clones).await;
    // As each database would soon do by itself.
    let settle =
        if store.is_empty() { "PRAGMA wal_checkpoint(TRUNCATE)" } else { "VACUUM ANALYZE" };
    tamper(server, store, settle).await;
    json!({
        "template_id": template_id, "job_id": job_id, "site_id": site_id, "audit_id": audit_id,
        "finding_id": finding["id"], "rule_id": finding["rule_lineage_id"],
        "project_id": project_id, "suite_id": suite_id, "run_id": run_id,
    })
}

/// Nothing is ever sent there.
pub fn webhook(site: &Site) -> String {
    site.url("/hook").to_string().replace("http:", "https:")
}

pub fn picture(html: &str) -> Value {
    json!({ "html": html, "width": 320, "height": 240 })
}

pub async fn screenshot(client: &Client, html: &str) -> Value {
    let id = client.ok("render.screenshot.create", picture(html)).await["job_id"].take();
    ends_as(client, "render.job.get", json!({ "job_id": id }), "finished_at", "succeeded").await;
    id
}

pub async fn audit(client: &Client, site_id: &Value) -> Value {
    let id = client.ok("audit.audit.create", json!({ "site_id": site_id })).await["id"].take();
    ends_as(client, "audit.audit.get", json!({ "audit_id": id }), "completed_at", "completed")
        .await;
    id
}

pub async fn run(client: &Client, suite_id: &Value) -> Value {
    let mut started = client.ok("rig.run.create", json!({ "suite_id": suite_id })).await;
    let reply = http().post(text(&started["resources"][0]["public_url"])).send().await;
    assert_eq!(reply.unwrap().status(), 200);
    client.ok("rig.run.finish", json!({ "run_id": started["run"]["id"] })).await;
    started["run"]["id"].take()
}

async fn ends_as(client: &Client, tool: &str, id: Value, end: &str, status: &str) {
    let has_ended = |it: &Value| it[end].is_string();
    let ended = eventually(async || Some(client.ok(tool, id.clone()).await).filter(has_ended));
    assert_eq!(ended.await["status"], status);
}
