//! Forms, multipart and raw bodies, read back by libraries that did not write them.

use std::io;

use axum::http::Request;
use bytes::Bytes;
use futures_util::stream;
use serde_json::{Value, json};

use crate::{
    client::each,
    harness::{Running, compile},
    recorder::Recorder,
};

const TOOLS: &str = "
tools:
  form:
    description: It.
    http:
      request: POST /it
      content_type: application/x-www-form-urlencoded
      body: { ids: { field: ids, style: comma }, kind: { value: 1.10 } }
    input: { name?: { type: string, nullable: true }, tags?: [string], ids?: [integer], more?: json }
  whole:
    description: It.
    http: { request: POST /it, content_type: application/x-www-form-urlencoded, body: all }
    input: { all?: { map: json } }
  upload:
    description: It.
    http: { request: POST /it, content_type: multipart/form-data, body: { 'a\"b': odd } }
    input: { tags?: [string], meta?: json, odd?: string, attachments?: [file] }
  blob:
    description: It.
    http: { request: PUT /it, content_type: application/octet-stream, body: file }
    input: { file: file }
  csv:
    description: It.
    http: { request: PUT /it, content_type: text/csv; charset=utf-8, body: rows }
    input: { rows: string }
  patch:
    description: It.
    http: { request: PATCH /it, content_type: application/merge-patch+json }
    input: { size: { type: integer, default: 3, fill: false } }
  purge: { description: It., http: { request: DELETE /it, body: {} } }";

/// The bytes 0, 255, CR, LF, `-` and `-`, in base64.
const AWKWARD: &str = "AP8NCi0t";

fn bytes(request: &Request<String>) -> Bytes {
    request.extensions().get::<Bytes>().unwrap().clone()
}

/// Each part's name, file name, media type and bytes.
async fn parts(request: &Request<String>) -> Vec<Value> {
    let boundary = multer::parse_boundary(request.headers()["content-type"].to_str().unwrap());
    let body = stream::iter([io::Result::Ok(bytes(request))]);
    let (mut multipart, mut parts) = (multer::Multipart::new(body, boundary.unwrap()), Vec::new());
    while let Some(part) = multipart.next_field().await.unwrap() {
        assert!(part.headers().len() <= 2, "{:?}", part.headers());
        let head =
            json!([part.name(), part.file_name(), part.content_type().map(|it| it.as_ref())]);
        parts.push(json!([head, part.bytes().await.unwrap().escape_ascii().to_string()]));
    }
    parts
}

#[tokio::test]
async fn a_form_holds_nested_fields_and_keeps_text_as_text() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, arguments, expected) in [
        (
            "form",
            json!({ "name": "a&b=c+é %", "tags": ["x", "y"], "ids": [1, 2] }),
            json!([
                ["kind", "1.10"],
                ["name", "a&b=c+é %"],
                ["tags", "x"],
                ["tags", "y"],
                ["ids", "1,2"]
            ]),
        ),
        (
            "form",
            json!({ "name": null, "more": [{ "a": { "b": 4.5e7 } }, { "c": [true] }] }),
            json!([
                ["kind", "1.10"],
                ["name", ""],
                ["more[0][a][b]", "45000000"],
                ["more[1][c][0]", "true"]
            ]),
        ),
        (
            "whole",
            json!({ "all": { "a=": 1, "b": { "c": 2 } } }),
            json!([["a=", "1"], ["b[c]", "2"]]),
        ),
    ] {
        running.client().call(tool, arguments).await.output();
        let request = upstream.only();
        assert_eq!(request.headers()["content-type"], "application/x-www-form-urlencoded");
        assert_eq!(json!(Vec::from_iter(url::form_urlencoded::parse(&bytes(&request)))), expected);
    }
}

#[tokio::test]
async fn a_multipart_file_has_its_name_and_its_exact_bytes() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let attachments = json!([
        { "name": "résumé 1.bin", "base64": AWKWARD },
        { "name": "a\"; name=\"b\\\r\nX: y", "media_type": "text/csv", "text": "\u{feff}a\r\n" },
        { "text": "" },
    ]);
    let arguments = json!({ "attachments": attachments, "tags": ["x", "\r\n--"], "meta": { "a": 1 }, "odd": "z" });
    running.client().call("upload", arguments).await.output();
    let expected = [
        json!([["tags", null, null], "x"]),
        json!([["tags", null, null], r"\r\n--"]),
        json!([["meta", null, "application/json"], r#"{\"a\":1}"#]),
        json!([["a%22b", null, null], "z"]),
        json!([["attachments", "résumé 1.bin", "application/octet-stream"], r"\x00\xff\r\n--"]),
        json!([["attachments", "a%22; name=%22b%5C%0D%0AX: y", "text/csv"], r"\xef\xbb\xbfa\r\n"]),
        json!([["attachments", "attachments", "text/plain"], ""]),
    ];
    assert_eq!(parts(&upstream.only()).await, expected);
}

#[tokio::test]
async fn a_raw_or_json_body_is_sent_as_declared_with_nothing_added() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    let wrapped = json!({ "base64": "AP_-\r\nAA==\n", "media_type": "image/png" });
    for (tool, arguments, media_type, body) in [
        (
            "blob",
            json!({ "file": { "base64": AWKWARD } }),
            "application/octet-stream",
            &b"\0\xff\r\n--"[..],
        ),
        ("blob", json!({ "file": wrapped }), "image/png", b"\0\xff\xfe\0"),
        ("csv", json!({ "rows": "a,\"b\"\r\n" }), "text/csv; charset=utf-8", b"a,\"b\"\r\n"),
        ("patch", json!({}), "application/merge-patch+json", b"{}"),
        ("purge", json!({}), "application/json", b"{}"),
    ] {
        running.client().call(tool, arguments).await.output();
        let request = upstream.only();
        assert_eq!(request.headers()["content-type"], media_type);
        assert_eq!(bytes(&request), body);
    }
}

#[tokio::test]
async fn a_file_that_is_not_well_formed_is_never_sent() {
    let (mut upstream, running) = Recorder::behind(TOOLS).await;
    for (file, field) in [
        (json!({ "name": "a" }), "file"),
        (json!({ "text": "a", "base64": "YQ==" }), "file"),
        (json!({ "base64": "not base64!" }), "file.base64"),
        (json!({ "text": "a", "media_type": "text/plain\r\nX: y" }), "file"),
    ] {
        let failure = running.client().call("blob", json!({ "file": file })).await.failure();
        assert_eq!(each(&failure["fields"], "field"), [field]);
    }
    assert_eq!(upstream.lines(), [""; 0]);
}

#[tokio::test]
async fn an_open_input_passes_on_other_members_but_not_a_hidden_one() {
    let mut upstream = Recorder::start(None).await;
    let catalog = compile(&format!(
        "
catalog: 1
server: {{ name: shop }}
types: {{ Open: {{ fields: {{ id: integer }}, others: string }} }}
products:
  a:
    upstream: {{ url: '{}' }}
    tools:
      get: {{ description: It., input: Open, http: {{ request: 'GET /{{id}}', query: {{ by: {{ caller: subject }} }} }} }}
      put: {{ description: It., input: Open, http: {{ request: 'PUT /{{id}}', body: {{ by: {{ caller: subject }} }} }} }}",
        upstream.url
    ));
    let running = Running::start(catalog, |builder| builder).await;
    for (tool, target, body) in
        [("a.get", "/1?by=alice&x=y", ""), ("a.put", "/1", r#"{"by":"alice","x":"y"}"#)]
    {
        let failure = running.client().call(tool, json!({ "id": 1, "by": "eve" })).await.failure();
        assert_eq!(each(&failure["fields"], "field"), ["by"]);
        running.client().call(tool, json!({ "id": 1, "x": "y" })).await.output();
        let request = upstream.only();
        assert_eq!((&*request.uri().to_string(), &**request.body()), (target, body));
    }
}
