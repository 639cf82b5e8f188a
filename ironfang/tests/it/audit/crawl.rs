//! Where the crawler goes, and where it does not.

use super::*;

const ROBOTS: &str = "User-agent: *\nDisallow: /\n\nUser-agent: IronfangAudit\nDisallow: /private\nAllow: /private/open$";

/// Gives each captured page a finding, so that the findings list them.
fn mark_every_page(server: &Server) {
    server.admin("rules set shop seen --type text_required --text absent --severity info");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_crawl_keeps_to_its_policy_and_to_robots_txt() {
    let elsewhere = Website::start([]).await;
    let links = "/a?y=2&x=1 /%61?x=1&y=2&utm_source=z#top /private/open /private/shut /cart/1 /loop /old /sly /big";
    let website = Website::start([
        ("/", linking(&format!("{links} {}/", elsewhere.url))),
        ("/robots.txt", Reply::File("text/plain", ROBOTS.into())),
        ("/a", linking("/deep")),
        ("/deep", page("")),
        ("/private/open", page("")),
        ("/listed", page("")),
        ("/loop", Reply::Redirect("/loop")),
        ("/old", Reply::Redirect("/listed")),
        ("/sly", Reply::Redirect("/private/shut")),
        ("/big", page(&"word ".repeat(2000))),
        ("/orphan", page("")),
    ])
    .await;
    let sitemap = format!("<urlset><url><loc>{}/orphan</loc></url></urlset>", website.url);
    website.set("/sitemap.xml", Reply::File("application/xml", sitemap));
    let server = server(&[]);
    let site = add_site(
        &server,
        &website.url,
        "--exclude /cart/* --max-depth 1 --max-response-bytes 4096",
    );
    mark_every_page(&server);

    let client = server.client().await;
    has(&client.audit(&site).await, json!({ "status": "partial", "error_page_count": 2 }));
    let pages = ["/", "/a?x=1&y=2", "/listed", "/orphan", "/private/open"];
    assert_eq!(
        client.faults(json!({ "severity": "info" })).await,
        pages.map(|it| format!("{it} seen open"))
    );
    let broken = format!("{}/loop (it redirects too many times)", website.url);
    assert_eq!(
        client.findings(json!({ "severity": "failure" })).await[0]["evidence_excerpt"],
        broken
    );
    for line in ["HEAD /private/shut", "GET /private/shut", "HEAD /cart", "GET /cart", "GET /deep"]
    {
        assert_eq!(website.hits(line), 0, "{line}");
    }
    assert_eq!(elsewhere.hits(""), 0);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn endless_links_end_at_the_page_bound() {
    let calendar = "<a id=next>next</a><script>next.href = `?${location.search}1`</script>";
    let (website, server) = (Website::start([("/", page(calendar))]).await, server(&[]));
    let site = add_site(&server, &website.url, "--max-pages 3 --max-depth 100");
    let audit = server.client().await.audit(&site).await;
    has(&audit, json!({ "status": "completed", "captured_page_count": 3, "credits_consumed": 3 }));
}

on_both_stores!(
    #[ignore = "needs Chromium"]
    a_killed_audit_goes_on_and_counts_no_page_twice
);
async fn a_killed_audit_goes_on_and_counts_no_page_twice(store: &[&str]) {
    let replies =
        [("/", linking("/a")), ("/a", linking("/b")), ("/b", Reply::Stall), ("/c", page(""))];
    let (website, mut server) = (Website::start(replies).await, server(store));
    let site = add_site(&server, &website.url, "");
    mark_every_page(&server);
    let audit = server.client().await.ok(CREATE, site.clone()).await;
    eventually(async || (website.hits("HEAD /b") > 0).then_some(())).await;

    website.set("/b", linking("/c /a"));
    server.crash_and_restart();
    let client = server.client().await;
    let audit = client.audit_ended(&audit).await;
    has(&audit, json!({ "status": "completed", "captured_page_count": 4, "credits_consumed": 4 }));
    assert_eq!(website.hits("GET /a"), 1);
    assert_eq!(
        client.faults(site).await,
        ["/", "/a", "/b", "/c"].map(|it| format!("{it} seen open"))
    );
    has(
        &client.ok("audit.usage.get", json!({})).await["captures"],
        json!({ "used": 4, "reserved": 0 }),
    );
    assert!(
        evidence::Saved::of(&server, &client, &audit).await.verify().unwrap().contains("4 pages")
    );
}
