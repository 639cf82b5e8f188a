//! Where artefacts wait to be sealed, and where bundles are kept.

use std::{fs::File, io::Seek, time::Duration};

use anyhow::{Context, Result};
use aws_lc_rs::digest;
use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use ironfang_browser::{Capture, Text};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use toolcast_platform::{Blobs, Platform};
use toolcast_runtime::{Timestamp, Uuid};

use crate::{evidence::Sealed, hex};

pub const RETENTION_DAYS: u64 = 30;
pub const ARTEFACTS: [&str; 3] = ["page.html", "text.txt", "screenshot.jpg"];
const DAY_SECS: u64 = 86_400;
/// Long enough for an audit to outlast a server that is down for days.
const ARTEFACT_LIFE: Duration = Duration::from_secs(7 * DAY_SECS);
/// A blob is written from memory, so a bundle is kept in parts of this size.
const PART_BYTES: u64 = 1 << 20;

/// A bundle in the blob store.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    id: Uuid,
    pub bytes: u64,
    pub sha256: String,
    pub root_hash: String,
    pub manifest_sha256: String,
    pub signing_key_id: String,
    pub expires_at: Timestamp,
}

pub async fn keep_artefacts(platform: &Platform, visit: Uuid, capture: Capture) -> Result<()> {
    let bytes = |text: Option<Text>| text.map(|text| text.value.into_bytes());
    let expires_at = platform.store.time().checked_add(ARTEFACT_LIFE)?;
    let contents = [bytes(capture.html), bytes(capture.text), capture.screenshot];
    for (name, bytes) in ARTEFACTS.into_iter().zip(contents) {
        platform
            .blobs
            .put(&blob(visit, name), bytes.unwrap_or_default().into(), expires_at)
            .await?;
    }
    Ok(())
}

pub async fn artefact(platform: &Platform, visit: Uuid, name: &str) -> Result<Bytes> {
    read(&platform.blobs, &blob(visit, name)).await
}

impl Stored {
    pub(super) async fn keep(
        platform: &Platform,
        sealed: Sealed<File>,
        root_hash: String,
    ) -> Result<Self> {
        let Sealed { out: mut file, signature } = sealed;
        let (id, bytes) = (Uuid::now_v7(), file.stream_position()?);
        file.rewind()?;
        let life = Duration::from_secs(RETENTION_DAYS * DAY_SECS);
        let expires_at =
            Timestamp::from_second(signature.signed_at.as_second())?.checked_add(life)?;
        let (mut file, mut hash) =
            (tokio::fs::File::from_std(file), digest::Context::new(&digest::SHA256));
        for number in 0..bytes.div_ceil(PART_BYTES) {
            let mut part = Vec::with_capacity(PART_BYTES as usize);
            (&mut file).take(PART_BYTES).read_to_end(&mut part).await?;
            hash.update(&part);
            platform.blobs.put(&blob(id, number), part.into(), expires_at).await?;
        }
        Ok(Self {
            id,
            bytes,
            sha256: hex::encode(hash.finish()),
            root_hash,
            manifest_sha256: signature.sha256,
            signing_key_id: signature.key_id,
            expires_at,
        })
    }

    /// The first part is read now, while an outage can still be given a status.
    pub(super) async fn body(&self, blobs: Blobs) -> Result<Body> {
        let (id, first) = (self.id, read(&blobs, &blob(self.id, 0)).await?);
        let rest = stream::iter(1..self.bytes.div_ceil(PART_BYTES)).then(move |number| {
            let blobs = blobs.clone();
            async move { read(&blobs, &blob(id, number)).await }
        });
        Ok(Body::from_stream(stream::iter([Ok(first)]).chain(rest)))
    }
}

fn blob(id: Uuid, part: impl std::fmt::Display) -> String {
    format!("audit/{id}-{part}")
}

async fn read(blobs: &Blobs, name: &str) -> Result<Bytes> {
    blobs.get(name).await?.with_context(|| format!("the blob {name} has gone"))
}
