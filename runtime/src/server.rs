//! Putting a server together.

use std::sync::Arc;

use arc_swap::ArcSwap;
use jiff::Timestamp;
use tokio::sync::watch;
use toolcast_manifest::{Document, Manifest, PublicUrl};

use crate::{
    Authenticator, Documents, Gate, Product, loaded::Loaded, seal::Sealer, transport::Room,
    upstream,
};

/// How many connections a server holds, unless it is told otherwise.
pub const MAX_CONNECTIONS: usize = 10_000;

/// A compiled catalog: the generated `catalog()`, or what the compiler has just made.
#[derive(Clone, Debug)]
pub struct Catalog {
    /// What the server offers.
    pub manifest: Manifest,
    /// The discovery documents.
    pub documents: Documents,
}

impl Catalog {
    /// A catalog from its parts.
    pub fn new(manifest: Manifest, documents: impl Into<Documents>) -> Self {
        Self { manifest, documents: documents.into() }
    }

    /// A catalog that generated code has embedded.
    ///
    /// # Panics
    ///
    /// If the manifest was edited by hand, or built by another version of toolcast.
    pub fn embedded(manifest: &str, documents: Vec<Document>) -> Self {
        let manifest = serde_json::from_str(manifest);
        Self::new(
            manifest.expect("generated/manifest.json is unreadable; run `toolcast build`"),
            documents,
        )
    }
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub(crate) String);

/// The source of the time of day. Tests replace it so as not to wait for an expiry.
pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

/// A running server's state. Clones share it.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub settings: Settings,
    pub sealer: Sealer,
    pub room: Room,
    pub loaded: ArcSwap<Loaded>,
    /// Touched when the catalog is replaced. `true` once the server is stopping, and it then
    /// waits for every receiver to be dropped.
    pub changes: watch::Sender<bool>,
}

/// Everything that outlives a replaced catalog.
pub(crate) struct Settings {
    pub url: PublicUrl,
    pub products: Vec<Product>,
    pub authenticator: Option<Arc<dyn Authenticator>>,
    pub gate: Option<Box<dyn Gate>>,
    pub origins: Vec<String>,
    pub max_connections: usize,
    pub upstreams: upstream::Settings,
    pub clock: Clock,
}

/// A server that is still being described.
#[must_use]
pub struct Builder {
    catalog: Catalog,
    settings: Settings,
    is_open: bool,
    secret: Option<Vec<u8>>,
}

impl Server {
    /// Starts to describe a server for `catalog`.
    pub fn builder(catalog: Catalog) -> Builder {
        let settings = Settings {
            url: PublicUrl::default(),
            products: Vec::new(),
            authenticator: None,
            gate: None,
            origins: Vec::new(),
            max_connections: MAX_CONNECTIONS,
            upstreams: upstream::Settings::default(),
            clock: Arc::new(Timestamp::now),
        };
        Builder { catalog, settings, is_open: false, secret: None }
    }

    /// The catalog that is being served.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.0.loaded.load().catalog.clone()
    }

    /// The URL from which everything advertised is derived.
    pub fn public_url(&self) -> &PublicUrl {
        &self.0.settings.url
    }

    /// Whether the product `name` has something to call, and a handler for all of it.
    pub fn is_enabled(&self, name: &str) -> bool {
        self.0.loaded.load().is_enabled(name)
    }

    /// Serves another catalog from now on. Calls under way finish on the old one.
    pub fn replace(&self, catalog: Catalog) -> Result<(), SetupError> {
        self.0.loaded.store(Arc::new(Loaded::new(catalog, &self.0.settings)?));
        self.0.changes.send_modify(|_| ());
        Ok(())
    }

    pub(crate) fn now(&self) -> Timestamp {
        (self.0.settings.clock)()
    }

    pub(crate) fn is_closing(&self) -> bool {
        *self.0.changes.borrow()
    }

    /// Ends the streams and waits that would otherwise keep a stopping server open.
    pub(crate) fn close(&self) {
        self.0.changes.send_replace(true);
    }
}

impl Builder {
    /// The manifest of the catalog that will be served.
    pub fn manifest(&self) -> &Manifest {
        &self.catalog.manifest
    }

    /// Registers a product's typed handlers. Without them, its tools answer `product_not_enabled`.
    pub fn product(mut self, product: Product) -> Self {
        self.settings.products.push(product);
        self
    }

    /// Sets the URL at which clients reach the server.
    pub fn public_url(mut self, url: PublicUrl) -> Self {
        self.settings.url = url;
        self
    }

    /// Requires a bearer token on every HTTP request to the endpoint.
    pub fn authenticator(mut self, authenticator: Arc<dyn Authenticator>) -> Self {
        self.settings.authenticator = Some(authenticator);
        self
    }

    /// Gives every caller every scope. Refused unless the public URL is loopback.
    pub fn without_authentication(mut self) -> Self {
        self.is_open = true;
        self
    }

    /// Sets what admits and records calls.
    pub fn gate(mut self, gate: impl Gate) -> Self {
        self.settings.gate = Some(Box::new(gate));
        self
    }

    /// Sets the key that signs task ids and request state. Without one, they end with the process.
    pub fn secret(mut self, secret: &[u8]) -> Self {
        self.secret = Some(secret.into());
        self
    }

    /// Lets pages of another web origin call the endpoint.
    pub fn allow_origin(mut self, origin: &PublicUrl) -> Self {
        self.settings.origins.push(origin.origin().into());
        self
    }

    /// Sets how many connections are served at once. Calls on any more get 503 with `Retry-After`.
    pub fn max_connections(mut self, limit: usize) -> Self {
        self.settings.max_connections = limit;
        self
    }

    /// Sends every HTTP binding to this base URL.
    pub fn upstream_url(mut self, url: &PublicUrl) -> Self {
        self.settings.upstreams.url = Some(url.to_string());
        self
    }

    /// Trusts the certificate authorities in this PEM text, for upstreams.
    pub fn extra_ca(mut self, pem: Vec<u8>) -> Self {
        self.settings.upstreams.extra_ca.push(pem);
        self
    }

    /// Reads upstream credentials from somewhere other than the environment.
    pub fn credentials(
        mut self,
        lookup: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.settings.upstreams.credentials = Box::new(lookup);
        self
    }

    /// Replaces the system clock.
    pub fn clock(mut self, clock: Clock) -> Self {
        self.settings.clock = clock;
        self
    }

    /// Checks the description and prepares every list and document.
    pub fn build(self) -> Result<Server, SetupError> {
        let Self { catalog, settings, is_open, secret } = self;
        if is_open == settings.authenticator.is_some() {
            return Err(SetupError(
                "choose one of `authenticator` and `without_authentication`".into(),
            ));
        }
        if is_open && !settings.url.is_loopback() {
            return Err(SetupError(format!(
                "a server at {} must have authentication",
                settings.url
            )));
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random)
            .map_err(|_| SetupError("the system has no source of randomness".into()))?;
        Ok(Server(Arc::new(Shared {
            sealer: Sealer::new(secret.as_deref().unwrap_or(&random)),
            room: Room::new(),
            loaded: ArcSwap::from_pointee(Loaded::new(catalog, &settings)?),
            changes: watch::Sender::new(false),
            settings,
        })))
    }
}
