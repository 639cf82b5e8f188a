//! Tokens from an outside authorization server: JWTs by its keys, and others by introspection.

mod claims;
mod discovery;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use clap::Args;
use serde::Deserialize;
use serde_json::Value;
use toolcast_runtime::{Denial, PublicUrl};
use url::form_urlencoded::byte_serialize;

use super::{Actor, Delegation, EXPIRED, NOT_OURS, NOT_VALID, Verified, unavailable};
use crate::{
    cli::SETTINGS,
    egress::{Egress, read_json},
    jwt::{self, strings, time},
};
use claims::ClaimNames;
use discovery::Discovery;

/// An authorization server to trust in place of the embedded one.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct OutsideOptions {
    /// Trust this authorization server in place of the embedded one
    #[arg(long, value_name = "URL")]
    pub issuer: Option<String>,
    /// The audience that its tokens must have [default: the endpoint's URL]
    #[arg(long, value_name = "TEXT", requires = "issuer")]
    pub audience: Option<String>,
    /// This server's client id there, for introspecting opaque tokens
    #[arg(long, value_name = "ID", requires_all = ["issuer", "issuer_client_secret_file"])]
    pub issuer_client_id: Option<String>,
    /// The file that holds that client's secret
    #[arg(long, value_name = "FILE", requires = "issuer_client_id")]
    pub issuer_client_secret_file: Option<PathBuf>,
    #[command(flatten)]
    claim_names: ClaimNames,
}

pub struct Outside {
    discovery: Discovery,
    audience: String,
    claim_names: ClaimNames,
    /// This server's id and secret at the issuer.
    client: Option<(String, String)>,
    egress: Arc<Egress>,
}

impl Outside {
    /// `None` unless an issuer is set.
    pub fn new(
        options: &OutsideOptions,
        url: &PublicUrl,
        egress: Arc<Egress>,
    ) -> Result<Option<Self>> {
        let Some(issuer) = options.issuer.clone() else { return Ok(None) };
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let secret = options.issuer_client_secret_file.as_ref().map(read).transpose()?;
        Ok(Some(Self {
            discovery: Discovery::new(issuer, egress.clone())?,
            audience: options.audience.clone().unwrap_or_else(|| url.endpoint()),
            claim_names: options.claim_names.clone(),
            client: options.issuer_client_id.clone().zip(secret.map(|secret| secret.trim().into())),
            egress,
        }))
    }

    pub fn issuer(&self) -> &str {
        &self.discovery.issuer
    }

    pub async fn verify(&self, token: &str, now: i64) -> Result<Verified, Denial> {
        let claims = match jsonwebtoken::decode_header(token) {
            Ok(_) => self.check_signature(token, now).await?,
            Err(_) => self.introspect(token, now).await?,
        };
        // A token that is bound to a key is no bearer token, and this server cannot check the binding.
        if !strings(&claims["aud"]).contains(&self.audience) || claims.get("cnf").is_some() {
            return Err(NOT_OURS);
        }
        let expires_at = time(&claims["exp"]).unwrap_or(i64::MAX);
        if expires_at <= now {
            return Err(EXPIRED);
        }
        if jwt::is_early(&claims, now) {
            return Err(NOT_VALID);
        }
        let actor = Option::<Actor>::deserialize(&claims["act"]).map_err(|_| NOT_VALID)?;
        let began = time(&claims["delegated_at"]).or(time(&claims["iat"])).unwrap_or(0);
        Ok(Verified {
            caller: self.claim_names.caller(self.issuer(), &claims)?,
            expires_at,
            delegation: actor.map(|actor| Delegation { actor, began }),
        })
    }

    async fn check_signature(&self, token: &str, now: i64) -> Result<Value, Denial> {
        let discovered = self.discovery.current(token, now).await?;
        let claims: Value = discovered.keys.verify(token).ok_or(NOT_VALID)?;
        let is_ours = claims["iss"] == self.issuer() && claims["exp"].is_number();
        if is_ours { Ok(claims) } else { Err(NOT_OURS) }
    }

    async fn introspect(&self, token: &str, now: i64) -> Result<Value, Denial> {
        let (id, secret) = self.client.as_ref().ok_or(NOT_VALID)?;
        let discovered = self.discovery.current(token, now).await?;
        let ask = async {
            let endpoint = discovered.introspection_endpoint.as_ref();
            let endpoint = endpoint.context("the issuer has no introspection endpoint")?;
            let [id, secret] =
                [id, secret].map(|text| byte_serialize(text.as_bytes()).collect::<String>());
            let request = self.egress.trusted()?.post(endpoint).basic_auth(id, Some(secret));
            let form = [("token", token), ("token_type_hint", "access_token")];
            read_json(request.form(&form)).await.context("cannot introspect")
        };
        let claims: Value = ask.await.map_err(unavailable)?;
        let is_access_token = claims["token_type"]
            .as_str()
            .is_none_or(|kind| !kind.to_lowercase().starts_with("refresh"));
        let is_good = claims["active"] == true
            && is_access_token
            && claims.get("iss").is_none_or(|issuer| issuer == self.issuer());
        if is_good { Ok(claims) } else { Err(NOT_VALID) }
    }
}
