//! The revocation endpoint (RFC 7009).

use axum::{body::Bytes, extract::State, http::HeaderMap};
use toolcast_runtime::Denial;

use super::{Authority, OauthError, Params, Peer, Shared};
use crate::store::{Event, Grant};

/// Either kind of token ends its whole grant, and an unknown one is no error.
pub async fn revoke(
    State(authority): Shared,
    peer: Peer,
    headers: HeaderMap,
    body: Bytes,
) -> Result<(), OauthError> {
    let params = Params::parse(&body);
    let client = authority.authenticate_client(&headers, &params, &peer).await?;
    let token = params.required("token")?;
    let grant = match (authority.store.voucher(token).await?, authority.issuer.verify(token).await)
    {
        (Some(voucher), _) => Some(voucher.grant),
        (None, Ok((_, claims))) => authority.store.grant(&claims.grant.unwrap_or_default()).await?,
        (None, Err(Denial::Unavailable)) => return Err(OauthError::unavailable()),
        (None, Err(_)) => None,
    };
    match grant.filter(|grant| !grant.is_revoked) {
        Some(grant) if grant.client_id != client.id => {
            Err(OauthError::new("invalid_grant", "the token's grant belongs to another client"))
        }
        Some(grant) => Ok(authority.revoke_grant(&grant, "the client asked").await?),
        None => Ok(()),
    }
}

impl Authority {
    pub(super) async fn revoke_grant(&self, grant: &Grant, reason: &str) -> anyhow::Result<()> {
        self.store.revoke_grant(&grant.id).await?;
        self.access.forget();
        self.store.record(Event::GrantRevoked { connection: &grant.connection, reason }).await
    }
}
