//! Rules, sequences, templates and OpenAPI stand-ins.

use serde_json::{Value, json};

use super::{Run, mock, server, suite};
use crate::harness::http;

/// The status and body that answer a line such as `GET /path`.
async fn ask(run: &Run<'_>, line: &str, body: &str) -> String {
    let (method, path) = line.split_once(' ').unwrap();
    let request =
        http().request(method.parse().unwrap(), run.url("api", path)).header("x-tier", "gold");
    let response = request.body(body.to_owned()).send().await.unwrap();
    format!("{} {}", response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn the_first_rule_that_fits_answers() {
    let server = server(&[]);
    let client = server.client().await;
    let says = |body: &str| json!({ "status": 200, "body": body, "template": true });
    let echo =
        json!({ "status": 201, "json": { "said": "{{request.json.a.0}}" }, "template": true });
    let rules = json!([
        { "match": { "headers": { "X-Tier": "silver" } }, "respond": says("silver") },
        { "match": { "json": { "n": 1 }, "headers": { "X-Tier": "gold" } }, "respond": says("one") },
        { "match": { "method": "GET", "path": "/pets/{id}" }, "respond": says("{{request.path}} {{ request.query.q }}{{request.header.absent}}") },
        { "match": { "path": "/files/*" }, "respond": says("call {{call}}") },
        { "match": { "path": "/last" }, "sequence": [says("a{{step}}"), says("b{{step}}")] },
        { "match": { "path": "/cycle" }, "sequence": [says("a"), says("b")], "repeat": "cycle" },
        { "match": { "path": "/echo" }, "respond": echo },
    ]);
    let run = Run::with(&client, mock(rules)).await;
    for (line, body, expected) in [
        ("POST /any", r#"{"n":1.0}"#, "200 one"),
        ("GET /pets/7?q=a+b", "", "200 /pets/7 a b"),
        ("GET /files/a/b", "", "200 call 3"),
        ("GET /pets/7/toys", "", r#"404 {"error":{"code":"no_mock_rule""#),
        ("PUT /pets/7", "", "404"),
        ("GET /filesystem", "", "404"),
        ("GET /last", "", "200 a1"),
        ("GET /cycle", "", "200 a"),
        ("GET /last", "", "200 b2"),
        ("GET /cycle", "", "200 b"),
        ("GET /last", "", "200 b2"),
        ("GET /cycle", "", "200 a"),
        ("POST /echo", r#"{"a":["\"{{call}}"]}"#, r#"201 {"said":"\"{{call}}"}"#),
        ("POST /echo", &"x".repeat((1 << 20) + 1), "413"),
    ] {
        let answer = ask(&run, line, body).await;
        assert!(answer.starts_with(expected), "{line}: {answer}");
    }
    let host = |url: &str| url::Url::parse(url).unwrap().host_str().map(String::from);
    assert_ne!(host(&run.url("api", "")), host(server.endpoint()));
}

const PETS: &str = "
openapi: 3.0.3
paths:
  /pets/{id}:
    get:
      responses:
        404: { description: None }
        200:
          content:
            application/json: { schema: { $ref: '#/components/schemas/Pet' }, example: { name: Rex } }
  /pets/mine:
    get: { responses: { 204: { description: Empty } } }
components:
  schemas:
    Pet:
      type: object
      properties:
        age: { type: integer, minimum: 3 }
        kinds: { type: array, items: { enum: [dog, cat] } }
        parent: { $ref: '#/components/schemas/Pet' }
";

fn stand_in(openapi: Value) -> Value {
    json!({ "api": { "type": "mock_http", "openapi": openapi } })
}

#[tokio::test]
async fn a_description_answers_with_its_examples_or_its_schemas() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, stand_in(json!({ "document": PETS }))).await;
    assert_eq!(ask(&run, "GET /pets/1", "").await, r#"200 {"name":"Rex"}"#);
    assert_eq!(ask(&run, "GET /pets/mine", "").await, "204 ");

    let built = json!({ "document": PETS, "prefer": "schema", "include": ["GET /pets/{id}"] });
    let answer = ask(&Run::with(&client, stand_in(built)).await, "GET /pets/mine", "").await;
    assert!(answer.starts_with(r#"200 {"age":3,"kinds":["dog"]"#), "{answer}");
}

#[tokio::test]
async fn resources_that_cannot_work_are_refused_when_saved() {
    let server = server(&[]);
    let client = server.client().await;
    let responding = |respond| mock(json!([{ "match": {}, "respond": respond }]));
    let elsewhere = PETS.replace("#/components", "other.yaml#/components");
    for (resources, words) in [
        (
            responding(json!({ "status": 200, "body": "{{nope}}", "template": true })),
            "`nope` is not a placeholder",
        ),
        (
            responding(json!({ "status": 200, "headers": { "Content-Length": "1" } })),
            "set by the server",
        ),
        (
            responding(json!({ "status": 200, "headers": { "a": "b\r\nc: d" } })),
            "control character",
        ),
        (
            mock(json!([{ "match": { "path": "pets" }, "respond": { "status": 200 } }])),
            "must start with",
        ),
        (stand_in(json!({ "document": "a: b" })), "not an OpenAPI description"),
        (stand_in(json!({ "document": elsewhere })), "another file"),
        (
            stand_in(json!({ "document": PETS, "include": ["GET /cats"] })),
            "no operation `GET /cats`",
        ),
        (json!({ "inbox": { "type": "email", "route": "app" } }), "takes no settings"),
        (json!({ "app": { "type": "connector_route" } }), "needs `route`"),
    ] {
        let arguments = suite(&client, json!({ "version": 1, "resources": resources })).await;
        client.refused("rig.suite.upsert", arguments, "invalid_arguments", words).await;
    }
}
