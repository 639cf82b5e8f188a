//! Dynamic client registration (RFC 7591).

use axum::{Json, body::Bytes, extract::State, http::StatusCode};
use serde_json::{Value, json};

use super::{OauthError, Peer, Shared, metadata::Metadata};
use crate::{
    secret,
    store::{ClientProof, Event},
};

const REGISTRATIONS_PER_HOUR: i64 = 60;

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
    match &client.proof {
        ClientProof::Keys(keys) => registered["jwks"] = json!(keys),
        ClientProof::KeysAt(uri) => registered["jwks_uri"] = json!(uri),
        ClientProof::None | ClientProof::SecretHash(_) => {}
    }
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
