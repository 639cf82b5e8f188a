//! Encryption at rest.

use anyhow::{Result, anyhow};
use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey},
    digest,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};

/// Encrypts the secrets that must be read back, under the master key.
pub struct Vault(RandomizedNonceKey);

impl Vault {
    /// `master` is any long random text.
    pub(crate) fn new(master: &str) -> Result<Self> {
        let key = digest::digest(&digest::SHA256, master.as_bytes());
        Ok(Self(RandomizedNonceKey::new(&AES_256_GCM, key.as_ref())?))
    }

    /// `secret` as text that is safe to store.
    pub fn encrypt(&self, secret: &[u8]) -> Result<String> {
        let mut sealed = secret.to_vec();
        let nonce = self.0.seal_in_place_append_tag(Aad::empty(), &mut sealed)?;
        Ok(BASE64.encode([nonce.as_ref().as_slice(), &sealed].concat()))
    }

    /// What [`Self::encrypt`] was given.
    pub fn decrypt(&self, encrypted: &str) -> Result<Vec<u8>> {
        let mut bytes = BASE64.decode(encrypted.trim())?;
        let opened = bytes.split_at_mut_checked(NONCE_LEN).and_then(|(nonce, sealed)| {
            self.0
                .open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::empty(), sealed)
                .ok()
        });
        let wrong_key = || {
            anyhow!(
                "the master key is not the one that this store was made with; name that one with --master-key-file"
            )
        };
        opened.map(|secret| secret.to_vec()).ok_or_else(wrong_key)
    }
}
