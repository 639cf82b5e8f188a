//! A real site: Python's manual, served on loopback.

use std::path::Path;

use axum::{
    Router,
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};

use super::*;

const FOLDERS: [&str; 2] = ["/usr/share/doc/python3/html", "/usr/share/doc/python3-docs/html"];
/// Keeps the browser from whatever the pages name elsewhere.
const POLICY: (&str, &str) = ("content-security-policy", "default-src 'self' 'unsafe-inline'");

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

#[tokio::test]
#[ignore = "needs Chromium and python3-doc"]
async fn a_real_site_is_audited_up_to_the_allowance() {
    let folder =
        FOLDERS.into_iter().find(|it| Path::new(it).exists()).expect("install python3-doc");
    let url = website::serve(Router::new().fallback(move |uri| file(folder, uri))).await;
    let server = server(&[]);
    server.admin("usage allowance audit.capture 25");
    let site = add_site(
        &server,
        &format!("{url}/index.html"),
        "--exclude /genindex* --exclude /contents.html",
    );
    let client = server.client().await;
    let audit = client.audit(&site).await;

    has(&audit, json!({ "captured_page_count": 25, "credits_consumed": 25 }));
    let verdict = evidence::Saved::of(&server, &client, &audit).await.verify().unwrap();
    assert!(verdict.contains("25 pages"), "{verdict}");
}
