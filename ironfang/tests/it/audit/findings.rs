//! A finding's life, from audit to audit.

use super::*;

const BANNED: &str = "<body><script>document.body.append('Gua' + 'ranteed returns')</script>";

async fn history(client: &Client, finding: &Value) -> Vec<Value> {
    let answer = client.ok("audit.finding.get", json!({ "finding_id": finding["id"] })).await;
    assert!(text(&answer["notice"]).contains("untrusted"));
    let uri = format!("ironfang://audit/findings/{}", text(&finding["id"]));
    assert_eq!(client.read(&uri).await.unwrap(), answer);
    rows(&answer["history"]).into()
}

on_both_stores!(
    #[ignore = "needs Chromium"]
    findings_open_resolve_and_reopen_and_usage_adds_up
);
async fn findings_open_resolve_and_reopen_and_usage_adds_up(store: &[&str]) {
    let website = Website::start([("/", linking("/offer /gone")), ("/offer", page(BANNED))]).await;
    let server = server(store);
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    server
        .admin("rules set shop claims --type text_forbidden --text guaranteed --severity critical");

    let first = client.audit(&site).await;
    has(
        &first,
        json!({ "status": "completed", "compliance_state": "FAIL", "failed_page_count": 2 }),
    );
    has(&first, json!({ "page_bound": 200, "credits_consumed": 2, "evidence_hosted": true }));
    assert_eq!(client.faults(site.clone()).await, ["/ links open", "/offer claims open"]);
    let claim = client.findings(json!({ "severity": "critical" })).await.remove(0);
    has(&claim, json!({ "evidence_excerpt": "Guaranteed returns", "first_audit_id": first["id"] }));

    website.set("/", linking("/offer"));
    website.set("/offer", Reply::Status(503));
    let down = client.audit(&site).await;
    has(&down, json!({ "status": "partial", "error_page_count": 1, "credits_consumed": 1 }));
    let faults = ["/ links open", "/offer claims open", "/offer status open"];
    assert_eq!(client.faults(json!({})).await, faults);

    website.set("/offer", page("Returns may vary"));
    has(&client.audit(&site).await, json!({ "compliance_state": "PASS", "passed_page_count": 2 }));
    assert_eq!(client.faults(json!({})).await, [""; 0]);
    assert_eq!(client.findings(json!({ "state": "resolved" })).await.len(), 3);

    website.set("/offer", page(BANNED));
    let last = client.audit(&site).await;
    assert_eq!(client.faults(json!({})).await, ["/offer claims reopened"]);
    assert_eq!(
        column(&history(&client, &claim).await, "event_type"),
        ["reopened", "resolved", "opened"]
    );

    let usage = client.ok("audit.usage.get", json!({})).await;
    has(&usage, json!({ "audits": 4, "sites": 1 }));
    has(&usage["captures"], json!({ "used": 7, "reserved": 0 }));
    assert_eq!(client.own_tally(METER).await, [7, 0]);
    let listed = client.ok("audit.audit.list", json!({ "limit": 1 })).await;
    assert_eq!(listed, json!({ "audits": [last], "total": 4 }));
    let activity = &client.ok("audit.site.get", site).await["activity"];
    has(activity, json!({ "audits": 4, "has_capture": true, "open_findings": 1 }));

    let rule = client.ok("audit.rule.get", json!({ "rule_id": claim["rule_lineage_id"] })).await;
    assert_eq!(rule["configuration"], json!({ "text": "guaranteed" }));
    assert_eq!(client.ok("audit.site.list", json!({})).await["sites"][0]["activity"], *activity);
    assert_eq!(client.never_succeeded("audit."), [""; 0]);

    let stranger = server.stranger().await;
    stranger
        .refused("audit.finding.get", json!({ "finding_id": claim["id"] }), "not_found", "")
        .await;
    assert_eq!(stranger.faults(json!({})).await, [""; 0]);
}

on_both_stores!(
    #[ignore = "needs Chromium"]
    a_persons_decisions_are_kept_in_the_history
);
async fn a_persons_decisions_are_kept_in_the_history(store: &[&str]) {
    let website = Website::start([("/", page("<img src=/logo.png>"))]).await;
    let server = server(store);
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    has(&client.audit(&site).await, json!({ "compliance_state": "WARNING" }));
    let finding = client.findings(json!({})).await.remove(0);
    let id = text(&finding["id"]);
    assert!(server.admin("findings list --site shop").contains(id));

    server.admin(&format!("findings acknowledge {id} --by operator --comment seen"));
    refuses(&server, &format!("findings accept {id} --until 2020-01-01"), "in the future");
    server.admin(&format!("findings accept {id} --until 2999-01-01"));
    client.audit(&site).await;
    let accepted =
        json!({ "state": "accepted_risk", "accepted_risk_until": "2999-01-01T00:00:00Z" });
    has(&client.findings(json!({})).await[0], accepted);

    tamper(&server, store, "UPDATE audit_findings SET accepted_risk_until = 1").await;
    assert_eq!(client.faults(json!({})).await, ["/ image-alt open"]);
    server.admin(&format!("findings resolve {id} --code false_positive"));
    refuses(&server, &format!("findings acknowledge {id}"), "is resolved");

    let history = history(&client, &finding).await;
    let events =
        ["resolved", "risk_expired", "seen_again", "risk_accepted", "acknowledged", "opened"];
    assert_eq!(column(&history, "event_type"), events);
    has(&history[4], json!({ "actor_type": "person", "actor": "operator", "comment": "seen" }));
}

on_both_stores!(
    #[ignore = "needs Chromium"]
    totals_follow_each_change_and_a_removed_site_leaves_only_its_audits
);
async fn totals_follow_each_change_and_a_removed_site_leaves_only_its_audits(store: &[&str]) {
    let website = Website::start([("/", page("<img>"))]).await;
    let server = server(store);
    let (client, site) = (server.client().await, add_site(&server, &website.url, ""));
    let other = server.admin(&format!("sites add other {} --requests-per-second 100", website.url));
    server.admin("rules set shop claims --type text_required --text absent");
    client.audit(&json!({ "site_id": other })).await;
    client.audit(&site).await;
    let totals = async || {
        let mut totals = Vec::new();
        for filter in [json!({}), json!({ "severity": "info" }), json!({ "state": "acknowledged" })]
        {
            let listed = client.ok("audit.finding.list", filter).await;
            assert_eq!(listed["total"], rows(&listed["findings"]).len());
            totals.push(rows(&listed["findings"]).len());
        }
        totals
    };
    assert_eq!(totals().await, [3, 0, 0]);
    assert!(server.admin("findings list --limit 1").contains("2 more"));

    let claim = client.findings(json!({ "severity": "failure" })).await.remove(0);
    server.admin(&format!("findings acknowledge {}", text(&claim["id"])));
    server.admin("rules set shop claims --severity info");
    website.set("/", page(""));
    let audit = client.audit(&site).await;
    assert_eq!(totals().await, [2, 1, 1]);
    let activity = json!({ "audits": 2, "open_findings": 1, "has_capture": true });
    has(&client.ok("audit.site.get", site.clone()).await["activity"], activity);

    server.admin("sites remove shop");
    assert_eq!(totals().await, [1, 0, 0]);
    client.refused(CREATE, site, "not_found", "no site").await;
    let rule = json!({ "rule_id": claim["rule_lineage_id"] });
    client.refused("audit.rule.get", rule, "not_found", "no rule").await;
    assert_eq!(client.ok("audit.audit.list", json!({})).await["total"], 3);
    assert!(evidence::Saved::of(&server, &client, &audit).await.verify().is_ok());
    add_site(&server, &website.url, "");
}
