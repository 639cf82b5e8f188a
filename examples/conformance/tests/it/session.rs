//! An rmcp client, connected to a server process of its own.

use std::process::Stdio;

use anyhow::{Context, Result};
use rmcp::{
    ClientHandler, ErrorData, RoleClient,
    model::{
        CallToolRequestParams, ClientConfig, ElicitRequestParams, ElicitResult,
        ProgressNotificationParam,
    },
    service::{
        ClientLifecycleMode, ClientServiceExt, NotificationContext, RequestContext, RunningService,
    },
    transport::StreamableHttpClientTransport,
};
use serde::Serialize;
use serde_json::{Value, from_value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::mpsc,
};

pub const MODERN: &str = "2026-07-28";

#[derive(Clone, Copy, Debug)]
pub enum Transport {
    Http,
    Stdio,
}

pub struct Session {
    pub client: RunningService<RoleClient, Person>,
    pub progress: mpsc::UnboundedReceiver<f64>,
    _server: Child,
}

impl Session {
    /// Connects, and checks that `revision` is what was agreed.
    pub async fn open(revision: &str, transport: Transport, capabilities: Value) -> Result<Self> {
        let (reports, progress) = mpsc::unbounded_channel();
        let config = from_value(json!({
            "protocolVersion": revision,
            "capabilities": capabilities,
            "clientInfo": { "name": "rmcp", "version": "0" },
        }))?;
        let person = Person { config, reports };
        let lifecycle = match revision {
            MODERN => {
                ClientLifecycleMode::Discover { preferred_versions: from_value(json!([MODERN]))? }
            }
            _ => ClientLifecycleMode::Initialize,
        };
        let mut server = Command::new(env!("CARGO_BIN_EXE_toolcast-conformance"))
            .arg(match transport {
                Transport::Http => "--listen=127.0.0.1:0",
                Transport::Stdio => "--stdio",
            })
            .arg("--log=warn")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let pipes = server.stdout.take().zip(server.stdin.take()).context("no pipes")?;
        let client = match transport {
            Transport::Stdio => person.serve_with_lifecycle(pipes, lifecycle).await?,
            Transport::Http => {
                let mut banner = BufReader::new(pipes.0).lines();
                let endpoint = loop {
                    let line = banner.next_line().await?.context("the server did not start")?;
                    if let Some(url) = line.trim().strip_prefix("Endpoint") {
                        break StreamableHttpClientTransport::from_uri(url.trim());
                    }
                };
                person.serve_with_lifecycle(endpoint, lifecycle).await?
            }
        };
        assert_eq!(client.peer_info().context("no server")?.protocol_version.as_str(), revision);
        Ok(Self { client, progress, _server: server })
    }

    /// A tool's result, as rmcp has understood it.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        Ok(understood(self.client.call_tool(request(tool, arguments)?).await?))
    }
}

pub fn request(tool: &str, arguments: Value) -> Result<CallToolRequestParams> {
    Ok(from_value(json!({ "name": tool, "arguments": arguments }))?)
}

pub fn understood(message: impl Serialize) -> Value {
    json!(message)
}

/// Gives a name when asked, and agrees to demote only Pluto.
pub struct Person {
    config: ClientConfig,
    reports: mpsc::UnboundedSender<f64>,
}

impl ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let answer = match understood(request)["message"].as_str() {
            Some("What is your name?") => {
                json!({ "action": "accept", "content": { "name": "tester" } })
            }
            Some("Demote Pluto?") => json!({ "action": "accept", "content": {} }),
            _ => json!({ "action": "decline" }),
        };
        Ok(from_value(answer).expect("an elicitation result"))
    }

    async fn on_progress(
        &self,
        report: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        _ = self.reports.send(report.progress);
    }
}
