//! Prompts, and completion of their arguments.

use serde_json::{Value, json};
use toolcast_runtime::{Block, Completion, Message, Messages, Product};

use crate::harness::{Running, answer};

async fn start() -> Running {
    let product = "
prompts:
  review:
    description: Review an order.
    input: { id: { type: integer, description: The order. }, tone: { enum: [brief, Bright, dry], default: dry } }
    text: 'A {tone} review of {{{id}}}.'
  chat: { description: Chat., input: { city: string, land?: string }, complete: true }
resources:
  menu: { uri: 'shop://menu/{meal}', description: Menu., input: { meal: { enum: [lunch, tea] } } }";
    let handlers = Product::of("shop", ())
        .route("menu", |(), _, input: Value| answer(Ok(input)))
        .route("chat", |(), _, input: Value| {
            let question = Message::user(input["city"].as_str().unwrap());
            answer(Ok(Messages(vec![question, Message::assistant(Block::image("image/png", [1]))])))
        })
        .route("chat_complete", |(), _, asked: Completion| {
            let cities = (0..150).map(|n| format!("{} {}{n}", asked.given["land"], asked.typed));
            answer(Ok(cities.collect::<Vec<_>>()))
        });
    Running::typed(product, handlers.finish()).await
}

#[tokio::test]
async fn a_prompt_lists_its_arguments() {
    assert_eq!(
        start().await.client().list("prompts/list").await["prompts"][0]["arguments"],
        json!([{ "name": "id", "required": true, "description": "The order." }, { "name": "tone", "required": false }])
    );
}

#[tokio::test]
async fn a_prompt_is_its_text_or_its_handlers_messages() {
    let running = start().await;
    let text = |text| json!({ "role": "user", "content": { "type": "text", "text": text } });
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "AQ==" });
    for (name, arguments, messages) in [
        ("review", json!({ "id": "7", "tone": "" }), json!([text("A dry review of {7}.")])),
        (
            "chat",
            json!({ "city": "{land}" }),
            json!([text("{land}"), { "role": "assistant", "content": image }]),
        ),
    ] {
        let response = running
            .client()
            .rpc("prompts/get", json!({ "name": name, "arguments": arguments }))
            .await;
        assert_eq!(response.result()["messages"], messages);
    }
}

#[tokio::test]
async fn a_bad_name_or_argument_is_invalid_params() {
    let running = start().await;
    let complete =
        |reference, name| json!({ "ref": reference, "argument": { "name": name, "value": "" } });
    for (method, params) in [
        ("prompts/get", json!({ "name": "other" })),
        ("prompts/get", json!({ "name": "review" })),
        ("prompts/get", json!({ "name": "review", "arguments": { "id": "seven" } })),
        ("completion/complete", complete(json!({ "type": "ref/prompt", "name": "other" }), "id")),
        (
            "completion/complete",
            complete(json!({ "type": "ref/prompt", "name": "review" }), "other"),
        ),
        (
            "completion/complete",
            complete(json!({ "type": "ref/resource", "uri": "shop://other" }), "id"),
        ),
    ] {
        assert_eq!(running.client().rpc(method, params).await.refusal(), (200, -32602));
    }
}

#[tokio::test]
async fn enums_complete_by_themselves() {
    let running = start().await;
    let prompt = json!({ "type": "ref/prompt", "name": "review" });
    let template = json!({ "type": "ref/resource", "uri": "shop://menu/{meal}" });
    for (reference, name, typed, values) in [
        (&prompt, "tone", "bR", json!(["brief", "Bright"])),
        (&prompt, "id", "", json!([])),
        (&template, "meal", "", json!(["lunch", "tea"])),
    ] {
        let params = json!({ "ref": reference, "argument": { "name": name, "value": typed } });
        let result = running.client().rpc("completion/complete", params).await.result();
        assert_eq!(result["completion"]["values"], values);
    }
}

#[tokio::test]
async fn a_handlers_suggestions_stop_at_a_hundred() {
    let params = json!({
        "ref": { "type": "ref/prompt", "name": "chat" },
        "argument": { "name": "city", "value": "Pa" },
        "context": { "arguments": { "land": "FR" } },
    });
    let result = start().await.client().rpc("completion/complete", params).await.result();
    let values: Vec<_> = (0..100).map(|n| format!("FR Pa{n}")).collect();
    assert_eq!(result["completion"], json!({ "values": values, "total": 150, "hasMore": true }));
}
