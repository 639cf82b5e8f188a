//! Dynamic client registration (RFC 7591), and the client metadata that documents share with it.

use axum::{Json, body::Bytes, extract::State, http::StatusCode};
use jsonwebtoken::jwk::JwkSet;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{OauthError, Peer, Shared, redirect};
use crate::{
    secret,
    store::{Client, ClientProof, Event},
};

const REGISTRATIONS_PER_HOUR: i64 = 60;
const MAX_REDIRECTS: usize = 20;
const MAX_NAME: usize = 80;

/// What a client says of itself. Anything else, its `scope` included, is ignored.
#[derive(Deserialize)]
pub struct Metadata {
    pub client_id: Option<String>,
    pub token_endpoint_auth_method: Option<String>,
    pub jwks: Option<JwkSet>,
    pub jwks_uri: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
}

impl Metadata {
    /// The client, proving itself with keys if it says so, and otherwise not at all.
    pub fn into_client(self, id: String) -> Result<Client, OauthError> {
        let invalid = |why: &str| OauthError::new("invalid_client_metadata", why);
        if self
            .grant_types
            .is_some_and(|types| !types.iter().any(|kind| kind == "authorization_code"))
        {
            return Err(invalid(
                "a client that registers itself must use authorization_code; ask the operator for any other",
            ));
        }
        let redirect_uris = self.redirect_uris.unwrap_or_default();
        if !(1..=MAX_REDIRECTS).contains(&redirect_uris.len()) {
            return Err(OauthError::new(
                "invalid_redirect_uri",
                format!("give 1 to {MAX_REDIRECTS} redirect_uris"),
            ));
        }
        redirect_uris
            .iter()
            .try_for_each(|uri| redirect::check(uri))
            .map_err(|why| OauthError::new("invalid_redirect_uri", why))?;
        let proof = match (self.token_endpoint_auth_method.as_deref(), self.jwks, self.jwks_uri) {
            (Some("private_key_jwt"), Some(keys), None) => ClientProof::Keys(keys),
            (Some("private_key_jwt"), None, Some(uri)) => ClientProof::KeysAt(uri),
            (Some("private_key_jwt"), ..) => {
                return Err(invalid("private_key_jwt needs one of jwks and jwks_uri"));
            }
            (None | Some("none" | "client_secret_basic" | "client_secret_post"), ..) => {
                ClientProof::None
            }
            _ => return Err(invalid("this token_endpoint_auth_method is not supported")),
        };
        // The name goes on the consent page and in terminals, where these could disguise other text.
        let is_hidden = |c: char| {
            c.is_control()
                || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let name: String = self
            .client_name
            .unwrap_or_default()
            .trim()
            .chars()
            .filter(|c| !is_hidden(*c))
            .take(MAX_NAME)
            .collect();
        let name = if name.is_empty() { "An unnamed client".into() } else { name };
        Ok(Client { id, name, redirect_uris, proof, is_operators: false, service: None })
    }

    pub fn wants_secret(&self) -> bool {
        self.token_endpoint_auth_method
            .as_ref()
            .is_some_and(|method| method.starts_with("client_secret"))
    }
}

pub async fn register(
    State(authority): Shared,
    peer: Peer,
    body: Bytes,
) -> Result<(StatusCode, Json<Value>), OauthError> {
    let metadata: Metadata = serde_json::from_slice(&body)
        .map_err(|why| OauthError::new("invalid_client_metadata", why.to_string()))?;
    let method = metadata.token_endpoint_auth_method.clone().unwrap_or_else(|| "none".into());
    let client_secret = metadata.wants_secret().then(secret::random);
    let mut client = metadata.into_client(uuid::Uuid::now_v7().to_string())?;
    let store = &authority.store;
    if let Some(wait) =
        store.throttle(&format!("register {peer}"), REGISTRATIONS_PER_HOUR, 3600).await?
    {
        return Err(OauthError::throttled(wait));
    }
    let mut registered = json!({
        "client_id": client.id,
        "client_id_issued_at": store.now(),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    });
    if let Some(client_secret) = client_secret {
        client.proof = ClientProof::SecretHash(secret::hash(&client_secret));
        registered["client_secret"] = client_secret.into();
        registered["client_secret_expires_at"] = 0.into();
    }
    store.add_client(&client).await?;
    store
        .record(Event::ClientRegistered {
            client: &client.id,
            name: &client.name,
            by: &peer.to_string(),
        })
        .await?;
    Ok((StatusCode::CREATED, Json(registered)))
}
