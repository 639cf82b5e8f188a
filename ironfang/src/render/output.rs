//! A job's stored file, and the signed links to it.

use std::time::Duration;

use ironfang_generated::{errors::ErrorCode, types::JobResult};
use serde::{Deserialize, Serialize};
use toolcast_platform::Platform;
use toolcast_runtime::{Error, Result, Timestamp, Url, Uuid};

use super::engines::File;
use crate::hex;

/// What the signature of a link to an output is for.
pub const LINK: &str = "render result";
const LINK_SECS: i64 = 15 * 60;

#[derive(Clone, Serialize, Deserialize)]
pub struct Output {
    pub blob: String,
    pub content_type: String,
    pub bytes: u64,
    pub sha256: String,
    pub expires_at: Timestamp,
}

impl Output {
    pub async fn store(platform: &Platform, file: File, life: Duration) -> anyhow::Result<Self> {
        let output = Self {
            // Not the job's id, or an attempt that had lost its lease could replace the file.
            blob: format!("render/{}", Uuid::now_v7()),
            content_type: file.content_type.into(),
            bytes: file.bytes.len() as u64,
            sha256: hex::sha256(&file.bytes),
            expires_at: Timestamp::from_second(platform.store.now())? + life,
        };
        platform.blobs.put(&output.blob, file.bytes.into(), output.expires_at).await?;
        Ok(output)
    }

    pub async fn read(&self, platform: &Platform) -> Result<axum::body::Bytes> {
        platform.blobs.get(&self.blob).await.map_err(Error::internal)?.ok_or_else(expired)
    }

    /// Its facts, with a new link.
    pub fn describe(&self, platform: &Platform, job: Uuid) -> Result<JobResult, url::ParseError> {
        Ok(JobResult {
            content_type: self.content_type.clone(),
            bytes: self.bytes,
            sha256: self.sha256.clone(),
            expires_at: self.expires_at,
            url: link(platform, job)?,
        })
    }
}

pub fn link(platform: &Platform, job: Uuid) -> Result<Url, url::ParseError> {
    let expiry = (platform.store.now() + LINK_SECS).to_string();
    let signature = platform.sign(&[LINK, &expiry, &job.to_string()]);
    format!("{}/v1/results/{expiry}/{signature}?job={job}", platform.url).parse()
}

pub fn expired() -> Error {
    ErrorCode::ResultExpired.error("The job's output is no longer kept.")
}
