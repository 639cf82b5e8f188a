//! The servers under test, and what they share: the upstream and the tool definitions.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    case::{Case, Revision},
    client, data,
    load::{self, Exchange, Sample},
    process::{self, ANY_PORT, Process},
};

const TOOLS: usize = 50;
/// Calls a minute: counted, and never reached.
const RATE_LIMIT: &str = "1000000000";

/// A server under test.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Server {
    /// rmcp, tuned
    Rmcp,
    /// toolcast with tokens, validation and limits, and no log
    Toolcast,
    /// The same with the default call record
    Recording,
    /// The same as toolcast with 1,234 tools, for the small call only
    Wide,
    /// Bare axum, which reads the request and sends the right answer from memory
    Floor,
}

impl Server {
    /// Its name in the table.
    pub fn title(self) -> &'static str {
        match self {
            Self::Rmcp => "rmcp",
            Self::Toolcast => "**toolcast**",
            Self::Recording => "toolcast, call record on",
            Self::Wide => "toolcast, 1,234 tools",
            Self::Floor => "axum, fixed reply",
        }
    }

    /// Whether it is measured on a case.
    pub fn takes(self, case: Case) -> bool {
        self != Self::Wide || case == Case::Small
    }
}

/// Starts servers that differ in nothing but what is being compared.
pub struct Lab {
    upstream: Process,
    tools: Value,
    programs: PathBuf,
    core: Option<usize>,
    folder: TempDir,
}

/// A fresh server that has given the right answer once.
pub struct Checked {
    /// The request, and that answer.
    pub exchange: Exchange,
    process: Process,
}

impl Lab {
    /// `programs` is the folder of this crate's binaries. Servers will run on `core`, if given.
    pub async fn open(programs: &Path, core: Option<usize>) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut upstream = process::command(&programs.join("bench-axum"), None);
        upstream.arg(format!("/orders/{}", data::ORDER_ID));
        let upstream = Process::start(upstream.arg(save(&folder, &data::order())?)).await?;
        let mut lab =
            Self { upstream, tools: Value::Null, programs: programs.into(), core, folder };

        // The peer serves the definitions that toolcast publishes, so the lists cannot drift apart.
        let (server, token) = lab.start_toolcast(Server::Toolcast).await?;
        let request = Case::List.request(Revision::Latest, server.address, Some(&token));
        let tools = client::tools(&client::ask(server.address, &request).await?)?;
        server.stop().await?;
        ensure!(tools.len() == TOOLS, "toolcast lists {} tools, not {TOOLS}", tools.len());
        lab.tools = tools.into();
        Ok(lab)
    }

    /// Starts a server, and checks its answer to a case.
    pub async fn check(&self, server: Server, case: Case, revision: Revision) -> Result<Checked> {
        let expected = case.result(&self.tools);
        let (process, token) = match server {
            Server::Rmcp => {
                let mut command = self.command("bench-rmcp");
                command.arg(save(&self.folder, &self.tools)?).arg(self.upstream_url());
                (Process::start(&mut command).await?, None)
            }
            Server::Floor => {
                let reply = json!({ "jsonrpc": "2.0", "id": 1, "result": expected });
                let mut command = self.command("bench-axum");
                (Process::start(command.arg("/mcp").arg(save(&self.folder, &reply)?)).await?, None)
            }
            Server::Toolcast | Server::Recording | Server::Wide => {
                let (process, token) = self.start_toolcast(server).await?;
                (process, Some(token))
            }
        };
        let address = process.address;
        let request = case.request(revision, address, token.as_deref());
        let answer = client::ask(address, &request).await?;
        client::check(&answer, &expected)?;
        Ok(Checked { exchange: Exchange { address, request, answer }, process })
    }

    async fn start_toolcast(&self, server: Server) -> Result<(Process, String)> {
        let data_dir = self.folder.path().join("data");
        let mut command = self.command("bench-toolcast");
        command.args(["serve", "--listen", ANY_PORT, "--rate-limit", RATE_LIMIT]);
        command.args(["--upstream-url", &self.upstream_url()]).arg("--data-dir").arg(&data_dir);
        match server {
            Server::Recording => command.stderr(fs::File::create(self.folder.path().join("log"))?),
            _ => command.args(["--log", "off"]),
        };
        command.envs((server == Server::Wide).then_some(("WIDE_CATALOG", "1")));
        let process = Process::start(&mut command).await?;
        Ok((process, process::token(&self.programs.join("bench-toolcast"), &data_dir).await?))
    }

    fn command(&self, program: &str) -> tokio::process::Command {
        let mut command = process::command(&self.programs.join(program), self.core);
        // toolcast turns mimalloc's huge pages off to stay small. The others keep its quicker default.
        command.envs((program != "bench-toolcast").then_some(("MIMALLOC_ALLOW_THP", "1")));
        command
    }

    fn upstream_url(&self) -> String {
        format!("http://{}", self.upstream.address)
    }
}

impl Checked {
    /// Loads the server for `duration`, and then ends it.
    pub async fn measure(self, duration: Duration) -> Result<Sample> {
        let sample = load::measure(self.exchange, self.process.pid, duration).await;
        self.process.stop().await?;
        sample
    }
}

/// Writes JSON for the next server, which has read it by the time that it listens.
fn save(folder: &TempDir, json: &Value) -> Result<PathBuf> {
    let path = folder.path().join("input.json");
    fs::write(&path, json.to_string())?;
    Ok(path)
}
