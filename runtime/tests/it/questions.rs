//! Multi round-trip input, and `confirm` on top of it.

use serde_json::{Value, json};
use toolcast_runtime::{Answer, NoInput, Product, Question, Roots, Sampled};

use crate::{
    client::{Client, OLDER, Response},
    harness::{Running, answer, catalog},
};

const PRODUCT: &str = "
asks:
  place: { message: Where to?, form: { city: string, floor: { type: integer, default: 0 } } }
  summary: { message: Summarise., sample: 50 }
  folders: { roots: true }
tools:
  send: { description: Send., effect: write, output: json }
  erase: { description: Erase., effect: destroy, input: { name: string, deep?: boolean }, output: json, confirm: 'Erase {name}?' }
  purge: { description: Purge., effect: destroy, input: { name: string, deep?: boolean }, output: json, confirm: 'Purge {name}?' }";

async fn start(secret: &[u8]) -> (Running, Client) {
    let handlers = Product::of("shop", ())
        .route("erase", |(), _, input: Value| answer(Ok(input)))
        .route("purge", |(), _, input: Value| answer(Ok(input)))
        .route("send", |(), call, _: NoInput| {
            Box::pin(async {
                let Answer::<Value>::Accepted(place) =
                    call.ask(Question::declared("shop", "place"))?
                else {
                    return Ok(json!("not sent"));
                };
                let summary =
                    call.ask::<Sampled>(Question::declared("shop", "summary").message("Briefly."));
                let folders = call.ask::<Roots>(Question::declared("shop", "folders"));
                Ok(json!([place, summary?.text, folders?.roots[0].uri]))
            })
        });
    let running = Running::start(catalog("", PRODUCT), |builder| {
        builder.product(handlers.finish()).secret(secret)
    })
    .await;
    let client =
        running.client().capable(json!({ "elicitation": {}, "sampling": {}, "roots": {} }));
    (running, client)
}

async fn reply(client: &Client, asked: &Value, responses: Value) -> Response {
    let params = json!({ "name": "send", "requestState": asked["requestState"], "inputResponses": responses });
    client.rpc("tools/call", params).await
}

/// The retry of a call of `erase`, in which the person answers with `action`.
async fn confirmation(client: &Client, action: &str) -> Value {
    let arguments = json!({ "name": "notes", "deep": true });
    let asked = client.call("erase", arguments.clone()).await.result();
    assert_eq!(asked["inputRequests"]["toolcast.confirm"]["params"]["message"], "Erase notes?");
    json!({
        "name": "erase",
        "arguments": arguments,
        "requestState": asked["requestState"],
        "inputResponses": { "toolcast.confirm": { "action": action } },
    })
}

#[tokio::test]
async fn answers_are_carried_from_round_to_round() {
    let (mut running, client) = start(b"key").await;
    let first = client.call("send", json!({})).await.result();
    assert_eq!(first["resultType"], "input_required");
    assert_eq!(first["inputRequests"]["place"]["method"], "elicitation/create");
    assert_eq!(
        first["inputRequests"]["place"]["params"]["requestedSchema"]["required"],
        json!(["city"])
    );

    let place = json!({ "action": "accept", "content": { "city": "Hull", "extra": 1 } });
    let second = reply(&client, &first, json!({ "place": place })).await.result();
    let turn = json!({ "role": "user", "content": { "type": "text", "text": "Briefly." } });
    assert_eq!(
        second["inputRequests"],
        json!({
            "summary": { "method": "sampling/createMessage", "params": { "messages": [turn], "maxTokens": 50 } },
            "folders": { "method": "roots/list", "params": {} },
        })
    );

    let responses = json!({
        "place": { "action": "accept", "content": { "city": "Changed" } },
        "summary": { "role": "assistant", "model": "m", "content": { "type": "text", "text": "Fine." } },
        "folders": { "roots": [{ "uri": "file:///work" }] },
    });
    let output = reply(&client, &second, responses).await.output();
    assert_eq!(output, json!([{ "city": "Hull", "floor": 0 }, "Fine.", "file:///work"]));
    assert_eq!(running.recorded(), ["send input_required", "send input_required", "send ok"]);
}

#[tokio::test]
async fn a_missing_or_unfit_answer_is_asked_for_again_and_a_refusal_reaches_the_handler() {
    let (_running, client) = start(b"key").await;
    let asked = client.call("send", json!({})).await.result();
    for place in [json!(null), json!(5), json!({ "action": "accept", "content": { "city": 5 } })] {
        let again = reply(&client, &asked, json!({ "place": place })).await.result();
        assert_eq!(again["inputRequests"], asked["inputRequests"]);
    }
    assert_eq!(
        reply(&client, &asked, json!({ "place": { "action": "decline" } })).await.output(),
        "not sent"
    );
}

#[tokio::test]
async fn a_confirmed_tool_runs_only_if_the_person_accepts() {
    let (_running, client) = start(b"key").await;
    for action in ["decline", "cancel"] {
        let retry = confirmation(&client, action).await;
        assert_eq!(client.rpc("tools/call", retry).await.failure()["error"], "declined");
    }
    let mut retry = confirmation(&client, "accept").await;
    retry["arguments"] = json!({ "deep": true, "name": "notes" });
    assert_eq!(client.rpc("tools/call", retry).await.output()["name"], "notes");
}

#[tokio::test]
async fn nobody_is_asked_to_confirm_invalid_arguments() {
    let (_running, client) = start(b"key").await;
    assert_eq!(client.call("erase", json!({})).await.failure()["error"], "invalid_arguments");
}

#[tokio::test]
async fn an_acceptance_that_was_not_asked_for_does_not_count() {
    let (_running, client) = start(b"key").await;
    let mut retry = confirmation(&client, "accept").await;
    retry["requestState"] = Value::Null;
    assert_eq!(client.rpc("tools/call", retry).await.result()["resultType"], "input_required");
}

#[tokio::test]
async fn request_state_works_only_for_its_own_call_and_caller() {
    let (mut running, client) = start(b"key").await;
    let retry = confirmation(&client, "accept").await;
    let state = retry["requestState"].as_str().unwrap();
    for (client, key, value) in [
        (&client, "requestState", json!(format!("X{}", &state[1..]))),
        (&client, "requestState", json!(state[..state.len() - 4])),
        (&client, "requestState", json!("")),
        (&client, "arguments", json!({ "name": "everything", "deep": true })),
        (&client, "name", json!("purge")),
        (&client.token("bob,read"), "name", json!("erase")),
    ] {
        let mut changed = retry.clone();
        changed[key] = value;
        assert_eq!(client.rpc("tools/call", changed).await.refusal(), (200, -32602), "{key}");
    }
    assert_eq!(running.recorded(), ["erase input_required"]);
}

#[tokio::test]
async fn request_state_lasts_ten_minutes_on_any_replica() {
    let (_first, client) = start(b"key").await;
    let retry = confirmation(&client, "accept").await;
    for (secret, age, works) in [(b"key", 600, true), (b"key", 601, false), (b"new", 0, false)] {
        let (replica, client) = start(secret).await;
        replica.advance_clock(age);
        let response = client.rpc("tools/call", retry.clone()).await;
        assert_eq!(
            response.json["result"]["structuredContent"]["name"] == "notes",
            works,
            "{}",
            response.text
        );
    }
}

#[tokio::test]
async fn a_client_that_cannot_ask_is_refused() {
    let (_running, client) = start(b"key").await;
    let arguments = json!({ "name": "notes" });
    for capabilities in [json!({}), json!({ "elicitation": { "url": {} } })] {
        let response = client.capable(capabilities).call("erase", arguments.clone()).await;
        assert_eq!(response.refusal(), (400, -32021));
        assert_eq!(
            response.json["error"]["data"]["requiredCapabilities"],
            json!({ "elicitation": {} })
        );
    }
    for revision in OLDER {
        let failure = client.speaking(revision).call("erase", arguments.clone()).await.failure();
        assert_eq!(failure["error"], "client_cannot_answer");
    }
}
