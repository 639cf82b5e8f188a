//! What an upstream is shown in place of the caller's token.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use http_body_util::{BodyExt, Limited};
use hyper::{
    Request,
    header::{self, HeaderName, HeaderValue},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use toolcast_manifest::{Credential, RuntimeCode};
use url::form_urlencoded;

use super::{MAX_REPLY_BYTES, Upstream, failure};
use crate::{Call, Error, Result, server::Settings};

/// How long a granted token is kept if its issuer does not say, and at most.
const USUAL_LIFE_SECS: u64 = 300;
const MAX_LIFE_SECS: u64 = 86_400;

pub enum Proof {
    None,
    Fixed(Arc<Shown>),
    Client(Box<Client>),
    Exchange,
}

/// A credential in its header.
pub struct Shown {
    pub header: HeaderName,
    pub value: HeaderValue,
    pub secret: String,
}

/// An OAuth client, and the token that it was last granted.
pub struct Client {
    token_url: String,
    authorization: String,
    form: String,
    granted: Mutex<Option<(Arc<Shown>, Timestamp)>>,
}

impl Proof {
    /// An error is the end of a sentence about the upstream.
    pub fn new(credential: &Credential, settings: &Settings) -> Result<Self, String> {
        let secret = |env: &str| {
            let value =
                (settings.upstreams.credentials)(env).map(|secret| secret.trim().to_owned());
            value
                .filter(|secret| !secret.is_empty())
                .ok_or_else(|| format!("needs a credential; set the environment variable {env}"))
        };
        Ok(match credential {
            Credential::None => Self::None,
            Credential::TokenExchange if settings.authenticator.is_some() => Self::Exchange,
            Credential::TokenExchange => {
                return Err(
                    "uses `token-exchange`, which needs a server with authentication".into()
                );
            }
            Credential::Secret { env, header } => {
                let shown = Shown::new(header.as_deref(), secret(env)?);
                Self::Fixed(
                    shown.map_err(|_| format!("cannot send the value of {env} in a header"))?,
                )
            }
            Credential::Client { token_url, client_id, env, scope } => {
                let encoded = |text: &str| {
                    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
                };
                let pair = format!("{}:{}", encoded(client_id), encoded(&secret(env)?));
                let scope = scope
                    .as_deref()
                    .map(|scope| format!("&scope={}", encoded(scope)))
                    .unwrap_or_default();
                Self::Client(Box::new(Client {
                    token_url: token_url.clone(),
                    authorization: format!("Basic {}", BASE64_STANDARD.encode(pair)),
                    form: format!("grant_type=client_credentials{scope}"),
                    granted: Mutex::new(None),
                }))
            }
        })
    }

    pub(super) async fn show(
        &self,
        call: &Call,
        upstream: &Upstream,
    ) -> Result<Option<Arc<Shown>>> {
        match (self, &call.server.0.settings.authenticator) {
            (Self::Fixed(shown), _) => Ok(Some(shown.clone())),
            (Self::Client(client), _) => {
                Box::pin(client.token(upstream, call.server.now())).await.map(Some)
            }
            (Self::Exchange, Some(issuer)) => {
                Shown::new(None, issuer.exchange(&call.caller, &upstream.url).await?).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Drops a granted token that the upstream has refused, so that the next call gets another.
    pub async fn forget(&self) {
        if let Self::Client(client) = self {
            *client.granted.lock().await = None;
        }
    }
}

impl Shown {
    /// `secret` alone in `header`, or else as a bearer token.
    fn new(header: Option<&str>, secret: String) -> Result<Arc<Self>> {
        let (header, mut value): (HeaderName, HeaderValue) = match header {
            Some(name) => (name.parse()?, secret.parse()?),
            None => (header::AUTHORIZATION, format!("Bearer {secret}").parse()?),
        };
        value.set_sensitive(true);
        Ok(Arc::new(Self { header, value, secret }))
    }
}

impl Client {
    /// The lock is held during a grant, so that concurrent calls share one.
    async fn token(&self, upstream: &Upstream, now: Timestamp) -> Result<Arc<Shown>> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            #[serde(default)]
            expires_in: Value,
        }

        let mut granted = self.granted.lock().await;
        if let Some((shown, _)) = granted.as_ref().filter(|(_, until)| now < *until) {
            return Ok(shown.clone());
        }
        let request = Request::post(&self.token_url)
            .header(header::AUTHORIZATION, &self.authorization)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(header::ACCEPT, "application/json")
            .header(header::USER_AGENT, &upstream.user_agent)
            .body(self.form.clone().into())?;
        let response = upstream
            .client
            .request(request)
            .await
            .map_err(|error| failure::unreachable(&error, true))?;
        let status = response.status();
        let body = Limited::new(response.into_body(), MAX_REPLY_BYTES).collect().await;
        let body = body.map_err(|error| failure::unreachable(&*error, true))?.to_bytes();
        let Ok(grant) = serde_json::from_slice::<Grant>(&body) else {
            let code = if status.is_server_error() {
                RuntimeCode::UpstreamUnavailable
            } else {
                RuntimeCode::UpstreamUnauthorized
            };
            return Err(Error::of(
                code,
                format!("The API's token endpoint answered {status}, with no token."),
            ));
        };
        // Some issuers send the number as text.
        let seconds = grant.expires_in.as_u64().or_else(|| grant.expires_in.as_str()?.parse().ok());
        // A tenth of its life is left over, for the time that a request is under way.
        let life =
            Duration::from_secs(seconds.unwrap_or(USUAL_LIFE_SECS).min(MAX_LIFE_SECS)) * 9 / 10;
        let shown = Shown::new(None, grant.access_token)?;
        *granted = Some((shown.clone(), now.checked_add(life)?));
        Ok(shown)
    }
}
