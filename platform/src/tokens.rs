//! Access tokens: signing them, and turning one back into a caller.

use std::sync::Arc;

use jiff::Timestamp;
use jsonwebtoken::{
    Algorithm, DecodingKey, EncodingKey, Header, Validation,
    errors::ErrorKind,
    jwk::{Jwk, JwkSet},
};
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolcast_runtime::{
    Authenticator, BoxFuture, Caller, Denial, Duration, Organisation, PublicUrl,
};

use crate::data_folder::Keys;

const EXCHANGED_LIFE: Duration = Duration::from_secs(120);
const CACHED_TOKENS: usize = 10_000;
const EXPIRED: Denial = Denial::invalid("The access token has expired");

pub struct Tokens {
    issuer: String,
    endpoint: String,
    signing: EncodingKey,
    verifying: DecodingKey,
    validation: Validation,
    /// Verified tokens with their expiry. A signature check costs several times a whole call.
    verified: Cache<String, (Arc<Caller>, i64)>,
}

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    aud: String,
    sub: String,
    iat: i64,
    exp: i64,
    jti: String,
    client_id: String,
    scope: String,
    sid: String,
    org_id: String,
    org_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    act: Option<Value>,
}

impl Tokens {
    pub fn new(keys: &Keys, url: &PublicUrl) -> anyhow::Result<Self> {
        let signing = EncodingKey::from_ec_der(&keys.signing);
        let mut validation = Validation::new(Algorithm::ES256);
        validation.set_issuer(&[url]);
        validation.set_audience(&[url.endpoint()]);
        validation.leeway = 0;
        Ok(Self {
            issuer: url.to_string(),
            endpoint: url.endpoint(),
            verifying: DecodingKey::from_jwk(&Jwk::from_encoding_key(&signing, Algorithm::ES256)?)?,
            signing,
            validation,
            verified: Cache::new(CACHED_TOKENS),
        })
    }

    pub fn public_keys(&self) -> anyhow::Result<JwkSet> {
        Ok(JwkSet { keys: vec![Jwk::from_encoding_key(&self.signing, Algorithm::ES256)?] })
    }

    /// A token for this server's endpoint.
    pub fn issue(&self, caller: &Caller, life: Duration) -> jsonwebtoken::errors::Result<String> {
        self.sign(caller, &self.endpoint, life, None)
    }

    fn sign(
        &self,
        caller: &Caller,
        audience: &str,
        life: Duration,
        act: Option<Value>,
    ) -> jsonwebtoken::errors::Result<String> {
        let now = Timestamp::now().as_second();
        let claims = Claims {
            iss: self.issuer.clone(),
            aud: audience.into(),
            sub: caller.subject.clone(),
            iat: now,
            exp: now.saturating_add_unsigned(life.as_millis() / 1000),
            jti: uuid::Uuid::new_v4().to_string(),
            client_id: caller.client.clone(),
            scope: caller.scopes.join(" "),
            sid: caller.connection.clone(),
            org_id: caller.organisation.id.clone(),
            org_name: caller.organisation.name.clone(),
            act,
        };
        let mut header = Header::new(Algorithm::ES256);
        header.typ = Some("at+jwt".into());
        jsonwebtoken::encode(&header, &claims, &self.signing)
    }

    fn verify(&self, token: &str) -> Result<(Arc<Caller>, i64), Denial> {
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.verifying, &self.validation);
        let claims = decoded.map(|decoded| decoded.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => EXPIRED,
            ErrorKind::InvalidAudience | ErrorKind::InvalidIssuer => {
                Denial::invalid("The access token is for another server")
            }
            _ => Denial::invalid("The access token is not valid"),
        })?;
        let caller = Caller {
            connection: claims.sid,
            subject: claims.sub,
            organisation: Organisation { id: claims.org_id, name: claims.org_name },
            client: claims.client_id,
            scopes: claims.scope.split_whitespace().map(String::from).collect(),
            is_person: true,
            ..Caller::default()
        };
        Ok((Arc::new(caller), claims.exp))
    }
}

impl Authenticator for Tokens {
    fn authenticate<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Result<Arc<Caller>, Denial>> {
        Box::pin(async move {
            let (caller, expiry) =
                self.verified.get_or_insert_with(token, || self.verify(token))?;
            if Timestamp::now().as_second() < expiry { Ok(caller) } else { Err(EXPIRED) }
        })
    }

    fn exchange<'a>(
        &'a self,
        caller: &'a Caller,
        audience: &'a str,
    ) -> BoxFuture<'a, toolcast_runtime::Result<String>> {
        Box::pin(async move {
            Ok(self.sign(
                caller,
                audience,
                EXCHANGED_LIFE,
                Some(json!({ "sub": self.endpoint })),
            )?)
        })
    }

    fn issuer(&self) -> &str {
        &self.issuer
    }
}
