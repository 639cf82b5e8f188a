//! Random secrets, and the hashes by which they are stored.

use aws_lc_rs::{constant_time, digest};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};

/// 256 random bits, as URL-safe text.
pub fn random() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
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
