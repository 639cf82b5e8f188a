//! Says where a bundle is, and serves it to the holder of an API key.

use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use ironfang_generated::{errors::ErrorCode, types::AuditEvidence};
use toolcast_platform::Platform;
use toolcast_runtime::{Error, Result, Url, Uuid};

use super::Stored;
use crate::{
    audit::{audits, documents::word, tools::found},
    evidence::{KEYS_PATH, api_keys},
};

const PATH: &str = "/audit/v1/audits/{id}/evidence";

pub fn router(platform: Platform) -> Router {
    Router::new().route(PATH, get(download)).with_state(platform)
}

pub async fn describe(platform: &Platform, organisation: &str, id: Uuid) -> Result<AuditEvidence> {
    let bundle = locate(platform, organisation, id).await?;
    let download_url: Url =
        format!("{}{}", platform.url, PATH.replace("{id}", &id.to_string())).parse()?;
    let keys_url: Url = format!("{}{KEYS_PATH}", platform.url).parse()?;
    let instructions = format!(
        "Ask the operator for an API key (`ironfang admin api-keys add NAME`), then run:\n\
        curl -fH \"Authorization: Bearer $API_KEY\" -o evidence.zip {download_url}\n\
        curl -f -o keys.json {keys_url}\n\
        ironfang verify evidence.zip --key keys.json"
    );
    Ok(AuditEvidence {
        audit_id: id,
        download_url,
        bytes: bundle.bytes,
        sha256: bundle.sha256,
        root_hash: bundle.root_hash,
        manifest_sha256: bundle.manifest_sha256,
        signing_key_id: bundle.signing_key_id,
        keys_url,
        expires_at: bundle.expires_at,
        instructions,
    })
}

async fn download(
    State(platform): State<Platform>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Response {
    let answer = async {
        let organisation = api_keys::organisation(&platform.store, &headers).await?;
        let id = id.parse().map_err(|_| ErrorCode::NotFound.error("An audit's id is a UUID."))?;
        let bundle = locate(&platform, &organisation, id).await?;
        let headers = [
            (header::CONTENT_TYPE, "application/zip".into()),
            (header::CONTENT_LENGTH, bundle.bytes.to_string()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename=\"audit-{id}.zip\"")),
            (header::CACHE_CONTROL, "private, no-store".into()),
        ];
        let body = bundle.body(platform.blobs.clone()).await.map_err(Error::internal)?;
        Ok((headers, body).into_response())
    };
    answer.await.unwrap_or_else(api_keys::refusal)
}

async fn locate(platform: &Platform, organisation: &str, id: Uuid) -> Result<Stored> {
    let mut connection = platform.store.pool().acquire().await?;
    let audit = found("audit", id, audits::get(&mut connection, organisation, id).await)?;
    match audits::bundle(&mut connection, id).await.map_err(Error::internal)? {
        Some(bundle) if platform.store.time() < bundle.expires_at => Ok(bundle),
        Some(bundle) => Err(ErrorCode::EvidenceExpired
            .error(format!("The evidence was kept until {}.", bundle.expires_at))),
        None => Err(ErrorCode::EvidenceNotFinal.error(format!(
            "The audit has no evidence, and its status is `{}`.",
            word(audit.status)
        ))),
    }
}
