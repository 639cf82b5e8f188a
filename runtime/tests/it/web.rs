//! Hosts, origins, request ids and the documents that need no token.

use std::collections::HashSet;

use reqwest::Method;
use serde_json::json;
use toolcast_runtime::PublicUrl;

use crate::harness::{ECHO, Running, catalog};

const PUBLIC: &str = "https://mcp.shop.test";
const PAGE: &str = "https://app.shop.test";

/// A server as it would run behind a proxy that ends TLS.
async fn proxied() -> Running {
    Running::start(catalog("", ECHO), |builder| {
        builder.public_url(PUBLIC.parse().unwrap()).allow_origin(&PAGE.parse().unwrap())
    })
    .await
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_refused() {
    let (local, public) = (Running::echo().await, proxied().await);
    for (running, name, value, status) in [
        (&public, "host", "MCP.shop.test:443", 200),
        (&public, "host", "localhost:8080", 200),
        (&public, "host", "[::1]:8080", 200),
        (&public, "host", "other.test", 403),
        (&public, "host", "mcp.shop.test.other.test", 403),
        (&public, "origin", PUBLIC, 200),
        (&public, "origin", PAGE, 200),
        (&public, "origin", "http://mcp.shop.test", 403),
        (&public, "origin", "https://app.shop.test:8443", 403),
        (&public, "origin", "http://localhost:6274", 403),
        (&local, "origin", "http://localhost:6274", 200),
        (&local, "origin", "http://localhost.other.test", 403),
        (&local, "origin", "null", 403),
    ] {
        let response = running.client().header(name, value).rpc("tools/list", json!({})).await;
        assert_eq!(response.status, status, "{name}: {value}");
        let is_readable = response.header("access-control-allow-origin") == value;
        assert_eq!(is_readable, name == "origin" && status == 200, "{name}: {value}");
    }
}

#[tokio::test]
async fn an_allowed_page_passes_preflight_and_can_read_challenges() {
    let running = proxied().await;
    let page = running.client().header("origin", PAGE);
    let anonymous = page.header("authorization", "");
    let asking =
        anonymous.header("access-control-request-headers", "authorization, mcp-param-zone");
    let preflight = asking.fetch(Method::OPTIONS, "/mcp").await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, PAGE));
    assert_eq!(preflight.header("access-control-allow-headers"), "authorization, mcp-param-zone");
    for (client, status) in [(anonymous, 401), (page.token("alice"), 403)] {
        let response = client.call("echo", json!({})).await;
        assert_eq!(
            (response.status, response.header("access-control-allow-origin")),
            (status, PAGE)
        );
        assert!(response.header("access-control-expose-headers").contains("WWW-Authenticate"));
        assert!(response.header("www-authenticate").contains(&format!("\"{PUBLIC}/.well-known/")));
    }
}

#[tokio::test]
async fn every_response_has_its_own_request_id() {
    let running = Running::echo().await;
    let client = running.client();
    let responses = [
        client.call("echo", json!({})).await,
        client.post("{").await,
        client.token("expired").post("{}").await,
        client.header("host", "other.test").post("{}").await,
        client.fetch(Method::OPTIONS, "/mcp").await,
        client.fetch(Method::GET, "/llms.txt").await,
        client.fetch(Method::GET, "/nowhere").await,
    ];
    let id =
        |response: &crate::client::Response| response.header("x-shop-request-id").parse().unwrap();
    assert_eq!(responses.iter().map(id).collect::<HashSet<uuid::Uuid>>().len(), responses.len());
}

#[tokio::test]
async fn documents_name_the_public_url_and_revalidate() {
    let running = proxied().await;
    let client = running.client().header("authorization", "").header("host", "other.test");
    for path in [
        "/.well-known/shop-mcp.json",
        "/.well-known/oauth-protected-resource",
        "/.well-known/oauth-protected-resource/mcp",
        "/docs/mcp",
        "/docs/mcp.md",
        "/llms.txt",
        "/server.json",
    ] {
        let document = client.fetch(Method::GET, path).await;
        assert!(document.text.contains(&format!("{PUBLIC}/mcp")), "{path}");
        assert!(!document.text.contains(PublicUrl::PLACEHOLDER), "{path}");
        assert_eq!(document.header("access-control-allow-origin"), "*");
        let etag = document.header("etag");
        for (known, status) in [(etag, 304), (&format!("\"old\", W/{etag}"), 304), ("\"old\"", 200)]
        {
            let again = client.header("if-none-match", known).fetch(Method::GET, path).await;
            assert_eq!((again.status, again.header("etag")), (status, etag), "{path}");
            assert_eq!(again.text.is_empty(), status == 304);
        }
        assert_eq!(client.fetch(Method::POST, path).await.status, 405);
    }
    assert_eq!(
        client.fetch(Method::GET, "/").await.header("location"),
        format!("{PUBLIC}/docs/mcp")
    );
}

#[tokio::test]
async fn resource_metadata_names_the_issuer_and_the_first_scopes() {
    let running = proxied().await;
    let metadata =
        running.client().fetch(Method::GET, "/.well-known/oauth-protected-resource/mcp").await.json;
    assert_eq!(metadata["resource"], format!("{PUBLIC}/mcp"));
    assert_eq!(metadata["authorization_servers"], json!(["https://issuer.test"]));
    assert_eq!(metadata["scopes_supported"], json!(["read"]));
}
