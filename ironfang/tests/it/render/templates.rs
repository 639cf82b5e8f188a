//! Templates, and signed URLs.

use std::fs;

use serde_json::json;

use super::*;
use crate::{database::on_both_stores, site::Site};

const RENDER: &str = "render.template.render";
const SIGN: &str = "render.signed_url.create";

/// Writes the template `card`, and gives its id.
fn set_card(server: &Server, html: &str) -> String {
    fs::write(server.path("card.html"), html).unwrap();
    server.admin("templates set card card.html --width 200 --height 100")
}

on_both_stores!(each_organisation_has_a_sample_and_its_own_templates);
async fn each_organisation_has_a_sample_and_its_own_templates(store: &[&str]) {
    let server = stalled_server(store);
    let (client, stranger) = (server.client().await, server.stranger().await);
    let id = set_card(&server, "{{ b }} {{a}} {{b}} {{not one}} {{{c}}}");
    let card = json!({ "id": id, "name": "card", "width": 200, "height": 100, "variables": ["b", "a", "c"] });
    let listed = client.ok("render.template.list", json!({})).await["templates"].take();
    assert_eq!(json!([listed[0], listed[1]["variables"]]), json!([card, ["title", "subtitle"]]));
    assert_eq!(client.read(&format!("ironfang://render/templates/{id}")).await.unwrap(), card);

    let theirs = stranger.ok("render.template.list", json!({})).await["templates"].take();
    assert_eq!(crate::harness::column(theirs.as_array().unwrap(), "name"), ["sample"]);
    for template in listed.as_array().unwrap() {
        let id = json!({ "template_id": template["id"] });
        assert_eq!(client.ok("render.template.get", id.clone()).await, *template);
        stranger.refused(RENDER, id, "not_found", "no template").await;
    }
    let misspelt = json!({ "template_id": id, "variables": { "d": "" } });
    client.refused(RENDER, misspelt, "invalid_arguments", "It takes: b, a, c").await;

    for html in ["<{{x}}>", "<p {{x}}=1>", "<iframe srcdoc='{{x}}'>", "<SCRIPT src={{x}}></SCRIPT>"]
    {
        fs::write(server.path("bad.html"), html).unwrap();
        let output = server.admin_command("templates set bad bad.html").output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{html}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("{{x}} is in"), "{html}");
    }
    server.admin("templates remove card");
    client.refused("render.template.get", json!({ "template_id": id }), "not_found", "").await;
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_variable_stays_text_wherever_it_stands_and_an_edit_shows_at_once() {
    let server = server(&[]);
    let client = server.client().await;
    let value = "\"' `${1}` \\ a=b &amp; --> </style></script></textarea><b>é</b>\n{{colour}}";
    // The page takes its colour only if every copy of the value reads back as it was given.
    let html = r#"<style>i::after { content: "{{v}}" } .good { background: {{colour}} }</style>
        <!-- {{v}} --><body onload="check('{{v}}')"><p hidden>{{v}}</p><textarea hidden>{{v}}</textarea>
        <i hidden title="{{v}}" lang='{{v}}' id={{v}} class={{empty}} dir=ltr></i>
        <script>function check(given) {
          const [p, area, i] = document.querySelectorAll("p, textarea, i");
          const probe = document.createElement("i");
          probe.style.content = `"${CSS.escape(given)}"`;
          const copies = [given, "{{v}}", `{{v}}`, p.textContent, area.value, i.title, i.lang, i.id];
          if (copies.every((copy) => copy === decodeURIComponent("EXPECTED")) && i.dir === "ltr"
            && document.styleSheets[0].cssRules[0].style.content === probe.style.content
            && !document.querySelector("b")) document.body.className = "good";
        }</script>"#;
    let encoded: String = value.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let html = html.replace("EXPECTED", &encoded);
    let fill = json!({ "template_id": set_card(&server, &html), "variables": { "v": value, "colour": "#00f" } });

    let job = client.run(RENDER, fill.clone()).await;
    assert_eq!((text(&job["kind"]), looks(&download(&job).await)), ("image", (200, 100, BLUE)));
    assert_eq!(client.run(RENDER, fill.clone()).await["cached"], true);
    set_card(&server, &html);
    assert_eq!(client.run(RENDER, fill).await["cached"], false);
    assert_eq!(client.tally("render.image").await, [2, 0]);
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn each_fetch_of_a_signed_url_counts_for_the_organisation_alone() {
    let (server, site) = (server(&[]), Site::http().await);
    let client = server.client().await;
    let fetch = async |link: &Value| looks(&get(text(&link["url"])).await.bytes().await.unwrap());
    let url = site.page("/", "<body bgcolor=red>");
    let page = client
        .ok(SIGN, json!({ "kind": "screenshot", "url": url, "width": 90, "ttl_seconds": 3600 }))
        .await;
    server.admin("usage allowance render.screenshot 2");
    assert_eq!(http().head(text(&page["url"])).send().await.unwrap().status(), 200);
    assert_eq!([fetch(&page).await, fetch(&page).await], [(90, 800, RED); 2]);
    assert_eq!(get(text(&page["url"])).await.status(), 429);
    assert_eq!(client.tally("render.screenshot").await, [2, 0]);
    assert_eq!(client.own_tally("render.screenshot").await, [0, 0]);

    let id = set_card(&server, "<body bgcolor={{colour}}>");
    let card = json!({ "kind": "template", "template_id": id, "variables": { "colour": "blue" }, "ttl_seconds": 3600 });
    let card = client.ok(SIGN, card).await;
    assert_eq!(fetch(&card).await, (200, 100, BLUE));
    set_card(&server, "<body bgcolor=red title={{colour}}>");
    assert_eq!(fetch(&card).await, (200, 100, RED));
    assert_eq!(client.tally("render.image").await, [2, 0]);

    let [(seal, _), (_, request)] =
        [&page, &card].map(|link| text(&link["url"]).split_once('?').unwrap());
    assert_eq!(get(&format!("{seal}?{request}")).await.status(), 403);
}

#[tokio::test]
async fn a_signed_url_takes_only_the_options_of_its_kind() {
    let (server, site) = (stalled_server(&[]), Site::http().await);
    let client = server.client().await;
    let (id, url) = (set_card(&server, "{{a}}"), site.url("/"));
    let cases = [
        (json!({ "kind": "screenshot", "template_id": id }), "needs a `url`"),
        (json!({ "kind": "template", "url": url }), "needs a `template_id`"),
        (json!({ "kind": "screenshot", "url": url, "variables": {} }), "`variables`"),
        (json!({ "kind": "template", "template_id": id, "width": 99 }), "its own size"),
        (
            json!({ "kind": "template", "template_id": id, "variables": { "a": "語".repeat(2000) } }),
            "Shorten",
        ),
    ];
    for (mut arguments, words) in cases {
        arguments["ttl_seconds"] = 60.into();
        client.refused(SIGN, arguments, "invalid_arguments", words).await;
    }
}
