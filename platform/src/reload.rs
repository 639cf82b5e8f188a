//! Replacing a running server's catalog.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::SetOnce;
use toolcast_runtime::{Catalog, Server};

use crate::{platform::Opener, store::Deployment};

/// Gives a server another catalog. [`Setup::reloader`](crate::Setup::reloader) makes one.
#[derive(Clone)]
pub struct Reloader {
    pub(crate) opener: Arc<Opener>,
    pub(crate) server: Arc<SetOnce<Server>>,
}

impl Reloader {
    /// Serves `catalog` from now on, once the server has started, and makes its scopes and tools
    /// known to sign-in and to the commands. Calls under way finish on the old one.
    pub async fn replace(&self, catalog: Catalog) -> Result<()> {
        let server = self.server.wait().await;
        let last = self.opener.deployment.load_full();
        let next = Deployment::new(&catalog.manifest, &last.url()?, last.outside_issuer.clone());
        let served = server.catalog();
        server.replace(catalog)?;
        if let Some(platform) = self.opener.opened.get()
            && let Err(error) = self.opener.record(&platform.store, &next).await
        {
            server.replace(Arc::unwrap_or_clone(served))?;
            return Err(error);
        }
        self.opener.deployment.store(Arc::new(next));
        Ok(())
    }
}
