//! The grants that follow a person's consent: the authorization code, and refresh tokens.

use super::{Authority, OauthError, Params, token::Issued};
use crate::{
    secret,
    store::{Client, Grant},
};

const REFRESH_SECS: i64 = 30 * 86_400;
/// Two windows of one client may refresh at once, and a response may be lost.
const REFRESH_GRACE_SECS: i64 = 10;

impl Authority {
    pub(super) async fn redeem_code(
        &self,
        client: &Client,
        params: &Params,
    ) -> Result<Issued, OauthError> {
        self.check_resource(params)?;
        let (secret, verifier) = (params.required("code")?, params.required("code_verifier")?);
        let voucher = self
            .store
            .voucher(secret)
            .await?
            .filter(|voucher| voucher.grant.client_id == client.id);
        let (code, grant) = voucher
            .and_then(|v| Some((v.code?, v.grant)))
            .ok_or_else(|| invalid_grant("the code is unknown or has expired"))?;
        // Checked before the code is spent, so that whoever only saw it cannot end the real client's grant.
        if !(43..=128).contains(&verifier.len()) || !secret::has_hash(verifier, &code.challenge) {
            return Err(invalid_grant("code_verifier does not match the challenge"));
        }
        if params.optional("redirect_uri")?.is_some_and(|used| used != code.redirect_uri) {
            return Err(invalid_grant("redirect_uri is not the one that the code was sent to"));
        }
        self.spend(secret, None, &grant, "a code was used twice").await?;
        self.issue_pair(client, &grant, grant.scopes.clone()).await
    }

    pub(super) async fn refresh(
        &self,
        client: &Client,
        params: &Params,
    ) -> Result<Issued, OauthError> {
        self.check_resource(params)?;
        let secret = params.required("refresh_token")?;
        let voucher = self
            .store
            .voucher(secret)
            .await?
            .filter(|v| v.code.is_none() && v.grant.client_id == client.id);
        let grant = voucher
            .ok_or_else(|| invalid_grant("the refresh token is unknown or has expired"))?
            .grant;
        let scopes = params.scopes_within(&grant.scopes)?.unwrap_or_else(|| grant.scopes.clone());
        self.spend(secret, Some(REFRESH_GRACE_SECS), &grant, "a refresh token was used twice")
            .await?;
        self.issue_pair(client, &grant, scopes).await
    }

    /// Spends a code or a refresh token. A reused one may have been stolen, so it ends its family.
    async fn spend(
        &self,
        secret: &str,
        grace_secs: Option<i64>,
        grant: &Grant,
        reuse: &str,
    ) -> Result<(), OauthError> {
        if grant.is_revoked {
            return Err(invalid_grant("connection_revoked: connect again"));
        }
        if grant.permissions.is_none() {
            return Err(invalid_grant("tenant_access_lost: the person has left the organisation"));
        }
        if self.store.spend_voucher(secret, grace_secs).await? {
            return Ok(());
        }
        self.revoke_grant(grant, reuse).await?;
        Err(invalid_grant(&format!("{reuse}, so its grant has been revoked")))
    }

    async fn issue_pair(
        &self,
        client: &Client,
        grant: &Grant,
        scopes: Vec<String>,
    ) -> Result<Issued, OauthError> {
        self.store.mark_client_used(&client.id).await?;
        let refresh_token = Some(self.store.add_voucher(grant, None, REFRESH_SECS).await?);
        Ok(Issued { refresh_token, ..self.issue(grant, scopes).await? })
    }
}

fn invalid_grant(why: &str) -> OauthError {
    OauthError::new("invalid_grant", why)
}
