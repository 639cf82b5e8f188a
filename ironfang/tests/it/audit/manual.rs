//! A real site: Python's manual, served on loopback.

use std::{path::Path, process::Command};

use axum::{
    Router,
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};

use super::*;
use crate::harness::stdout;

const FOLDERS: [&str; 2] = ["/usr/share/doc/python3/html", "/usr/share/doc/python3-docs/html"];
/// Keeps the browser from whatever the pages name elsewhere.
const POLICY: (&str, &str) = ("content-security-policy", "default-src 'self' 'unsafe-inline'");
const MAX_GROWTH_KIB: u64 = 24 << 10;

async fn file(folder: &str, uri: Uri) -> Response {
    let kind = match uri.path().rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        _ => "application/octet-stream",
    };
    match std::fs::read(format!("{folder}{}", uri.path())) {
        Ok(bytes) => ([("content-type", kind), POLICY], bytes).into_response(),
        Err(_) => StatusCode::NOT_FOUND.into_response(),
    }
}

fn resident_kib(server: &Server) -> u64 {
    let id = server.process_id().to_string();
    stdout(Command::new("ps").args(["-o", "rss=", "-p", &id])).trim().parse().unwrap()
}

#[tokio::test]
#[ignore = "needs Chromium and python3-doc"]
async fn two_hundred_pages_of_a_real_site_are_audited_in_flat_memory() {
    let folder =
        FOLDERS.into_iter().find(|it| Path::new(it).exists()).expect("install python3-doc");
    let url = website::serve(Router::new().fallback(move |uri| file(folder, uri))).await;
    let server = server(&[]);
    server.admin("usage allowance audit.capture 200");
    let site = add_site(
        &server,
        &format!("{url}/index.html"),
        "--exclude /genindex* --exclude /contents.html",
    );
    let client = server.client().await;
    let mut audit = client.ok(CREATE, site).await;

    // The most that was resident during each 50 pages, and then while judging and sealing.
    let mut peaks = [0; 5];
    while !audit["completed_at"].is_string() {
        let before = audit.clone();
        audit =
            eventually(async || Some(client.audit_now(&before).await).filter(|it| *it != before))
                .await;
        let peak = &mut peaks[audit["captured_page_count"].as_u64().unwrap() as usize / 50];
        *peak = resident_kib(&server).max(*peak);
    }
    has(&audit, json!({ "captured_page_count": 200, "credits_consumed": 200 }));
    assert!(
        evidence::Saved::of(&server, &client, &audit).await.verify().unwrap().contains("200 pages")
    );
    let bytes = &client.ok("audit.usage.get", json!({})).await["retained_bytes"];
    println!("{peaks:?} KiB resident, for a bundle of {bytes} bytes");
    assert!(peaks.iter().all(|peak| *peak < peaks[0].max(peaks[1]) + MAX_GROWTH_KIB));
}
