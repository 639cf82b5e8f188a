//! How a client proves itself at the token and revocation endpoints.

use axum::http::{HeaderMap, header};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::{Authority, OauthError, Params, Peer};
use crate::{
    jwt::{self, PublicKeys},
    secret,
    store::{Client, ClientProof},
};

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// The longest that an assertion may still have to live, which is how long its id is remembered.
const MAX_ASSERTION_SECS: i64 = 3600;

impl Authority {
    pub(super) async fn authenticate_client(
        &self,
        headers: &HeaderMap,
        params: &Params,
        peer: &Peer,
    ) -> Result<Client, OauthError> {
        let basic = basic_credentials(headers);
        let assertion = params.optional("client_assertion")?;
        let asserted = assertion
            .and_then(|token| jsonwebtoken::dangerous::insecure_decode_claims::<Value>(token).ok());
        let named = [
            basic.as_ref().map(|(id, _)| id.as_str()),
            params.optional("client_id")?,
            asserted.as_ref().and_then(|c| c["sub"].as_str()),
        ];
        let id =
            named.into_iter().flatten().next().ok_or_else(|| refused("client_id is missing"))?;
        if named.into_iter().flatten().any(|other| other != id || other.contains('\0')) {
            return Err(refused("the request names two clients"));
        }
        let posted_secret = params.optional("client_secret")?;
        let given_secret = basic.as_ref().map(|(_, secret)| secret.as_str()).or(posted_secret);
        // One secret in both places is still one proof.
        if posted_secret.is_some_and(|posted| Some(posted) != given_secret)
            || (given_secret.is_some() && assertion.is_some())
        {
            return Err(OauthError::request("the client must prove itself in one way only"));
        }
        let client = self.client(id, peer).await?;
        let assertion =
            assertion.filter(|_| params.field("client_assertion_type") == ASSERTION_TYPE);
        match (&client.proof, given_secret, assertion) {
            (ClientProof::None, ..) => {}
            (ClientProof::SecretHash(hash), Some(given), _) if secret::has_hash(given, hash) => {}
            (ClientProof::Keys(keys), _, Some(assertion)) => {
                self.check_assertion(&client, keys, assertion).await?
            }
            (ClientProof::KeysAt(uri), _, Some(assertion)) => {
                let keys = self.keys_at(uri, assertion, peer).await?;
                self.check_assertion(&client, &keys, assertion).await?;
            }
            _ => return Err(refused("the client's credentials are missing or wrong")),
        }
        Ok(client)
    }

    /// RFC 7523: signed by the client, addressed to this server, fresh, and never seen before.
    async fn check_assertion(
        &self,
        client: &Client,
        keys: &PublicKeys,
        assertion: &str,
    ) -> Result<(), OauthError> {
        let claims: Value = keys
            .verify(assertion)
            .ok_or_else(|| refused("the assertion is not signed by the client's key"))?;
        let (url, now) = (&self.issuer.url, self.store.now());
        // One that names another server too could be replayed here by that server.
        let (ours, audiences) =
            ([url.to_string(), format!("{url}/oauth/token")], jwt::strings(&claims["aud"]));
        let is_for_us =
            !audiences.is_empty() && audiences.iter().all(|audience| ours.contains(audience));
        let life = jwt::time(&claims["exp"]).map_or(0, |exp| exp.saturating_sub(now));
        if jwt::is_early(&claims, now) {
            return Err(refused("the assertion is not valid yet"));
        }
        if claims["iss"] != client.id
            || claims["sub"] != client.id
            || !is_for_us
            || !(1..=MAX_ASSERTION_SECS).contains(&life)
        {
            return Err(refused(
                "the assertion needs the client as iss and sub, this server alone as aud, and an exp within an hour",
            ));
        }
        let jti = claims["jti"].as_str().ok_or_else(|| refused("the assertion has no jti"))?;
        match self.store.throttle(&format!("assertion {} {jti}", client.id), 1, life).await? {
            Some(_) => Err(refused("the assertion has already been used")),
            None => Ok(()),
        }
    }
}

fn refused(why: &str) -> OauthError {
    OauthError::new("invalid_client", why)
}

fn basic_credentials(headers: &HeaderMap) -> Option<(String, String)> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair = String::from_utf8(
        BASE64_STANDARD.decode(encoded).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?,
    )
    .ok()?;
    let decoded =
        |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    pair.rsplit_once(':').map(|(id, secret)| (decoded(id), decoded(secret)))
}
