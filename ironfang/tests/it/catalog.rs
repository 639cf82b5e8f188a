//! Every tool and every resource that the server lists does real work.

use serde_json::{Value, json};

use crate::{
    harness::{Client, Server, eventually, text},
    rig::story::test_a_checkout,
    site::Site,
};

const PAGE: &str = "<p>Hello <img src='/unnamed.png'>";

#[tokio::test]
#[ignore = "needs Chromium and ffmpeg; scripts/test runs it"]
async fn each_tool_and_resource_has_a_successful_call() {
    let (site, certificate) = Site::https().await;
    let server = Server::start_with(|command| {
        command.args(["--allow-egress", "127.0.0.1/32", "--rate-limit", "0"]);
        command.arg("--extra-ca").arg(certificate.path())
    });
    let client = server.client().await;

    test_a_checkout(&server, &client).await;
    client.ok("finance.ruleset.list", json!({})).await;
    let rule = client.ok("finance.rule.get", json!({ "rule_id": "BR-CO-10" })).await;
    client.ok("finance.rule.list", json!({})).await;
    let mut variables = vec![("{rule_id}", rule["id"].clone()), ("{?inline}", json!(""))];
    variables.extend(render(&client, &site).await);
    variables.extend(audit(&server, &client).await);
    assert_eq!(client.never_succeeded(""), [""; 0]);

    let fixed = client.session.list_all_resources().await.unwrap();
    let templates = client.session.list_all_resource_templates().await.unwrap();
    assert!(!fixed.is_empty() && !templates.is_empty());
    let uris = fixed.iter().map(|it| &it.uri).chain(templates.iter().map(|it| &it.uri_template));
    for uri in uris {
        let uri = variables.iter().fold(uri.clone(), |uri, (name, it)| uri.replace(name, text(it)));
        let reply = client.rpc("2025-11-25", "resources/read", json!({ "uri": uri })).await;
        assert!(reply["result"]["contents"][0].is_object(), "{uri}: {reply}");
    }
}

/// Asks a tool until what it describes has ended.
async fn ended(client: &Client, tool: &str, id: Value, going: &[&str]) -> Value {
    let has_ended = |it: &Value| !going.contains(&text(&it["status"]));
    eventually(async || Some(client.ok(tool, id.clone()).await).filter(has_ended)).await
}

async fn render(client: &Client, site: &Site) -> [(&'static str, Value); 2] {
    let ok = async |tool: &str, arguments| client.ok(&format!("render.{tool}"), arguments).await;
    let template_id = ok("template.list", json!({})).await["templates"][0]["id"].take();
    let (page, template) = (json!({ "html": "<p>Hello" }), json!({ "template_id": template_id }));
    ok("template.get", template.clone()).await;
    let mut job = Value::Null;
    for (tool, arguments) in [
        ("clip.create", json!({ "size": "720p", "duration": 1 })),
        ("pdf.create", page.clone()),
        ("bundle.create", page.clone()),
        ("template.render", template),
        ("screenshot.create", page.clone()),
    ] {
        job = json!({ "job_id": ok(tool, arguments).await["job_id"] });
        let done = ended(client, "render.job.get", job.clone(), &["queued", "running"]).await;
        assert_eq!(done["status"], "succeeded", "{tool}: {done}");
    }
    let batch = ok("batch.create", json!({ "kind": "pdf", "items": [page] })).await;
    ok("job.cancel", json!({ "job_id": batch["jobs"][0]["job_id"] })).await;
    ok("batch.get", json!({ "batch_id": batch["id"] })).await;
    ok("qr.create", json!({ "data": "Hello" })).await;
    ok(
        "signed_url.create",
        json!({ "kind": "screenshot", "url": site.url("/"), "ttl_seconds": 60 }),
    )
    .await;

    let webhook = ok("destination.create", json!({ "name": "CI", "url": site.url("/hook") })).await;
    ok("destination.list", json!({})).await;
    ok("destination.test", json!({ "destination_id": webhook["id"] })).await;
    site.request("/hook", 0).await;
    ok("destination.delete", json!({ "destination_id": webhook["id"] })).await;
    ok("usage.get", json!({})).await;
    [("{template_id}", template_id), ("{job_id}", job["job_id"].take())]
}

async fn audit(server: &Server, client: &Client) -> [(&'static str, Value); 3] {
    let ok = async |tool: &str, arguments| client.ok(&format!("audit.{tool}"), arguments).await;
    let site = Site::http().await;
    server.admin(&format!("sites add shop {}", site.page("/", PAGE)));
    let site_id = ok("site.list", json!({})).await["sites"][0]["id"].take();
    ok("site.get", json!({ "site_id": site_id })).await;
    let audit_id = ok("audit.create", json!({ "site_id": site_id })).await["id"].take();
    let going = ["queued", "discovering", "capturing", "evaluating", "finalising_evidence"];
    let done = ended(client, "audit.audit.get", json!({ "audit_id": audit_id }), &going).await;
    assert_eq!(done["status"], "completed", "{done}");
    ok("audit.list", json!({})).await;
    let mut finding = ok("finding.list", json!({})).await["findings"][0].take();
    ok("finding.get", json!({ "finding_id": finding["id"] })).await;
    ok("rule.get", json!({ "rule_id": finding["rule_lineage_id"] })).await;
    ok("usage.get", json!({})).await;
    [("{site_id}", site_id), ("{audit_id}", audit_id), ("{finding_id}", finding["id"].take())]
}
