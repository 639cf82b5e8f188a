//! The token and revocation endpoints.

use axum::{Json, body::Bytes, extract::State, http::HeaderMap};
use serde::Serialize;
use toolcast_runtime::Denial;

use super::{Authority, OauthError, Params, Peer, Shared};
use crate::{
    access::EXCHANGED_SECS,
    secret,
    store::{Client, Event, Grant, NewGrant, Service, SubjectKind},
};

pub const EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";
const JWT_TYPE: &str = "urn:ietf:params:oauth:token-type:jwt";
const REFRESH_SECS: i64 = 30 * 86_400;
/// Two windows of one client may refresh at once, and a response may be lost.
const REFRESH_GRACE_SECS: i64 = 10;

#[derive(Default, Serialize)]
pub struct Issued {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    scope: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    issued_token_type: Option<&'static str>,
}

pub async fn token(
    State(authority): Shared,
    peer: Peer,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Issued>, OauthError> {
    let params = Params::parse(&body);
    let grant_type = params.required("grant_type")?;
    if !["authorization_code", "refresh_token", "client_credentials", EXCHANGE]
        .contains(&grant_type)
    {
        return Err(OauthError::new(
            "unsupported_grant_type",
            "see grant_types_supported in this server's metadata",
        ));
    }
    let client = authority.authenticate_client(&headers, &params, &peer).await?;
    let issued = match grant_type {
        "authorization_code" => authority.redeem_code(&client, &params).await?,
        "refresh_token" => authority.refresh(&client, &params).await?,
        "client_credentials" => authority.client_credentials(&client, &params).await?,
        _ => authority.exchange(&client, &params).await?,
    };
    Ok(Json(Issued { token_type: "Bearer", ..issued }))
}

/// RFC 7009. Either kind of token ends its whole grant, and an unknown one is no error.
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
    match grant.filter(|grant| grant.client_id == client.id && !grant.is_revoked) {
        Some(grant) => Ok(authority.revoke_grant(&grant, "the client asked").await?),
        None => Ok(()),
    }
}

impl Authority {
    pub(super) fn check_resource(&self, params: &Params) -> Result<(), OauthError> {
        if params.all("resource").all(|resource| self.is_this_server(resource)) {
            return Ok(());
        }
        Err(OauthError::new(
            "invalid_target",
            format!("the resource must be {}", self.issuer.url.endpoint()),
        ))
    }

    async fn redeem_code(&self, client: &Client, params: &Params) -> Result<Issued, OauthError> {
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

    async fn refresh(&self, client: &Client, params: &Params) -> Result<Issued, OauthError> {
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
        let scopes = narrow(params, &grant.scopes, grant.scopes.clone())?;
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

    async fn issue(&self, grant: &Grant, scopes: Vec<String>) -> Result<Issued, OauthError> {
        let (scope, expires_in) = (scopes.join(" "), self.access_token_secs);
        Ok(Issued {
            access_token: self.issuer.issue(grant, scopes, expires_in).await?,
            scope,
            expires_in,
            ..Issued::default()
        })
    }

    async fn client_credentials(
        &self,
        client: &Client,
        params: &Params,
    ) -> Result<Issued, OauthError> {
        let service = service_of(client)?;
        self.check_resource(params)?;
        let mut first = self.issuer.deployment.first_scopes();
        first.retain(|scope| service.scopes.contains(scope));
        let scopes = narrow(params, &service.scopes, first)?;
        let new = NewGrant {
            kind: SubjectKind::Client,
            subject: &client.id,
            organisation_id: &service.organisation_id,
            client_id: &client.id,
            client_name: &client.name,
            scopes: &scopes,
            life_secs: self.access_token_secs,
        };
        let grant = self.store.add_grant(new).await?;
        self.issue(&grant, scopes).await
    }

    /// RFC 8693: the client acts for the subject of a token of this server's, with no more than both may do.
    async fn exchange(&self, client: &Client, params: &Params) -> Result<Issued, OauthError> {
        let service = service_of(client)?;
        let types = [
            Some(params.required("subject_token_type")?),
            params.optional("requested_token_type")?,
        ];
        if types.into_iter().flatten().any(|kind| kind != ACCESS_TOKEN_TYPE && kind != JWT_TYPE)
            || params.optional("actor_token")?.is_some()
        {
            return Err(OauthError::request(
                "only access tokens are exchanged, and the client itself is the actor",
            ));
        }
        let audience = self.exchange_target(service, params)?;
        let denied = |denial| match denial {
            Denial::Unauthorized(_, why) | Denial::Forbidden(_, why) => {
                OauthError::request(format!("subject_token: {why}"))
            }
            Denial::Unavailable => OauthError::unavailable(),
        };
        let (subject, old) =
            self.issuer.verify(params.required("subject_token")?).await.map_err(denied)?;
        let mut caller = subject.caller;
        if caller.organisation.id != service.organisation_id {
            return Err(OauthError::request("subject_token belongs to another organisation"));
        }
        caller.scopes.retain(|scope| service.scopes.contains(scope));
        caller.scopes = narrow(params, &caller.scopes, caller.scopes.clone())?;
        caller.client = client.id.clone();

        let expires_in = EXCHANGED_SECS.min(subject.expires_at - self.store.now());
        let mut claims = self.issuer.claims(&caller, expires_in);
        claims.delegate(client.id.clone(), &audience, subject.delegation);
        claims.grant = old.grant.filter(|_| self.is_this_server(&audience));
        claims
            .delegation()
            .iter()
            .try_for_each(|chain| self.access.check_delegation(chain))
            .map_err(denied)?;
        let access_token = self.issuer.sign(&claims).await?;
        Ok(Issued {
            access_token,
            scope: claims.scope,
            expires_in,
            issued_token_type: Some(ACCESS_TOKEN_TYPE),
            ..Issued::default()
        })
    }

    fn exchange_target(&self, service: &Service, params: &Params) -> Result<String, OauthError> {
        let mut targets: Vec<&str> = params.all("resource").chain(params.all("audience")).collect();
        targets.dedup();
        match targets[..] {
            _ if targets.iter().all(|target| self.is_this_server(target)) => {
                Ok(self.issuer.url.endpoint())
            }
            [target] if service.audiences.iter().any(|allowed| allowed == target) => {
                Ok(target.into())
            }
            _ => Err(OauthError::new(
                "invalid_target",
                "name this server, or one audience that the operator gave this client",
            )),
        }
    }

    async fn revoke_grant(&self, grant: &Grant, reason: &str) -> anyhow::Result<()> {
        self.store.revoke_grant(&grant.id).await?;
        self.access.forget();
        self.store.record(Event::GrantRevoked { connection: &grant.connection, reason }).await
    }
}

fn service_of(client: &Client) -> Result<&Service, OauthError> {
    let refusal = || {
        OauthError::new(
            "unauthorized_client",
            "only a confidential client that the operator made may use this grant",
        )
    };
    client.service.as_ref().ok_or_else(refusal)
}

/// The scopes asked for, which must all be `allowed`, or `usual` if none were.
fn narrow(
    params: &Params,
    allowed: &[String],
    usual: Vec<String>,
) -> Result<Vec<String>, OauthError> {
    let asked = params.scopes()?;
    match asked.iter().find(|scope| !allowed.contains(scope)) {
        Some(scope) => Err(OauthError::new("invalid_scope", format!("{scope} was not granted"))),
        None => Ok(if asked.is_empty() { usual } else { asked }),
    }
}

fn invalid_grant(why: &str) -> OauthError {
    OauthError::new("invalid_grant", why)
}
