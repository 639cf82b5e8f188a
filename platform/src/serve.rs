//! The `serve` command.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use anyhow::Context;
use axum::{Json, Router, routing::get};
use clap::Args;
use tokio::net::TcpListener;
use toolcast_runtime::{Builder, PublicUrl};
use tracing::level_filters::LevelFilter;

use crate::{
    banner,
    call_log::CallLog,
    cli::{SETTINGS, Usage},
    data_folder::{DataFolder, Deployment},
    tokens::Tokens,
};

/// How to run a server.
#[derive(Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct ServeOptions {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,
    /// The URL at which clients reach the server, without /mcp [default: from --listen]
    #[arg(long, value_name = "URL")]
    pub public_url: Option<PublicUrl>,
    /// Where the server keeps its keys
    #[arg(long, value_name = "DIR")]
    pub data_dir: PathBuf,
    /// Serve one client on standard input and output, with every scope
    #[arg(long)]
    pub stdio: bool,
    /// Require no token; only on loopback
    #[arg(long)]
    pub no_auth: bool,
    /// Send every HTTP binding to this base URL
    #[arg(long, value_name = "URL")]
    pub upstream_url: Option<PublicUrl>,
    /// Also trust the certificate authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub extra_ca: Option<PathBuf>,
    /// Let pages of this web origin call the endpoint
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<PublicUrl>,
    /// What to log: off, error, warn, or info, which records every call
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
}

/// Runs the server that `builder` describes until it is interrupted or terminated.
pub async fn serve(builder: Builder, options: ServeOptions) -> anyhow::Result<()> {
    _ = tracing_subscriber::fmt()
        .with_max_level(options.log)
        .with_target(false)
        .with_writer(std::io::stderr)
        .try_init();
    let mut builder = configure(builder, &options)?;
    if options.stdio {
        let server = builder.without_authentication().build()?;
        return Ok(server.serve_stdio(tokio::io::stdin(), tokio::io::stdout()).await?);
    }
    let is_local = options.listen.ip().is_loopback()
        && options.public_url.as_ref().is_none_or(PublicUrl::is_loopback);
    if options.no_auth && !is_local {
        return Err(
            Usage("--no-auth needs both --listen and --public-url to be loopback".into()).into()
        );
    }
    let listener = TcpListener::bind(options.listen).await;
    let listener = listener.with_context(|| {
        format!("cannot listen on {}; choose another address with --listen", options.listen)
    })?;
    let address = listener.local_addr()?;
    let url = options.public_url.clone().map_or_else(|| url_of(address), Ok)?;
    builder = builder.public_url(url.clone());

    let (server, routes) = if options.no_auth {
        (builder.without_authentication().build()?, Router::new())
    } else {
        let folder = DataFolder::create(&options.data_dir)?;
        let keys = folder.keys()?;
        let tokens = Arc::new(Tokens::new(&keys, &url)?);
        let scopes = builder.manifest().scopes.iter().map(|scope| scope.name.clone()).collect();
        let routes = Router::new().route("/oauth/jwks", get(Json(tokens.public_keys()?)));
        let server = builder.secret(&keys.sealing).authenticator(tokens).build()?;
        folder.record(&Deployment { public_url: url.to_string(), scopes })?;
        (server, routes)
    };
    let stop = stop_signal()?;
    banner::print(&server, address, &options);
    server.serve(listener, routes, stop).await;
    Ok(())
}

fn configure(mut builder: Builder, options: &ServeOptions) -> anyhow::Result<Builder> {
    if options.log >= LevelFilter::INFO {
        builder = builder.gate(CallLog);
    }
    if let Some(url) = &options.upstream_url {
        builder = builder.upstream_url(url);
    }
    if let Some(path) = &options.extra_ca {
        builder = builder.extra_ca(
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        );
    }
    Ok(options.allow_origin.iter().fold(builder, Builder::allow_origin))
}

fn url_of(mut address: SocketAddr) -> anyhow::Result<PublicUrl> {
    if address.ip().is_unspecified() {
        address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}").parse().map_err(anyhow::Error::msg)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
