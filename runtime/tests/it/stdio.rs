//! One message a line.

use std::{io, sync::Arc};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex},
    task::JoinHandle,
};
use toolcast_runtime::Server;

use crate::{
    client::{MODERN, message},
    harness::catalog,
    lifetime::{SLOW, Slow},
};

const PING: &str = r#"{"jsonrpc":"2.0","id":"ping","method":"ping"}"#;

struct Process {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    slow: Arc<Slow>,
    serving: JoinHandle<io::Result<()>>,
}

impl Process {
    fn start() -> Self {
        let (slow, handlers) = Slow::product();
        let builder = Server::builder(catalog("list_changes: true", SLOW)).product(handlers);
        let server = builder.without_authentication().build().unwrap();
        let ((input, stdin), (stdout, output)) = (duplex(1 << 16), duplex(1 << 16));
        let serving = tokio::spawn(async move { server.serve_stdio(stdin, stdout).await });
        Self { input, output: BufReader::new(output).lines(), slow, serving }
    }

    async fn write(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).await.unwrap();
    }

    async fn send(&mut self, revision: &str, method: &str, params: Value) {
        self.write(&format!("{}\n", message(revision, &json!({}), method, params))).await;
    }

    /// The next message, or null once the output has ended.
    async fn read(&mut self) -> Value {
        self.output.next_line().await.unwrap().map_or(Value::Null, |line| line.parse().unwrap())
    }
}

#[tokio::test]
async fn a_byte_order_mark_crlf_and_blank_lines_do_not_lose_the_handshake() {
    let mut process = Process::start();
    let hello =
        message("2025-11-25", &json!({}), "initialize", json!({ "protocolVersion": "2025-11-25" }));
    process.write(&format!("\u{feff}{hello}\r\n\r\n  \n")).await;
    assert_eq!(process.read().await["result"]["protocolVersion"], "2025-11-25");
    process.write(&format!("[{PING}]\r\n")).await;
    assert_eq!(process.read().await["error"]["code"], -32600, "2025-11-25 has no batches");
}

#[tokio::test]
async fn a_bad_or_oversize_line_is_answered_once_and_skipped() {
    let mut process = Process::start();
    for (line, code) in [("{".into(), -32700), ("x".repeat(9 << 20), -32600)] {
        process.write(&format!("{line}\n")).await;
        assert_eq!(process.read().await["error"]["code"], code);
        process.write(&format!("{PING}\n")).await;
        assert_eq!(process.read().await["id"], "ping");
    }
}

#[tokio::test]
async fn a_slow_call_reports_progress_and_holds_up_no_other() {
    let mut process = Process::start();
    process
        .send(MODERN, "tools/call", json!({ "name": "read", "_meta": { "progressToken": 5 } }))
        .await;
    assert_eq!(process.read().await["params"]["progressToken"], 5);
    process.write(&format!("{PING}\n")).await;
    assert_eq!(process.read().await["id"], "ping");
    process.slow.finish.notify_one();
    assert_eq!(process.read().await["params"]["progress"], 2.0);
    assert_eq!(process.read().await["result"]["structuredContent"], true);
}

#[tokio::test]
async fn a_cancelled_call_is_never_answered() {
    for revision in [MODERN, "2025-11-25"] {
        let mut process = Process::start();
        process.send(revision, "tools/call", json!({ "name": "write" })).await;
        process.slow.started.notified().await;
        process
            .write(
                r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
            )
            .await;
        process.input.shutdown().await.unwrap();
        assert_eq!(process.read().await, Value::Null);
    }
}

#[tokio::test]
async fn the_end_of_input_ends_listeners_and_lets_calls_finish() {
    let mut process = Process::start();
    process.send(MODERN, "subscriptions/listen", json!({ "notifications": {} })).await;
    assert_eq!(process.read().await["method"], "notifications/subscriptions/acknowledged");
    process
        .write(r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"write"}}"#)
        .await;
    process.input.shutdown().await.unwrap();
    assert_eq!(process.read().await["id"], 1);
    process.slow.finish.notify_one();
    assert_eq!(process.read().await["id"], 2);
    process.serving.await.unwrap().unwrap();
}
