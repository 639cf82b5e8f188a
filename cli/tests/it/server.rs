//! A server process on a free loopback port.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

use reqwest::{Client, Response};
use serde_json::{Value, json};

pub struct Server {
    process: Child,
    url: String,
    client: Client,
    /// The lines of its standard error, if that is piped.
    log: Receiver<String>,
}

impl Server {
    /// Runs a `serve` command, and returns once its banner has named the endpoint.
    pub fn start(mut command: Command) -> Self {
        command.args(["--listen", "127.0.0.1:0"]);
        Self::spawn(command)
    }

    /// The same for a command that has its own address.
    pub fn spawn(mut command: Command) -> Self {
        command.args(["--log", "error"]).stdout(Stdio::piped());
        let mut process = command.env("SHOP_API_TOKEN", "upstream-secret").spawn().unwrap();
        let (sender, log) = channel();
        if let Some(stderr) = process.stderr.take() {
            let mut lines = BufReader::new(stderr).lines().map_while(Result::ok);
            thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        }
        let client = Client::builder().no_proxy().build().unwrap();
        let mut server = Self { process, url: String::new(), client, log };
        let mut lines = BufReader::new(server.process.stdout.as_mut().unwrap()).lines();
        let endpoint =
            lines.find_map(|line| Some(line.ok()?.split_once("Endpoint")?.1.trim().to_owned()));
        server.url = endpoint.expect("the server ended").strip_suffix("/mcp").unwrap().into();
        server
    }

    /// What it writes to standard error, up to the next line that holds `end`.
    pub fn log_until(&self, end: &str) -> String {
        let mut log = String::new();
        while !log.contains(end) {
            // Only so that a failure ends.
            let line = self.log.recv_timeout(Duration::from_secs(60));
            log += &(line.unwrap_or_else(|_| panic!("no `{end}` in:\n{log}")) + "\n");
        }
        log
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
