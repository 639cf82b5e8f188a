//! What an upstream is shown in place of the caller's token.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{
    Request,
    header::{self, HeaderName, HeaderValue},
};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;
use toolcast_manifest::{Carrier, Credential, RuntimeCode};
use url::form_urlencoded;

use super::{
    Upstream, failure,
    request::{Outgoing, push_query},
    style::percent_encoded,
};
use crate::{Call, Error, Result, server::Settings};

/// How long a granted token is kept if its issuer does not say, and at most.
const USUAL_LIFE_SECS: u64 = 300;
const MAX_LIFE_SECS: u64 = 86_400;
const MAX_GRANT_BYTES: usize = 1 << 20;
/// Redacting a shorter half of `user:password` would garble ordinary words.
const MIN_SECRET_HALF: usize = 8;

pub enum Proof {
    None,
    Fixed(Arc<Shown>),
    Client(Box<Client>),
    Exchange,
}

/// A credential, ready for its place in a request.
#[derive(Default)]
pub struct Shown {
    forms: Vec<Form>,
    /// What must not be passed on, if the upstream echoes it.
    secrets: Vec<String>,
}

#[derive(Clone)]
enum Form {
    Header(HeaderName, HeaderValue),
    Query { name: String, value: String },
    Cookie(String),
}

/// An OAuth client, and the token that it was last granted.
pub struct Client {
    token_url: String,
    authorization: String,
    form: String,
    granted: Mutex<Option<(Arc<Shown>, Timestamp)>>,
}

impl Proof {
    /// An error is the end of a sentence about the upstream. The variables of optional
    /// credentials that have no value are added to `unset`.
    pub fn new(
        credential: &Credential,
        settings: &Settings,
        unset: &mut Vec<String>,
    ) -> Result<Self, String> {
        let lookup = |env: &str| {
            let value = (settings.upstreams.credentials)(env);
            value.map(|secret| secret.trim().to_owned()).filter(|secret| !secret.is_empty())
        };
        let secret = |env: &str| {
            lookup(env)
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
            Credential::Secret { env, optional: true, .. }
            | Credential::Client { env, optional: true, .. }
                if lookup(env).is_none() =>
            {
                unset.push(env.clone());
                Self::None
            }
            Credential::Several(secrets) => {
                let mut all = Shown::default();
                for secret in secrets {
                    if let Self::Fixed(shown) = Self::new(secret, settings, unset)? {
                        all.forms.extend_from_slice(&shown.forms);
                        all.secrets.extend_from_slice(&shown.secrets);
                    }
                }
                Self::Fixed(all.into())
            }
            Credential::Secret { env, carrier, .. } => {
                let secret = secret(env)?;
                if *carrier == Carrier::Basic && !secret.contains(':') {
                    return Err(format!("needs {env} to hold `user:password`"));
                }
                let shown = Shown::new(carrier, secret)
                    .map_err(|_| format!("cannot send the value of {env} in a header"))?;
                Self::Fixed(shown)
            }
            Credential::Client { token_url, client_id, env, scope, .. } => {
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
            (Self::Client(client), _) => Box::pin(client.token(upstream, call)).await.map(Some),
            (Self::Exchange, Some(issuer)) => {
                let token = issuer.exchange(&call.caller, &upstream.url).await?;
                Shown::new(&Carrier::bearer(), token).map(Some)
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
    fn new(carrier: &Carrier, secret: String) -> Result<Arc<Self>> {
        let mut secrets = vec![secret.clone()];
        let form = match carrier {
            Carrier::Header { name, prefix } => {
                Form::Header(name.parse()?, sensitive(format!("{prefix}{secret}"))?)
            }
            Carrier::Basic => {
                let encoded = BASE64_STANDARD.encode(&secret);
                let halves = secret.splitn(2, ':').filter(|half| half.len() >= MIN_SECRET_HALF);
                secrets.extend([&*encoded].into_iter().chain(halves).map(String::from));
                Form::Header(header::AUTHORIZATION, sensitive(format!("Basic {encoded}"))?)
            }
            Carrier::Query(name) => {
                Form::Query { name: name.clone(), value: percent_encoded(&secret).into() }
            }
            Carrier::Cookie(name) => {
                let cookie = format!("{name}={secret}");
                sensitive(cookie.clone())?;
                Form::Cookie(cookie)
            }
        };
        Ok(Arc::new(Self { forms: vec![form], secrets }))
    }

    pub fn add_to(&self, request: &mut Outgoing) -> Result<()> {
        self.forms.iter().try_for_each(|form| form.add_to(request))
    }

    /// `text` without the secret, as it would stand in a JSON string, in a URL or alone.
    pub fn redact(&self, text: &str) -> String {
        let spellings = self.secrets.iter().flat_map(|secret| {
            let quoted = Value::from(secret.as_str()).to_string();
            let in_form = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            let in_json = quoted[1..quoted.len() - 1].into();
            [in_json, in_form, percent_encoded(secret).into(), secret.clone()]
        });
        spellings.fold(text.into(), |text, spelling: String| text.replace(&spelling, "[redacted]"))
    }
}

impl Form {
    fn add_to(&self, request: &mut Outgoing) -> Result<()> {
        match self {
            Self::Header(name, value) => _ = request.headers.insert(name, value.clone()),
            Self::Query { name, value } => {
                // A redirect's target may carry it already.
                let query = request.url.split_once('?').unwrap_or_default().1;
                if form_urlencoded::parse(query.as_bytes()).all(|(given, _)| given != **name) {
                    push_query(&mut request.url, name, value);
                }
            }
            Self::Cookie(cookie) => {
                let all = match request.headers.get(header::COOKIE) {
                    Some(others) => format!("{cookie}; {}", others.to_str()?),
                    None => cookie.clone(),
                };
                request.headers.insert(header::COOKIE, sensitive(all)?);
            }
        }
        Ok(())
    }
}

fn sensitive(text: String) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text)?;
    value.set_sensitive(true);
    Ok(value)
}

impl Client {
    /// The lock is held during a grant, so that concurrent calls share one.
    async fn token(&self, upstream: &Upstream, call: &Call) -> Result<Arc<Shown>> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            #[serde(default)]
            expires_in: Value,
        }

        let now = call.server.now();
        let mut granted = self.granted.lock().await;
        if let Some((shown, _)) = granted.as_ref().filter(|(_, until)| now < *until) {
            return Ok(shown.clone());
        }
        let mut request = Request::post(&self.token_url)
            .header(header::AUTHORIZATION, &self.authorization)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(header::ACCEPT, "application/json")
            .header(header::USER_AGENT, &upstream.user_agent)
            .body(self.form.clone().into())?;
        call.propagate(request.headers_mut());
        let unreachable = |fault| failure::unreachable(&fault, true);
        let reply = upstream.client.send(request, |_| MAX_GRANT_BYTES).await;
        let (head, body) = reply.map_err(unreachable)?;
        let (status, body) = (head.status, body.map_err(unreachable)?);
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
        let shown = Shown::new(&Carrier::bearer(), grant.access_token)?;
        *granted = Some((shown.clone(), now.checked_add(life)?));
        Ok(shown)
    }
}
