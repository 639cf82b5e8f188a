//! `ironfang verify`.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use toolcast_platform::cli::Usage;

use super::{Bundle, KEYS_PATH, signer::PublicKey};
use crate::{audit, rig};

/// How much is read of a receipt or of a file of keys. A real one has a few kilobytes.
const MAX_JSON_BYTES: u64 = 4 << 20;

#[derive(clap::Args)]
pub struct Verify {
    /// The evidence ZIP, or a file with the answer of rig.evidence.receipt
    bundle: PathBuf,
    /// The server's public key in base64, or a saved copy of its /verify/v1/signing-keys
    #[arg(long, value_name = "KEY|FILE")]
    key: String,
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let (trusted, name) = (trusted_keys(&self.key)?, self.bundle.display());
        let file = File::open(&self.bundle).map_err(|error| Usage(format!("{name}: {error}")))?;
        let summary = check(file, &trusted).with_context(|| format!("{name} is not valid"))?;
        _ = writeln!(io::stdout(), "{name} is valid: {summary}");
        Ok(())
    }
}

fn check(mut file: File, trusted: &[PublicKey]) -> Result<String> {
    let json: Value =
        serde_json::from_reader(BufReader::new((&file).take(MAX_JSON_BYTES))).unwrap_or_default();
    let (subject, signature) = if json.get("receipt").is_some() {
        rig::check_receipt(&json, trusted)?
    } else {
        file.rewind()?;
        let bundle = Bundle::open(file, trusted)?;
        (check_product(&bundle)?, bundle.signature)
    };
    Ok(format!("{subject}, signed with key {} at {}", signature.key_id, signature.signed_at))
}

/// Each product's own checks, which say what the bundle is evidence of.
fn check_product(bundle: &Bundle) -> Result<String> {
    match bundle.manifest.product.as_str() {
        "audit" => audit::check(bundle),
        "rig" => rig::check_bundle(bundle),
        other => bail!("this release cannot check the evidence of {other:?}"),
    }
}

fn trusted_keys(given: &str) -> Result<Vec<PublicKey>> {
    let text = File::open(given).and_then(|file| io::read_to_string(file.take(MAX_JSON_BYTES)));
    let text = text.unwrap_or_else(|_| given.into());
    let published: Value = serde_json::from_str(&text).unwrap_or_default();
    let listed = published["keys"].as_array().into_iter().flatten();
    let texts = listed.filter_map(|key| key["public_key"].as_str()).chain([text.as_str()]);
    let keys = Vec::from_iter(texts.filter_map(PublicKey::from_base64));
    if keys.is_empty() {
        bail!(Usage(format!(
            "--key is neither an Ed25519 public key in base64 nor a file with one; save the server's {KEYS_PATH}"
        )));
    }
    Ok(keys)
}
