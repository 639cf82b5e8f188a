//! The local end of a route.

use std::{str::FromStr, time::Instant};

use anyhow::{Result, ensure};
use url::Url;

use super::frames::{FORWARD_TIMEOUT, Outcome};
use crate::rig::payload::{Payload, header_bytes};

/// The headers that describe one hop, and not the request.
const HOP_HEADERS: [&str; 10] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

#[derive(Clone)]
pub struct Target {
    pub label: String,
    url: Url,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let target = text
            .split_once('=')
            .and_then(|(label, url)| Some(Self { label: label.into(), url: url.parse().ok()? }));
        target
            .filter(|it| !it.label.is_empty() && matches!(it.url.scheme(), "http" | "https"))
            .ok_or("expected a label and a URL, such as app=http://127.0.0.1:3000/webhook")
    }
}

impl Target {
    pub async fn forward(&self, client: &reqwest::Client, request: Payload) -> Outcome {
        let started = Instant::now();
        let answer = self.send(client, request).await;
        Outcome {
            status: answer.as_ref().ok().copied(),
            error: answer.err().map(|error| error.root_cause().to_string()),
            duration_ms: started.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
        }
    }

    async fn send(&self, client: &reqwest::Client, request: Payload) -> Result<u16> {
        let mut builder = client.request(request.method.parse()?, self.url_for(&request)?);
        for (name, value) in
            request.headers.iter().filter(|(name, _)| !HOP_HEADERS.contains(&name.as_str()))
        {
            builder = builder.header(name, header_bytes(value));
        }
        Ok(builder.body(request.body).timeout(FORWARD_TIMEOUT).send().await?.status().as_u16())
    }

    /// The sender may add to the target's path and query, but cannot climb out of it.
    fn url_for(&self, request: &Payload) -> Result<Url> {
        let mut url = self.url.clone();
        if !request.path.is_empty() {
            let decoded = percent_encoding::percent_decode_str(&request.path).decode_utf8_lossy();
            let climbs = decoded.split(['/', '\\', ';']).any(|segment| segment == "..");
            let base = self.url.path().trim_end_matches('/');
            url.set_path(&format!("{base}{}", request.path));
            ensure!(
                !climbs && url.path().starts_with(&format!("{base}/")),
                "the path leaves the route's target"
            );
        }
        if !request.query.is_empty() {
            let own = self.url.query().map(|query| format!("{query}&")).unwrap_or_default();
            url.set_query(Some(&(own + &request.query)));
        }
        Ok(url)
    }
}
