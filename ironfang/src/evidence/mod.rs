//! Signed evidence, which Audit and Rig share.
//!
//! A product writes a [`bundle`], sealed by the [`signer`], and serves it to holders of [`api_keys`].
//! [`verify`] checks one offline. `docs/evidence.md` has the format.

pub mod api_keys;
mod bundle;
mod signer;
mod verify;
mod zip;

use axum::{Json, Router, routing::get};
use serde_json::json;
use toolcast_platform::Setup;

pub use bundle::{Bundle, BundleWriter, FileEntry, Sealed};
pub use signer::{PublicKey, Signature, Signer, canonical};
pub use verify::Verify;

/// Where the server publishes the key that it signs with.
pub const KEYS_PATH: &str = "/verify/v1/signing-keys";

/// Publishes the signing key on a server that is starting, and gives the signer for its products.
pub async fn install(setup: &mut Setup) -> anyhow::Result<Signer> {
    let platform = setup.platform().await?;
    let signer = Signer::open(&platform.store).await?;
    let key = signer.public_key();
    let keys = json!({
        "keys": [{ "key_id": key.id(), "algorithm": signer::ALGORITHM, "public_key": key.base64() }],
    });
    let answer = get(move || std::future::ready(Json(keys.clone())));
    setup.routes(
        Router::new().route(KEYS_PATH, answer.clone()).route("/rig/v1/evidence/keys", answer),
    );
    Ok(signer)
}
