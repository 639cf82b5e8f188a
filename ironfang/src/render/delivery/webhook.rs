//! A webhook, and the signed request that it receives.

use aws_lc_rs::{hmac, rand};
use ironfang_generated::errors::ErrorCode;
use reqwest::{Method, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolcast_platform::{AddressPolicy, Platform};
use toolcast_runtime::{Result, Timestamp, Url, Uuid};

use super::attempt::{self, Refusal};
use crate::{hex, render::hosts};

#[derive(Serialize, Deserialize)]
pub struct Webhook {
    pub url: Url,
    key: [u8; 32],
}

#[derive(Serialize)]
pub struct Event<'a> {
    pub id: Uuid,
    pub r#type: &'a str,
    pub created_at: Timestamp,
    pub data: Value,
}

impl Webhook {
    /// A webhook with a new secret.
    pub fn new(url: Url) -> Result<Self> {
        if url.scheme() != "https" || !url.username().is_empty() || url.password().is_some() {
            let message = "A webhook's URL must be https, with no user name or password.";
            return Err(ErrorCode::BadDestination.error(message));
        }
        Ok(Self { url, key: rand::generate(&rand::SystemRandom::new())?.expose() })
    }

    pub async fn check_address(&self, policy: &AddressPolicy) -> Result<()> {
        let checked = hosts::check_resolved(policy, &self.url).await;
        checked.map_err(|error| ErrorCode::BadDestination.error(error.message()))
    }

    pub fn signing_secret(&self) -> String {
        hex::encode(self.key)
    }

    pub(super) async fn post(&self, platform: &Platform, event: &Event<'_>) -> Result<(), Refusal> {
        let (body, timestamp) = (json!(event).to_string(), platform.store.now());
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.key);
        let signature = hex::encode(hmac::sign(&key, format!("{timestamp}.{body}").as_bytes()));
        let request = platform.egress.request(Method::POST, self.url.clone()).map(|request| {
            request
                .header(CONTENT_TYPE, "application/json")
                .header("Ironfang-Timestamp", timestamp)
                .header("Ironfang-Event-Id", event.id.to_string())
                .header("Ironfang-Signature", format!("v1={signature}"))
                .body(body)
        });
        attempt::send(request, attempt::PATIENCE).await
    }
}
