//! A client that can be made to send anything.

use std::net::SocketAddr;

use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

pub const MODERN: &str = "2026-07-28";
pub const OLDER: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];

#[derive(Clone)]
pub struct Client {
    address: SocketAddr,
    http: reqwest::Client,
    revision: &'static str,
    capabilities: Value,
    /// Each replaces the usual headers of its name. An empty value only removes them.
    headers: Vec<(&'static str, String)>,
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        let http =
            reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        let http = http.build().unwrap();
        Self { address, http, revision: MODERN, capabilities: json!({}), headers: Vec::new() }
    }

    pub fn speaking(&self, revision: &'static str) -> Self {
        Self { revision, ..self.clone() }
    }

    pub fn capable(&self, capabilities: Value) -> Self {
        Self { capabilities, ..self.clone() }
    }

    pub fn token(&self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.into()));
        client
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Response {
        self.rpc("tools/call", json!({ "name": name, "arguments": arguments })).await
    }

    pub async fn list(&self, method: &str) -> Value {
        self.rpc(method, json!({})).await.result()
    }

    pub async fn rpc(&self, method: &str, params: Value) -> Response {
        Response::of(self.request(method, params)).await
    }

    /// A request whose response is an event stream.
    pub async fn events(&self, method: &str, params: Value) -> Events {
        let response = self.request(method, params).send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Events { response, unread: String::new() }
    }

    /// Posts `body` as it is, with no header that mirrors it.
    pub async fn post(&self, body: impl Into<reqwest::Body>) -> Response {
        Response::of(self.build(Method::POST, "/mcp", Vec::new()).body(body)).await
    }

    pub async fn fetch(&self, method: Method, path: &str) -> Response {
        Response::of(self.build(method, path, Vec::new())).await
    }

    /// A connection on which the head of a POST has been sent.
    pub async fn begin_post(&self, mirrored: Vec<(&'static str, String)>) -> TcpStream {
        let mut head = format!("POST /mcp HTTP/1.1\r\nhost: {}\r\n", self.address);
        for (name, value) in self.all_headers(mirrored) {
            head += &format!("{name}: {value}\r\n");
        }
        let mut socket = TcpStream::connect(self.address).await.unwrap();
        socket.write_all((head + "\r\n").as_bytes()).await.unwrap();
        socket
    }

    /// A connection on which a whole request has been sent.
    pub async fn begin(&self, method: &str, params: Value) -> TcpStream {
        let mut headers = self.mirrored(method, &params);
        let body = message(self.revision, &self.capabilities, method, params).to_string();
        headers.push(("content-length", body.len().to_string()));
        let mut socket = self.begin_post(headers).await;
        socket.write_all(body.as_bytes()).await.unwrap();
        socket
    }

    fn request(&self, method: &str, params: Value) -> RequestBuilder {
        let request = self.build(Method::POST, "/mcp", self.mirrored(method, &params));
        request.body(message(self.revision, &self.capabilities, method, params).to_string())
    }

    fn mirrored(&self, method: &str, params: &Value) -> Vec<(&'static str, String)> {
        let name = ["name", "uri", "taskId"].iter().find_map(|key| params[key].as_str());
        let headers = [("mcp-method", method), ("mcp-name", name.unwrap_or_default())];
        let headers = headers.into_iter().filter(|_| !OLDER.contains(&self.revision));
        headers.map(|(name, value)| (name, value.into())).collect()
    }

    fn build(
        &self,
        method: Method,
        path: &str,
        more: Vec<(&'static str, String)>,
    ) -> RequestBuilder {
        let request = self.http.request(method, format!("http://{}{path}", self.address));
        let headers = self.all_headers(more).into_iter();
        headers.fold(request, |request, (name, value)| request.header(name, value))
    }

    fn all_headers(&self, mut headers: Vec<(&'static str, String)>) -> Vec<(&'static str, String)> {
        let usual = [
            ("authorization", "Bearer alice,read,write"),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            (
                "mcp-protocol-version",
                if self.revision == "2025-03-26" { "" } else { self.revision },
            ),
        ];
        headers.extend(usual.map(|(name, value)| (name, value.into())));
        headers.retain(|(name, _)| self.headers.iter().all(|(replaced, _)| replaced != name));
        headers.extend(self.headers.clone());
        headers.retain(|(_, value)| !value.is_empty());
        headers
    }
}

/// A request with the id 1, and the `_meta` that its revision needs.
pub fn message(revision: &str, capabilities: &Value, method: &str, mut params: Value) -> Value {
    if !OLDER.contains(&revision) {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
    }
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Response {
    async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// Empty if there is no such header.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        assert!(self.status == 200 && self.json["result"].is_object(), "{self:?}");
        self.json["result"].clone()
    }

    /// The structured content of a call that succeeded.
    #[track_caller]
    pub fn output(&self) -> Value {
        assert_eq!(self.result()["isError"], Value::Null, "{}", self.text);
        self.result()["structuredContent"].take()
    }

    /// The structured content of a tool error.
    #[track_caller]
    pub fn failure(&self) -> Value {
        assert_eq!(self.result()["isError"], true, "{}", self.text);
        self.result()["structuredContent"].take()
    }

    /// The HTTP status and the code of a JSON-RPC error.
    #[track_caller]
    pub fn refusal(&self) -> (u16, i64) {
        let Some(code) = self.json["error"]["code"].as_i64() else { panic!("{self:?}") };
        (self.status, code)
    }
}

pub struct Events {
    response: reqwest::Response,
    unread: String,
}

impl Events {
    /// The next message, or null at the end of the stream.
    pub async fn next(&mut self) -> Value {
        loop {
            if let Some(end) = self.unread.find("\n\n") {
                let event: String = self.unread.drain(..end + 2).collect();
                let Some(data) = event.strip_prefix("data:") else { continue };
                return serde_json::from_str(data).unwrap();
            }
            let Some(chunk) = self.response.chunk().await.unwrap() else { return Value::Null };
            self.unread += std::str::from_utf8(&chunk).unwrap();
        }
    }
}

/// One member of each item of a list.
#[track_caller]
pub fn each<'v>(list: &'v Value, member: &str) -> Vec<&'v Value> {
    list.as_array().unwrap().iter().map(|item| &item[member]).collect()
}
