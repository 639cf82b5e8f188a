//! A client that takes too much, or too long, is turned away or dropped, and others are served.

use reqwest::Method;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use toolcast_runtime::Impatient;

use crate::{
    bad_input::{PING, status_line},
    harness::{ECHO, Running, catalog, echoes, skip_time},
    lifetime::{SLOW, Slow, leave},
};

#[tokio::test]
async fn a_call_past_the_connection_limit_is_told_when_to_return() {
    let configure =
        |it: toolcast_runtime::Builder| it.product(echoes(&["echo"])).max_connections(1);
    let running = Running::start(catalog("", ECHO), configure).await;
    let mut first = running.client().begin("tools/list", json!({})).await;
    assert!(status_line(&mut first).await.starts_with("HTTP/1.1 200"));

    let second = running.client();
    let shed = second.call("echo", json!({})).await;
    assert_eq!((shed.status, shed.header("retry-after")), (503, "5"));
    assert_eq!(shed.header("connection"), "close");
    assert_eq!(second.fetch(Method::GET, "/llms.txt").await.status, 200);

    drop(first);
    while second.call("echo", json!({})).await.status == 503 {}
    assert_eq!(second.call("echo", json!({ "text": "a" })).await.output()["text"], "a");
}

#[tokio::test]
async fn large_bodies_share_a_fixed_room_from_their_arrival_to_the_end_of_their_calls() {
    const LARGEST: usize = 4 << 20;
    let (slow, handlers) = Slow::product();
    let running = Running::typed(SLOW, handlers).await;
    let (client, mut holders) = (running.client().speaking("2025-11-25"), Vec::new());
    let padded = |message: &str, bytes: usize| " ".repeat(bytes - message.len()) + message;
    let status = async |bytes| client.post(padded(PING, bytes)).await.status;
    for _ in 0..64 {
        holders.push(client.begin_post(vec![("content-length", LARGEST.to_string())]).await);
    }
    assert_eq!(status(LARGEST).await, 200, "a promise of bytes takes no room");

    let mut leaver = holders.pop().unwrap();
    let call = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write"}}"#;
    leaver.write_all(padded(call, LARGEST).as_bytes()).await.unwrap();
    slow.started.notified().await;
    leave(leaver).await;
    let nearly_all = vec![b' '; LARGEST - 1];
    for holder in &mut holders {
        holder.write_all(&nearly_all).await.unwrap();
    }
    while status(70_000).await == 200 {}
    assert_eq!(client.post(padded(PING, 70_000)).await.header("retry-after"), "5");
    assert_eq!(status(60_000).await, 200);

    slow.finish.notify_one();
    while status(70_000).await == 503 {}
}

#[tokio::test]
async fn headers_are_bounded_in_size_and_number() {
    let running = Running::echo().await;
    let padded = |bytes: usize| running.client().header("x-padding", &"a".repeat(bytes));
    assert_eq!(padded(60 << 10).call("echo", json!({})).await.status, 200);
    for headers in [vec![("x-padding", "a".repeat(65 << 10))], vec![("x-more", "a".into()); 100]] {
        let mut socket = running.client().begin_post(headers).await;
        assert!(status_line(&mut socket).await.starts_with("HTTP/1.1 431"));
    }
}

#[tokio::test]
async fn a_connection_that_is_silent_idle_or_stuck_in_its_headers_is_closed() {
    let running = Running::echo().await;
    let silent = TcpStream::connect(running.address).await.unwrap();
    let mut stuck = TcpStream::connect(running.address).await.unwrap();
    stuck.write_all(b"POST /mcp HTTP/1.1\r\nhost").await.unwrap();
    let mut idle = running.client().begin("tools/list", json!({})).await;
    assert!(status_line(&mut idle).await.starts_with("HTTP/1.1 200"));
    // The last to be accepted has been answered, so each has its timer.
    running.client().list("tools/list").await;
    skip_time(61).await;
    for mut socket in [silent, stuck, idle] {
        let mut rest = String::new();
        socket.read_to_string(&mut rest).await.unwrap();
        assert!(!rest.contains("HTTP/1.1 200"), "{rest}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_fails_only_once_its_reader_has_stopped() {
    let (near, mut far) = tokio::io::duplex(4);
    let reader = tokio::spawn(async move {
        for _ in 0..10 {
            tokio::time::sleep(std::time::Duration::from_secs(29)).await;
            far.read_u32().await.unwrap();
        }
        far
    });
    let mut near = Impatient::new(near);
    near.write_all(&[0; 44]).await.unwrap();
    let _still_open = reader.await.unwrap();
    assert_eq!(near.write_all(&[0]).await.unwrap_err().kind(), std::io::ErrorKind::TimedOut);
}
