//! An upstream's replies as bytes on a connection, and when that connection is used again.

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::harness::{Running, catalog, listen, skip_time};

const TOOLS: &str = "
tools:
  get: { description: It., http: GET /it, retries: 0 }
  put: { description: It., http: PUT /it, input: { text: { type: string, max: 4000000 } } }";
const OK: &str = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n";
const SIZED: &str = "content-length: 7\r\n\r\n{\"a\":1}";
const CHUNKED: &str = "transfer-encoding: chunked\r\n\r\n";

struct Upstream {
    listener: TcpListener,
    running: Running,
}

impl Upstream {
    async fn start() -> Self {
        let (listener, address) = listen().await;
        let catalog = catalog("", &format!("upstream: {{ url: 'http://{address}' }}{TOOLS}"));
        Self { listener, running: Running::start(catalog, |builder| builder).await }
    }

    /// Calls `get`, and answers its request on a new connection with `parts`, one write each.
    async fn answer(&self, parts: &[&str], then_close: bool) -> (Value, TcpStream) {
        let serve = async {
            let mut socket = self.listener.accept().await.unwrap().0;
            reply(&mut socket, parts).await;
            if then_close {
                _ = socket.shutdown().await;
            }
            socket
        };
        tokio::join!(self.get(), serve)
    }

    async fn get(&self) -> Value {
        self.running.client().call("get", json!({})).await.result()["structuredContent"].take()
    }
}

async fn reply(socket: &mut TcpStream, parts: &[&str]) {
    let mut lines = BufReader::new(&mut *socket).lines();
    while !lines.next_line().await.unwrap().unwrap().is_empty() {}
    socket.set_nodelay(true).unwrap();
    for part in parts {
        _ = socket.write_all(part.as_bytes()).await;
        tokio::task::yield_now().await;
    }
}

async fn is_closed(mut socket: TcpStream) -> bool {
    socket.read_u8().await.is_err()
}

#[tokio::test]
async fn every_way_to_frame_a_reply_is_read_whole_or_byte_by_byte() {
    let replies = [
        format!("{OK}{SIZED}"),
        format!("{OK}{CHUNKED}3\r\n{{\"a\r\n4;n=1\r\n\":1}}\r\n0\r\n\r\n"),
        format!("{OK}{CHUNKED}7\r\n{{\"a\":1}}\r\n0\r\nx-sum: 1\r\n\r\n"),
        format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nlink: <a>\r\n\r\n{OK}{SIZED}"),
    ];
    for whole in replies {
        let upstream = Upstream::start().await;
        let (output, mut socket) = upstream.answer(&[&whole], false).await;
        assert_eq!(output, json!({ "a": 1 }), "{whole}");
        let bytes = Vec::from_iter(whole.split_inclusive(|_| true));
        let (output, ()) = tokio::join!(upstream.get(), reply(&mut socket, &bytes));
        assert_eq!(output, json!({ "a": 1 }), "on the same connection: {whole}");
    }
}

#[tokio::test]
async fn a_reply_may_end_with_its_connection_only_if_it_has_no_other_end() {
    let upstream = Upstream::start().await;
    let (output, _) = upstream.answer(&[OK, "\r\n{\"a\"", ":1}"], true).await;
    assert_eq!(output, json!({ "a": 1 }));
    let endless_header = "a".repeat(1 << 20);
    for parts in [
        &[""][..],
        &[OK],
        &["SSH-2.0\r\n\r\n"],
        &[OK, "content-length: 8\r\n\r\n{\"a\":1}"],
        &[OK, "content-length: 8\r\n", SIZED],
        &[OK, CHUNKED, "7\r\n{\"a\":1}\r\n"],
        &[OK, "x-more: ", &endless_header, "\r\n", SIZED],
    ] {
        let (output, _) = upstream.answer(parts, true).await;
        assert_eq!(output["error"], "upstream_unavailable", "{:.80?}", parts.concat());
    }
}

#[tokio::test]
async fn a_connection_that_could_mislead_the_next_call_is_not_used_again() {
    let upstream = Upstream::start().await;
    let stray = format!("{OK}content-length: 7\r\n\r\n{{\"a\":2}}");
    for first in [
        format!("{OK}connection: close\r\n{SIZED}"),
        format!("{}{SIZED}", OK.replace("1.1", "1.0")),
        format!("{OK}{SIZED}{stray}"),
        format!("{OK}content-length: 3\r\n{CHUNKED}7\r\n{{\"a\":1}}\r\n0\r\n\r\n"),
    ] {
        let (output, socket) = upstream.answer(&[&first], false).await;
        assert_eq!(output, json!({ "a": 1 }), "{first}");
        assert!(is_closed(socket).await, "{first}");
    }
    // While it is idle, the upstream sends something and then ends it.
    let (_, mut socket) = upstream.answer(&[OK, SIZED], false).await;
    socket.write_all(stray.as_bytes()).await.unwrap();
    let (output, socket) = upstream.answer(&[OK, SIZED], false).await;
    assert_eq!(output, json!({ "a": 1 }));
    drop(socket);
    assert_eq!(upstream.answer(&[OK, SIZED], false).await.0, json!({ "a": 1 }));
}

#[tokio::test]
async fn an_idle_connection_is_closed() {
    let upstream = Upstream::start().await;
    let (_, socket) = upstream.answer(&[OK, SIZED], false).await;
    for _ in 0..3 {
        skip_time(26).await;
        tokio::task::yield_now().await;
    }
    assert!(is_closed(socket).await);
}

#[tokio::test]
async fn a_refusal_is_heard_while_the_request_is_still_being_sent() {
    let upstream = Upstream::start().await;
    let refuse = async {
        let mut socket = upstream.listener.accept().await.unwrap().0;
        reply(&mut socket, &["HTTP/1.1 413 Too Large\r\ncontent-length: 0\r\n\r\n"]).await;
        socket
    };
    let client = upstream.running.client();
    let call = client.call("put", json!({ "text": "a".repeat(3_900_000) }));
    let (response, _unread) = tokio::join!(call, refuse);
    assert_eq!(response.failure()["status"], 413);
}
