//! The interpreter of HTTP bindings.

mod client;
mod failure;
mod reply;
mod request;

use std::{collections::HashMap, sync::Arc};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::header::{self, HeaderName, HeaderValue};
use serde_json::Value;
use toolcast_manifest::{Binding, Credential, Manifest, Operation, RuntimeCode};

use crate::{Call, Error, Result, SetupError, arguments::Checker, product::Output, server};

const MAX_REPLY_BYTES: usize = 1 << 20;

/// What the operator says about upstreams.
pub struct Settings {
    /// Replaces every upstream's base URL.
    pub url: Option<String>,
    pub extra_ca: Vec<Vec<u8>>,
    /// Finds a secret by its variable's name.
    pub credentials: Box<Lookup>,
}

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: None,
            extra_ca: Vec::new(),
            credentials: Box::new(|name| std::env::var(name).ok()),
        }
    }
}

/// Each product's upstream, by the product's name.
pub struct Upstreams(HashMap<String, Arc<Upstream>>);

struct Upstream {
    client: client::Client,
    url: String,
    user_agent: HeaderValue,
    proof: Proof,
}

/// A credential, ready to send.
enum Proof {
    None,
    Secret { header: HeaderName, value: HeaderValue, secret: String },
    Exchange,
}

/// One binding, ready to run.
pub struct Bound {
    upstream: Arc<Upstream>,
    binding: Binding,
    select: Option<jmespath::Expression<'static>>,
    output: Option<Checker>,
}

impl Upstreams {
    pub fn new(manifest: &Manifest, settings: &server::Settings) -> Result<Self, SetupError> {
        let declared = || {
            manifest
                .products
                .iter()
                .filter_map(|product| Some((&product.name, product.upstream.as_ref()?)))
        };
        let url_of =
            |declared: &String| settings.upstreams.url.as_ref().unwrap_or(declared).clone();
        let needs_tls = declared().any(|(_, upstream)| url_of(&upstream.url).starts_with("https:"));
        let client = client::new(needs_tls, &settings.upstreams.extra_ca)?;
        let user_agent =
            format!("{}-mcp toolcast/{}", manifest.server.name, env!("CARGO_PKG_VERSION"));
        let user_agent: HeaderValue =
            user_agent.parse().map_err(|_| SetupError("the server's name is not ASCII".into()))?;
        let upstreams = declared().map(|(product, upstream)| {
            let proof = proof(&upstream.credential, settings)
                .map_err(|why| SetupError(format!("the upstream of `{product}` {why}")))?;
            let upstream = Upstream {
                client: client.clone(),
                url: url_of(&upstream.url),
                user_agent: user_agent.clone(),
                proof,
            };
            Ok((product.clone(), Arc::new(upstream)))
        });
        upstreams.collect::<Result<_, _>>().map(Self)
    }

    pub fn bind(&self, operation: &Operation, binding: &Binding) -> Result<Bound, SetupError> {
        let fault = |why: &str| SetupError(format!("`{}` {why}", operation.name));
        let select = binding.select.as_deref().map(jmespath::compile).transpose();
        Ok(Bound {
            upstream: self
                .0
                .get(&operation.product)
                .ok_or_else(|| fault("has no upstream"))?
                .clone(),
            binding: binding.clone(),
            select: select.map_err(|_| fault("has an invalid `select`"))?,
            output: operation.output_schema.clone().map(Checker::new),
        })
    }
}

fn proof(credential: &Credential, settings: &server::Settings) -> Result<Proof, String> {
    let (env, header) = match credential {
        Credential::None => return Ok(Proof::None),
        Credential::TokenExchange if settings.authenticator.is_some() => {
            return Ok(Proof::Exchange);
        }
        Credential::TokenExchange => {
            return Err("uses `token-exchange`, which needs a server with authentication".into());
        }
        Credential::Secret { env, header } => (env, header),
    };
    let secret = (settings.upstreams.credentials)(env)
        .map(|secret| secret.trim().to_owned())
        .filter(|secret| !secret.is_empty());
    let secret =
        secret.ok_or_else(|| format!("needs a credential; set the environment variable {env}"))?;
    let (header, value) = match header {
        Some(name) => {
            (name.parse().map_err(|_| format!("cannot use the header `{name}`"))?, secret.clone())
        }
        None => (header::AUTHORIZATION, format!("Bearer {secret}")),
    };
    let mut value: HeaderValue =
        value.parse().map_err(|_| format!("cannot send the value of {env} in a header"))?;
    value.set_sensitive(true);
    Ok(Proof::Secret { header, value, secret })
}

impl Bound {
    /// Sends the request that `arguments` make. Nothing of the caller's own request goes with it.
    pub async fn call(
        &self,
        call: &Call,
        arguments: Value,
        repeats_safely: bool,
    ) -> Result<Output> {
        let upstream = &*self.upstream;
        let mut request = request::build(&upstream.url, &self.binding, arguments)?;
        request.headers_mut().insert(header::USER_AGENT, upstream.user_agent.clone());
        let exchanged;
        let secret = match (&upstream.proof, &call.server.0.settings.authenticator) {
            (Proof::Secret { header, value, secret }, _) => {
                request.headers_mut().insert(header, value.clone());
                Some(secret.as_str())
            }
            (Proof::Exchange, Some(authenticator)) => {
                exchanged = authenticator.exchange(&call.caller, &upstream.url).await?;
                request
                    .headers_mut()
                    .insert(header::AUTHORIZATION, format!("Bearer {exchanged}").parse()?);
                Some(exchanged.as_str())
            }
            _ => None,
        };
        let response = upstream.client.request(request).await.map_err(|error| {
            // A request that never left cannot have had an effect.
            let retryable = repeats_safely || error.is_connect();
            failure::unreachable(&error, retryable)
        })?;
        let (head, body) = response.into_parts();
        let body = Limited::new(body, MAX_REPLY_BYTES).collect().await.map(|body| body.to_bytes());
        match body {
            _ if !head.status.is_success() => Err(failure::refused(
                &head,
                &body.unwrap_or_default(),
                secret,
                call.server.now(),
                repeats_safely,
            )),
            Ok(body) => reply::shape(self, &head, body),
            Err(error) if error.is::<LengthLimitError>() => {
                let message = format!(
                    "The API accepted the request, but its reply is over {} MiB.",
                    MAX_REPLY_BYTES >> 20
                );
                Err(Error::of(RuntimeCode::ResultTooLarge, message)
                    .with("status", head.status.as_u16()))
            }
            Err(error) => Err(failure::unreachable(&*error, repeats_safely)),
        }
    }
}
