//! The two sockets that the application under test talks to.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use toolcast_platform::{Platform, cli::Usage};
use toolcast_runtime::PublicUrl;
use url::Url;

use super::{Rig, sql::sql};

const MAX_CONNECTIONS: usize = 256;
const MAX_REFUSED: usize = 32;
/// How long open connections have once the server is stopping. An idle one takes all of it.
const GRACE: Duration = Duration::from_secs(3);

/// Rig's part of the server's settings.
#[derive(clap::Args)]
#[group(id = "rig")]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Where Rig takes callbacks, mock requests and connectors; port 0 finds a port and keeps it
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    rig_http_listen: SocketAddr,
    /// The URL at which senders reach that address [default: from --rig-http-listen]
    #[arg(long, value_name = "URL")]
    rig_http_url: Option<PublicUrl>,
    /// Where Rig takes mail; port 0 finds a port and keeps it
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    rig_smtp_listen: SocketAddr,
    /// Where senders reach that address [default: from --rig-smtp-listen]
    #[arg(long, value_name = "HOST:PORT", value_parser = host_and_port)]
    rig_smtp_server: Option<String>,
    /// The domain of Rig's inboxes
    #[arg(long, value_name = "DOMAIN", default_value = "inbox.rig.test", value_parser = domain)]
    rig_mail_domain: String,
}

fn domain(text: &str) -> Result<String, &'static str> {
    match url::Host::parse(text) {
        Ok(url::Host::Domain(domain)) => Ok(domain),
        _ => Err("expected a domain, such as inbox.example.com"),
    }
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if url::Host::parse(host).is_ok() && port.parse::<u16>().is_ok() => {
            Ok(text.into())
        }
        _ => Err("expected a host and a port, such as mail.example.com:25"),
    }
}

/// How senders are told to reach the listeners.
pub struct Addresses {
    pub http: String,
    pub smtp: String,
    pub mail_domain: String,
}

pub struct Listeners {
    pub http: TcpListener,
    pub smtp: TcpListener,
    pub addresses: Addresses,
}

impl Listeners {
    pub async fn bind(platform: &Platform, settings: &Settings) -> Result<Self> {
        let http = bind(platform, "http", settings.rig_http_listen).await?;
        let smtp = bind(platform, "smtp", settings.rig_smtp_listen).await?;
        let sign_in = Url::parse(platform.url.as_str())?;
        let (http_at, smtp_at) = (reachable(&http)?, reachable(&smtp)?);
        // Browsers share cookies between the ports of one host, so mocks get another host.
        let url = match &settings.rig_http_url {
            Some(url) if Url::parse(url.as_str())?.host() == sign_in.host() => {
                bail!(Usage("--rig-http-url needs another host than --public-url".into()))
            }
            Some(url) => url.to_string(),
            None if http_at.ip() == Ipv4Addr::LOCALHOST
                && sign_in.host_str() == Some("127.0.0.1") =>
            {
                format!("http://localhost:{}", http_at.port())
            }
            None => format!("http://{http_at}"),
        };
        let addresses = Addresses {
            http: url,
            smtp: settings.rig_smtp_server.clone().unwrap_or_else(|| smtp_at.to_string()),
            mail_domain: settings.rig_mail_domain.clone(),
        };
        Ok(Self { http, smtp, addresses })
    }
}

/// With port 0, the store's usual port is tried first, so that a run's addresses outlive a restart.
async fn bind(platform: &Platform, name: &str, address: SocketAddr) -> Result<TcpListener> {
    let usual = sql("SELECT record FROM rig_listeners WHERE name = $1").text(name);
    let usual = usual.one(&mut *platform.store.pool().acquire().await?).await;
    if let (0, Some(port)) = (address.port(), usual.map_err(|error| anyhow!("{error:?}"))?) {
        match TcpListener::bind((address.ip(), port)).await {
            Ok(listener) => return Ok(listener),
            Err(_) => tracing::warn!("Rig's usual {name} port, {port}, is taken; using another"),
        }
    }
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; choose another address with --rig-{name}-listen")
    })?;
    if address.port() == 0 {
        let mut transaction = platform.store.begin().await?;
        let keep = sql("INSERT INTO rig_listeners VALUES ($1, $2) ON CONFLICT DO NOTHING");
        let keep = keep.text(name).text(listener.local_addr()?.port());
        keep.run(&mut transaction).await.map_err(|error| anyhow!("{error:?}"))?;
        transaction.commit().await?;
    }
    Ok(listener)
}

fn reachable(listener: &TcpListener) -> Result<SocketAddr> {
    let mut address = listener.local_addr()?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(address)
}

/// Gives each connection to `converse`, or `busy` to one past the limit. They all end soon after the server is told to stop.
pub(super) async fn serve<F>(
    listener: TcpListener,
    rig: Rig,
    converse: fn(Rig, TcpStream) -> F,
    busy: &'static str,
) where
    F: Future<Output = std::io::Result<()>> + Send + 'static,
{
    let (mut connections, mut shutdown) = (JoinSet::new(), rig.platform.store.shutdown());
    let mut refused = JoinSet::new();
    loop {
        tokio::select! {
            () = shutdown.begun() => break,
            Some(_) = connections.join_next() => {}
            Some(_) = refused.join_next() => {}
            accepted = listener.accept(), if refused.len() < MAX_REFUSED => match accepted {
                Ok((stream, _)) if connections.len() >= MAX_CONNECTIONS => {
                    refused.spawn(tokio::time::timeout(GRACE, refuse(stream, busy)));
                }
                Ok((stream, _)) => {
                    _ = stream.set_nodelay(true);
                    connections.spawn(converse(rig.clone(), stream));
                }
                // Out of descriptors, most likely, which trying again at once would not cure.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
        }
    }
    drop(listener);
    let ended = async { while connections.join_next().await.is_some() {} };
    _ = tokio::time::timeout(GRACE, ended).await;
}

/// Reads on afterwards, since closing with bytes unread could reset the connection before `busy` is read.
async fn refuse(mut stream: TcpStream, busy: &str) -> std::io::Result<u64> {
    stream.write_all(busy.as_bytes()).await?;
    stream.shutdown().await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}
