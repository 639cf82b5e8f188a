//! The `serve` command.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use axum::Router;
use tokio::net::TcpListener;
use toolcast_runtime::{Builder, Clock, PublicUrl, Server};

use crate::{
    ServeOptions,
    access::{Access, Issuer, Outside},
    banner,
    cli::Usage,
    egress::{AddressPolicy, Egress},
    oauth::{self, Authority},
    policy::{Disabled, Policy},
    store::{Deployment, Store},
    web,
};

const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

/// Runs the server that `builder` describes until it is interrupted or terminated.
pub async fn serve(builder: Builder, options: ServeOptions) -> Result<()> {
    _ = tracing_subscriber::fmt()
        .with_max_level(options.log)
        .with_target(false)
        .with_writer(std::io::stderr)
        .try_init();
    let clock = crate::system_clock();
    if options.stdio {
        let (builder, ..) = configure(builder, &options, &clock)?;
        return Ok(builder
            .without_authentication()
            .build()?
            .serve_stdio(tokio::io::stdin(), tokio::io::stdout())
            .await?);
    }
    let stop = stop_signal()?;
    let listening = Listening::start(builder, &options, clock).await?;
    banner::print(&listening, &options);
    listening.run(stop).await;
    Ok(())
}

/// A server that holds its address and its store, and is ready to run.
pub struct Listening {
    /// The server.
    pub server: Server,
    /// The address that it listens on.
    pub address: SocketAddr,
    /// The link that sets the owner's password, for as long as they have none.
    pub owner_link: Option<String>,
    listener: TcpListener,
    routes: Router,
    store: Option<Store>,
}

impl Listening {
    /// Binds the address, opens the store and sets up access, as `options` say.
    pub async fn start(builder: Builder, options: &ServeOptions, clock: Clock) -> Result<Self> {
        let is_local = options.listen.ip().is_loopback()
            && options.public_url.as_ref().is_none_or(PublicUrl::is_loopback);
        if options.no_auth && !is_local {
            bail!(Usage("--no-auth needs both --listen and --public-url to be loopback".into()));
        }
        let listener = TcpListener::bind(options.listen).await;
        let listener = listener.with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", options.listen)
        })?;
        let address = listener.local_addr()?;
        let url = options.public_url.clone().map_or_else(|| url_of(address), Ok)?;
        let (builder, egress, disabled) =
            configure(builder.public_url(url.clone()), options, &clock)?;
        if options.no_auth {
            let server = builder.without_authentication().build()?;
            return Ok(Self {
                server,
                address,
                owner_link: None,
                listener,
                routes: Router::new(),
                store: None,
            });
        }

        let outside = Outside::new(&options.outside, &url, egress.clone())?;
        let store = Store::create(&options.store, clock).await?;
        let issuer = Issuer::new(
            store.clone(),
            Deployment::new(builder.manifest(), &url, options.outside.issuer.clone()),
        )?;
        let access =
            Arc::new(Access::new(issuer.clone(), outside, options.delegation.clone(), disabled));
        let server =
            builder.secret(&store.sealing_secret().await?).authenticator(access.clone()).build()?;
        store.signing_key().await?;
        let (mut routes, mut owner_link) = (oauth::key_routes(store.clone()), None);
        if options.outside.issuer.is_none() {
            if let Some(owner) = store.owner().await?.filter(|owner| owner.password_hash.is_none())
            {
                owner_link = Some(web::password_link(&issuer, &owner).await?);
            }
            let authority = Authority::new(
                issuer.clone(),
                access,
                egress,
                options.trusted_proxy.clone(),
                options.access_token_ttl,
            );
            routes = routes.merge(authority.routes());
        }
        store.record_deployment(&issuer.deployment).await?;
        Ok(Self { server, address, owner_link, listener, routes, store: Some(store) })
    }

    /// Serves until `stop`, then lets calls under way finish.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let sweeper = self.store.map(|store| tokio::spawn(sweep(store)));
        self.server.serve(self.listener, self.routes, stop).await;
        sweeper.inspect(|sweeper| sweeper.abort());
    }
}

/// Applies the settings that hold with or without authentication.
fn configure(
    mut builder: Builder,
    options: &ServeOptions,
    clock: &Clock,
) -> Result<(Builder, Arc<Egress>, Disabled)> {
    let read = |path: &std::path::PathBuf| {
        std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
    };
    let extra_ca = options.extra_ca.as_ref().map(read).transpose()?;
    let egress =
        Egress::new(AddressPolicy::new(options.allow_egress.clone()), extra_ca.as_deref())?;
    builder = extra_ca.into_iter().fold(builder, Builder::extra_ca);
    builder = options.upstream_url.iter().fold(builder, Builder::upstream_url);
    builder = options.allow_origin.iter().fold(builder, Builder::allow_origin);
    let disabled = Disabled::default();
    let policy = Policy::new(
        &options.limits,
        !options.no_auth && !options.stdio,
        disabled.clone(),
        clock.clone(),
    );
    Ok((builder.gate(policy).clock(clock.clone()), Arc::new(egress), disabled))
}

async fn sweep(store: Store) {
    loop {
        if let Err(error) = store.sweep().await {
            tracing::warn!(cause = format!("{error:#}"), "cannot delete expired records");
        }
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}

fn url_of(mut address: SocketAddr) -> Result<PublicUrl> {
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
