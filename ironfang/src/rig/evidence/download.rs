//! The bundle, for the holder of an API key. It is the only way to a payload's bytes.

use std::io::{BufWriter, Seek};

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use ironfang_generated::types::EvidenceFile;
use serde_json::json;
use tokio::io::AsyncReadExt;
use toolcast_runtime::{Error, Result};

use super::{Contents, PRODUCT};
use crate::{
    evidence::{BundleWriter, api_keys},
    rig::{Rig, ingress::MAX_HEAD_BYTES, not_found, payload::Payload},
};

pub const PATH: &str = "/rig/v1/runs/{run}/evidence";
/// About how much of the payloads one query reads.
const BATCH_BYTES: u64 = 4 << 20;

pub(in crate::rig) fn router(rig: Rig) -> Router {
    let answer = async |State(rig): State<Rig>, Path(run): Path<String>, headers: HeaderMap| {
        download(&rig, &run, &headers).await.unwrap_or_else(api_keys::refusal)
    };
    Router::new().route(PATH, get(answer)).with_state(rig)
}

async fn download(rig: &Rig, run: &str, headers: &HeaderMap) -> Result<Response> {
    let organisation = api_keys::organisation(&rig.platform.store, headers).await?;
    let run = run.parse().map_err(|_| not_found("run"))?;
    let Contents { manifest, documents, payloads } = rig.contents(&organisation, run).await?;
    let mut bundle = BundleWriter::new(BufWriter::new(tempfile::tempfile()?));
    for (path, bytes) in documents {
        bundle.add(path, &bytes).map_err(Error::internal)?;
    }
    let mut bytes = 0;
    let is_same_batch = |_: &_, (_, next): &(u64, EvidenceFile)| {
        let batch = bytes / BATCH_BYTES;
        bytes += next.bytes + MAX_HEAD_BYTES as u64;
        batch == bytes / BATCH_BYTES
    };
    for batch in Vec::from_iter(payloads.chunk_by(is_same_batch)) {
        let sequences = batch[0].0..=batch[batch.len() - 1].0;
        let found = Payload::read_all(&mut *rig.reader().await?, run, sequences).await?;
        for (sequence, file) in batch {
            let payload = found.get(sequence).ok_or_else(|| not_found("payload"))?;
            bundle.add(&file.path, &payload.body).map_err(Error::internal)?;
        }
    }
    let mut details = json!(manifest);
    // The writer adds these two itself.
    details
        .as_object_mut()
        .into_iter()
        .for_each(|all| all.retain(|key, _| key != "files" && key != "generated_at"));
    let sealed = bundle.seal(&rig.signer, PRODUCT, &details, manifest.generated_at);
    let mut file = sealed.map_err(Error::internal)?.out.into_inner()?;
    let length = file.stream_position()?;
    file.rewind()?;

    let pieces =
        futures_util::stream::try_unfold(tokio::fs::File::from_std(file), |mut file| async {
            let mut piece = Vec::with_capacity(256 << 10);
            file.read_buf(&mut piece).await.map(|read| (read > 0).then_some((piece, file)))
        });
    let headers = [
        (header::CONTENT_TYPE, "application/zip".into()),
        (header::CONTENT_LENGTH, length.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"rig-{run}.zip\"")),
        (header::CACHE_CONTROL, "private, no-store".into()),
    ];
    Ok((headers, Body::from_stream(pieces)).into_response())
}
