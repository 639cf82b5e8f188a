//! The token endpoint.

use axum::{Json, body::Bytes, extract::State, http::HeaderMap};
use serde::Serialize;

use super::{Authority, OauthError, Params, Peer, Shared, service::EXCHANGE};
use crate::store::Grant;

pub const GRANT_TYPES: [&str; 4] =
    ["authorization_code", "refresh_token", "client_credentials", EXCHANGE];

#[derive(Default, Serialize)]
pub struct Issued {
    pub access_token: String,
    pub token_type: &'static str,
    pub expires_in: i64,
    pub scope: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issued_token_type: Option<&'static str>,
}

pub async fn token(
    State(authority): Shared,
    peer: Peer,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Issued>, OauthError> {
    let params = Params::parse(&body);
    let grant_type = params.required("grant_type")?;
    if !GRANT_TYPES.contains(&grant_type) {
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

impl Authority {
    pub(super) async fn issue(
        &self,
        grant: &Grant,
        scopes: Vec<String>,
    ) -> Result<Issued, OauthError> {
        let (scope, expires_in) = (scopes.join(" "), self.access_token_secs);
        Ok(Issued {
            access_token: self.issuer.issue(grant, scopes, expires_in).await?,
            scope,
            expires_in,
            ..Issued::default()
        })
    }
}
