//! The interpreter of HTTP bindings.

mod client;
mod credential;
mod digits;
mod failure;
mod reply;
mod request;

use std::{collections::HashMap, sync::Arc};

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::header::{self, HeaderValue};
use serde_json::Value;
use toolcast_manifest::{Binding, Manifest, Operation, RuntimeCode};

use credential::Proof;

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
        let needs_tls = declared().any(|(_, upstream)| {
            url_of(&upstream.url).starts_with("https:")
                || matches!(upstream.credential, toolcast_manifest::Credential::Client { .. })
        });
        let client = client::new(needs_tls, &settings.upstreams.extra_ca)?;
        let user_agent =
            format!("{}-mcp toolcast/{}", manifest.server.name, env!("CARGO_PKG_VERSION"));
        let user_agent: HeaderValue =
            user_agent.parse().map_err(|_| SetupError("the server's name is not ASCII".into()))?;
        let upstreams = declared().map(|(product, upstream)| {
            let proof = Proof::new(&upstream.credential, settings)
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
        let shown = upstream.proof.show(call, upstream).await?;
        if let Some(shown) = &shown {
            request.headers_mut().insert(&shown.header, shown.value.clone());
        }
        let secret = shown.as_ref().map(|shown| shown.secret.as_str());
        let response = upstream.client.request(request).await.map_err(|error| {
            // A request that never left cannot have had an effect.
            let retryable = repeats_safely || error.is_connect();
            failure::unreachable(&error, retryable)
        })?;
        let (head, body) = response.into_parts();
        if head.status == hyper::StatusCode::UNAUTHORIZED {
            upstream.proof.forget().await;
        }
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
