//! An S3 bucket, written to by presigned requests that pass the egress guard.

use std::time::Duration;

use axum::body::Bytes;
use reqwest::{Method, header::CONTENT_TYPE};
use rusty_s3::{Credentials, S3Action, UrlStyle};
use serde::{Deserialize, Serialize};
use toolcast_platform::Platform;
use toolcast_runtime::Url;

use super::attempt::{self, Refusal};

const SIGNATURE_LIFE: Duration = Duration::from_secs(900);

#[derive(Serialize, Deserialize)]
pub struct Bucket {
    pub endpoint: Url,
    pub name: String,
    pub region: String,
    pub is_virtual_host: bool,
    /// Stands before every key. It is empty, or ends in a slash.
    pub prefix: String,
    pub access_key_id: String,
    pub secret_access_key: String,
}

impl Bucket {
    pub fn locate(&self) -> anyhow::Result<rusty_s3::Bucket> {
        let style = if self.is_virtual_host { UrlStyle::VirtualHost } else { UrlStyle::Path };
        Ok(rusty_s3::Bucket::new(
            self.endpoint.clone(),
            style,
            self.name.clone(),
            self.region.clone(),
        )?)
    }

    pub(super) async fn put(
        &self,
        platform: &Platform,
        key: &str,
        content_type: &str,
        bytes: Bytes,
        patience: Duration,
    ) -> Result<(), Refusal> {
        let credentials = Credentials::new(&self.access_key_id, &self.secret_access_key);
        let key = format!("{}{key}", self.prefix);
        let request = self.locate().and_then(|bucket| {
            let url = bucket.put_object(Some(&credentials), &key).sign(SIGNATURE_LIFE);
            Ok(platform
                .egress
                .request(Method::PUT, url)?
                .header(CONTENT_TYPE, content_type)
                .body(bytes))
        });
        attempt::send(request, patience).await
    }
}

/// Whether a key is made of plain segments, none of which could lead out of the prefix.
pub fn is_plain_key(key: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    key.split('/')
        .all(|segment| !matches!(segment, "" | "." | "..") && segment.bytes().all(is_plain))
}
