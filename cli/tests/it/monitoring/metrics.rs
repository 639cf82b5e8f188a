//! Prometheus metrics.

use std::fs::File;

use serde_json::json;

use super::{Peer, Watched, sample};
use crate::project::{Project, Run};

/// The page of a server that has met each kind of request.
async fn page(project: &Project) -> String {
    let peer = Peer::start().await;
    let command = peer.serve(project, "--metrics-listen 127.0.0.1:0 --rate-limit 3");
    let mut server = Watched::start(command, &[]);
    server.call(json!({ "name": "look" }), &[]).await;
    server.token = project.toolcast("token --scope read").success();
    for params in [
        json!({ "name": "look" }),
        json!({ "name": "look" }),
        json!({ "name": "look", "arguments": { "text": 1 } }),
        json!({ "name": "look" }),
        json!({ "name": "save" }),
        json!({ "name": "made_up" }),
    ] {
        server.call(params, &[]).await;
    }
    assert_eq!(server.get("/metrics").await.status(), 404);
    server.scrape().await
}

#[tokio::test]
async fn calls_and_refusals_are_counted_off_the_public_listener() {
    let page = page(&Project::empty()).await;
    let calls = |name: &str, outcome: &str| {
        format!(r#"toolcast_calls_total{{method="tools/call",name="{name}",outcome="{outcome}"}}"#)
    };
    for (series, value) in [
        (&*calls("look", "ok"), 2.0),
        (&calls("look", "invalid_arguments"), 1.0),
        (&calls("look", "rate_limited"), 1.0),
        (&calls("save", "insufficient_scope"), 1.0),
        (r#"toolcast_call_duration_seconds_count{method="tools/call",name="look"}"#, 3.0),
        (r#"toolcast_refusals_total{status="401"}"#, 1.0),
        (r#"toolcast_refusals_total{status="403"}"#, 1.0),
        ("toolcast_calls_under_way", 0.0),
    ] {
        assert_eq!(sample(&page, series), Some(value), "{series} in {page}");
    }
    assert!(!page.contains("made_up"), "{page}");
    if cfg!(target_os = "linux") {
        assert!(sample(&page, "process_resident_memory_bytes").unwrap() > 1e6);
        assert!(sample(&page, "process_open_fds") < sample(&page, "process_max_fds"));
    }
}

#[tokio::test]
#[ignore = "needs promtool"]
async fn promtool_finds_no_fault_in_the_page() {
    let project = Project::empty();
    project.write("page", page(&project).await);
    let mut check = project.command("promtool", "check metrics");
    Run::of(check.stdin(File::open(project.path("page")).unwrap())).success();
}
