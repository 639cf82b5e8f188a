//! `ironfang rig connect`.

use std::{env::consts, io::Write, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ironfang_generated::types::ConnectorClient;
use reqwest::{Client, StatusCode, Upgraded, redirect};
use tokio_tungstenite::tungstenite::{handshake::client::generate_key, protocol::Role};
use toolcast_platform::cli::Usage;
use toolcast_runtime::Uuid;
use url::{Host, Url};

use super::{
    frames::{FromConnector, FromGateway, HEARTBEAT, Outcome, Socket},
    target::Target,
};

const TOKEN: &str = "IRONFANG_CONNECT_TOKEN";
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// About ten minutes' worth.
const MAX_ATTEMPTS: u32 = 125;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Forward a run's callbacks to this machine, with the token in IRONFANG_CONNECT_TOKEN
    Connect {
        /// The `gateway_url` that rig.connector.prepare gave
        #[arg(long, value_name = "URL", env = "IRONFANG_CONNECT_GATEWAY", value_parser = gateway)]
        gateway: Url,
        /// Where to send a route's callbacks; nothing is sent anywhere else
        #[arg(long = "route", value_name = "LABEL=URL", required = true)]
        routes: Vec<Target>,
    },
}

/// The HTTP address at which the WebSocket starts.
fn gateway(text: &str) -> Result<Url, &'static str> {
    let url = text.strip_prefix("ws").and_then(|rest| Url::parse(&format!("http{rest}")).ok());
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("expected a ws:// or wss:// URL")
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Connect { gateway, routes: targets } = self;
        let token = std::env::var(TOKEN).map_err(|_| {
            Usage(format!("set {TOKEN} to the token that rig.connector.prepare gave"))
        })?;
        for (index, Target { label, .. }) in targets.iter().enumerate() {
            ensure!(
                targets[..index].iter().all(|it| it.label != *label),
                Usage(format!("the route `{label}` is given twice"))
            );
        }
        let is_local = match gateway.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        if gateway.scheme() == "http" && !is_local {
            say("Warning: the token and callbacks will cross the network unencrypted");
        }
        // A redirect or a proxy would be somewhere that the command line did not name.
        let http = Client::builder().no_proxy().redirect(redirect::Policy::none());
        let http = http.pool_max_idle_per_host(0).build()?;
        Connector { http, gateway, targets, token: token.trim().into(), failures: None, last: None }
            .run()
            .await
    }
}

struct Connector {
    http: Client,
    gateway: Url,
    targets: Vec<Target>,
    token: String,
    /// Connections that have failed since the last that worked, once one has.
    failures: Option<u32>,
    /// The latest answer. If it was lost on its way, the target is not called a second time.
    last: Option<(Uuid, Outcome)>,
}

impl Connector {
    async fn run(mut self) -> Result<()> {
        loop {
            let error = match self.converse().await {
                Ok(None) => {
                    say("The run has ended");
                    return Ok(());
                }
                Ok(Some(refusal)) => bail!("the gateway refused: {refusal}"),
                Err(error) => error,
            };
            let Some(failures) = self.failures.filter(|failures| *failures < MAX_ATTEMPTS) else {
                return Err(error).context("cannot reach the gateway");
            };
            if failures == 0 {
                say(&format!("Reconnecting: {}", error.root_cause()));
            }
            self.failures = Some(failures + 1);
            tokio::time::sleep(LONGEST_PAUSE.min(FIRST_PAUSE * (1 << failures.min(5)))).await;
        }
    }

    /// Serves one connection until the run ends, or until the gateway refuses and says why.
    async fn converse(&mut self) -> Result<Option<String>> {
        let mut socket = tokio::time::timeout(HEARTBEAT, self.dial()).await??;
        let [version, os, arch] =
            [env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH].map(String::from);
        let routes = self.targets.iter().map(|target| target.label.clone()).collect();
        let client = ConnectorClient { version, os, arch };
        socket.send(FromConnector::Hello { token: self.token.clone(), routes, client }).await?;
        loop {
            match socket.receive().await? {
                FromGateway::RunEnded => return Ok(None),
                FromGateway::Refused { message } => return Ok(Some(message)),
                FromGateway::Ping => socket.send(FromConnector::Pong).await?,
                FromGateway::Welcome { session, routes } => {
                    (self.token, self.failures) = (session, Some(0));
                    say(&format!("Connected, for {}", routes.join(", ")));
                }
                FromGateway::Deliver { delivery_id, route, request } => {
                    let target = self.targets.iter().find(|target| target.label == route);
                    let target =
                        target.ok_or_else(|| anyhow!("the gateway sent an unknown route"))?;
                    let outcome = match self.last.take() {
                        Some((id, outcome)) if id == delivery_id => outcome,
                        _ => target.forward(&self.http, request).await,
                    };
                    let result = outcome.status.map(|it| it.to_string()).or(outcome.error.clone());
                    say(&format!("{route}: {}", result.unwrap_or_default()));
                    self.last = Some((delivery_id, outcome.clone()));
                    socket.send(FromConnector::Answer { delivery_id, outcome }).await?;
                }
            }
        }
    }

    async fn dial(&self) -> Result<Socket<Upgraded>> {
        let request = self.http.get(self.gateway.clone()).header("connection", "upgrade");
        let request = request.header("upgrade", "websocket").header("sec-websocket-version", "13");
        let response = request.header("sec-websocket-key", generate_key()).send().await?;
        let status = response.status();
        ensure!(status == StatusCode::SWITCHING_PROTOCOLS, "it answered {status}");
        Ok(Socket::new(response.upgrade().await?, Role::Client).await)
    }
}

fn say(line: &str) {
    // A closed standard output is no reason to stop forwarding.
    _ = writeln!(std::io::stdout(), "{line}");
}
