//! Where the crawler goes, and where it does not.

use std::time::{Duration, Instant};

use super::*;
use crate::render::stalled_server;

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
        ("/loop", Reply::Redirect("/loop".into())),
        ("/old", Reply::Redirect("/listed".into())),
        ("/sly", Reply::Redirect("/private/shut".into())),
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
async fn a_script_cannot_lead_the_browser_to_a_forbidden_path() {
    let leading_to = |path: &str| page(&format!("<script>location = '{path}'</script>"));
    let website = Website::start([
        ("/", linking("/a /b /c")),
        ("/robots.txt", Reply::File("text/plain", ROBOTS.into())),
        ("/a", leading_to("/private/shut")),
        ("/b", leading_to("/cart/empty")),
        ("/c", leading_to("/moved")),
        ("/moved", page("")),
    ])
    .await;
    let server = server(&[]);
    let site = add_site(&server, &website.url, "--exclude /cart/*");
    mark_every_page(&server);

    let client = server.client().await;
    has(&client.audit(&site).await, json!({ "status": "completed" }));
    assert_eq!(client.faults(site).await, ["/ seen open", "/moved seen open"]);
    assert_eq!([website.hits("GET /private"), website.hits("GET /cart")], [0, 0]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_index_leads_to_gzipped_sitemaps_of_which_only_included_pages_are_crawled() {
    let pages = ["/docs/plain", "/docs/packed", "/docs/bare", "/blog/post"];
    let website = Website::start(pages.map(|it| (it, page("")))).await;
    let listing = |root: &str, paths: &[&str]| {
        let locations = paths.iter().map(|it| format!("<loc> {}{it} </loc>", website.url));
        format!("<{root}>{}</{root}>", locations.collect::<Vec<_>>().join("\n"))
    };
    let xml = |text| Reply::File("application/xml", text);
    website.set("/", linking("/blog/post"));
    website.set("/robots.txt", Reply::File("text/plain", format!("Sitemap: {}/all", website.url)));
    website.set("/all", xml(listing("sitemapindex", &["/gone.xml", "/1.xml", "/2.xml.gz"])));
    let escaped = ["/docs/plain?a=1&#38;b=2&amp;c=3", "/docs/bare?a=1&b=2", "/blog/post"];
    website.set("/1.xml", xml(listing("urlset", &escaped)));
    website.set("/2.xml.gz", Reply::Gzipped(listing("urlset", &["/docs/packed"])));
    let server = server(&[]);
    let site = add_site(&server, &website.url, "--include /docs/*");
    mark_every_page(&server);

    let client = server.client().await;
    client.audit(&site).await;
    let pages = ["/", "/docs/bare?a=1&b=2", "/docs/packed", "/docs/plain?a=1&b=2&c=3"];
    assert_eq!(client.faults(site).await, pages.map(|it| format!("{it} seen open")));
    assert_eq!([website.hits("HEAD /blog"), website.hits("GET /blog")], [0, 0]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_redirect_that_sets_a_cookie_is_no_loop_and_a_partial_audit_names_a_page() {
    let start = page("<meta charset=utf-8>हिन्दी <a href=/in>a</a><a href=/down>b</a>");
    let replies = [("/", start), ("/in", Reply::BehindCookie), ("/down", Reply::Status(500))];
    let (website, server) = (Website::start(replies).await, server(&[]));
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    server.admin("rules set shop word --type text_forbidden --text हिन्दी --severity info");

    let error = "it answered with HTTP status 500.";
    let error = format!("A page was not captured: at {}/down, {error}", website.url);
    has(&client.audit(&site).await, json!({ "captured_page_count": 2, "error": error }));
    let words =
        json!({ "expected": "The page has no text \"हिन्दी\".", "observed": "It has \"हिन्दी\"." });
    has(&client.findings(json!({ "severity": "info" })).await[0], words);
}

#[tokio::test]
async fn the_start_may_move_to_another_allowed_host_whatever_is_included() {
    let (website, server) = (Website::start([]).await, stalled_server(&[]));
    let twin = website.url.replace("127.0.0.1", "localhost");
    website.set("/", Reply::Redirect(twin));
    let site = add_site(&server, &website.url, "--host localhost --include /docs/*");
    // Both names lead to one website, so the redirect never ends if it is followed at all.
    let audit = server.client().await.audit(&site).await;
    assert!(text(&audit["error"]).contains("redirects too many times"), "{audit}");
}

#[tokio::test]
async fn a_robots_txt_that_redirects_to_another_host_is_obeyed() {
    let rules = Reply::File("text/plain", "User-agent: *\nDisallow: /".into());
    let elsewhere = Website::start([("/rules", rules)]).await;
    let moved = Reply::Redirect(format!("{}/rules", elsewhere.url));
    let (website, server) = (Website::start([("/robots.txt", moved)]).await, stalled_server(&[]));
    let audit = server.client().await.audit(&add_site(&server, &website.url, "")).await;
    assert!(text(&audit["error"]).contains("robots.txt forbids it"), "{audit}");
    assert_eq!(website.hits(""), 1);
}

#[tokio::test]
async fn requests_are_no_closer_than_the_rate_or_a_crawl_delay_allows() {
    let (website, server) = (Website::start([]).await, stalled_server(&[]));
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    for (rate, robots) in [(2, ""), (100, "User-agent: *\nCrawl-delay: 0.5")] {
        server.admin(&format!("sites set shop --requests-per-second {rate}"));
        website.set("/robots.txt", Reply::File("text/plain", robots.into()));
        let (before, started) = (website.hits(""), Instant::now());
        client.audit(&site).await;
        // It is a least time, which a slow machine cannot fail.
        assert!(started.elapsed() >= Duration::from_millis(3 * 500), "{rate} {robots}");
        assert_eq!(website.hits("") - before, 4);
    }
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
