//! `toolcast import`, and what its catalogs send to a loopback upstream.

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
};

use crate::{project::Project, server::Server};

const OPENAPI: &str = include_str!("import/wire.yaml");
const SWAGGER: &str = include_str!("import/swagger.yaml");

fn project(description: &str) -> Project {
    let project = Project::new();
    project.write("api.yaml", description);
    project
}

/// An imported catalog being served, in front of an upstream that answers 204.
struct Imported {
    server: Server,
    token: String,
    requests: UnboundedReceiver<(String, HeaderMap, Bytes)>,
    _project: Project,
}

impl Imported {
    async fn serve(description: &str) -> Self {
        let project = project(description);
        project.toolcast("import api.yaml -o new.yaml --name shop-api").success();
        let (sender, requests) = unbounded_channel();
        let record = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            sender.send((format!("{method} {uri}"), headers, body)).unwrap();
            StatusCode::NO_CONTENT
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let words =
            format!("serve new.yaml --upstream-url http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, Router::new().fallback(record)).await });
        let server = Server::start(project.command(env!("CARGO_BIN_EXE_toolcast"), &words));
        Self { server, token: project.toolcast("token").success(), requests, _project: project }
    }

    /// The request that a successful call makes.
    async fn send(&mut self, tool: &str, arguments: Value) -> (String, HeaderMap, Bytes) {
        let answer = self.server.call(&self.token, tool, arguments).await;
        assert_eq!(answer, json!({ "status": 204 }), "{tool}");
        self.requests.try_recv().unwrap()
    }
}

#[tokio::test]
async fn each_argument_reaches_its_own_place_in_its_own_style() {
    let mut api = Imported::serve(OPENAPI).await;
    let cases = [
        (
            "labels_rename",
            json!({ "name": "old", "body_name": "new" }),
            "PATCH /labels/old",
            r#"{"name":"new"}"#,
        ),
        ("labels_settle", json!({}), "PUT /labels", "{}"),
        ("labels_add", json!({ "body": ["a"] }), "POST /labels", r#"["a"]"#),
        (
            "labels_drop",
            json!({ "all": true, "id": 9007199254741001_u64 }),
            "DELETE /labels?all=true",
            r#"{"id":9007199254741001}"#,
        ),
        ("items_find", json!({ "sku": ["a", "b,c"] }), "GET /items?sku=a,b%2Cc", ""),
        ("items_find", json!({ "tag": ["a", "b"] }), "GET /items?tag=a&tag=b", ""),
        ("items_find", json!({ "pipe": [1, 2] }), "GET /items?pipe=1%7C2", ""),
        ("items_find", json!({ "space": [1, 2] }), "GET /items?space=1%202", ""),
        ("items_find", json!({ "box": { "w": 2 } }), "GET /items?box%5Bw%5D=2", ""),
        ("items_find", json!({ "where_city": "Leeds" }), "GET /items?where%5Bcity%5D=Leeds", ""),
        (
            "items_find",
            json!({ "top": 1, "due_lt": 2, "due_gt": 3 }),
            "GET /items?%24top=1&due%3C=2&due%3E=3",
            "",
        ),
        (
            "files_get",
            json!({ "id": "q1/plan?v#2", "path": "a/b" }),
            "GET /files/q1%2Fplan%3Fv%232/a/b?raw=1",
            "",
        ),
        ("forms_post", json!({ "to": { "city": "a b" } }), "POST /forms", "to%5Bcity%5D=a%20b"),
    ];
    for (tool, arguments, line, body) in cases {
        let (sent_line, _, sent_body) = api.send(tool, arguments).await;
        assert_eq!((&*sent_line, str::from_utf8(&sent_body).unwrap()), (line, body));
    }
}

#[tokio::test]
async fn credentials_come_from_the_environment_and_are_never_arguments() {
    let mut api = Imported::serve(OPENAPI).await;
    let (_, headers, _) = api.send("items_find", json!({ "If-Match": "v1", "locale": "cy" })).await;
    assert_eq!(headers["authorization"], "Bearer upstream-secret");
    assert_eq!(headers["if-match"], "v1");
    assert_eq!(headers["cookie"], "locale=cy");
    for name in ["Authorization", "api_key"] {
        let answer = api.server.call(&api.token, "items_find", json!({ name: "mine" })).await;
        assert_eq!(answer["error"], "invalid_arguments");
    }
}

#[tokio::test]
async fn swaggers_collection_formats_forms_and_files_are_sent_as_described() {
    let mut api = Imported::serve(SWAGGER).await;
    let lists = json!({ "csv": [1, 2], "ssv": [1, 2], "tsv": [1, 2], "multi": [1, 2] });
    let (line, ..) = api.send("items_get", lists).await;
    assert_eq!(line, "GET /v2/items?csv=1,2&ssv=1%202&tsv=1%092&multi=1&multi=2");

    let (_, headers, body) = api.send("items_put", json!({ "note": "a&b" })).await;
    assert_eq!(headers["content-type"], "application/x-www-form-urlencoded");
    assert_eq!(body, "note=a%26b");

    let file = json!({ "scan": { "name": "a.bin", "base64": "AP8NCg==" } });
    let (_, headers, body) = api.send("items_post", file).await;
    assert!(headers["content-type"].as_bytes().starts_with(b"multipart/form-data; boundary="));
    for part in [&br#"name="scan"; filename="a.bin""#[..], b"\r\n\r\n\x00\xff\r\n\r\n--"] {
        assert!(body.windows(part.len()).any(|window| window == part), "{body:?}");
    }
}

#[test]
fn it_never_overwrites_unasked() {
    let project = project(SWAGGER);
    let before = project.files();
    assert!(
        project
            .toolcast("import api.yaml")
            .failure(1)
            .contains("catalog.yaml exists; add --update")
    );
    assert!(
        project
            .toolcast("import api.yaml -o ./api.yaml --force")
            .failure(2)
            .contains("the description itself")
    );
    assert!(
        project
            .toolcast("import api.yaml --force --tag none")
            .failure(1)
            .contains("matches no operation")
    );
    assert!(
        project
            .toolcast("import api.yaml --force --name Shop")
            .failure(1)
            .contains("cannot be the server's name")
    );
    assert!(
        project
            .toolcast("import api.yaml -o none.yaml --update")
            .failure(2)
            .contains("cannot update none.yaml")
    );
    assert!(
        project
            .toolcast("import https://example.com/api.yaml")
            .failure(2)
            .contains("fetches nothing")
    );
    assert_eq!(project.files(), before);

    assert!(
        project
            .toolcast("import api.yaml --force")
            .success()
            .starts_with("Wrote catalog.yaml: 3 tools\n")
    );
    assert!(project.toolcast("check").success().contains("3 tools"));
}

#[test]
fn a_hyphen_prints_the_catalog_and_nothing_else() {
    let project = Project::empty();
    project.write("api.yaml", "{ openapi: 3.1.0, paths: { /a: { get: {} } } }");
    let printed = project.toolcast("import api.yaml -o -");
    assert!(printed.stderr.starts_with("Wrote standard output: 1 tool\n"), "{printed:?}");
    assert_eq!(project.files().len(), 1);
    project.toolcast("import api.yaml").success();
    assert_eq!(printed.success(), project.read("catalog.yaml"));
    assert!(project.toolcast("import api.yaml -o - --update").failure(2).contains("--update"));
}

#[test]
fn it_follows_local_files_and_sums_up_what_it_left_out() {
    let project =
        project("openapi: 3.0.0\npaths:\n  /a: { $ref: paths/a.yaml }\n  /b: { $ref: paths }");
    project.write("paths/a.yaml", "get: {}");
    let run = project.toolcast("import api.yaml -o new.yaml");
    assert_eq!(
        run.stderr,
        "warning: cannot read paths: it is not a file, so the path is left out\n  --> api.yaml:4 #/paths/~1b/$ref\n"
    );
    assert!(run.success().starts_with("Wrote new.yaml: 1 tool, 1 operation left out, 1 warning\n"));
}

#[test]
fn an_update_reports_each_tool_and_writes_nothing_that_fails_the_check() {
    let project = project(SWAGGER);
    project.toolcast("import api.yaml --force").success();
    project.replace("api.yaml", "    put:", "    patch:");
    project.replace("api.yaml", "name: scan", "name: photo");

    project.replace("catalog.yaml", "tool_names:", "tool_namez:");
    let broken = project.files();
    assert!(
        project.toolcast("import api.yaml --update").failure(1).contains("nothing was changed")
    );
    assert_eq!(project.files(), broken);

    project.replace("catalog.yaml", "tool_namez:", "tool_names:");
    let expected = "\
added    items_patch  PATCH /items
changed  items_post  POST /items
vanished items_put  PUT /items
Updated catalog.yaml: 1 added, 1 changed, 1 vanished
";
    assert_eq!(project.toolcast("import api.yaml --update").success(), expected);
    assert!(project.toolcast("check").success().contains("4 tools"));
}
