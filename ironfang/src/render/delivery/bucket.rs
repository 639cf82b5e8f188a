//! An S3 bucket, written to by signed requests that pass the egress guard.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::{body::Bytes, http::Request};
use object_store::aws::{AwsAuthorizer, AwsCredential};
use reqwest::{Method, RequestBuilder, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use toolcast_platform::Platform;
use toolcast_runtime::Url;

use super::attempt::{self, Refusal};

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
    /// The URL of `key`, which is plain.
    pub fn locate(&self, key: &str) -> Result<Url> {
        let mut url = self.endpoint.clone();
        ensure!(matches!(url.scheme(), "http" | "https"), "it is not an http or https URL");
        let mut path = url.path().trim_end_matches('/').to_owned();
        if self.is_virtual_host {
            let domain = url.domain().context("--virtual-host needs a domain name")?;
            url.set_host(Some(&format!("{}.{domain}", self.name)))?;
        } else {
            path = format!("{path}/{}", self.name);
        }
        url.set_path(&format!("{path}/{}{key}", self.prefix));
        Ok(url)
    }

    pub(super) async fn put(
        &self,
        platform: &Platform,
        key: &str,
        content_type: &str,
        bytes: Bytes,
        patience: Duration,
    ) -> Result<(), Refusal> {
        let request = self.signed_put(platform, key, bytes);
        attempt::send(request.map(|it| it.header(CONTENT_TYPE, content_type)), patience).await
    }

    fn signed_put(&self, platform: &Platform, key: &str, bytes: Bytes) -> Result<RequestBuilder> {
        let credential = AwsCredential {
            key_id: self.access_key_id.clone(),
            secret_key: self.secret_access_key.clone(),
            token: None,
        };
        let url = self.locate(key)?;
        let mut signed = Request::put(url.as_str()).body(bytes.clone().into())?;
        AwsAuthorizer::new(&credential, "s3", &self.region).try_authorize(&mut signed, None)?;
        let request = platform.egress.request(Method::PUT, url)?;
        Ok(request.headers(signed.into_parts().0.headers).body(bytes))
    }
}

/// Whether a key is made of plain segments, none of which could lead out of the prefix.
pub fn is_plain_key(key: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    key.split('/')
        .all(|segment| !matches!(segment, "" | "." | "..") && segment.bytes().all(is_plain))
}
