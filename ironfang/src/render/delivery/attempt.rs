//! One request to a destination, and when to try again.

use std::time::Duration;

use anyhow::Result;
use ironfang_generated::errors::ErrorCode;
use reqwest::{RequestBuilder, header::RETRY_AFTER};
use toolcast_platform::jobs::Failure;

/// How long a destination has to answer a small request.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// The waits between attempts. With jitter they still end within the day that an output is kept.
const WAITS_SECS: [u64; 7] = [5, 30, 120, 600, 3600, 4 * 3600, 12 * 3600];
pub const MAX_ATTEMPTS: u32 = WAITS_SECS.len() as u32 + 1;
const MAX_RETRY_AFTER_SECS: u64 = 3600;

/// Why a destination did not take a request. It never holds the URL, which may carry credentials.
pub struct Refusal {
    pub message: String,
    is_final: bool,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn for_good(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_final: true, retry_after: None }
    }

    pub fn into_failure(self) -> Failure {
        let error = ErrorCode::BadDestination.error(self.message);
        if self.is_final { Failure::Final(error) } else { Failure::Retry(error, self.retry_after) }
    }
}

/// Sends a request that the egress guard has been asked for.
pub async fn send(request: Result<RequestBuilder>, patience: Duration) -> Result<(), Refusal> {
    let request =
        request.map_err(|error| Refusal::for_good(format!("It may not be reached: {error}.")))?;
    let response = request.timeout(patience).send().await.map_err(|error| {
        let message = match error.is_timeout() {
            true => "It did not answer in time.".into(),
            false => {
                let error = anyhow::Error::from(error.without_url());
                format!("It could not be reached: {}.", error.root_cause())
            }
        };
        Refusal { message, is_final: false, retry_after: None }
    })?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let asked = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    Err(Refusal {
        message: format!("It answered with HTTP status {}.", status.as_u16()),
        is_final: !matches!(status.as_u16(), 408 | 429 | 500..),
        retry_after: asked
            .map(|secs: u64| Duration::from_secs(secs.clamp(1, MAX_RETRY_AFTER_SECS))),
    })
}

/// Up to a fifth longer at random, so that a receiver which comes back is not met by all at once.
pub fn backoff(attempt: u32) -> Duration {
    let step = (attempt as usize).clamp(1, WAITS_SECS.len()) - 1;
    let jitter = f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / f64::from(u8::MAX) / 5.0;
    Duration::from_secs(WAITS_SECS[step]).mul_f64(1.0 + jitter)
}
