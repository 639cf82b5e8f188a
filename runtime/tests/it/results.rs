//! What a handler's answer, or its failure, looks like in each revision.

use serde_json::{Value, json};
use toolcast_runtime::{Block, Content, Error, NoInput, Product};

use crate::{
    client::{MODERN, OLDER},
    harness::{ECHO, Running, answer, catalog},
};

#[tokio::test]
async fn results_and_errors_both_fit_the_published_output_schema() {
    let fields = json!({ "id": { "type": "integer" }, "up": { "$ref": "#" }, "of": { "$ref": "#/properties/id" } });
    let tree = json!({ "type": "object", "properties": fields, "required": ["id"] });
    for (output, good, bad) in [
        (json!({ "id": "integer" }), json!({ "id": 1 }), json!({ "id": "1" })),
        (json!(["integer"]), json!([1, 2]), json!(["1"])),
        (json!("string"), json!("text"), json!(5)),
        (
            json!({ "schema": tree }),
            json!({ "id": 1, "up": { "id": 2 }, "of": 3 }),
            json!({ "id": 1, "up": {} }),
        ),
    ] {
        let product = format!(
            "tools: {{ get: {{ description: Get., effect: read, input: {{ it: json }}, output: {output} }} }}"
        );
        let handlers =
            Product::of("shop", ()).route("get", |(), _, it: Value| answer(Ok(it["it"].clone())));
        let running = Running::typed(&product, handlers.finish()).await;
        for revision in [MODERN].into_iter().chain(OLDER) {
            let client = running.client().speaking(revision);
            let schema = client.list("tools/list").await["tools"][0]["outputSchema"].take();
            let validator = jsonschema::validator_for(&schema).unwrap();
            let response = client.call("get", json!({ "it": good })).await;
            let is_wrapped = revision != MODERN && !good.is_object();
            assert_eq!(
                response.output(),
                if is_wrapped { json!({ "result": good }) } else { good.clone() }
            );
            assert_eq!(
                response.result()["content"],
                json!([{ "type": "text", "text": good.to_string() }])
            );
            assert!(revision == MODERN || schema["type"] == "object", "{schema}");
            assert!(validator.is_valid(&response.output()), "{schema}");
            assert!(validator.is_valid(&client.call("get", json!({})).await.failure()), "{schema}");
            assert!(
                !validator.is_valid(&client.call("get", json!({ "it": bad })).await.output()),
                "{schema}"
            );
        }
    }
}

#[tokio::test]
async fn a_failure_shows_its_facts_and_never_its_cause() {
    let handlers = Product::of("shop", ()).route("echo", |(), _, input: Value| {
        Box::pin(async move {
            match input["text"].as_str() {
                Some("coded") => {
                    Err(Error::new("sold_out", "Gone.").with("sku", 7).caused_by("hidden"))
                }
                Some("foreign") => Err(std::io::Error::other("hidden").into()),
                Some("panic") => panic!("hidden"),
                _ => Ok(input),
            }
        })
    });
    let running = Running::typed(ECHO, handlers.finish()).await;
    let internal = json!({ "error": "internal_error", "message": "The server could not complete the call.", "retryable": false });
    for revision in [MODERN, OLDER[0]] {
        let client = running.client().speaking(revision);
        for (text, expected) in [
            (
                "coded",
                &json!({ "error": "sold_out", "message": "Gone.", "retryable": false, "sku": 7 }),
            ),
            ("foreign", &internal),
            ("panic", &internal),
        ] {
            let response = client.call("echo", json!({ "text": text })).await;
            assert_eq!(&response.failure(), expected);
            assert_eq!(response.result()["content"][0]["text"], expected.to_string());
        }
        client.call("echo", json!({})).await.output();
    }
}

#[tokio::test]
async fn a_product_without_handlers_is_listed_but_not_enabled() {
    let running = Running::start(catalog("", ECHO), |builder| builder).await;
    assert!(!running.server.is_enabled("shop"));
    assert_eq!(running.client().list("tools/list").await["tools"][0]["name"], "echo");
    assert_eq!(
        running.client().call("echo", json!({})).await.failure()["error"],
        "product_not_enabled"
    );
}

#[tokio::test]
async fn every_kind_of_content_has_its_block() {
    let handlers = Product::of("shop", ()).route("show", |(), _, _: NoInput| {
        answer(Ok(Content(vec![
            Block::text("Hello"),
            Block::image("image/png", [1]),
            Block::audio("audio/wav", [2]),
            Block::resource("shop://note", "text/csv", "a,b"),
            Block::bytes("application/pdf", [3]),
            Block::link("shop://more", "More"),
        ])))
    });
    let running =
        Running::typed("tools: { show: { description: Show., effect: read } }", handlers.finish())
            .await;
    assert_eq!(
        running.client().call("show", json!({})).await.result()["content"],
        json!([
            { "type": "text", "text": "Hello" },
            { "type": "image", "mimeType": "image/png", "data": "AQ==" },
            { "type": "audio", "mimeType": "audio/wav", "data": "Ag==" },
            { "type": "resource", "resource": { "uri": "shop://note", "mimeType": "text/csv", "text": "a,b" } },
            { "type": "resource", "resource": { "uri": "result:show", "mimeType": "application/pdf", "blob": "Aw==" } },
            { "type": "resource_link", "uri": "shop://more", "name": "More" },
        ])
    );
    let oldest = running.client().speaking("2025-03-26").call("show", json!({})).await.result();
    assert_eq!(oldest["content"][5], json!({ "type": "text", "text": "More: shop://more" }));
}
