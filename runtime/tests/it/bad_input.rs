//! Each kind of bad request gets its status and code, and the server goes on serving.

use reqwest::Method;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::{
    client::{MODERN, each},
    harness::{Running, skip_time},
};

const LIMIT: usize = 4 << 20;
pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

fn echo_of(text: &str) -> String {
    let params = format!(r#"{{"name":"echo","arguments":{{"text":{text}}}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#)
}

pub async fn status_line(socket: &mut TcpStream) -> String {
    let mut line = String::new();
    BufReader::new(socket).read_line(&mut line).await.unwrap();
    line
}

#[tokio::test]
async fn a_bad_message_gets_its_code_and_keeps_its_id_if_it_has_one() {
    let running = Running::echo().await;
    let client = running.client().speaking("2025-11-25");
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    for (body, code, id) in [
        ("", -32700, None),
        ("{", -32700, None),
        (r#"{"jsonrpc":2,"#, -32700, None),
        (&format!("{PING} {PING}"), -32700, None),
        (&"[".repeat(100_000), -32700, None),
        ("null", -32600, None),
        ("5", -32600, None),
        ("{}", -32600, None),
        (r#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#, -32600, Some(7)),
        (r#"{"jsonrpc":"2.0","id":7}"#, -32600, Some(7)),
        (r#"{"jsonrpc":"2.0","id":7,"method":5}"#, -32600, None),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, None),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#, -32600, None),
        (r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600, None),
        (r#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#, -32600, None),
        (r#"{"jsonrpc":"2.0","id":7,"method":"ping","params":5}"#, -32602, Some(7)),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"arguments":[]}}"#,
            -32602,
            Some(7),
        ),
        (
            r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"a","name":"b"}}"#,
            -32602,
            Some(7),
        ),
        (&echo_of(&nested), -32602, Some(7)),
        (&echo_of(r#""\ud83d""#), -32602, Some(7)),
        (&echo_of("1e999"), -32602, Some(7)),
    ] {
        let (response, start) = (client.post(body.to_owned()).await, &body[..body.len().min(120)]);
        assert_eq!(
            (response.refusal(), response.json["id"].as_i64()),
            ((400, code), id),
            "{start}"
        );
    }
    assert_eq!(client.post(&b"\"\xff\""[..]).await.refusal(), (400, -32700));
    assert_eq!(client.post(format!("\u{feff} {PING}")).await.result(), json!({}));
}

#[tokio::test]
async fn an_id_comes_back_as_it_was_written() {
    let running = Running::echo().await;
    for id in ["0", "-3", "123456789012345678901234567890", r#""""#, r#""a\"\u00e9""#] {
        let response = running.client().speaking("2025-11-25").post(PING.replace('1', id)).await;
        assert_eq!(response.text, format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#));
    }
}

#[tokio::test]
async fn notifications_and_responses_are_never_answered() {
    let running = Running::echo().await;
    for body in [
        r#"{"jsonrpc":"2.0","method":"notifications/unheard-of"}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"name":5}}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
    ] {
        let response = running.client().speaking("2025-11-25").post(body).await;
        assert_eq!((response.status, response.text.as_str()), (202, ""), "{body}");
    }
}

#[tokio::test]
async fn older_revisions_get_a_requests_error_with_status_200() {
    let running = Running::echo().await;
    for (revision, unknown_method, no_name) in [(MODERN, 404, 400), ("2025-06-18", 200, 200)] {
        let client = running.client().speaking(revision);
        assert_eq!(client.rpc("tools/sing", json!({})).await.refusal(), (unknown_method, -32601));
        assert_eq!(client.rpc("tools/call", json!({})).await.refusal(), (no_name, -32602));
        assert_eq!(client.call("sing", json!({})).await.refusal(), (200, -32602));
    }
}

#[tokio::test]
async fn media_types_and_http_methods_are_checked() {
    let running = Running::echo().await;
    let client = running.client().speaking("2025-11-25");
    for (name, value, status) in [
        ("content-type", "text/plain", 415),
        ("content-type", "", 415),
        ("content-type", "Application/JSON; charset=utf-8", 200),
        ("accept", "text/html", 406),
        ("accept", "*/*", 200),
    ] {
        assert_eq!(client.header(name, value).post(PING).await.status, status, "{name}: {value}");
    }
    for method in [Method::GET, Method::DELETE, Method::PUT] {
        let response = client.fetch(method, "/mcp").await;
        assert_eq!((response.status, response.header("allow")), (405, "POST, OPTIONS"));
    }
}

#[tokio::test]
async fn a_body_may_be_as_large_as_the_limit_and_no_larger() {
    let running = Running::echo().await;
    let client = running.client().speaking("2025-11-25");
    let padded = |length: usize| PING.to_owned() + &" ".repeat(length - PING.len());
    assert_eq!(client.post(padded(LIMIT)).await.result(), json!({}));
    assert_eq!(client.post(padded(LIMIT + 1)).await.refusal(), (413, -32600));
    let mut unsent = client.begin_post(vec![("content-length", (1u64 << 40).to_string())]).await;
    assert!(status_line(&mut unsent).await.starts_with("HTTP/1.1 413"));
}

#[tokio::test]
async fn a_client_that_reads_only_after_sending_everything_still_gets_its_refusal() {
    let running = Running::echo().await;
    let (client, spaces) = (running.client(), " ".repeat(4 * LIMIT));
    let chunks = format!("{:x}\r\n{spaces}\r\n0\r\n\r\n", spaces.len());
    let declared = ("content-length", spaces.len().to_string());
    for (client, framing, body, status) in [
        (client.clone(), declared.clone(), &spaces, 413),
        (client.clone(), ("transfer-encoding", "chunked".into()), &chunks, 413),
        (client.token("expired"), declared.clone(), &spaces, 401),
        (client.token("expired").header("connection", "close"), declared.clone(), &spaces, 401),
        (client.header("origin", "https://other.test"), declared, &spaces, 403),
    ] {
        let mut socket = client.begin_post(vec![framing]).await;
        socket.write_all(body.as_bytes()).await.unwrap();
        assert!(status_line(&mut socket).await.starts_with(&format!("HTTP/1.1 {status}")));
    }
}

#[tokio::test]
async fn a_body_that_never_comes_times_out() {
    let running = Running::echo().await;
    let client = running.client().header("expect", "100-continue");
    let mut socket = client.begin_post(vec![("content-length", "10".into())]).await;
    assert!(status_line(&mut socket).await.starts_with("HTTP/1.1 100"));
    skip_time(31).await;
    assert!(status_line(&mut socket).await.starts_with("HTTP/1.1 408"));
}

#[tokio::test]
async fn a_batch_answers_each_of_its_requests() {
    let running = Running::echo().await;
    let client = running.client().speaking("2025-03-26");
    let notice = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    let response = client.post(format!("[{PING},{notice},{},5]", echo_of(r#""hi""#))).await;
    assert_eq!(json!(each(&response.json, "id")), json!([1, 7, null]));
    assert_eq!(response.json[1]["result"]["structuredContent"]["result"]["text"], "hi");
    assert_eq!(response.json[2]["error"]["code"], -32600);
    assert_eq!(client.post(format!("[{notice}]")).await.status, 202);
}

#[tokio::test]
async fn batches_are_bounded_and_belong_to_one_revision() {
    let running = Running::echo().await;
    let send = async |revision, size| {
        running.client().speaking(revision).post(format!("[{}]", vec![PING; size].join(","))).await
    };
    assert_eq!(send("2025-03-26", 32).await.json.as_array().map(Vec::len), Some(32));
    for (revision, size) in [("2025-03-26", 33), ("2025-03-26", 0), ("2025-06-18", 1), (MODERN, 1)]
    {
        assert_eq!(send(revision, size).await.refusal(), (400, -32600), "{size} on {revision}");
    }
}

#[tokio::test]
async fn a_batch_is_challenged_only_if_nothing_in_it_ran() {
    let running = Running::echo().await;
    let (client, call) = (running.client().speaking("2025-03-26").token("alice"), echo_of("null"));
    let refused = client.post(format!("[{call},{call}]")).await;
    assert_eq!(refused.status, 403);
    assert!(refused.header("www-authenticate").ends_with(r#"scope="read""#));
    let mixed = client.post(format!("[{call},{PING}]")).await;
    assert_eq!((mixed.status, &mixed.json[0]["result"]), (200, &Value::Null));
}
