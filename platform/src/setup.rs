//! What a server's own products add to it as it starts.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use tokio::{sync::SetOnce, task::JoinSet};
use toolcast_runtime::{Builder, Product, Server};

use crate::{Platform, Reloader, ServeOptions, monitor::Monitor, platform::Opener};

/// Handed to the function that installs a server's products.
pub struct Setup {
    pub(crate) opener: Arc<Opener>,
    pub(crate) monitor: Arc<Monitor>,
    pub(crate) products: Vec<Product>,
    pub(crate) routes: Router,
    pub(crate) notes: Vec<(String, String)>,
    pub(crate) background: JoinSet<()>,
    server: Arc<SetOnce<Server>>,
}

impl Setup {
    pub(crate) async fn start(opener: Arc<Opener>, options: &ServeOptions) -> Result<Self> {
        let (monitor, listener) = Monitor::start(&opener, options).await?;
        let mut setup = Self {
            opener,
            monitor: Arc::new(monitor),
            products: Vec::new(),
            routes: Router::new(),
            notes: Vec::new(),
            background: JoinSet::new(),
            server: Arc::default(),
        };
        // These are otherwise first used by some call, which is too late to learn that they are bad.
        if options.extra_ca.is_some() {
            setup.opener.egress.trusted().context("cannot use the certificates of --extra-ca")?;
        }
        if options.store.database_url.is_some() && (options.no_auth || options.stdio) {
            setup.platform().await?;
        }
        if let Some(listener) = listener {
            setup.note("Metrics", format!("http://{}/metrics", listener.address));
            setup.background(listener.serve());
        }
        Ok(setup)
    }

    /// Builds the server, which every [`Reloader`] then acts on.
    pub(crate) fn build(&self, builder: Builder) -> Result<Server> {
        let server = builder.build()?;
        _ = self.server.set(server.clone());
        Ok(server)
    }

    /// A way to replace the catalog while the server runs.
    pub fn reloader(&self) -> Reloader {
        Reloader { opener: self.opener.clone(), server: self.server.clone() }
    }

    /// The store and the services on it.
    pub async fn platform(&self) -> Result<Platform> {
        let options = &self.opener.options;
        self.opener.platform().await.cloned().with_context(|| {
            let place = match options.database_url {
                Some(_) => "at --database-url".into(),
                None => format!("in --data-dir {}", options.data_dir.display()),
            };
            let key =
                if options.master_key_file.is_some() { " with --master-key-file" } else { "" };
            format!("cannot use the store {place}{key}")
        })
    }

    /// Registers a product's typed handlers.
    pub fn product(&mut self, product: Product) {
        self.products.push(product);
    }

    /// Serves more routes beside the endpoint. They check no token themselves.
    pub fn routes(&mut self, routes: Router) {
        self.routes = std::mem::take(&mut self.routes).merge(routes);
    }

    /// Adds a line to the banner.
    pub fn note(&mut self, label: &str, text: impl Into<String>) {
        self.notes.push((label.into(), text.into()));
    }

    /// Runs a task, such as a job queue, until the server stops.
    pub fn background(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        self.background.spawn(task);
    }
}
