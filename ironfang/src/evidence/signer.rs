//! Ed25519 signatures, and the canonical JSON that they are made over.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use aws_lc_rs::{
    digest,
    signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey},
};
use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use toolcast_platform::Store;

use crate::hex;

pub const ALGORITHM: &str = "ed25519";

/// The server's signing key. Clones share it.
#[derive(Clone)]
pub struct Signer(Arc<Ed25519KeyPair>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub algorithm: String,
    pub key_id: String,
    pub public_key: String,
    /// What was signed: `manifest.json` or `receipt`.
    pub signed: String,
    pub sha256: String,
    pub signed_at: Timestamp,
    pub signature: String,
}

#[derive(Clone)]
pub struct PublicKey(Vec<u8>);

impl Signer {
    pub async fn open(store: &Store) -> Result<Self> {
        let seed = digest::digest(&digest::SHA256, &store.secret("evidence").await?);
        Ok(Self(Arc::new(Ed25519KeyPair::from_seed_unchecked(seed.as_ref())?)))
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().as_ref().into())
    }

    /// Signs `bytes`, which `signed` names.
    pub fn sign(&self, signed: &str, bytes: &[u8], signed_at: Timestamp) -> Signature {
        let key = self.public_key();
        Signature {
            algorithm: ALGORITHM.into(),
            key_id: key.id(),
            public_key: key.base64(),
            signed: signed.into(),
            sha256: hex::sha256(bytes),
            signed_at,
            signature: BASE64.encode(self.0.sign(bytes)),
        }
    }
}

impl PublicKey {
    pub fn from_base64(text: &str) -> Option<Self> {
        BASE64.decode(text.trim()).ok().filter(|bytes| bytes.len() == 32).map(Self)
    }

    pub fn id(&self) -> String {
        hex::sha256(&self.0)[..16].into()
    }

    pub fn base64(&self) -> String {
        BASE64.encode(&self.0)
    }
}

impl Signature {
    /// Fails unless one of `trusted` made it over `bytes`. The key that it carries proves nothing.
    pub fn check(&self, signed: &str, bytes: &[u8], trusted: &[PublicKey]) -> Result<()> {
        let key = trusted.iter().find(|key| key.id() == self.key_id).with_context(|| {
            format!("it was signed with key {:?}, which is not one that you gave", self.key_id)
        })?;
        ensure!(
            self.algorithm == ALGORITHM && self.signed == signed && self.public_key == key.base64(),
            "the signature's description has been altered"
        );
        let is_genuine = BASE64.decode(&self.signature).is_ok_and(|signature| {
            UnparsedPublicKey::new(&ED25519, &key.0).verify(bytes, &signature).is_ok()
        });
        ensure!(
            is_genuine && self.sha256 == hex::sha256(bytes),
            "the signature does not fit {signed}"
        );
        Ok(())
    }
}

/// JSON with its keys in byte order, and no white space.
pub fn canonical(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut value = serde_json::to_value(value)?;
    value.sort_all_objects();
    serde_json::to_vec(&value)
}
