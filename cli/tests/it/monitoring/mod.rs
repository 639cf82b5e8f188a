//! What a server tells its operator.

mod health;
mod log;
mod metrics;
mod traces;

use std::{
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
};

use axum::{
    Json, Router,
    body::Bytes,
    http::{HeaderMap, Uri},
};
use reqwest::{Client, Response};
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::mpsc::{UnboundedReceiver, unbounded_channel},
};

use crate::project::Project;

const CATALOG: &str = "
catalog: 1
server: { name: shop, version: 3.1.4 }
scopes: { read: Read., write: Write. }
products:
  shop:
    prefix: false
    scope: read
    upstream: { url: 'PEER', auth: { token_url: 'PEER/token', client_id: shop, env: API_SECRET } }
    tools:
      look: { description: Look., http: 'GET /look{?text}', input: { text?: string } }
      save: { description: Save., http: POST /save, scope: write }
";

type Headers<'a> = &'a [(&'a str, &'a str)];

/// An upstream, its token endpoint and a collector of traces, all in one.
struct Peer {
    url: String,
    requests: UnboundedReceiver<(Uri, HeaderMap, Bytes)>,
}

impl Peer {
    async fn start() -> Self {
        let (sender, requests) = unbounded_channel();
        let answer = async move |uri: Uri, headers: HeaderMap, body: Bytes| {
            _ = sender.send((uri, headers, body));
            Json(json!({ "access_token": "confidential" }))
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { url, requests }
    }

    /// `toolcast serve` in front of this peer, with JSON lines.
    fn serve(&self, project: &Project, words: &str) -> Command {
        project.write("catalog.yaml", CATALOG.replace("PEER", &self.url));
        project.command(env!("CARGO_BIN_EXE_toolcast"), &format!("serve --log-format json {words}"))
    }
}

/// A server whose log nobody reads until it is asked to stop.
struct Watched {
    process: Child,
    url: String,
    /// The banner's `Metrics` row.
    metrics: Option<String>,
    token: String,
    client: Client,
}

impl Watched {
    fn start(mut command: Command, variables: Headers) -> Self {
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env_clear().env("API_SECRET", "confidential").envs(variables.iter().copied());
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let banner = lines.find(|line| line.as_ref().unwrap().contains("/mcp"));
        let banner = banner.expect("the server ended").unwrap();
        let in_text = |_| json!({ "endpoint": banner.split_whitespace().last() });
        let banner: Value = serde_json::from_str(&banner).unwrap_or_else(in_text);
        Self {
            process,
            url: banner["endpoint"].as_str().unwrap().strip_suffix("/mcp").unwrap().into(),
            metrics: banner["metrics"].as_str().map(String::from),
            token: String::new(),
            client: Client::builder().no_proxy().build().unwrap(),
        }
    }

    async fn get(&self, path: &str) -> Response {
        self.client.get(format!("{}{path}", self.url)).send().await.unwrap()
    }

    async fn scrape(&self) -> String {
        let response = self.client.get(self.metrics.as_ref().unwrap()).send().await.unwrap();
        response.error_for_status().unwrap().text().await.unwrap()
    }

    async fn call(&self, params: Value, headers: Headers<'_>) -> Response {
        let request = self.client.post(format!("{}/mcp", self.url)).bearer_auth(self.token.trim());
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let message =
            json!({ "jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params });
        request.header("mcp-protocol-version", "2025-11-25").json(&message).send().await.unwrap()
    }

    fn terminate(&self) {
        let kill = format!("kill {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Stops it cleanly, and gives its log.
    async fn stop(mut self) -> String {
        self.terminate();
        let wait = move || {
            let mut log = String::new();
            self.process.stderr.take().unwrap().read_to_string(&mut log).unwrap();
            assert!(self.process.wait().unwrap().success(), "{log}");
            drop(self);
            log
        };
        tokio::task::spawn_blocking(wait).await.unwrap()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn json_lines(log: &str) -> Vec<Value> {
    log.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}")))
        .collect()
}

/// The value of a sample in Prometheus's text form.
fn sample(page: &str, series: &str) -> Option<f64> {
    page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}
