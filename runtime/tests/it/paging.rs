//! Reply headers, next pages, and results that are cut to a limit.

use serde_json::{Value, json};

use crate::{
    client::{MODERN, OLDER, Response},
    recorder::Recorder,
};

const TOOLS: &str = "
tools:
  plain: { description: It., http: GET /it, max_result: 2048 }
  pages:
    description: It.
    http: { request: GET /it, query: { per_page: size }, next_page: link, reply_headers: { total: X-Total-Count } }
    input: { page?: integer, size?: { type: integer, max: 4000 }, q?: string }
  offsets: { description: It., http: GET /it, input: { offset?: integer } }
  opaque: { description: It., http: GET /it, input: { offset?: string } }
  header:
    description: It.
    http: { request: GET /it, next_page: { header: X-Next, field: page } }
    input: { page?: integer }
  cursor:
    description: It.
    http: { request: GET /it, next_page: { select: next, field: after } }
    input: { after?: string, limit?: integer }
    select: rows
  write: { description: It., http: POST /it, input: { offset?: integer } }";
const JSON: (&str, &str) = ("content-type", "application/json");
const TO_PAGE_2: (&str, &str) = ("link", "</it?page=2>; rel=next");

fn rows(range: std::ops::Range<u64>) -> Value {
    range.map(|id| json!({ "id": id, "note": "é\"".repeat(70 + id as usize % 9) })).collect()
}

/// The structured result, once the text is known to be the same JSON and within `limit`.
#[track_caller]
fn within(limit: usize, response: &Response) -> Value {
    let result = response.result();
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.len() <= limit, "{} bytes", text.len());
    assert_eq!(serde_json::from_str::<Value>(text).unwrap(), response.output());
    response.output()
}

#[tokio::test]
async fn a_next_page_is_given_as_the_arguments_to_change() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let links = "<https://x.test/it?page=9>; rel=\"last\", \
                 <https://x.test/it?q=a,b&page=3&per_page=5&key=secret>; title=x; REL=\"prev next\"";
    let unreachable = "The API has more pages, but none of this tool's arguments reaches them.";
    for (tool, arguments, header, body, expected) in [
        (
            "pages",
            json!({ "q": "a,b" }),
            ("link", links),
            "[]",
            json!({ "next_page": { "page": 3, "size": 5 } }),
        ),
        (
            "pages",
            json!({}),
            ("link", "</it?q=7>; rel=next"),
            "[]",
            json!({ "next_page": { "q": "7" } }),
        ),
        ("pages", json!({}), ("link", "</it?page=1>; rel=prev"), "[]", json!({})),
        (
            "pages",
            json!({}),
            ("link", "</it?c=1>; rel=next"),
            "[]",
            json!({ "omitted": { "advice": unreachable } }),
        ),
        ("pages", json!({}), ("x-total-count", "41"), "[]", json!({ "total": 41 })),
        ("pages", json!({}), ("x-total-count", "041"), "[]", json!({ "total": "041" })),
        ("header", json!({}), ("x-next", "2"), "[]", json!({ "next_page": { "page": 2 } })),
        ("header", json!({}), ("x-next", ""), "[]", json!({})),
        (
            "cursor",
            json!({}),
            JSON,
            r#"{"rows":[],"next":12}"#,
            json!({ "next_page": { "after": "12" } }),
        ),
        ("cursor", json!({}), JSON, r#"{"rows":[],"next":null}"#, json!({})),
    ] {
        upstream.reply(200, &[JSON, header], body);
        let mut result = running.client().call(tool, arguments).await.output();
        assert_eq!(result.as_object_mut().unwrap().remove("result"), Some(json!([])));
        assert_eq!(result, expected, "{header:?}");
    }
}

#[tokio::test]
async fn an_upstreams_paging_wraps_only_the_reads_whose_reply_has_it() {
    let keys = "next_page: link, reply_headers: { total: X-Total-Count }";
    let tools = "tools:
  get: { description: It., http: GET /it, input: { page?: integer } }
  post: { description: It., http: POST /it, input: { page?: integer } }";
    let (upstream, running) = Recorder::behind_upstream(keys, tools).await;
    for (tool, header, expected) in [
        ("get", JSON, json!([1])),
        ("get", TO_PAGE_2, json!({ "result": [1], "next_page": { "page": 2 } })),
        ("post", TO_PAGE_2, json!([1])),
    ] {
        upstream.reply(200, &[JSON, header], "[1]");
        assert_eq!(running.client().call(tool, json!({})).await.output(), expected);
    }
}

#[tokio::test]
async fn a_long_list_keeps_its_start_and_says_what_was_left_out() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let body = rows(0..4000).to_string();
    assert!(body.len() > 1 << 20);
    upstream.reply(200, &[JSON, TO_PAGE_2, ("x-total-count", "9000")], body);
    let result = within(60_000, &running.client().call("pages", json!({})).await);
    let kept = result["result"].as_array().unwrap().len() as u64;
    assert!(kept > 150, "{kept}");
    assert_eq!(result["result"], rows(0..kept));
    assert_eq!(result["total"], 9000);
    let cut = json!({ "path": "result", "unit": "items", "kept": kept, "total": 4000 });
    assert_eq!(result["omitted"]["cuts"], json!([cut]));
    assert_eq!(result["next_page"], json!({ "size": kept, "page": 2 }));
}

#[tokio::test]
async fn following_next_page_through_cut_results_reaches_every_row() {
    const ROWS: u64 = 1500;
    let (upstream, running) = Recorder::behind(TOOLS).await;
    for (tool, mut arguments, first) in
        [("pages", json!({ "page": 2, "size": 333 }), 333), ("offsets", json!({}), 0)]
    {
        let mut wanted = first;
        loop {
            let number = |name: &str| arguments[name].as_u64();
            let (page, size) = (number("page").unwrap_or(1), number("size").unwrap_or(ROWS));
            let start = number("offset").unwrap_or((page - 1) * size);
            let link = format!("</it?page={}>; rel=next", page + 1);
            let more = if start + size < ROWS { ("link", &*link) } else { JSON };
            upstream.reply(200, &[JSON, more], rows(start..ROWS.min(start + size)).to_string());
            let result = within(60_000, &running.client().call(tool, arguments.clone()).await);
            let got = result.get("result").unwrap_or(&result).as_array().unwrap();
            assert!(got[0]["id"].as_u64().unwrap() <= wanted, "{arguments} skips row {wanted}");
            wanted = got.last().unwrap()["id"].as_u64().unwrap() + 1;
            let Some(changes) = result["next_page"].as_object() else { break };
            arguments.as_object_mut().unwrap().extend(changes.clone());
        }
        assert_eq!(wanted, ROWS, "{tool}");
    }
}

#[tokio::test]
async fn a_next_page_that_would_skip_cut_rows_is_not_offered() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let two_lists = json!({ "rows": [1], "included": rows(0..400) });
    for (tool, arguments, body, page_after, says) in [
        (
            "cursor",
            json!({}),
            json!({ "rows": rows(0..400), "next": "c" }),
            json!({ "after": "c" }),
            "`repeat_with`",
        ),
        ("pages", json!({ "size": 10 }), rows(0..400), json!({ "page": 2 }), "skips what was cut"),
        ("offsets", json!({}), two_lists, json!(null), "ask for less"),
        ("opaque", json!({}), rows(0..400), json!(null), "ask for less"),
        ("write", json!({}), rows(0..400), json!(null), "do not repeat it"),
    ] {
        upstream.reply(200, &[JSON, TO_PAGE_2], body.to_string());
        let result = within(60_000, &running.client().call(tool, arguments).await);
        assert_eq!(result.get("next_page"), None, "{tool}");
        assert_eq!(result["omitted"]["page_after"], page_after);
        assert!(result["omitted"]["advice"].as_str().unwrap().contains(says), "{tool}");
    }
}

#[tokio::test]
async fn json_of_any_shape_is_cut_where_it_is_largest() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let keyed = Value::from_iter((0..2000).map(|n| (format!("k{n}"), json!(n))));
    let escapes = r#"\ud83d\uded2é\n\u00e9\""#.repeat(500);
    let deep = format!("{}\"{escapes}\"{}", "[".repeat(40), "]".repeat(40));
    for (body, path, unit, survivor) in [
        (format!(r#"{{"rows":{},"n":1.10}}"#, rows(0..50)), "result.rows", "items", r#""n":1.10"#),
        (
            format!(r#"{{"a":{{"log":"{escapes}"}},"n":1}}"#),
            "result.a.log",
            "characters",
            r#""n":1"#,
        ),
        (format!(r#"[{{"log":"{escapes}","n":1}}]"#), "result[0].log", "characters", r#""n":1"#),
        (keyed.to_string(), "result", "members", r#""k9":9"#),
        (format!(r#"{{"{escapes}":1}}"#), "result", "members", r#""result":{}"#),
        (deep, "result[0][0]", "bytes", "[null]"),
    ] {
        upstream.reply_json(200, body);
        let response = running.client().call("plain", json!({})).await;
        let cut = within(2048, &response)["omitted"]["cuts"][0].take();
        assert!(cut["path"].as_str().unwrap().starts_with(path), "{cut}");
        assert_eq!(cut["unit"], unit);
        assert!(response.text.contains(survivor), "{}", response.text);
    }
}

#[tokio::test]
async fn long_text_is_cut_unless_it_is_a_download() {
    let (upstream, running) = Recorder::behind(TOOLS).await;
    let (csv, text) = (("content-type", "text/csv"), "é,b\r\n".repeat(1000));
    upstream.reply(200, &[csv], text.clone());
    let content = running.client().call("plain", json!({})).await.result()["content"].take();
    let [kept, note] = [0, 1].map(|index| content[index]["text"].as_str().unwrap());
    assert!(text.starts_with(kept) && (1024..=2048).contains(&(kept.len() + note.len())));
    let cut = json!({ "path": "text", "unit": "bytes", "kept": kept.len(), "total": 6000 });
    assert_eq!(serde_json::from_str::<Value>(note).unwrap()["omitted"]["cuts"], json!([cut]));

    upstream.reply(200, &[csv, ("content-disposition", "inline; filename=a.csv")], text);
    let content = running.client().call("plain", json!({})).await.result()["content"].take();
    assert_eq!(content[0]["resource"]["blob"], "w6ksYg0K".repeat(1000));
}

#[tokio::test]
async fn whatever_a_binding_answers_fits_its_published_output_schema() {
    let tools = "tools:
  list: { description: It., http: GET /it, input: { page?: integer }, output: [json] }
  any: { description: It., http: GET /it, output: json }
  own: { description: It., http: { request: GET /it, reply_headers: { tag: ETag } }, output: [json] }
  add: { description: It., http: POST /it, output: { id: integer } }";
    let (upstream, running) = Recorder::behind_upstream("next_page: link", tools).await;
    let elsewhere = ("location", "https://files.test/1");
    let cases = [
        (0, 200, JSON, json!([1]).to_string()),
        (0, 200, TO_PAGE_2, json!([1]).to_string()),
        (0, 200, JSON, rows(0..400).to_string()),
        (0, 302, elsewhere, String::new()),
        (1, 200, JSON, json!({ "a": 1 }).to_string()),
        (1, 200, JSON, json!([1]).to_string()),
        (2, 200, ("etag", "x"), json!([1]).to_string()),
        (2, 204, ("etag", "x"), String::new()),
        (3, 204, JSON, String::new()),
        (3, 201, JSON, json!({ "id": null }).to_string()),
        (3, 201, JSON, json!({ "id": 1, "rows": rows(0..400) }).to_string()),
        (3, 201, JSON, "Created".into()),
    ];
    for revision in [MODERN, OLDER[0]] {
        let client = running.client().speaking(revision);
        let tools = client.list("tools/list").await["tools"].take();
        for (index, status, header, body) in cases.clone() {
            upstream.reply(status, &[header], body);
            let (name, schema) = (tools[index]["name"].as_str(), &tools[index]["outputSchema"]);
            let output = client.call(name.unwrap(), json!({})).await.output();
            assert!(jsonschema::is_valid(schema, &output), "{schema} refuses {output}");
            assert!(revision == MODERN || output.is_object());
        }
        assert!(!jsonschema::is_valid(&tools[3]["outputSchema"], &json!({ "id": "1" })));
    }
}
