//! This server's own access tokens (RFC 9068).

use std::sync::Arc;

use anyhow::Result;
use arc_swap::ArcSwap;
use serde::{Deserialize, Serialize};
use toolcast_runtime::{Caller, Denial, PublicUrl, manifest::RuntimeCode};

use super::{Actor, Delegation, EXPIRED, NOT_OURS, NOT_VALID, Verified, unavailable};
use crate::store::{Deployment, Grant, Store, SubjectKind, words};

/// The life of a token that is made for another service.
pub const EXCHANGED_SECS: i64 = 120;

const REVOKED: Denial = Denial::Unauthorized(
    RuntimeCode::ConnectionRevoked.as_str(),
    "connection_revoked: connect again",
);
const ACCESS_LOST: Denial = Denial::Unauthorized(
    RuntimeCode::TenantAccessLost.as_str(),
    "tenant_access_lost: connect again, and choose an organisation that you belong to",
);

#[derive(Clone)]
pub struct Issuer {
    pub store: Store,
    pub url: PublicUrl,
    deployment: Arc<ArcSwap<Deployment>>,
}

#[derive(Serialize, Deserialize)]
pub struct Claims {
    iss: String,
    aud: String,
    sub: String,
    iat: i64,
    pub exp: i64,
    jti: String,
    pub client_id: String,
    pub scope: String,
    /// The connection.
    sid: String,
    org_id: String,
    org_name: String,
    /// The grant, which is looked up on every check. Only a token for this server has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    act: Option<Actor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delegated_at: Option<i64>,
}

impl Claims {
    /// Addresses the token to `audience`, with `actor` at the head of the `earlier` chain.
    pub fn delegate(&mut self, actor: String, audience: &str, earlier: Option<Delegation>) {
        let (earlier, began) = earlier.map(|chain| (chain.actor, chain.began)).unzip();
        self.aud = audience.into();
        self.act = Some(Actor { sub: actor, act: earlier.map(Box::new) });
        self.delegated_at = Some(began.unwrap_or(self.iat));
    }

    pub fn delegation(&self) -> Option<Delegation> {
        Some(Delegation { actor: self.act.clone()?, began: self.delegated_at? })
    }
}

impl Issuer {
    pub fn new(store: Store, deployment: Deployment) -> Result<Self> {
        Self::following(store, Arc::new(ArcSwap::from_pointee(deployment)))
    }

    /// An issuer for a server whose catalog may be replaced.
    pub fn following(store: Store, deployment: Arc<ArcSwap<Deployment>>) -> Result<Self> {
        let url = deployment.load().url()?;
        Ok(Self { store, url, deployment })
    }

    /// What the server offers now.
    pub fn deployment(&self) -> Arc<Deployment> {
        self.deployment.load_full()
    }

    /// The claims of a token for this server, with no grant yet.
    pub fn claims(&self, caller: &Caller, life_secs: i64) -> Claims {
        let now = self.store.now();
        Claims {
            iss: self.url.to_string(),
            aud: self.url.endpoint(),
            sub: caller.subject.clone(),
            iat: now,
            exp: now + life_secs,
            jti: uuid::Uuid::new_v4().to_string(),
            client_id: caller.client.clone(),
            scope: caller.scopes.join(" "),
            sid: caller.connection.clone(),
            org_id: caller.organisation.id.clone(),
            org_name: caller.organisation.name.clone(),
            grant: None,
            act: None,
            delegated_at: None,
        }
    }

    pub async fn sign(&self, claims: &Claims) -> Result<String> {
        let signer = self.store.signing_key().await?;
        let mut header = jsonwebtoken::Header::new(jsonwebtoken::Algorithm::ES256);
        (header.typ, header.kid) = (Some("at+jwt".into()), Some(signer.id));
        Ok(jsonwebtoken::encode(&header, claims, &signer.key)?)
    }

    /// An access token for `scopes` of a grant.
    pub async fn issue(
        &self,
        grant: &Grant,
        scopes: Vec<String>,
        life_secs: i64,
    ) -> Result<String> {
        let claims = self.claims(&caller_of(grant, scopes), life_secs);
        self.sign(&Claims { grant: Some(grant.id.clone()), ..claims }).await
    }

    /// Checks a token for this server, and that its grant still stands.
    pub async fn verify(&self, token: &str) -> Result<(Verified, Claims), Denial> {
        // What is not even a JWT costs no query.
        jsonwebtoken::decode_header(token).map_err(|_| NOT_VALID)?;
        let keys = self.store.public_keys().await.map_err(unavailable)?;
        let claims: Claims = keys.verify(token).ok_or(NOT_VALID)?;
        if claims.iss != self.url.as_str() || claims.aud != self.url.endpoint() {
            return Err(NOT_OURS);
        }
        if claims.exp <= self.store.now() {
            return Err(EXPIRED);
        }
        let grant = self
            .store
            .grant(claims.grant.as_deref().ok_or(NOT_OURS)?)
            .await
            .map_err(unavailable)?;
        let grant = grant.filter(|grant| !grant.is_revoked).ok_or(REVOKED)?;
        let permissions = grant.permissions.as_ref().ok_or(ACCESS_LOST)?;
        let deployment = self.deployment.load();
        let is_allowed =
            |scope: &String| deployment.scope(scope).is_some_and(|scope| permissions.allow(scope));
        let (scopes, withdrawn) = words(&claims.scope).into_iter().partition(is_allowed);
        let caller =
            Caller { withdrawn, client: claims.client_id.clone(), ..caller_of(&grant, scopes) };
        Ok((Verified { caller, expires_at: claims.exp, delegation: claims.delegation() }, claims))
    }
}

fn caller_of(grant: &Grant, scopes: Vec<String>) -> Caller {
    Caller {
        connection: grant.connection.clone(),
        subject: grant.subject.clone(),
        is_person: grant.kind != SubjectKind::Client,
        organisation: grant.organisation.clone(),
        client: grant.client_id.clone(),
        scopes,
        ..Caller::default()
    }
}
