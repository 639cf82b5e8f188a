//! Finding a client: in the store, or by the Client ID Metadata Document that its id is the URL of.

use axum::http::{HeaderMap, header};
use serde::de::DeserializeOwned;
use url::Url;

use super::{Authority, OauthError, Peer, register::Metadata};
use crate::store::Client;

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
        if let Some((client, _)) =
            self.documents.get(id).filter(|(_, until)| self.store.now() < *until)
        {
            return Ok(client);
        }
        let invalid = |why: &str| {
            OauthError::new(
                "invalid_client",
                format!("the client's metadata document cannot be used: {why}"),
            )
        };
        // The id is compared as text everywhere, so it must already be in the form that is fetched.
        if !Url::parse(id)
            .is_ok_and(|url| url.as_str() == id && url.path() != "/" && url.fragment().is_none())
        {
            return Err(invalid("its URL must be in normal form, with a path and no fragment"));
        }
        let (metadata, headers): (Metadata, _) = self.fetch(id, peer).await?.map_err(invalid)?;
        if metadata.client_id.as_deref() != Some(id) {
            return Err(invalid("its client_id is not its own URL"));
        }
        if metadata.wants_secret() {
            return Err(invalid("a document cannot have a shared secret"));
        }
        let client =
            metadata.into_client(id.into()).map_err(|error| invalid(&error.description))?;
        self.documents.insert(id.into(), (client.clone(), self.store.now() + max_age(&headers)));
        Ok(client)
    }

    /// Fetches for a stranger. They are not told why it failed, which would map the network for them.
    pub(super) async fn fetch<T: DeserializeOwned>(
        &self,
        url: &str,
        peer: &Peer,
    ) -> Result<Result<(T, HeaderMap), &'static str>, OauthError> {
        if let Some(wait) =
            self.store.throttle(&format!("fetch {peer}"), FETCHES_PER_MINUTE, 60).await?
        {
            return Err(OauthError::throttled(wait));
        }
        Ok(self.egress.fetch(url).await.map_err(|error| {
            tracing::warn!(url, cause = format!("{error:#}"), "cannot fetch a client's document");
            "it must be valid JSON at a public https URL, with no redirect"
        }))
    }
}

fn max_age(headers: &HeaderMap) -> i64 {
    let control = headers
        .get(header::CACHE_CONTROL)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let ages = control.split(',').filter_map(|directive| match directive.trim() {
        "no-store" | "no-cache" => Some(0),
        other => other.strip_prefix("max-age=")?.parse().ok(),
    });
    ages.min().unwrap_or(USUAL_AGE_SECS).clamp(0, MAX_AGE_SECS)
}
