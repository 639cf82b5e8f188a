//! Screenshots, PDFs and bundles from a real Chromium, and the ways to their output.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::*;
use crate::{
    database::{on_both_stores, tamper},
    site::Site,
};

const PAGE: &str = r#"<!doctype html><meta name="viewport" content="width=device-width">
    <title>Invoice 42</title><body style="margin: 0; height: 900px; background: red">
    <h1 style="margin: 0; height: 40px"></h1>
    <div id="box" style="width: 100px; height: 60px; background: blue"></div>
    <script>document.querySelector("h1").textContent = "Total due"</script>"#;

#[tokio::test]
#[ignore = "needs Chromium and Poppler; scripts/test runs it"]
async fn each_kind_of_page_output_is_what_was_asked_for() {
    let (server, site) = (server(&[]), Site::http().await);
    let (client, url) = (server.client().await, site.page("/", PAGE));
    let banner = format!(
        r#"{PAGE}<div id="cookie-banner" style="position: fixed; inset: 0; background: blue">"#
    );
    let cases = [
        (json!({ "html": banner, "width": 300 }), (300, 800, RED)),
        (json!({ "html": banner, "width": 300, "block_cookie_banners": false }), (300, 800, BLUE)),
        (json!({ "url": url }), (1280, 800, RED)),
        (json!({ "url": url, "device": "mobile", "height": 300 }), (780, 600, RED)),
        (json!({ "html": PAGE, "selector": "#box" }), (100, 60, BLUE)),
        (json!({ "url": url, "width": 120, "height": 140 }), (120, 140, BLUE)),
        (
            json!({ "url": url, "width": 120, "height": 140, "hide_selectors": ["#box"] }),
            (120, 140, RED),
        ),
        (json!({ "url": url, "width": 200, "full_page": true }), (200, 900, RED)),
    ];
    for (arguments, expected) in cases {
        let job = client.run(SCREENSHOT, arguments.clone()).await;
        assert_eq!(looks(&download(&job).await), expected, "{arguments}");
        assert_eq!(
            job["usage"],
            json!({ "meter": "render.screenshot", "reserved": 1, "committed": 1 })
        );
        let inline = client.result(&job, "?inline=1").await;
        if arguments["full_page"] == true {
            assert_eq!(inline["error"]["data"]["error"], "inline_not_allowed", "{inline}");
        } else {
            let blob = text(&inline["result"]["contents"][0]["blob"]);
            assert_eq!(looks(&BASE64_STANDARD.decode(blob).unwrap()), expected);
        }
    }
    let job = client.run(SCREENSHOT, json!({ "url": url, "width": 64, "format": "jpeg" })).await;
    assert_eq!(image::guess_format(&download(&job).await).unwrap(), image::ImageFormat::Jpeg);

    let print = json!({ "url": url, "paper_format": "Letter", "landscape": true });
    let job = client.run("render.pdf.create", print.clone()).await;
    let pdf = download(&job).await;
    assert!(String::from_utf8_lossy(&inspect("pdftotext FILE -", &pdf)).contains("Total due"));
    assert!(String::from_utf8_lossy(&inspect("pdfinfo FILE", &pdf)).contains("792 x 612"));
    assert_eq!(
        client.result(&job, "?inline=1").await["error"]["data"]["error"],
        "inline_not_allowed"
    );
    assert_eq!(client.run("render.pdf.create", print).await["cached"], false);
    let long = client
        .run("render.pdf.create", json!({ "html": "<p style='break-after: page'>a".repeat(101) }))
        .await;
    assert_eq!(long["error"]["code"], "pdf_too_long");
    assert_eq!(client.tally("render.pdf").await, [2, 0]);

    let outputs = ["markdown", "text", "rendered_html", "metadata", "screenshot"];
    let job = client
        .run("render.bundle.create", json!({ "url": url, "outputs": outputs, "width": 300 }))
        .await;
    assert_eq!(job["result"]["content_type"], "application/json");
    let stored: Value = serde_json::from_slice(&download(&job).await).unwrap();
    let contents = client.result(&job, "?inline=1").await["result"]["contents"].take();
    for bundle in [&stored, &serde_json::from_str(text(&contents[0]["text"])).unwrap()] {
        assert!(text(&bundle["notice"]).contains("untrusted"));
        assert_eq!(bundle["markdown"], "# Total due");
        assert_eq!(text(&bundle["text"]).trim(), "Total due");
        assert!(text(&bundle["rendered_html"]).contains("Total due</h1>"));
        assert_eq!(bundle["manifest"]["metadata"]["title"], "Invoice 42");
        let included = outputs.map(|name| json!({ "name": name, "status": "included" }));
        assert_eq!(bundle["manifest"]["outputs"], json!(included));
    }
    assert_eq!(contents[1]["blob"], stored["screenshot"]["base64"]);
    assert_eq!(
        looks(&BASE64_STANDARD.decode(text(&contents[1]["blob"])).unwrap()),
        (300, 800, RED)
    );

    let long = "<body hidden><script>document.body.append('x'.repeat(2200000))</script>";
    let job = client
        .run("render.bundle.create", json!({ "html": long, "outputs": ["rendered_html"] }))
        .await;
    assert_eq!(
        client.result(&job, "?inline=1").await["error"]["data"]["error"],
        "result_too_large"
    );
    assert_eq!(client.tally("render.screenshot").await, [11, 0]);
}

on_both_stores!(
    #[ignore = "needs Chromium; scripts/test runs it"]
    output_is_cached_and_kept_for_a_time
);
async fn output_is_cached_and_kept_for_a_time(store: &[&str]) {
    let (server, site) = (server(store), Site::http().await);
    let client = server.client().await;
    let shot = json!({ "url": site.page("/page", PAGE), "width": 400, "height": 300 });
    let first = client.run(SCREENSHOT, shot.clone()).await;

    let mut again = shot.clone();
    again["external_id"] = "again".into();
    let hit = client.ok(SCREENSHOT, again).await;
    assert_eq!(
        json!([hit["cached"], hit["external_id"], hit["usage"]["committed"]]),
        json!([true, "again", 0])
    );
    assert_eq!(download(&hit).await, download(&first).await);
    assert_eq!(
        (site.received("/page").len(), client.tally("render.screenshot").await),
        (1, [1, 0])
    );
    assert_eq!(server.stranger().await.run(SCREENSHOT, shot.clone()).await["cached"], false);
    tamper(&server, store, "UPDATE render_cache SET expires_at = expires_at - 600").await;
    assert_eq!(client.run(SCREENSHOT, shot).await["cached"], false);

    let uri = format!("ironfang://render/jobs/{}", text(&first["job_id"]));
    assert_eq!(client.read(&uri).await.unwrap()["status"], "succeeded");
    let result = client.read(&format!("{uri}/result")).await.unwrap();
    let link = text(&result["url"]);
    let expiry = link.split('/').nth(5).unwrap();
    for altered in [
        link.replace(expiry, "9999999999"),
        link.replace(text(&first["job_id"]), text(&hit["job_id"])),
    ] {
        assert_eq!(get(&altered).await.status(), 403);
    }
    assert_eq!(get(link).await.status(), 200);
    tamper(&server, store, "UPDATE blobs SET expires_at = expires_at - 86400").await;
    assert_eq!(get(link).await.status(), 410);
    assert_eq!(
        client.result(&first, "?inline=1").await["error"]["data"]["error"],
        "result_expired"
    );
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_page_that_hangs_or_fails_ends_only_its_own_job_and_counts_nothing() {
    let server = server(&["--render-timeout", "15s"]);
    let (site, closed) = (Site::http().await, Site::at("127.0.0.2").await);
    let client = server.client().await;
    let hanging = client.ok(SCREENSHOT, json!({ "url": site.url("/hang") })).await;
    site.request("/hang", 0).await;

    let good = client.run(SCREENSHOT, json!({ "html": PAGE, "selector": "#box" })).await;
    assert_eq!(looks(&download(&good).await), (100, 60, BLUE));
    let gone = site.answer("/gone", 404, ("content-type", "text/html"), "Gone".into());
    let away = site.answer("/away", 302, ("location", &closed.url("/")), Vec::new());
    for (url, code, words) in [(gone, "target_failed", "404"), (away, "bad_target", "address")] {
        let job = client.run(SCREENSHOT, json!({ "url": url })).await;
        assert!(
            job["error"]["code"] == code && text(&job["error"]["message"]).contains(words),
            "{job}"
        );
    }
    let hung = client.ended(&hanging).await;
    assert_eq!(json!([hung["status"], hung["error"]["code"]]), json!(["failed", "target_failed"]));
    assert_eq!(client.tally("render.screenshot").await, [1, 0]);
    assert!(closed.received("/").is_empty());
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_task_ends_with_the_job_in_both_dialects() {
    let server = server(&[]);
    let client = server.client().await;
    let call = |width: u32| {
        let arguments = json!({ "html": PAGE, "width": width, "height": 400 });
        json!({ "name": SCREENSHOT, "arguments": arguments, "task": {} })
    };

    let created = client.rpc(OLDER, "tools/call", call(300)).await;
    let task = json!({ "taskId": created["result"]["task"]["taskId"] });
    let reply = client.rpc(OLDER, "tasks/result", task).await;
    assert_eq!(looks(&download(&reply["result"]["structuredContent"]).await), (300, 400, RED));

    let created = client.rpc(NEWER, "tools/call", call(320)).await;
    let task = json!({ "taskId": created["result"]["taskId"] });
    let done = eventually(async || {
        let reply = client.rpc(NEWER, "tasks/get", task.clone()).await;
        (reply["result"]["status"] != "working").then_some(reply)
    });
    let job = done.await["result"]["result"]["structuredContent"].take();
    assert_eq!(looks(&download(&job).await), (320, 400, RED));
}
