//! No call reads through a table, or through an index.

use serde_json::{Value, json};

use super::seed::{self, ROWS, copy};
use crate::{
    database::{on_both_stores, select, tamper},
    harness::Server,
    render::server,
    site::Site,
};

/// A table of the copies is larger than this, and so is an index that holds their ids.
const MOST_SQLITE_BYTES: u64 = 400 << 10;
/// PostgreSQL may change its plan for a statement that it has run five times.
const POSTGRES_REPEATS: usize = 8;

on_both_stores!(
    #[ignore = "needs Chromium, and Linux's /proc"]
    a_call_reads_only_what_it_answers
);
async fn a_call_reads_only_what_it_answers(store: &[&str]) {
    let site = Site::http().await;
    let server = server(&[&["--rate-limit", "0"], store].concat());
    let client = server.client().await;
    let real = seed::fill(&server, store, &client, &site).await;
    let meter = Meter::start(&server, store).await;

    let by = |name: &str| json!({ name: real[name] });
    let (cursor, site_id) = (copy(60), &real["site_id"]);
    for (tool, mut arguments, place, expected) in [
        ("ironfang.connection.get", json!({}), "/organisation/name", json!("default")),
        ("render.usage.get", json!({}), "/meters/0/used", json!(1)),
        ("render.job.get", by("job_id"), "/status", json!("succeeded")),
        ("render.batch.get", json!({ "batch_id": copy(2) }), "/item_count", json!(1)),
        ("render.template.get", by("template_id"), "/name", json!("card")),
        ("render.template.list", json!({}), "/templates/0/name", json!("card")),
        ("render.template.list", json!({ "cursor": cursor }), "/next_cursor", json!(copy(57))),
        ("render.destination.list", json!({ "cursor": cursor }), "/next_cursor", json!(copy(57))),
        ("audit.usage.get", json!({}), "/audits", json!(ROWS + 2)),
        ("audit.site.list", json!({}), "/sites/0/activity/audits", json!(ROWS + 2)),
        ("audit.site.get", by("site_id"), "/activity/open_findings", json!(ROWS - 24)),
        ("audit.audit.get", by("audit_id"), "/status", json!("completed")),
        ("audit.audit.list", json!({}), "/total", json!(ROWS + 2)),
        ("audit.audit.list", by("site_id"), "/total", json!(ROWS + 2)),
        ("audit.finding.list", json!({}), "/findings/1/id", json!(copy(ROWS as u32))),
        ("audit.finding.list", by("site_id"), "/total", json!(ROWS - 24)),
        ("audit.finding.list", json!({ "state": "acknowledged" }), "/total", json!(25)),
        (
            "audit.finding.list",
            json!({ "severity": "critical" }),
            "/findings/0/id",
            json!(copy(25)),
        ),
        (
            "audit.finding.list",
            json!({ "site_id": site_id, "state": "resolved" }),
            "/total",
            json!(25),
        ),
        ("audit.finding.get", by("finding_id"), "/history/20/event_type", json!("opened")),
        ("audit.rule.get", by("rule_id"), "/name", json!("description")),
        ("rig.project.list", json!({ "cursor": cursor }), "/next_cursor", json!(copy(57))),
        ("rig.suite.list", json!({ "cursor": cursor }), "/next_cursor", json!(copy(57))),
        ("rig.suite.list", by("project_id"), "/next_cursor", json!(copy(59))),
        ("rig.suite.get", by("suite_id"), "/version/version", json!(1)),
        ("rig.run.get", by("run_id"), "/run/status", json!("finished")),
        ("rig.event.list", by("run_id"), "/next_since", json!(3)),
        ("rig.connector.status", by("run_id"), "/online", json!(0)),
        ("rig.run.create", by("suite_id"), "/run/status", json!("active")),
        ("render.screenshot.create", seed::picture(seed::PAGE), "/cached", json!(true)),
        ("rig.evidence.export", by("run_id"), "/manifest/counts/events", json!(4)),
    ] {
        if tool.ends_with(".list") && tool != "audit.site.list" {
            arguments["limit"] = 3.into();
        }
        let answer = meter.watch(tool, async || client.ok(tool, arguments.clone()).await).await;
        assert_eq!(answer.pointer(place), Some(&expected), "{tool} {arguments}");
    }
    // Work in the background makes SQLite read pages again, so only PostgreSQL counts these.
    seed::screenshot(&client, "<p>New").await;
    seed::audit(&client, site_id).await;
    seed::run(&client, &real["suite_id"]).await;
    meter.finish().await;
}

/// SQLite's reading is counted in the server's bytes for each call, and PostgreSQL's in rows for
/// all of them, since it reports late.
struct Meter<'a> {
    server: &'a Server,
    store: &'a [&'a str],
    rows_before: Vec<(String, i64)>,
}

impl<'a> Meter<'a> {
    async fn start(server: &'a Server, store: &'a [&'a str]) -> Self {
        Self { server, store, rows_before: postgres_rows(server, store).await }
    }

    async fn watch(&self, what: &str, call: impl AsyncFn() -> Value) -> Value {
        if !self.store.is_empty() {
            for _ in 1..POSTGRES_REPEATS {
                call().await;
            }
            return call().await;
        }
        let bytes_read = || {
            let io = std::fs::read_to_string(format!("/proc/{}/io", self.server.pid())).unwrap();
            io.lines().next().unwrap().strip_prefix("rchar: ").unwrap().parse::<u64>().unwrap()
        };
        let mut readings = Vec::new();
        // The server's other work may fall within one reading, but a scan would be in them all.
        while readings.len() < 4 {
            // Any write empties the server's page caches.
            let write = "UPDATE blobs SET expires_at = expires_at + 1 WHERE rowid = 1";
            tamper(self.server, &[], write).await;
            let before = bytes_read();
            let answer = call().await;
            match bytes_read() - before {
                ..MOST_SQLITE_BYTES => return answer,
                bytes => readings.push(bytes),
            }
        }
        panic!("{what} read {readings:?} bytes")
    }

    async fn finish(self) {
        let after = postgres_rows(self.server, self.store).await;
        let read = self.rows_before.iter().zip(after);
        let read = read.map(|((table, before), (_, after))| (table, after - before));
        assert_eq!(Vec::from_iter(read.filter(|(_, rows)| *rows >= ROWS / 2)), []);
    }
}

/// How many rows have been read from each large table and its indexes.
async fn postgres_rows(server: &Server, store: &[&str]) -> Vec<(String, i64)> {
    const END_OTHERS: &str =
        "SELECT CAST(pg_terminate_backend(pid, 60000) AS TEXT), CAST(pid AS BIGINT)
        FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND backend_type = 'client backend'";
    const READ: &str = "SELECT CAST(relname AS TEXT), CAST(seq_tup_read
        + (SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = tables.relid) AS BIGINT)
        FROM pg_stat_user_tables AS tables WHERE n_tup_ins > 1000 AND schemaname = 'public' ORDER BY relname";
    if store.is_empty() {
        return Vec::new();
    }
    // A connection reports at the latest when it ends.
    select(server, store, END_OTHERS).await;
    let rows = select(server, store, READ).await;
    assert!(rows.len() > 20, "{rows:?}");
    rows
}
