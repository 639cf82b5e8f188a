//! Static, binary and templated resources.

use serde_json::{Value, json};
use toolcast_runtime::{Error, Product};

use crate::{
    client::{Response, each},
    harness::{Running, answer},
    recorder::Recorder,
};

async fn start() -> Running {
    let product = "
tools:
  order:
    description: An order.
    effect: read
    input: { id: integer, full: { type: boolean, default: false } }
    output: json
    resource: shop://orders/{id}{?full}
resources:
  latest: { uri: 'shop://orders/latest', description: Latest., mime_type: text/markdown, text: '# None' }
  logo: { uri: 'shop://logo', description: Logo., mime_type: image/png, base64: AP8= }
  file: { uri: 'shop://files/{+path}/raw', description: A file., input: { path: string }, output: json }";
    let handlers = Product::of("shop", ())
        .route("order", |(), _, input: Value| {
            answer(if input["id"] == 0 {
                Err(Error::new("not_found", "No such order."))
            } else {
                Ok(input)
            })
        })
        .route("file", |(), _, input: Value| answer(Ok(input)));
    Running::typed(product, handlers.finish()).await
}

async fn read(running: &Running, uri: &str) -> Response {
    running.client().rpc("resources/read", json!({ "uri": uri })).await
}

#[tokio::test]
async fn resources_and_templates_have_separate_lists() {
    let running = start().await;
    let resources = running.client().list("resources/list").await;
    assert_eq!(each(&resources["resources"], "uri"), ["shop://orders/latest", "shop://logo"]);
    let templates = running.client().list("resources/templates/list").await;
    assert_eq!(
        each(&templates["resourceTemplates"], "uriTemplate"),
        ["shop://orders/{id}{?full}", "shop://files/{+path}/raw"]
    );
}

#[tokio::test]
async fn a_static_resource_wins_over_a_template_and_may_be_kept() {
    let running = start().await;
    for contents in [
        json!({ "uri": "shop://orders/latest", "mimeType": "text/markdown", "text": "# None" }),
        json!({ "uri": "shop://logo", "mimeType": "image/png", "blob": "AP8=" }),
    ] {
        let result = read(&running, contents["uri"].as_str().unwrap()).await.result();
        assert_eq!(result["contents"], json!([contents]));
        assert_eq!(result["ttlMs"], 300_000);
    }
}

#[tokio::test]
async fn a_uris_variables_become_typed_arguments() {
    let running = start().await;
    for (uri, arguments) in [
        ("shop://orders/7", json!({ "id": 7, "full": false })),
        ("shop://orders/7?full=1&id=8", json!({ "id": 7, "full": true })),
        ("shop://files/a%20b/raw/%C3%A9/raw", json!({ "path": "a b/raw/é" })),
    ] {
        let result = read(&running, uri).await.result();
        let contents = &result["contents"][0];
        assert_eq!(contents["text"].as_str().unwrap().parse::<Value>().unwrap(), arguments);
        assert_eq!(
            json!([contents["uri"], contents["mimeType"], result["ttlMs"], result["cacheScope"]]),
            json!([uri, "application/json", 0, "private"])
        );
    }
}

#[tokio::test]
async fn a_missing_resource_has_its_revisions_code() {
    let running = start().await;
    let too_long = format!("shop://files/{}/raw", "a".repeat(2048));
    for uri in [
        "shop://nowhere",
        "shop://orders/0",
        "shop://orders/7/x",
        "shop://files/%ff/raw",
        &too_long,
    ] {
        let response = read(&running, uri).await;
        assert_eq!(response.refusal(), (200, -32602));
        assert_eq!(response.json["error"]["data"]["uri"], uri);
        let older = running.client().speaking("2025-11-25");
        assert_eq!(
            older.rpc("resources/read", json!({ "uri": uri })).await.refusal(),
            (200, -32002)
        );
    }
}

#[tokio::test]
async fn a_bad_variable_is_named() {
    let running = start().await;
    for (uri, field) in [("shop://orders/seven", "id"), ("shop://orders/7?fill=1", "fill")] {
        let response = read(&running, uri).await;
        assert_eq!(response.refusal(), (200, -32602));
        assert_eq!(each(&response.json["error"]["data"]["fields"], "field"), [field]);
    }
}

#[tokio::test]
async fn a_binding_serves_a_download_byte_for_byte() {
    let product = "
resources:
  bill: { uri: 'shop://bills/{id}', description: A bill., http: 'GET /bills/{id}', input: { id: string } }";
    let (mut upstream, running) = Recorder::behind(product).await;
    upstream.reply(200, &[("content-type", "application/pdf")], &b"\0\xff"[..]);
    assert_eq!(
        read(&running, "shop://bills/a%2Fb").await.result()["contents"],
        json!([{ "uri": "shop://bills/a%2Fb", "mimeType": "application/pdf", "blob": "AP8=" }])
    );
    assert_eq!(read(&running, "shop://bills/%2e%2e").await.refusal(), (200, -32602));
    assert_eq!(upstream.lines(), ["GET /v1/bills/a%2Fb"]);
}
