//! What a server's own products add to it as it starts.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use tokio::task::JoinSet;
use toolcast_runtime::Product;

use crate::{Platform, platform::Opener};

/// Handed to the function that installs a server's products.
pub struct Setup {
    pub(crate) opener: Arc<Opener>,
    pub(crate) products: Vec<Product>,
    pub(crate) routes: Router,
    pub(crate) notes: Vec<(String, String)>,
    pub(crate) background: JoinSet<()>,
}

impl Setup {
    pub(crate) fn new(opener: Arc<Opener>) -> Self {
        Self {
            opener,
            products: Vec::new(),
            routes: Router::new(),
            notes: Vec::new(),
            background: JoinSet::new(),
        }
    }

    /// The store and the services on it.
    pub async fn platform(&self) -> Result<Platform> {
        self.opener.platform().await.cloned()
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
