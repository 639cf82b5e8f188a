//! The `serve` command.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use arc_swap::ArcSwap;
use futures_util::future::LocalBoxFuture;
use tokio::net::TcpListener;
use toolcast_runtime::{Builder, Clock, PublicUrl, Server};

use crate::{
    Platform, ServeOptions, Setup,
    access::{Access, Issuer, Outside},
    banner,
    cli::{PROGRAM, Usage},
    egress::{AddressPolicy, Egress},
    oauth::{self, Authority},
    open_files,
    platform::Opener,
    policy::{Disabled, Policy},
    store::Deployment,
    web,
};

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

/// Runs the server that `builder` describes until it is interrupted or terminated.
pub async fn serve(builder: Builder, options: ServeOptions) -> Result<()> {
    serve_with(builder, options, async |_| Ok(())).await
}

/// As [`serve`], after `install` has added the products that need the store.
pub async fn serve_with(
    builder: Builder,
    options: ServeOptions,
    install: impl AsyncFnOnce(&mut Setup) -> Result<()> + 'static,
) -> Result<()> {
    boxed(builder, options, Box::new(|setup| Box::pin(install(setup)))).await
}

type Install = Box<dyn FnOnce(&mut Setup) -> LocalBoxFuture<'_, Result<()>>>;

/// A future is compiled wherever it is awaited. Behind this box, no server's crate compiles it again.
fn boxed(
    builder: Builder,
    options: ServeOptions,
    install: Install,
) -> LocalBoxFuture<'static, Result<()>> {
    Box::pin(run(builder, options, async |setup| install(setup).await))
}

async fn run(
    builder: Builder,
    options: ServeOptions,
    install: impl AsyncFnOnce(&mut Setup) -> Result<()>,
) -> Result<()> {
    let _log = options.monitor.start_log()?;
    PROGRAM.get().map_or(Ok(()), |it| it.settings.check_variables(builder.manifest()))?;
    let clock = crate::system_clock();
    if options.stdio {
        let url = options.public_url.clone().map_or_else(|| url_of(options.listen), Ok)?;
        let (builder, mut setup, _) = prepare(builder, &options, &url, clock, install).await?;
        setup.background(sweep(setup.opener.clone()));
        let server = setup.build(builder.without_authentication())?;
        let outcome = server.serve_stdio(tokio::io::stdin(), tokio::io::stdout()).await;
        setup.monitor.finish().await;
        return Ok(outcome?);
    }
    let stop = stop_signal()?;
    let listening = Listening::start_with(builder, &options, clock, install).await?;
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
    pub(crate) setup: Setup,
}

impl Listening {
    /// Binds the address, opens the store and sets up access, as `options` say.
    pub async fn start(builder: Builder, options: &ServeOptions, clock: Clock) -> Result<Self> {
        Self::start_with(builder, options, clock, async |_| Ok(())).await
    }

    /// As [`Self::start`], with the products that `install` adds.
    pub async fn start_with(
        builder: Builder,
        options: &ServeOptions,
        clock: Clock,
        install: impl AsyncFnOnce(&mut Setup) -> Result<()>,
    ) -> Result<Self> {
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
        let (builder, mut setup, disabled) =
            prepare(builder.public_url(url.clone()), options, &url, clock, install).await?;
        if options.no_auth {
            let server = setup.build(builder.without_authentication())?;
            return Ok(Self { server, address, owner_link: None, listener, setup });
        }

        let outside = Outside::new(&options.outside, &url, setup.opener.egress.clone())?;
        let Platform { store, egress, .. } = setup.platform().await?;
        let issuer = Issuer::following(store.clone(), setup.opener.deployment.clone())?;
        let access =
            Arc::new(Access::new(issuer.clone(), outside, options.delegation.clone(), disabled));
        let server = setup
            .build(builder.secret(&store.secret("sealing").await?).authenticator(access.clone()))?;
        store.signing_key().await?;
        setup.routes(oauth::key_routes(store.clone()));
        let mut owner_link = None;
        if options.outside.issuer.is_none() {
            if let Some(owner) = store.owner().await?.filter(|owner| owner.password_hash.is_none())
            {
                owner_link = Some(web::password_link(&issuer, &owner).await?);
            }
            let proxies = options.trusted_proxy.clone();
            setup.routes(
                Authority::new(issuer, access, egress, proxies, options.access_token_ttl).routes(),
            );
        }
        Ok(Self { server, address, owner_link, listener, setup })
    }

    /// The address of the listener for metrics, if there is one.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.setup.monitor.metrics_address
    }

    /// Serves until `stop`, then lets calls under way finish.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        self.setup.background(sweep(self.setup.opener.clone()));
        let monitor = self.setup.monitor.clone();
        self.setup.routes(monitor.health.routes(self.server.clone()));
        let stop = monitor.health.withdraw_at(stop);
        let stop = crate::shutdown::begin_at(stop, self.setup.opener.clone());
        self.server.serve(self.listener, self.setup.routes, stop).await;
        crate::shutdown::finished(&self.setup.opener).await;
        self.setup.background.shutdown().await;
        monitor.finish().await;
    }
}

/// Applies the settings that hold with or without authentication, and installs the products.
async fn prepare(
    mut builder: Builder,
    options: &ServeOptions,
    url: &PublicUrl,
    clock: Clock,
    install: impl AsyncFnOnce(&mut Setup) -> Result<()>,
) -> Result<(Builder, Setup, Disabled)> {
    options.check()?;
    let read = |path: &std::path::PathBuf| {
        std::fs::read(path).with_context(|| format!("cannot read --extra-ca {}", path.display()))
    };
    let extra_ca = options.extra_ca.as_ref().map(read).transpose()?;
    let opener = Arc::new(Opener {
        options: options.store.clone(),
        deployment: Arc::new(ArcSwap::from_pointee(Deployment::new(
            builder.manifest(),
            url,
            options.outside.issuer.clone(),
        ))),
        egress: Arc::new(Egress::new(
            AddressPolicy::new(options.allow_egress.clone()),
            extra_ca.as_deref(),
        )?),
        clock: clock.clone(),
        is_stdio: options.stdio,
        opened: Default::default(),
    });
    let mut setup = Setup::start(opener.clone(), options).await?;
    install(&mut setup).await?;

    builder = setup.products.drain(..).fold(builder, Builder::product);
    builder = extra_ca.into_iter().fold(builder, Builder::extra_ca);
    builder = options.upstream_url.iter().fold(builder, Builder::upstream_url);
    builder = options.allow_origin.iter().fold(builder, Builder::allow_origin);
    builder = builder.max_connections(open_files::connections(options.max_connections)?);
    let disabled = Disabled::default();
    let policy = Policy::new(options, disabled.clone(), opener, setup.monitor.clone());
    Ok((builder.gate(policy).clock(clock), setup, disabled))
}

async fn sweep(opener: Arc<Opener>) {
    loop {
        if let Some(platform) = opener.opened.get()
            && let Err(error) = platform.sweep().await
        {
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
