//! Checking a JWT's signature against published keys.

use jsonwebtoken::{
    DecodingKey, Validation,
    jwk::{AlgorithmParameters, Jwk, JwkSet, PublicKeyUse},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

/// How far ahead of this server's clock another's may be.
const SKEW_SECS: i64 = 30;

/// Public keys for signatures. It never holds a symmetric key, which anyone who read it could sign with.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Value")]
pub struct PublicKeys(JwkSet);

/// One key of a kind that is not supported must not cost the others.
impl From<Value> for PublicKeys {
    fn from(set: Value) -> Self {
        let keys = set["keys"].as_array().into_iter().flatten();
        keys.filter_map(|key| Jwk::deserialize(key).ok()).collect()
    }
}

impl FromIterator<Jwk> for PublicKeys {
    fn from_iter<I: IntoIterator<Item = Jwk>>(keys: I) -> Self {
        use AlgorithmParameters::{EllipticCurve, OctetKeyPair, RSA};
        let is_usable = |key: &Jwk| {
            matches!(key.algorithm, EllipticCurve(_) | RSA(_) | OctetKeyPair(_))
                && matches!(key.common.public_key_use, None | Some(PublicKeyUse::Signature))
        };
        Self(JwkSet { keys: keys.into_iter().filter(is_usable).collect() })
    }
}

impl PublicKeys {
    pub fn is_empty(&self) -> bool {
        self.0.keys.is_empty()
    }

    /// Whether `token` names a key that is not here, as it would after a rotation.
    pub fn lack_key_of(&self, token: &str) -> bool {
        let id = jsonwebtoken::decode_header(token).ok().and_then(|header| header.kid);
        id.is_some_and(|id| self.0.find(&id).is_none())
    }

    /// The claims of a JWT that one of these keys signed. The caller judges them.
    pub fn verify<T: DeserializeOwned>(&self, token: &str) -> Option<T> {
        let header = jsonwebtoken::decode_header(token).ok()?;
        let mut validation = Validation::new(header.alg);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        validation.required_spec_claims.clear();
        let algorithm = format!("{:?}", header.alg);
        let candidates = self.0.keys.iter().filter(|key| {
            key.common.key_algorithm.is_none_or(|named| named.to_string() == algorithm)
                && (header.kid.is_none() || key.common.key_id == header.kid)
        });
        candidates
            .filter_map(|key| DecodingKey::from_jwk(key).ok())
            .find_map(|key| Some(jsonwebtoken::decode(token, &key, &validation).ok()?.claims))
    }
}

/// A claim that is a time, which may have a fraction.
pub fn time(claim: &Value) -> Option<i64> {
    claim.as_f64().map(|seconds| seconds as i64)
}

/// Whether the claims' `nbf` is still to come.
pub fn is_early(claims: &Value, now: i64) -> bool {
    time(&claims["nbf"]).is_some_and(|start| start > now + SKEW_SECS)
}

/// A claim that is one value or a list.
pub fn strings(claim: &Value) -> Vec<String> {
    match claim {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
