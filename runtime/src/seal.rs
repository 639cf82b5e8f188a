//! Signed, expiring values that travel through the client: task ids and request state.

use aws_lc_rs::{digest, hmac};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use toolcast_manifest::Duration;

pub struct Sealer(hmac::Key);

impl Sealer {
    pub fn new(secret: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret))
    }

    /// `value` as text that opens only with the same `binding`, for `life` from `now`.
    pub fn seal(
        &self,
        binding: &[u8],
        value: &impl Serialize,
        now: Timestamp,
        life: Duration,
    ) -> String {
        let expiry = now.as_millisecond().saturating_add_unsigned(life.as_millis());
        let body = BASE64.encode(json!([expiry, value]).to_string());
        let tag = hmac::sign(&self.0, &[binding, body.as_bytes()].concat());
        format!("{body}.{}", BASE64.encode(tag))
    }

    /// The sealed value, unless `sealed` was changed, has expired or has another binding.
    pub fn open<T: DeserializeOwned>(
        &self,
        binding: &[u8],
        sealed: &str,
        now: Timestamp,
    ) -> Option<T> {
        let (body, tag) = sealed.split_once('.')?;
        hmac::verify(&self.0, &[binding, body.as_bytes()].concat(), &BASE64.decode(tag).ok()?)
            .ok()?;
        let (expiry, value): (i64, T) = serde_json::from_slice(&BASE64.decode(body).ok()?).ok()?;
        (now.as_millisecond() <= expiry).then_some(value)
    }
}

/// A fixed-length digest of the facts that a sealed value is tied to.
pub fn binding(facts: &impl Serialize) -> Vec<u8> {
    let mut facts = json!(facts);
    facts.sort_all_objects();
    digest::digest(&digest::SHA256, facts.to_string().as_bytes()).as_ref().into()
}
