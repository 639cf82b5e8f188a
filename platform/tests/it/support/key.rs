//! Another party's signing key.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use serde_json::{Value, json};

pub struct Key {
    /// What its owner publishes.
    pub jwk: Value,
    header: Header,
    key: EncodingKey,
}

impl Key {
    pub fn new(id: &str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self::of(
            id,
            Algorithm::ES256,
            EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()),
        )
    }

    pub fn symmetric(id: &str, secret: &[u8]) -> Self {
        Self::of(id, Algorithm::HS256, EncodingKey::from_secret(secret).unwrap())
    }

    /// An HS256 key whose secret is the point of the public key `jwk`, under the same id.
    pub fn confused_with(jwk: &Value) -> Self {
        let [x, y] = ["x", "y"].map(|name| BASE64.decode(jwk[name].as_str().unwrap()).unwrap());
        Self::symmetric(jwk["kid"].as_str().unwrap(), &[vec![4], x, y].concat())
    }

    fn of(id: &str, algorithm: Algorithm, key: EncodingKey) -> Self {
        let (mut jwk, mut header) =
            (json!(Jwk::from_encoding_key(&key, algorithm).unwrap()), Header::new(algorithm));
        (jwk["kid"], header.kid) = (id.into(), Some(id.into()));
        Self { jwk, header, key }
    }

    pub fn sign(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&self.header, claims, &self.key).unwrap()
    }
}

/// A JWT with the algorithm `none`.
pub fn unsigned(claims: &Value) -> String {
    format!("{}.{}.", BASE64.encode(r#"{"alg":"none"}"#), BASE64.encode(claims.to_string()))
}

pub fn claims_of(token: &str) -> Value {
    jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap()
}
