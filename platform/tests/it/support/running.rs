//! A server on loopback.

use std::{net::SocketAddr, sync::Arc};

use clap::Parser;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::{sync::oneshot, task::JoinHandle};
use toolcast_platform::{Listening, ServeOptions};

use super::{Mock, Reply, Store, shop};

pub struct Running {
    pub store: Store,
    /// The public URL.
    pub url: String,
    pub owner_link: Option<String>,
    /// The API behind the `job` tools.
    pub upstream: Mock,
    pub holds: Arc<shop::Holds>,
    metrics_address: Option<SocketAddr>,
    address: SocketAddr,
    http: reqwest::Client,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    options: ServeOptions,
}

impl Running {
    pub async fn start(store: &Store, options: &str) -> Self {
        Self::try_start(store, options).await.unwrap()
    }

    /// Why a server with these options does not start.
    pub async fn refusal(store: &Store, options: &str) -> String {
        format!("{:#}", Self::try_start(store, options).await.err().expect("it started"))
    }

    async fn try_start(store: &Store, options: &str) -> anyhow::Result<Self> {
        let mut arguments = store.arguments(&format!("--listen 127.0.0.1:0 {options}"));
        arguments.extend(store.database_url.iter().map(|url| format!("--database-url={url}")));
        let mut options = Line::try_parse_from(arguments)?.options;
        options.store.parts = store.parts;
        let upstream = Mock::http().await;
        let (builder, holds) = shop::builder(&upstream.url);
        let listening = Listening::start(builder, &options, store.clock()).await?;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let (stop, stopped) = oneshot::channel();
        Ok(Self {
            store: store.clone(),
            url: listening.server.public_url().to_string(),
            owner_link: listening.owner_link.clone(),
            upstream,
            holds,
            metrics_address: listening.metrics_address(),
            address: listening.address,
            http: http.redirect(reqwest::redirect::Policy::none()).build()?,
            stop,
            serving: tokio::spawn(listening.run(async { _ = stopped.await })),
        })
    }

    pub async fn stop(self) {
        self.stop.send(()).unwrap();
        self.serving.await.unwrap();
    }

    /// A request for a path, or for a URL under the public one, sent on as a proxy would.
    pub fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let path = target.strip_prefix(&self.url).unwrap_or(target);
        assert!(path.starts_with('/'), "{target} is not under {}", self.url);
        self.http.request(method, format!("http://{}{path}", self.address))
    }

    pub async fn get(&self, target: &str) -> Reply {
        Reply::to(self.request(Method::GET, target)).await
    }

    pub async fn metrics(&self) -> String {
        let url = format!("http://{}/metrics", self.metrics_address.unwrap());
        self.http.get(url).send().await.unwrap().text().await.unwrap()
    }

    pub async fn rpc(&self, token: &str, method: &str, params: Value) -> Reply {
        let request = self.request(Method::POST, "/mcp").bearer_auth(token);
        let request = request.header("mcp-protocol-version", "2025-11-25");
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        Reply::to(request.header("accept", "application/json").json(&message)).await
    }

    pub async fn call(&self, token: &str, tool: &str) -> Reply {
        self.rpc(token, "tools/call", json!({ "name": tool })).await
    }

    /// The caller that a handler is given for `token`.
    pub async fn caller(&self, token: &str) -> Value {
        self.call(token, "me").await.expect("200 ok").json["result"]["structuredContent"].take()
    }

    /// Starts a job that stays queued, and gives the parameters that name its task.
    pub async fn task(&self, token: &str) -> Value {
        for path in ["/jobs", "/jobs/j1"] {
            self.upstream.serve(path, &json!({ "id": "j1", "status": "queued" }));
        }
        let started = self.rpc(token, "tools/call", json!({ "name": "job.start", "task": {} }));
        json!({ "taskId": started.await.expect("200 ok").json["result"]["task"]["taskId"] })
    }
}
