//! An outside issuer's metadata and keys: fetched when needed, and kept for a while.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use arc_swap::ArcSwapOption;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::sync::Mutex;
use toolcast_runtime::{Denial, PublicUrl};
use url::{Position, Url};

use crate::{
    access::{RECHECK_SECS, unavailable},
    cli::Usage,
    egress::{Egress, read_json},
    jwt::PublicKeys,
};

/// When the issuer's keys are fetched again, and how long they serve if it cannot be reached.
const FRESH_SECS: i64 = 300;
const USABLE_SECS: i64 = 3600;

pub struct Discovery {
    /// Exactly as the operator gave it, since issuers are compared as text.
    pub issuer: String,
    url: PublicUrl,
    egress: Arc<Egress>,
    known: ArcSwapOption<Discovered>,
    /// When the last fetch began. It is locked for as long as one is under way.
    tried_at: Mutex<i64>,
}

pub struct Discovered {
    pub keys: PublicKeys,
    pub introspection_endpoint: Option<String>,
    at: i64,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: Option<String>,
    introspection_endpoint: Option<String>,
}

impl Discovery {
    /// Nothing is fetched yet, so the server starts while the issuer is down.
    pub fn new(issuer: String, egress: Arc<Egress>) -> Result<Self> {
        let Some(url) = issuer.parse().ok().filter(|_| is_confidential(&issuer)) else {
            bail!(Usage("--issuer must be an https URL, or a loopback one".into()));
        };
        Ok(Self { issuer, url, egress, known: None.into(), tried_at: Mutex::new(i64::MIN) })
    }

    /// What is known of the issuer, fetched again if it is old or lacks `token`'s key, but not too often.
    pub async fn current(&self, token: &str, now: i64) -> Result<Arc<Discovered>, Denial> {
        let usable = || self.known.load_full().filter(|known| now - known.at < USABLE_SECS);
        let sufficient = usable().filter(|known| !known.keys.lack_key_of(token));
        if let Some(known) = sufficient.as_ref().filter(|known| now - known.at < FRESH_SECS) {
            return Ok(known.clone());
        }
        let (mut tried_at, has_waited) = match (self.tried_at.try_lock(), sufficient) {
            (Ok(tried_at), _) => (tried_at, false),
            // Only one request waits for a slow issuer; the others use the keys that are here.
            (Err(_), Some(known)) => return Ok(known),
            (Err(_), None) => (self.tried_at.lock().await, true),
        };
        // Whoever waited for a fetch takes its outcome, or a stalled issuer would build up a queue.
        if !has_waited && now >= *tried_at + RECHECK_SECS {
            *tried_at = now;
            if let Ok(fresh) = self.discover(now).await.map_err(unavailable) {
                self.known.store(Some(Arc::new(fresh)));
            }
        }
        // An unknown key is known to be wrong only if the last fetch worked.
        let is_enough =
            |known: &Arc<Discovered>| known.at == *tried_at || !known.keys.lack_key_of(token);
        usable().filter(is_enough).ok_or(Denial::Unavailable)
    }

    async fn discover(&self, now: i64) -> Result<Discovered> {
        let (origin, path) = self.url.as_str().split_at(self.url.origin().len());
        let oauth = format!("{origin}/.well-known/oauth-authorization-server{path}");
        let Metadata { issuer, jwks_uri, introspection_endpoint } = match self.get(&oauth).await {
            Ok(metadata) => metadata,
            Err(_) => self.get(&format!("{}/.well-known/openid-configuration", self.url)).await?,
        };
        ensure!(
            issuer == self.issuer,
            "the issuer calls itself {issuer}; give exactly that as --issuer"
        );
        for url in jwks_uri.iter().chain(&introspection_endpoint) {
            ensure!(is_confidential(url), "the issuer's metadata names {url}, which is not https");
        }
        let keys = match jwks_uri {
            Some(uri) => self.get(&uri).await?,
            None => PublicKeys::from_iter([]),
        };
        Ok(Discovered { keys, introspection_endpoint, at: now })
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T> {
        let read = read_json(self.egress.trusted()?.get(url)).await;
        read.with_context(|| format!("cannot read {url}"))
    }
}

/// Whether nobody on the network can read or change what is sent to `url`.
fn is_confidential(url: &str) -> bool {
    let origin = Url::parse(url).ok().and_then(|url| url[..Position::AfterPort].parse().ok());
    origin.is_some_and(|origin: PublicUrl| {
        origin.is_loopback() || origin.as_str().starts_with("https:")
    })
}
