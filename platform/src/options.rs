//! A server's settings.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
};

use clap::Args;
use ipnet::IpNet;
use toolcast_runtime::{Duration, PublicUrl};

use crate::{
    access::{DelegationLimits, OutsideOptions},
    cli::SETTINGS,
    monitor::MonitorOptions,
    policy::Limits,
    store::StoreOptions,
};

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
    #[arg(long, conflicts_with = "issuer")]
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
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<PublicUrl>,
    /// Believe X-Forwarded-For from proxies in this range, when throttling sign-ins and registrations
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = range)]
    pub trusted_proxy: Vec<IpNet>,
    /// How long to go on serving after a stop signal, while /readyz turns a load balancer away
    #[arg(long, value_name = "DURATION", default_value = "0s")]
    pub stop_delay: Duration,
    #[command(flatten)]
    pub(crate) monitor: MonitorOptions,
    /// How long a client's access token works before it is refreshed
    #[arg(long, value_name = "DURATION", default_value = "15m", value_parser = crate::token::life_secs)]
    pub access_token_ttl: i64,
    #[command(flatten)]
    pub(crate) limits: Limits,
    #[command(flatten)]
    pub(crate) delegation: DelegationLimits,
    #[command(flatten)]
    pub(crate) outside: OutsideOptions,
}

pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().map_err(|_| "expected an IP address and a port, such as 127.0.0.1:8080")
}

fn range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "expected an address, or a range such as 10.0.0.0/8")
}
