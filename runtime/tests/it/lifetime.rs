//! A call that takes time: progress, time limits, clients that leave and servers that stop.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::Notify,
};
use toolcast_runtime::{BoxFuture, Call, NoInput, Product, Result};

use crate::{
    client::{MODERN, OLDER},
    harness::{Running, skip_time},
};

pub const SLOW: &str = "
tools:
  read: { description: Read., effect: read, progress: true, timeout: 20s, output: boolean }
  write: { description: Write., effect: write, timeout: 20s, output: boolean }
  erase: { description: Erase., effect: destroy, progress: true, confirm: Sure?, output: boolean }";

/// Handlers that say when they have started, and finish when they are told to.
#[derive(Default)]
pub struct Slow {
    pub started: Notify,
    pub finish: Notify,
}

impl Slow {
    pub fn product() -> (Arc<Self>, Product) {
        let slow = Arc::new(Self::default());
        let routes = ["read", "write", "erase"]
            .into_iter()
            .fold(Product::of("shop", slow.clone()), |routes, name| {
                routes.route(name, |slow, call, _: NoInput| slow.run(call))
            });
        (slow, routes.finish())
    }

    fn run<'a>(&'a self, call: &'a Call) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async {
            call.progress(1.0, Some(2.0), Some("Half"));
            self.started.notify_one();
            self.finish.notified().await;
            call.progress(f64::NAN, None, None);
            call.progress(2.0, None, None);
            Ok(true)
        })
    }
}

async fn start() -> (Running, Arc<Slow>) {
    let (slow, handlers) = Slow::product();
    (Running::typed(SLOW, handlers).await, slow)
}

fn with_token(tool: &str) -> Value {
    json!({ "name": tool, "_meta": { "progressToken": "p" } })
}

/// Goes away, and returns once the server has noticed.
pub async fn leave(mut socket: TcpStream) {
    socket.shutdown().await.unwrap();
    socket.read_to_end(&mut Vec::new()).await.unwrap();
}

#[tokio::test]
async fn progress_arrives_while_the_call_runs_and_before_its_result() {
    let (running, slow) = start().await;
    for (revision, is_instant) in [(MODERN, false), (MODERN, true), (OLDER[0], false)] {
        if is_instant {
            slow.finish.notify_one();
        }
        let mut events =
            running.client().speaking(revision).events("tools/call", with_token("read")).await;
        let first =
            json!({ "progressToken": "p", "progress": 1.0, "total": 2.0, "message": "Half" });
        assert_eq!(events.next().await["params"], first);
        if !is_instant {
            slow.finish.notify_one();
        }
        assert_eq!(events.next().await["params"], json!({ "progressToken": "p", "progress": 2.0 }));
        assert_eq!(events.next().await["result"]["content"][0]["text"], "true");
        assert_eq!(events.next().await, Value::Null);
    }
}

#[tokio::test]
async fn a_stream_needs_the_declaration_a_token_and_a_client_that_accepts_one() {
    let (running, slow) = start().await;
    let client = running.client();
    for (client, params) in [
        (&client, with_token("write")),
        (&client, json!({ "name": "read" })),
        (&client.header("accept", "application/json"), with_token("read")),
    ] {
        slow.finish.notify_one();
        assert_eq!(client.rpc("tools/call", params).await.output(), true);
    }
}

#[tokio::test]
async fn a_refusal_keeps_its_status_when_progress_was_asked_for() {
    let (running, _) = start().await;
    let client = running.client();
    assert_eq!(client.rpc("tools/call", with_token("erase")).await.refusal(), (400, -32021));
    assert_eq!(client.token("alice").rpc("tools/call", with_token("read")).await.status, 403);
}

#[tokio::test]
async fn a_call_past_its_limit_is_retryable_only_if_it_is_safe_to_repeat() {
    let (mut running, slow) = start().await;
    let client = running.client();
    for (tool, retryable) in [("read", true), ("write", false)] {
        let (response, ()) = tokio::join!(client.call(tool, json!({})), async {
            slow.started.notified().await;
            skip_time(21).await;
        });
        assert_eq!(response.failure()["retryable"], retryable);
        assert_eq!(running.recorded(), [format!("{tool} timeout")]);
    }
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_call_only_on_the_newest_revision() {
    for (revision, outcome) in [(MODERN, "cancelled"), (OLDER[0], "ok")] {
        for tool in ["read", "write"] {
            let (mut running, slow) = start().await;
            let socket =
                running.client().speaking(revision).begin("tools/call", with_token(tool)).await;
            slow.started.notified().await;
            leave(socket).await;
            slow.finish.notify_one();
            assert_eq!(
                running.records.recv().await,
                Some(format!("{tool} {outcome}")),
                "{revision}"
            );
        }
    }
}

#[tokio::test]
async fn a_stopping_server_lets_calls_finish() {
    let (running, slow) = start().await;
    let client = running.client();
    let call = tokio::spawn(async move { client.call("write", json!({})).await });
    slow.started.notified().await;
    let stopped = running.stop();
    skip_time(10).await;
    assert!(!stopped.is_finished());
    slow.finish.notify_one();
    assert_eq!(call.await.unwrap().output(), true);
    stopped.await.unwrap();
}

#[tokio::test]
async fn a_stopping_server_answers_the_connections_that_it_has_not_yet_accepted() {
    let running = Running::echo().await;
    // No await comes between these, so the server has seen none of them when it is stopped.
    let queued = [(); 8].map(|()| {
        let mut socket = std::net::TcpStream::connect(running.address).unwrap();
        std::io::Write::write_all(&mut socket, b"GET /llms.txt HTTP/1.1\r\nhost: a\r\n\r\n")
            .unwrap();
        socket
    });
    running.stop().await.unwrap();
    for socket in queued {
        assert!(std::io::read_to_string(socket).unwrap().starts_with("HTTP/1.1 200"));
    }
}

#[tokio::test]
async fn a_stopping_server_waits_for_a_call_whose_client_has_left() {
    let (running, slow) = start().await;
    let socket = running.client().speaking(OLDER[0]).begin("tools/call", with_token("write")).await;
    slow.started.notified().await;
    leave(socket).await;
    let stopped = running.stop();
    skip_time(10).await;
    assert!(!stopped.is_finished());
    slow.finish.notify_one();
    stopped.await.unwrap();
}
