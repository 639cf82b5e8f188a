//! Each type of rule, and revisions.

use super::*;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn each_type_of_rule_fails_one_page_and_passes_another() {
    let good = "<h1>Terms</h1>VAT123 <img alt=''><a href=/terms#top>a</a><a href=/bad>b</a>";
    let bad = "<marquee>FREE £5</marquee><img><a href=/gone>c</a>";
    let replies = [
        ("/", page(good)),
        ("/terms", Reply::File("text/plain", "Terms".into())),
        ("/bad", Reply::File("text/html; charset=utf-8", bad.into())),
    ];
    let (website, server) = (Website::start(replies).await, server(&[]));
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    let rules = [
        ("text_required", "--text terms"),
        ("text_forbidden", "--text free"),
        ("pattern_required", r"--pattern VAT\d+"),
        ("pattern_forbidden", r"--pattern £\d"),
        ("element_required", "--selector h1"),
        ("element_forbidden", "--selector marquee"),
        ("header_required", "--header X-Frame-Options --pattern DENY"),
        ("link_required", "--href /terms"),
    ];
    for (kind, options) in rules {
        server.admin(&format!("rules set shop {kind} --type {kind} {options}"));
    }
    server.admin("rules set shop off --type text_required --text absent --enabled false");
    refuses(&server, "rules set shop odd --type element_required --selector a[", "not a valid CSS");

    has(&client.audit(&site).await, json!({ "passed_page_count": 1, "failed_page_count": 1 }));
    let names = rules.iter().map(|it| it.0).chain(["description", "image-alt", "links", "title"]);
    let mut expected = Vec::from_iter(names.map(|name| format!("/bad {name} open")));
    expected.sort();
    assert_eq!(client.faults(site).await, expected);
}

on_both_stores!(an_edit_adds_a_revision_and_a_faulty_rule_is_refused);
async fn an_edit_adds_a_revision_and_a_faulty_rule_is_refused(store: &[&str]) {
    let (website, server) = (Website::start([]).await, server(store));
    let client = server.client().await;
    add_site(&server, &website.url, "");
    let rule =
        json!({ "rule_id": server.admin("rules set shop vat --type text_required --text VAT") });
    let first = client.ok("audit.rule.get", rule.clone()).await;
    assert_eq!(server.admin("rules set shop vat --severity info"), rule["rule_id"]);
    let second = client.ok("audit.rule.get", rule.clone()).await;
    has(&second, json!({ "version": 2, "supersedes_rule_id": first["id"], "severity": "info" }));
    assert_eq!(second["configuration"], json!({ "text": "VAT" }));
    server.stranger().await.refused("audit.rule.get", rule.clone(), "not_found", "").await;

    for (options, words) in [
        ("new", "needs --type"),
        ("new --type text", "text_required"),
        ("new --type link_required", "needs --href"),
        ("new --type pattern_required --pattern (", "unclosed group"),
        ("new --type header_required --header Set-Cookie", "cannot see Set-Cookie"),
        ("vat --href /terms", "takes no --href"),
    ] {
        refuses(&server, &format!("rules set shop {options}"), words);
    }
    server.admin("rules retire shop vat");
    assert!(client.ok("audit.rule.get", rule).await["retired_at"].is_string());
    assert!(!server.admin("rules list shop").contains("vat"));
}
