//! An S3-compatible bucket, reached with the platform's own HTTP client, so that `--extra-ca` holds.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::{Request, Response};
use http_body_util::BodyExt;
use object_store::{
    ClientOptions, ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey as Key},
    client::{
        HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse,
        HttpResponseBody, HttpService,
    },
    path::Path,
    prefix::PrefixStore,
};
use url::Url;

use crate::{Egress, cli::Usage};

/// How long the store has to begin its answer, with a second more for each of these bytes sent.
const PATIENCE: Duration = Duration::from_secs(10);
const BYTES_A_SECOND: usize = 256 << 10;
/// A download goes at the pace of whoever asked for it.
const LONGEST_TRANSFER: Duration = Duration::from_secs(3600);

pub fn bucket(url: &Url, may_use_role: bool, egress: &Egress) -> Result<Box<dyn ObjectStore>> {
    let builder = AmazonS3Builder::from_env();
    let is_set = |key| builder.get_config_value(&key).is_some_and(|value| !value.is_empty());
    // Without keys, the client would turn to the cloud's metadata address unasked.
    ensure!(
        may_use_role || (is_set(Key::AccessKeyId) && is_set(Key::SecretAccessKey)),
        Usage(
            "--blob-url needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment, \
            or --blob-machine-role"
                .into()
        )
    );
    for endpoint in [Key::Endpoint, Key::S3Endpoint].map(|key| builder.get_config_value(&key)) {
        let is_http = |url: Url| matches!(url.scheme(), "http" | "https");
        ensure!(
            endpoint.is_none_or(|endpoint| Url::parse(&endpoint).is_ok_and(is_http)),
            Usage("AWS_ENDPOINT_URL must start with https:// or http://".into())
        );
    }
    // A caller is waiting, and a job has retries of its own.
    let retry = RetryConfig { max_retries: 2, retry_timeout: PATIENCE, ..RetryConfig::default() };
    let bucket = builder
        .with_bucket_name(url.authority())
        .with_retry(retry)
        .with_disable_bulk_delete(true)
        .with_http_connector(Client(egress.trusted()?.clone()))
        .build();
    let prefix = Path::from_url_path(url.path()).context("--blob-url has a bad prefix")?;
    Ok(Box::new(PrefixStore::new(bucket.context("cannot use --blob-url")?, prefix)))
}

#[derive(Clone, Debug)]
struct Client(reqwest::Client);

impl HttpConnector for Client {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl HttpService for Client {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let patience = PATIENCE + Duration::from_secs((body.len() / BYTES_A_SECOND) as u64);
        let request = reqwest::Request::try_from(Request::from_parts(head, body));
        let mut request = request.map_err(broken)?;
        *request.timeout_mut() = Some(LONGEST_TRANSFER);
        let response = tokio::time::timeout(patience, self.0.execute(request)).await;
        let response = response.map_err(|late| HttpError::new(HttpErrorKind::Timeout, late))?;
        let response = Response::from(response.map_err(broken)?);
        Ok(response.map(|body| HttpResponseBody::new(body.map_err(broken))))
    }
}

/// Every request here is safe to repeat, which is what this kind of error asks for.
fn broken(error: reqwest::Error) -> HttpError {
    HttpError::new(HttpErrorKind::Request, error.without_url())
}
