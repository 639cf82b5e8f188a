//! Sites, and which audits may start.

use super::*;
use crate::render::stalled_server;

on_both_stores!(an_audit_reserves_what_is_left_and_none_exists_without_room);
async fn an_audit_reserves_what_is_left_and_none_exists_without_room(store: &[&str]) {
    let website = Website::start([("/robots.txt", Reply::Stall)]).await;
    let server = stalled_server(store);
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));

    server.admin("usage allowance audit.capture 0");
    client.refused(CREATE, site.clone(), "free_allowance_exhausted", "").await;
    assert_eq!(client.ok("audit.audit.list", site.clone()).await["total"], 0);

    server.admin("usage allowance audit.capture 7");
    let audit = client.ok(CREATE, site.clone()).await;
    has(&audit, json!({ "status": "queued", "page_bound": 7, "credits_consumed": 0 }));
    assert_eq!(client.own_tally(METER).await, [0, 7]);
    client.refused(CREATE, site.clone(), "conflict", text(&audit["id"])).await;

    refuses(&server, "sites remove shop", "is under way");

    let uri = format!("ironfang://audit/audits/{}", text(&audit["id"]));
    assert_eq!(client.read(&uri).await.unwrap()["id"], audit["id"]);
    let early = client.read(&format!("{uri}/evidence")).await.unwrap_err();
    assert!(early.to_string().contains("has no evidence"), "{early}");

    let stranger = server.stranger().await;
    stranger.refused("audit.audit.get", json!({ "audit_id": audit["id"] }), "not_found", "").await;
    for tool in [CREATE, "audit.site.get", "audit.audit.list", "audit.finding.list"] {
        stranger.refused(tool, site.clone(), "not_found", "ironfang admin sites add").await;
    }
}

#[tokio::test]
async fn the_operator_adds_changes_and_pauses_a_site() {
    let (website, server) = (Website::start([]).await, stalled_server(&[]));
    let client = server.client().await;
    assert!(text(&client.ok("audit.site.list", json!({})).await["hint"]).contains("sites add"));

    let site = add_site(&server, &website.url, "--exclude /cart/* --max-pages 9");
    server.admin("sites set shop --max-depth 2 --status paused");
    let shown =
        client.read(&format!("ironfang://audit/sites/{}", text(&site["site_id"]))).await.unwrap();
    has(
        &shown["crawl_policy"],
        json!({ "exclude_patterns": ["/cart/*"], "max_pages": 9, "max_depth": 2 }),
    );
    assert_eq!(client.ok("audit.site.list", json!({})).await, json!({ "sites": [shown] }));
    client.refused(CREATE, site, "conflict", "paused").await;

    refuses(&server, &format!("sites add shop {}", website.url), "already a site");
    refuses(&server, "sites add other shop", "http:// or https://");
    refuses(&server, "sites set shop --include docs", "starts with /");
    refuses(&server, "sites show other", "this server has: shop");
}

#[tokio::test]
async fn a_site_at_a_private_address_is_refused_by_default() {
    let (website, server) = (Website::start([]).await, Server::start());
    let site = add_site(&server, &website.url, "");
    server.client().await.refused(CREATE, site, "bad_target", "").await;
    assert_eq!(website.hits(""), 0);
}

#[tokio::test]
async fn an_audit_that_captures_nothing_says_why_and_counts_nothing() {
    let (website, server) = (Website::start([]).await, stalled_server(&[]));
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    for (robots, words) in [
        (Reply::Status(404), "HTTP status 404"),
        (Reply::Status(503), "when asked for robots.txt"),
        (Reply::File("text/plain", "User-agent: *\nDisallow: /".into()), "robots.txt forbids it"),
    ] {
        website.set("/robots.txt", robots);
        let audit = client.audit(&site).await;
        assert!(audit["status"] == "failed" && text(&audit["error"]).contains(words), "{audit}");
    }
    assert_eq!(client.own_tally(METER).await, [0, 0]);
}
