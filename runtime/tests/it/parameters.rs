//! Parameter styles, and the parameters that no argument fills.

use serde_json::{Value, json};

use crate::{client::each, harness::Running, recorder::Recorder};

/// A tool for each style, named after it, whose one argument `it` may be anything.
fn styled(request: &str, place: &str, styles: &[&str]) -> String {
    let tools = styles.iter().map(|name| {
        let style = name.replace("_exploded", ", explode: true");
        format!(
            "\n  {name}: {{ description: It., input: {{ it: json }}, http: \
             {{ request: '{request}', {place}: {{ id: {{ field: it, style: {style} }} }} }} }}"
        )
    });
    format!("tools:{}", String::from_iter(tools))
}

fn samples() -> [Value; 3] {
    [json!(5), json!(["a", "b,c"]), json!({ "R": 1, "G": "x&y" })]
}

#[tokio::test]
async fn each_style_of_a_url_is_written_as_openapi_says() {
    let in_query = [
        ("repeat", ["?id=5", "?id=a&id=b%2Cc", "?R=1&G=x%26y"]),
        ("comma", ["?id=5", "?id=a,b%2Cc", "?id=R,1,G,x%26y"]),
        ("space", ["?id=5", "?id=a%20b%2Cc", "?id=R%201%20G%20x%26y"]),
        ("pipe", ["?id=5", "?id=a%7Cb%2Cc", "?id=R%7C1%7CG%7Cx%26y"]),
        ("tab", ["?id=5", "?id=a%09b%2Cc", "?id=R%091%09G%09x%26y"]),
        ("deep", ["?id=5", "?id%5B0%5D=a&id%5B1%5D=b%2Cc", "?id%5BR%5D=1&id%5BG%5D=x%26y"]),
        (
            "json",
            [
                "?id=5",
                "?id=%5B%22a%22%2C%22b%2Cc%22%5D",
                "?id=%7B%22R%22%3A1%2C%22G%22%3A%22x%26y%22%7D",
            ],
        ),
    ];
    let in_path = [
        ("simple", ["5", "a,b%2Cc", "R,1,G,x%26y"]),
        ("simple_exploded", ["5", "a,b%2Cc", "R=1,G=x%26y"]),
        ("label", [".5", ".a,b%2Cc", ".R,1,G,x%26y"]),
        ("label_exploded", [".5", ".a.b%2Cc", ".R=1.G=x%26y"]),
        ("matrix", [";id=5", ";id=a,b%2Cc", ";id=R,1,G,x%26y"]),
        ("matrix_exploded", [";id=5", ";id=a;id=b%2Cc", ";R=1;G=x%26y"]),
        ("pipe", ["5", "a%7Cb%2Cc", "R%7C1%7CG%7Cx%26y"]),
    ];
    for (request, place, cases) in [("GET /", "query", in_query), ("GET /{id}", "path", in_path)] {
        let tools = styled(request, place, &cases.map(|(style, _)| style));
        let (mut upstream, running) = Recorder::behind(&tools).await;
        for (style, targets) in cases {
            for (it, target) in samples().into_iter().zip(targets) {
                running.client().call(style, json!({ "it": it })).await.output();
                assert_eq!(upstream.lines(), [format!("GET /v1/{target}")], "{style}");
            }
        }
    }
}

#[tokio::test]
async fn headers_and_cookies_have_styles_too() {
    for (place, header, style, it, sent) in [
        ("headers", "id", "simple", json!(["a", 2]), "a,2"),
        ("headers", "id", "simple", json!("a, b"), "a, b"),
        ("headers", "id", "simple_exploded", json!({ "R": 1, "G": 2 }), "R=1,G=2"),
        ("headers", "id", "json", json!({ "a": "b\n" }), r#"{"a":"b\n"}"#),
        ("cookies", "cookie", "repeat", json!("a; admin=1"), "id=a%3B%20admin%3D1"),
        ("cookies", "cookie", "repeat", json!({ "a;b": 1, "c": 2 }), "a%3Bb=1; c=2"),
        ("cookies", "cookie", "comma", json!([1, 2]), "id=1,2"),
    ] {
        let (mut upstream, running) = Recorder::behind(&styled("GET /", place, &[style])).await;
        running.client().call(style, json!({ "it": it })).await.output();
        assert_eq!(upstream.only().headers()[header], sent);
    }
}

#[tokio::test]
async fn a_value_that_would_be_read_as_structure_is_refused() {
    for (request, place, style, values) in [
        ("GET /{id}", "path", "simple", json!([[], [".."], [""], null, {}])),
        ("GET /{id}", "path", "label", json!([".", "", "/x"])),
        ("GET /{id}", "path", "label_exploded", json!([["a.b"]])),
        ("GET /", "query", "pipe", json!([["a|b"]])),
        ("GET /", "query", "space", json!([["a b"]])),
        ("GET /", "query", "deep", json!([{ "a][b": 1 }, { "a": { "": 1 } }])),
        ("GET /", "headers", "simple", json!([["a,b"]])),
    ] {
        let (mut upstream, running) = Recorder::behind(&styled(request, place, &[style])).await;
        for it in values.as_array().unwrap() {
            let failure = running.client().call(style, json!({ "it": it })).await.failure();
            assert_eq!(each(&failure["fields"], "field"), ["it"], "{style} {it}");
        }
        assert_eq!(upstream.lines(), [""; 0]);
    }
}

const NAMES: &str = "
tools:
  rename:
    description: It.
    http: { request: 'PATCH /labels/{name}', body: { name: new_name } }
    input: { name: string, new_name: string, colour?: string }
  find:
    description: It.
    http:
      request: GET /rows{?q}
      query: { 'where[city]': city, $top: top, 'due<': before, 'due>': after }
      accept: text/csv
    input: { q: string, city: string, top: integer, before: integer, after: integer }
  head: { description: It., http: HEAD /rows }
  options: { description: It., http: OPTIONS /rows }";

#[tokio::test]
async fn an_argument_and_its_parameter_can_have_different_names() {
    let (mut upstream, running) = Recorder::behind(NAMES).await;
    running.client().call("rename", json!({ "name": "a", "new_name": "b", "colour": "c" })).await;
    let request = upstream.only();
    assert_eq!(request.uri(), "/v1/labels/a");
    assert_eq!(request.body(), r#"{"name":"b","colour":"c"}"#);

    let arguments = json!({ "q": "x", "city": "Oslo", "top": 3, "before": 9, "after": 1 });
    running.client().call("find", arguments).await.output();
    let request = upstream.only();
    assert_eq!(request.uri(), "/v1/rows?q=x&where%5Bcity%5D=Oslo&%24top=3&due%3C=9&due%3E=1");
    assert_eq!(request.headers()["accept"], "text/csv");
}

#[tokio::test]
async fn head_and_options_are_reads() {
    let (mut upstream, running) = Recorder::behind(NAMES).await;
    let tools = running.client().list("tools/list").await;
    for (index, tool) in [(2, "head"), (3, "options")] {
        assert_eq!(running.client().call(tool, json!({})).await.output(), json!({ "status": 200 }));
        assert_eq!(upstream.only().method().as_str(), tool.to_uppercase());
        assert_eq!(tools["tools"][index]["annotations"]["readOnlyHint"], true);
    }
}

const HIDDEN: &str = "
tools:
  add:
    description: It.
    http:
      request: POST /users/{user}/notes?mode=safe
      path: { user: { caller: subject } }
      query: { 'filter[owner]': { caller: subject }, filter: { field: filter, style: deep }, more: more }
      headers: { X-Tier: { value: gold } }
      body: { author: { caller: connection }, draft: { value: true } }
    input: { text?: string, filter?: json, more?: json }";

async fn behind_hidden_parameters() -> (Recorder, Running) {
    let keys = "query: { version: { value: 1.10 } }, \
                headers: { X-User: { caller: subject }, X-Tier: { value: plain } }";
    Recorder::behind_upstream(keys, HIDDEN).await
}

#[tokio::test]
async fn constants_and_claims_are_sent_and_never_published() {
    let (mut upstream, running) = behind_hidden_parameters().await;
    running.client().token("bo/b,read").call("add", json!({ "text": "Hi" })).await.output();
    let request = upstream.only();
    assert_eq!(
        request.uri(),
        "/v1/users/bo%2Fb/notes?mode=safe&filter%5Bowner%5D=bo%2Fb&version=1.10"
    );
    assert_eq!([&request.headers()["x-user"], &request.headers()["x-tier"]], ["bo/b", "gold"]);
    assert_eq!(request.body(), r#"{"author":"bo/b","draft":true,"text":"Hi"}"#);
    let listed = running.client().list("tools/list").await.to_string();
    assert!(["author", "gold", "owner"].iter().all(|word| !listed.contains(word)), "{listed}");
}

#[tokio::test]
async fn an_objects_keys_cannot_replace_a_hidden_parameter() {
    let (mut upstream, running) = behind_hidden_parameters().await;
    for (field, it) in [
        ("filter", json!({ "owner": "eve" })),
        ("filter", json!({ "owner": ["eve"] })),
        ("more", json!({ "filter[owner]": "eve" })),
        ("more", json!({ "VERSION[]": 2 })),
        ("more", json!({ "mode": "other" })),
    ] {
        let failure = running.client().call("add", json!({ field: it })).await.failure();
        assert_eq!(each(&failure["fields"], "field"), [field]);
    }
    assert_eq!(upstream.lines(), [""; 0]);
}
