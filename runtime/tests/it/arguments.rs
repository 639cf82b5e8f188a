//! What a handler receives for what a client sends.

use std::collections::BTreeMap;

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};
use toolcast_runtime::{Date, Duration, Product, Timestamp, Url, Uuid};

use crate::{
    client::each,
    harness::{Running, answer, compile, echoes},
};

const CATALOG: &str = "
catalog: 1
server: { name: shop }
types:
  Box: { w: integer, h?: integer }
  Tree: { label?: string, size: { type: integer, default: 1 }, children?: [Tree] }
products:
  shop:
    prefix: false
    scope: []
    tools:
      defaults:
        description: Defaults.
        effect: read
        output: json
        input:
          limit: { type: integer, default: 20 }
          width: { type: integer, default: 800, fill: false }
          note: { type: string, nullable: true, default: none }
          tree?: Tree
      shapes:
        description: Shapes.
        effect: read
        output: json
        input:
          count?: { type: integer, min: 1, max: 9 }
          id?: integer
          text?: { type: string, max: 12 }
          any?: json
          box?: Box
          boxes?: [Box]
          maybe?: { type: Box, nullable: true }
          sizes?: { map: Box }
          format?: { enum: [png, jpeg] }
          slug?: { type: string, pattern: '^[a-z]+$' }
          link?: url
          wait?: { type: duration, max: 5s }
      choices:
        description: Choices.
        effect: read
        output: json
        input:
          id?: { any_of: [integer, string] }
          shape?: { any_of: [Box, Tree, [Box], boolean] }
          level?: { type: integer, values: [1, 3] }
      groups:
        description: Groups.
        effect: read
        output: json
        input: { url?: string, html?: string, body?: string, json?: string }
        exactly_one: [url, html]
        at_most_one: [body, json]
";

async fn start() -> Running {
    let handlers = echoes(&["choices", "defaults", "shapes", "groups"]);
    Running::start(compile(CATALOG), |builder| builder.product(handlers)).await
}

#[tokio::test]
async fn defaults_are_filled_in_at_any_depth_unless_they_say_not_to() {
    let running = start().await;
    for (sent, received) in [
        (json!(null), json!({ "limit": 20, "note": "none" })),
        (json!({ "limit": null, "note": null }), json!({ "limit": 20, "note": null })),
        (json!({ "limit": 0, "width": 5 }), json!({ "limit": 0, "width": 5, "note": "none" })),
        (
            json!({ "tree": { "children": [{ "label": null }] } }),
            json!({ "limit": 20, "note": "none", "tree": { "size": 1, "children": [{ "size": 1 }] } }),
        ),
    ] {
        assert_eq!(running.client().call("defaults", sent).await.output(), received);
    }
}

#[tokio::test]
async fn known_slips_are_put_right() {
    let running = start().await;
    for (sent, received) in [
        (json!({ "text": null }), json!({})),
        (json!({ "boxes": [{ "w": 1, "h": null }] }), json!({ "boxes": [{ "w": 1 }] })),
        (
            json!({ "sizes": { "a": { "w": 2.0, "h": null } } }),
            json!({ "sizes": { "a": { "w": 2 } } }),
        ),
        (json!({ "count": 5.0 }), json!({ "count": 5 })),
        (json!({ "box": r#"{"w":2.0}"# }), json!({ "box": { "w": 2 } })),
        (json!({ "maybe": r#"{"w":2}"# }), json!({ "maybe": { "w": 2 } })),
        (json!({ "boxes": r#"[{"w":2}]"# }), json!({ "boxes": [{ "w": 2 }] })),
    ] {
        assert_eq!(running.client().call("shapes", sent).await.output(), received);
    }
}

#[tokio::test]
async fn what_is_already_valid_is_left_alone() {
    let running = start().await;
    for sent in [
        json!({ "text": r#"{"w":2}"#, "any": r#"{"w":2}"# }),
        json!({ "maybe": null, "any": null }),
        json!({ "any": { "a": null, "b": 5.0 } }),
        json!({ "id": 9_007_199_254_741_001_i64 }),
    ] {
        assert_eq!(running.client().call("shapes", sent.clone()).await.output(), sent);
    }
}

#[tokio::test]
async fn a_bad_field_is_named_with_what_it_must_be() {
    let running = start().await;
    for (sent, message) in [
        (json!({ "count": 5.5 }), "`count` must be an integer."),
        (json!({ "count": "5" }), "`count` must be an integer."),
        (json!({ "count": 10 }), "`count` must be at most 9."),
        (json!({ "id": u64::MAX }), "`id` must be a whole number within 64 bits."),
        (json!({ "id": 1e17 }), "`id` must be a whole number within 64 bits."),
        (json!({ "box": {} }), "`box.w` is required."),
        (json!({ "box": { "w": null } }), "`box.w` must be an integer."),
        (json!({ "box": json!(r#"{"w":2}"#).to_string() }), "`box` must be an object."),
        (json!({ "box": { "w": 1, "d": 1 } }), "`box.d` is not a field; the fields are w, h."),
        (json!({ "boxes": [{ "w": 1 }, null] }), "`boxes[1]` must be an object."),
        (json!({ "maybe": { "w": true } }), "`maybe.w` must be an integer."),
        (json!({ "format": "gif" }), r#"`format` must be one of ["png","jpeg"]."#),
        (json!({ "link": "ftp://files.test" }), "`link` must be an http or https URL."),
        (json!({ "wait": "6s" }), "`wait` must be a duration from 0s to 5s, in ms, s, m, h or d."),
    ] {
        let failure = running.client().call("shapes", sent).await.failure();
        assert_eq!(
            (&failure["error"], &failure["message"]),
            (&json!("invalid_arguments"), &json!(message))
        );
    }
}

#[tokio::test]
async fn every_bad_field_is_named_at_once_and_no_value_is_echoed() {
    let running = start().await;
    let mut fields =
        ["box", "boxes", "count", "extra", "format", "link", "maybe", "slug", "text", "wait"];
    let sent: Value = fields.into_iter().map(|field| (field, "CARD 4242 4242")).collect();
    let response = running.client().call("shapes", sent).await;
    let failure = response.failure();
    let named = each(&failure["fields"], "field");
    fields.sort_by_key(|field| named.iter().position(|name| name == field));
    assert_eq!(named, fields);
    assert!(!response.text.contains("CARD"), "{}", response.text);
}

#[tokio::test]
async fn the_explanation_of_a_huge_input_stays_small() {
    let running = start().await;
    for (items, faults) in [(100, 20), (100_000, 1)] {
        let failure =
            running.client().call("shapes", json!({ "boxes": vec![0; items] })).await.failure();
        assert_eq!(each(&failure["fields"], "field").len(), faults);
    }
}

#[tokio::test]
async fn groups_count_the_fields_that_are_present() {
    let running = start().await;
    let one = "The input must have exactly one of `url`, `html`.";
    for (sent, message) in [
        (json!({ "url": "a", "html": null, "body": "b" }), None),
        (json!({}), Some(one)),
        (json!({ "url": null }), Some(one)),
        (json!({ "url": "a", "html": "b" }), Some(one)),
        (
            json!({ "url": "a", "body": "", "json": "" }),
            Some("The input may have at most one of `body`, `json`."),
        ),
    ] {
        let result = running.client().call("groups", sent).await.result();
        assert_eq!(result["structuredContent"]["message"].as_str(), message);
    }
}

#[tokio::test]
async fn whatever_passes_validation_fits_its_rust_type() {
    macro_rules! handlers {
        ($($name:literal: $rust:ty),*) => {
            Product::of("shop", ())
                $(.route($name, |(), _, _: BTreeMap<String, $rust>| answer(Ok(true))))*
                .finish()
        };
    }
    let number = r"-?(0|[1-9][0-9]{0,20})(\.[05])?(e[0-9]{1,2})?";
    let day = "[0-9]{4}-[01][0-9]-[0-3][0-9]";
    let kinds = [
        ("signed", "integer", number.to_owned()),
        ("unsigned", "{ type: integer, min: 0 }", number.into()),
        ("small", "{ type: integer, min: 0, max: 4294967295 }", number.into()),
        ("id", "uuid", r#""[0-9a-gA-F]{8}-?([0-9a-f]{4}-){3}[0-9a-f]{12}""#.into()),
        (
            "link",
            "url",
            r#""(https?|ftp):/{1,3}[a-z0-9.%-]{0,6}(:[0-9]{1,6})?(/[a-z%? ]{0,4})?""#.into(),
        ),
        ("day", "date", format!(r#""{day}""#)),
        (
            "time",
            "timestamp",
            format!(r#""{day}[Tt][0-2][0-9]:[0-5]9:[56]0(\.[0-9]{{1,11}})?(Z|z|[+-][0-2]3:00)?""#),
        ),
        ("wait", "duration", r#""[0-9]{1,4}(ms|s|m|h|d|w)""#.into()),
    ];
    let tools = kinds.iter().map(|(name, kind, _)| {
        format!("\n  {name}: {{ description: It., effect: read, input: {{ it: {kind} }}, output: boolean }}")
    });
    let handlers = handlers!(
        "signed": i64, "unsigned": u64, "small": u32, "id": Uuid,
        "link": Url, "day": Date, "time": Timestamp, "wait": Duration
    );
    let running = Running::typed(&format!("tools:{}", tools.collect::<String>()), handlers).await;
    let (client, mut runner) = (running.client(), TestRunner::default());
    for (name, _, near_misses) in kinds {
        let texts = prop::collection::vec(prop::string::string_regex(&near_misses).unwrap(), 200);
        let mut accepted = 0;
        for text in texts.new_tree(&mut runner).unwrap().current() {
            let sent = json!({ "it": text.parse::<Value>().unwrap() });
            match client.call(name, sent).await.result()["structuredContent"].take() {
                Value::Bool(true) => accepted += 1,
                failure => assert_eq!(failure["error"], "invalid_arguments", "{name}: {text}"),
            }
        }
        assert!((1..200).contains(&accepted), "{name} accepted {accepted}");
    }
}

#[tokio::test]
async fn an_alternative_is_mended_and_explained_by_the_branch_that_was_meant() {
    let running = start().await;
    for (sent, received) in [
        (json!({ "id": null, "level": 3.0 }), json!({ "level": 3 })),
        (json!({ "id": 5.0 }), json!({ "id": 5 })),
        (json!({ "id": "5" }), json!({ "id": "5" })),
        (json!({ "shape": { "w": 1, "h": null } }), json!({ "shape": { "w": 1 } })),
        (json!({ "shape": {} }), json!({ "shape": { "size": 1 } })),
        (json!({ "shape": r#"[{"w":2}]"# }), json!({ "shape": [{ "w": 2 }] })),
    ] {
        assert_eq!(running.client().call("choices", sent).await.output(), received);
    }
    for (sent, message) in [
        (json!({ "id": true }), "`id` must be an integer or a string."),
        (json!({ "shape": [{}] }), "`shape[0].w` is required."),
        (json!({ "level": 2 }), "`level` must be one of [1,3]."),
    ] {
        assert_eq!(running.client().call("choices", sent).await.failure()["message"], message);
    }
}
