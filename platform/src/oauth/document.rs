//! Finding a client: in the store, or by the Client ID Metadata Document that its id is the URL of.

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use serde_json::value::RawValue;
use url::Url;

use super::{Authority, OauthError, Peer, metadata::Metadata};
use crate::{jwt::PublicKeys, store::Client};

const MAX_ID_LENGTH: usize = 2000;
const FETCHES_PER_MINUTE: i64 = 120;
/// How long a document is kept if it does not say, and at most.
const USUAL_AGE_SECS: i64 = 300;
const MAX_AGE_SECS: i64 = 3600;

impl Authority {
    pub(super) async fn client(&self, id: &str, peer: &Peer) -> Result<Client, OauthError> {
        if !id.contains("://") {
            let unknown = || {
                OauthError::new(
                    "invalid_client",
                    "this client is not registered, or was retired; register it again",
                )
            };
            return self.store.client(id).await?.ok_or_else(unknown);
        }
        // The id is compared as text everywhere, so it must already be in the form that is fetched.
        let is_normal =
            |url: Url| url.as_str() == id && url.path() != "/" && url.fragment().is_none();
        if id.len() > MAX_ID_LENGTH || !Url::parse(id).is_ok_and(is_normal) {
            return Err(unusable(
                "its URL must be short and in normal form, with a path and no fragment",
            ));
        }
        let document = match self.kept(id) {
            Some(document) => document,
            None => self.fetch(id, peer).await?,
        };
        // A document that is wrong is not kept, so that its author sees a repair at once.
        described(id, &document).inspect_err(|_| _ = self.documents.remove(id))
    }

    /// The keys at a client's `jwks_uri`, fetched again if they lack the one that `assertion` names.
    pub(super) async fn keys_at(
        &self,
        url: &str,
        assertion: &str,
        peer: &Peer,
    ) -> Result<PublicKeys, OauthError> {
        let read = |document: Arc<str>| serde_json::from_str::<PublicKeys>(&document).ok();
        match self.kept(url).and_then(read).filter(|keys| !keys.lack_key_of(assertion)) {
            Some(keys) => Ok(keys),
            None => {
                read(self.fetch(url, peer).await?).ok_or_else(|| unusable("it is not a key set"))
            }
        }
    }

    fn kept(&self, url: &str) -> Option<Arc<str>> {
        let (document, until) = self.documents.get(url)?;
        (self.store.now() < until).then_some(document)
    }

    /// Fetches for a stranger. They are not told why it failed, which would map the network for them.
    async fn fetch(&self, url: &str, peer: &Peer) -> Result<Arc<str>, OauthError> {
        let what = format!("fetch {peer}");
        if let Some(wait) = self.store.throttle(&what, FETCHES_PER_MINUTE, 60).await? {
            return Err(OauthError::throttled(wait));
        }
        let (json, headers) = self.egress.fetch::<Box<RawValue>>(url).await.map_err(|error| {
            tracing::warn!(url, cause = format!("{error:#}"), "cannot fetch a client's document");
            unusable("it must be a small JSON file at a public https URL, with no redirect")
        })?;
        let document: Arc<str> = json.get().into();
        self.documents.insert(url.into(), (document.clone(), self.store.now() + max_age(&headers)));
        Ok(document)
    }
}

fn described(id: &str, document: &str) -> Result<Client, OauthError> {
    // serde's message would quote what was fetched.
    let metadata: Metadata =
        serde_json::from_str(document).map_err(|_| unusable("a field has the wrong type"))?;
    if metadata.client_id.as_deref() != Some(id) {
        return Err(unusable("its client_id is not its own URL"));
    }
    if metadata.client_name.is_none() {
        return Err(unusable("it has no client_name"));
    }
    if metadata.wants_secret() {
        return Err(unusable("it cannot have a shared secret"));
    }
    metadata.into_client(id.into()).map_err(|error| unusable(&error.description))
}

fn unusable(why: &str) -> OauthError {
    OauthError::new("invalid_client", format!("the client's document cannot be used: {why}"))
}

fn max_age(headers: &HeaderMap) -> i64 {
    let lines = headers.get_all(header::CACHE_CONTROL).iter().filter_map(|it| it.to_str().ok());
    let control = Vec::from_iter(lines).join(",").to_ascii_lowercase();
    let ages = control.split(',').filter_map(|directive| match directive.trim() {
        "no-store" | "no-cache" => Some(0),
        other => other.strip_prefix("max-age=")?.parse().ok(),
    });
    ages.min().unwrap_or(USUAL_AGE_SECS).clamp(0, MAX_AGE_SECS)
}
