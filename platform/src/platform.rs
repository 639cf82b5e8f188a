//! The services that products and commands share.

use std::sync::Arc;

use anyhow::Result;
use arc_swap::ArcSwap;
use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use tokio::sync::OnceCell;
use toolcast_runtime::{Clock, Organisation, PublicUrl, manifest::Meter};

use crate::{
    Egress, Store, StoreOptions, admin, egress::AddressPolicy, jobs, store::Deployment,
    usage::Ledger,
};

/// An open store, and what is built on it. Clones share it.
#[derive(Clone)]
pub struct Platform {
    /// The database.
    pub store: Store,
    /// Usage.
    pub ledger: Ledger,
    /// Files.
    #[cfg(feature = "files")]
    pub blobs: crate::Blobs,
    /// Requests to addresses that callers choose.
    pub egress: Arc<Egress>,
    /// The server's public URL.
    pub url: PublicUrl,
    pub(crate) deployment: Arc<Deployment>,
    signer: Arc<hmac::Key>,
}

impl Platform {
    /// Opens what a server has used, for a command that works beside it.
    pub async fn open(options: &StoreOptions, clock: Clock) -> Result<Self> {
        let (store, deployment) = Store::open(options, clock).await?;
        Self::over(
            store,
            options,
            deployment,
            Arc::new(Egress::new(AddressPolicy::default(), None)?),
        )
        .await
    }

    #[cfg_attr(not(feature = "files"), expect(unused_variables))]
    async fn over(
        store: Store,
        options: &StoreOptions,
        deployment: Deployment,
        egress: Arc<Egress>,
    ) -> Result<Self> {
        Ok(Self {
            ledger: Ledger(store.clone()),
            #[cfg(feature = "files")]
            blobs: crate::Blobs::new(store.clone(), egress.clone(), &options.data_dir),
            signer: Arc::new(hmac::Key::new(hmac::HMAC_SHA256, &store.secret("links").await?)),
            url: deployment.url()?,
            deployment: Arc::new(deployment),
            store,
            egress,
        })
    }

    /// The catalog's meters, as they were when the store was opened.
    pub fn meters(&self) -> &[Meter] {
        &self.deployment.meters
    }

    /// The organisation that an operator names. An outside issuer's are known only by their ids.
    pub async fn organisation(&self, name: &str) -> Result<Organisation> {
        if self.deployment.outside_issuer.is_some() || name == Organisation::DEFAULT {
            return Ok(Organisation { id: name.into(), name: name.into() });
        }
        admin::organisation(&self.store, name).await
    }

    /// A URL-safe signature over `facts`, for a link. The first fact should say what the link is for.
    pub fn sign(&self, facts: &[&str]) -> String {
        BASE64.encode(hmac::sign(&self.signer, serde_json::json!(facts).to_string().as_bytes()))
    }

    /// Whether `signature` is what [`Self::sign`] gives for `facts`.
    pub fn is_signed(&self, facts: &[&str], signature: &str) -> bool {
        crate::secret::has_hash(signature, &crate::secret::hash(&self.sign(facts)))
    }

    /// Deletes what has expired. A part that fails does not keep the others from being swept.
    pub async fn sweep(&self) -> Result<()> {
        let outcomes = [
            self.store.sweep().await,
            self.ledger.sweep().await,
            jobs::sweep(&self.store).await,
            #[cfg(feature = "files")]
            self.blobs.sweep().await,
        ];
        outcomes.into_iter().collect()
    }
}

/// A server's platform, opened when it is first needed: one without tokens may never need a data folder.
pub(crate) struct Opener {
    pub options: StoreOptions,
    /// Replaced when the catalog is.
    pub deployment: Arc<ArcSwap<Deployment>>,
    pub egress: Arc<Egress>,
    pub clock: Clock,
    /// A process on stdio has no URL, so it leaves the record of one that has.
    pub is_stdio: bool,
    pub opened: OnceCell<Platform>,
}

impl Opener {
    pub async fn platform(&self) -> Result<&Platform> {
        let open = async || {
            let store = Store::create(&self.options, self.clock.clone()).await?;
            let deployment = Arc::unwrap_or_clone(self.deployment.load_full());
            self.record(&store, &deployment).await?;
            Platform::over(store, &self.options, deployment, self.egress.clone()).await
        };
        self.opened.get_or_try_init(open).await
    }

    /// Tells the commands that work beside the server what it serves.
    pub async fn record(&self, store: &Store, deployment: &Deployment) -> Result<()> {
        if !self.is_stdio || store.deployment().await?.is_none() {
            store.record_deployment(deployment).await?;
        }
        Ok(())
    }
}
