//! Making secrets, and keeping them unreadable at rest.

use anyhow::{Result, anyhow};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use aws_lc_rs::{
    aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey},
    constant_time, digest,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use tokio::sync::Semaphore;

/// Each password check takes 19 MiB and a core, so only this many run at once.
static PASSWORD_CHECKS: Semaphore = Semaphore::const_new(2);

/// 256 random bits, as URL-safe text.
pub fn random() -> String {
    let mut bytes = [0; 32];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has a source of randomness");
    BASE64.encode(bytes)
}

/// SHA-256 as URL-safe text: how a random secret is stored, and also PKCE's S256.
pub fn hash(text: &str) -> String {
    BASE64.encode(digest::digest(&digest::SHA256, text.as_bytes()))
}

/// Whether `text` has this hash, in constant time.
pub fn has_hash(text: &str, expected: &str) -> bool {
    constant_time::verify_slices_are_equal(hash(text).as_bytes(), expected.as_bytes()).is_ok()
}

pub async fn hash_password(password: &str) -> Result<String> {
    let (password, _turn) = (password.to_owned(), PASSWORD_CHECKS.acquire().await?);
    let hashed =
        tokio::task::spawn_blocking(move || Argon2::default().hash_password(password.as_bytes()))
            .await?;
    Ok(hashed.map_err(|error| anyhow!("cannot hash a password: {error}"))?.to_string())
}

/// With no stored hash this takes just as long, so that the time does not tell who has an account.
pub async fn check_password(password: &str, stored: Option<&str>) -> Result<bool> {
    let Some(stored) = stored.and_then(|stored| PasswordHash::new(stored).ok()) else {
        return hash_password(password).await.map(|_| false);
    };
    let (password, _turn) = (password.to_owned(), PASSWORD_CHECKS.acquire().await?);
    let check = move || Argon2::default().verify_password(password.as_bytes(), &stored).is_ok();
    Ok(tokio::task::spawn_blocking(check).await?)
}

/// Encrypts the secrets that must be read back, under the master key.
pub struct Vault(RandomizedNonceKey);

impl Vault {
    /// `master` is any long random text.
    pub fn new(master: &str) -> Result<Self> {
        let key = digest::digest(&digest::SHA256, master.as_bytes());
        Ok(Self(RandomizedNonceKey::new(&AES_256_GCM, key.as_ref())?))
    }

    pub fn encrypt(&self, secret: &[u8]) -> Result<String> {
        let mut sealed = secret.to_vec();
        let nonce = self.0.seal_in_place_append_tag(Aad::empty(), &mut sealed)?;
        Ok(BASE64.encode([nonce.as_ref().as_slice(), &sealed].concat()))
    }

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
