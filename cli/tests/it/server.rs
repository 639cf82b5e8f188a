//! A server process on a free loopback port.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use reqwest::{Client, Response};
use serde_json::{Value, json};

pub struct Server {
    process: Child,
    url: String,
    client: Client,
}

impl Server {
    /// Runs a `serve` command, and returns once its banner has named the endpoint.
    pub fn start(mut command: Command) -> Self {
        command.args(["--listen", "127.0.0.1:0", "--log", "error"]).stdout(Stdio::piped());
        let process = command.env("SHOP_API_TOKEN", "upstream-secret").spawn().unwrap();
        let client = Client::builder().no_proxy().build().unwrap();
        let mut server = Self { process, url: String::new(), client };
        let mut lines = BufReader::new(server.process.stdout.as_mut().unwrap()).lines();
        let endpoint =
            lines.find_map(|line| Some(line.ok()?.split_once("Endpoint")?.1.trim().to_owned()));
        server.url = endpoint.expect("the server ended").strip_suffix("/mcp").unwrap().into();
        server
    }

    pub async fn get(&self, path: &str) -> String {
        let response = self.client.get(format!("{}{path}", self.url)).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    }

    pub async fn post(&self, token: &str, method: &str, params: Value) -> Response {
        let request = self.client.post(format!("{}/mcp", self.url)).bearer_auth(token.trim());
        let request = request
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2025-11-25")
            .header("cookie", "session=of-the-caller");
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        request.json(&message).send().await.unwrap()
    }

    /// A tool's structured answer.
    pub async fn call(&self, token: &str, tool: &str, arguments: Value) -> Value {
        let response =
            self.post(token, "tools/call", json!({ "name": tool, "arguments": arguments })).await;
        let reply: Value = response.error_for_status().unwrap().json().await.unwrap();
        reply["result"]["structuredContent"].clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
