//! The bundle, for the holder of an API key. It is the only way to a payload's bytes.

use std::io::Seek;

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::json;
use tokio::io::AsyncReadExt;
use toolcast_runtime::{Error, Result};

use super::{Contents, PRODUCT};
use crate::{
    evidence::{BundleWriter, api_keys},
    rig::{Rig, not_found, payload::Payload},
};

pub const PATH: &str = "/rig/v1/runs/{run}/evidence";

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
    let mut bundle = BundleWriter::new(tempfile::tempfile()?);
    for (path, bytes) in documents {
        bundle.add(path, &bytes).map_err(Error::internal)?;
    }
    for (sequence, path) in payloads {
        let payload = Payload::read(&mut *rig.reader().await?, run, sequence).await?;
        bundle.add(&path, &payload.body).map_err(Error::internal)?;
    }
    let mut details = json!(manifest);
    // The writer adds these two itself.
    details
        .as_object_mut()
        .into_iter()
        .for_each(|all| all.retain(|key, _| key != "files" && key != "generated_at"));
    let sealed = bundle.seal(&rig.signer, PRODUCT, &details, manifest.generated_at);
    let mut file = sealed.map_err(Error::internal)?.out;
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
