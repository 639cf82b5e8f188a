//! A server's settings.

use std::{
    net::{IpAddr, SocketAddr},
    num::NonZeroUsize,
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use ipnet::IpNet;
use toolcast_runtime::{Duration, PublicUrl};

use crate::{
    access::{DelegationLimits, OutsideOptions},
    cli::{SETTINGS, Usage},
    monitor::MonitorOptions,
    policy::Limits,
    store::StoreOptions,
};

/// Those that the driver knows. It would ignore any other, such as a misspelt `sslmode`, and log its value.
const DATABASE_PARAMETERS: &str = "application_name dbname host hostaddr options password port \
    sslcert sslkey sslmode sslrootcert statement-cache-capacity user";

/// How to run a server.
#[derive(Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct ServeOptions {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    pub listen: SocketAddr,
    /// The URL at which clients reach the server, without /mcp [default: from --listen]
    #[arg(long, value_name = "URL", value_parser = PublicUrl::of_server)]
    pub public_url: Option<PublicUrl>,
    /// Where its data is.
    #[command(flatten)]
    pub store: StoreOptions,
    /// Serve one client on standard input and output, with every scope
    #[arg(long)]
    pub stdio: bool,
    /// Require no token; only on loopback
    #[arg(long)]
    pub no_auth: bool,
    /// Send every HTTP binding to this base URL
    #[arg(long, value_name = "URL")]
    pub upstream_url: Option<PublicUrl>,
    /// Let requests that strangers cause reach this private range
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = range)]
    pub allow_egress: Vec<IpNet>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub extra_ca: Option<PathBuf>,
    /// Let pages of this web origin call the endpoint
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    pub allow_origin: Vec<PublicUrl>,
    /// Believe X-Forwarded-For from proxies in this range, when throttling sign-ins and registrations
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = range)]
    pub trusted_proxy: Vec<IpNet>,
    /// Connections served at once [default: 10000, or as many as the limit on open files allows]
    #[arg(long, value_name = "N")]
    pub max_connections: Option<NonZeroUsize>,
    /// How long to go on serving after a stop signal, while /readyz turns a load balancer away
    #[arg(long, value_name = "DURATION", default_value = "0s")]
    pub stop_delay: Duration,
    #[command(flatten)]
    pub(crate) monitor: MonitorOptions,
    /// How long a client's access token works before it is refreshed
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = crate::token::life_secs)]
    #[arg(conflicts_with = "issuer")]
    pub access_token_ttl: i64,
    #[command(flatten)]
    pub(crate) limits: Limits,
    #[command(flatten)]
    pub(crate) delegation: DelegationLimits,
    #[command(flatten)]
    pub(crate) outside: OutsideOptions,
}

impl ServeOptions {
    /// Refuses what no one setting's parser can, before anything is opened or written.
    pub(crate) fn check(&self) -> Result<()> {
        let has_issuer = self.outside.issuer.is_some();
        let has_metrics = self.monitor.metrics_listen.is_some();
        for (is_so, why) in [
            (self.no_auth && has_issuer, "--no-auth checks no token, so it cannot have --issuer"),
            (self.stdio && has_issuer, "--stdio checks no token, so it cannot have --issuer"),
            (
                self.stdio && has_metrics,
                "--stdio opens no port, so it cannot have --metrics-listen",
            ),
        ] {
            if is_so {
                bail!(Usage(why.into()));
            }
        }
        for (flag, path) in [
            ("--master-key-file", &self.store.master_key_file),
            ("--issuer-client-secret-file", &self.outside.issuer_client_secret_file),
        ] {
            // The path is not shown, since the usual mistake is to give the secret in its place.
            // Nor is it read, since it may be a pipe.
            let found = path.as_ref().map(std::fs::metadata).transpose();
            let found = found.with_context(|| format!("cannot read the file that {flag} names"))?;
            if found
                .is_some_and(|it| it.is_dir() || it.is_file() && it.len() <= "\r\n".len() as u64)
            {
                bail!(Usage(format!("{flag} must name a file that holds the secret")));
            }
        }
        self.store.database_url.as_deref().map_or(Ok(()), check_database_url)
    }
}

fn check_database_url(text: &str) -> Result<()> {
    let Ok(url) = url::Url::parse(text) else {
        bail!(Usage(
            "--database-url must be like postgres://USER:PASSWORD@HOST/NAME, with any / ? # or @ \
             in the password percent-encoded"
                .into()
        ));
    };
    let known = Vec::from_iter(DATABASE_PARAMETERS.split(' '));
    if url.query_pairs().any(|(name, _)| !known.contains(&&*name)) {
        bail!(Usage(format!("--database-url takes only the parameters {}", known.join(", "))));
    }
    Ok(())
}

fn origin(text: &str) -> Result<PublicUrl, String> {
    let url: PublicUrl = text.parse()?;
    match url.as_str() == url.origin() {
        true => Ok(url),
        false => Err(format!("an origin has no path, so this would allow all of {}", url.origin())),
    }
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().map_err(|_| "expected an IP address and a port, such as 127.0.0.1:8080")
}

fn range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "expected an address, or a range such as 10.0.0.0/8")
}
