//! An HTTP/1.1 client that does as little as it can, so that the server is what limits a run.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

/// How long a server may keep the benchmark waiting.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
const EXCERPT_BYTES: usize = 300;

/// One connection that is kept alive.
pub(crate) struct Connection {
    socket: TcpStream,
    buffer: Vec<u8>,
}

impl Connection {
    pub(crate) async fn open(address: SocketAddr) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        Ok(Self { socket, buffer: Vec::with_capacity(4096) })
    }

    /// Sends a request, and returns the body of a 200.
    pub(crate) async fn send(&mut self, request: &[u8]) -> Result<&[u8]> {
        self.socket.write_all(request).await?;
        self.buffer.clear();
        let head = loop {
            self.read().await?;
            if let Some(head) = Head::parse(&self.buffer)? {
                break head;
            }
        };
        while self.buffer.len() < head.bytes + head.body_bytes {
            self.read().await?;
        }
        let body = &self.buffer[head.bytes..];
        ensure!(head.status == 200, "the status is {}: {}", head.status, excerpt(body));
        Ok(body)
    }

    async fn read(&mut self) -> Result<()> {
        let bytes = self.socket.read_buf(&mut self.buffer).await?;
        ensure!(bytes > 0, "the server closed the connection");
        Ok(())
    }
}

struct Head {
    status: u16,
    bytes: usize,
    body_bytes: usize,
}

impl Head {
    /// `None` if more is to come.
    fn parse(buffer: &[u8]) -> Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut head = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(bytes) = head.parse(buffer)? else { return Ok(None) };
        let length = head.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"));
        let length = length.with_context(|| format!("no Content-Length: {}", excerpt(buffer)))?;
        let body_bytes = str::from_utf8(length.value)?.parse()?;
        Ok(Some(Self { status: head.code.unwrap_or_default(), bytes, body_bytes }))
    }
}

/// Sends one request on a connection of its own, and returns the body of a 200.
pub(crate) async fn ask(address: SocketAddr, request: &[u8]) -> Result<Vec<u8>> {
    let answer = async { Ok(Connection::open(address).await?.send(request).await?.to_vec()) };
    timeout(PATIENCE, answer).await.context("the server did not answer")?
}

/// The result in a response, unless the request or its tool failed.
fn result(body: &[u8]) -> Result<Value> {
    let mut response: Value = serde_json::from_slice(body)?;
    let result = response.get_mut("result").map(Value::take);
    let result = result.filter(|result| result["isError"] != true);
    result.with_context(|| format!("the answer is an error: {}", excerpt(body)))
}

/// The tools in an answer to tools/list.
pub(crate) fn tools(body: &[u8]) -> Result<Vec<Value>> {
    result(body)?["tools"].as_array().cloned().context("the answer has no tools")
}

/// Fails unless `body` is a success whose result has every member of `expected`.
pub fn check(body: &[u8], expected: &Value) -> Result<()> {
    let result = result(body)?;
    for (name, value) in expected.as_object().context("a result is an object")? {
        ensure!(result[name] == *value, "the answer's `{name}` is wrong: {}", excerpt(body));
    }
    Ok(())
}

pub(crate) fn excerpt(body: &[u8]) -> String {
    String::from_utf8_lossy(&body[..body.len().min(EXCERPT_BYTES)]).into()
}
