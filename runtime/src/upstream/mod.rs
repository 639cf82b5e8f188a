//! The interpreter of HTTP bindings.

mod body;
mod client;
mod connection;
mod credential;
mod cut;
mod digits;
mod envelope;
mod exchange;
mod failure;
mod paging;
mod redirect;
mod reply;
mod request;
mod style;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use hyper::header::HeaderValue;
use toolcast_manifest::{Binding, Carrier, Credential, Manifest, NextPage, Operation};

use credential::Proof;
use paging::Paging;

use crate::{SetupError, arguments::Checker, server};

const MAX_REPLY_BYTES: usize = 16 << 20;
const USUAL_ACCEPT: &str = "application/json, */*;q=0.5";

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

impl Settings {
    fn url_of(&self, upstream: &toolcast_manifest::Upstream) -> Option<String> {
        let Some(chosen) = &self.url else { return upstream.url.clone() };
        let has_path = chosen.splitn(4, '/').count() == 4;
        Some(chosen.clone() + upstream.base_path.as_deref().filter(|_| !has_path).unwrap_or(""))
    }
}

/// Each product's upstream, by the product's name.
pub struct Upstreams(HashMap<String, Arc<Upstream>>);

struct Upstream {
    client: client::Client,
    url: String,
    user_agent: HeaderValue,
    proof: Proof,
    /// Where its secrets go, which no argument may.
    carriers: Vec<Carrier>,
    /// The variables of optional credentials that have no value.
    unset: Vec<String>,
}

/// One binding, ready to run.
pub struct Bound {
    upstream: Arc<Upstream>,
    binding: Binding,
    accept: HeaderValue,
    timeout: Duration,
    select: Option<jmespath::Expression<'static>>,
    /// Finds the next-page marker in a reply.
    marker: Option<jmespath::Expression<'static>>,
    paging: Paging,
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
        let needs_tls = declared().any(|(_, upstream)| {
            settings.upstreams.url_of(upstream).is_some_and(|url| url.starts_with("https:"))
                || matches!(upstream.credential, Credential::Client { .. })
        });
        let client = client::Client::new(needs_tls, &settings.upstreams.extra_ca)?;
        let user_agent =
            format!("{}-mcp toolcast/{}", manifest.server.name, env!("CARGO_PKG_VERSION"));
        let user_agent: HeaderValue =
            user_agent.parse().map_err(|_| SetupError("the server's name is not ASCII".into()))?;
        let (mut upstreams, mut reported) = (HashMap::new(), BTreeSet::new());
        for (product, upstream) in declared() {
            let fault = |why: &str| SetupError(format!("the upstream of `{product}` {why}"));
            let url = settings.upstreams.url_of(upstream);
            let url = url.ok_or_else(|| fault("has no `url`; give one with --upstream-url"))?;
            let mut unset = Vec::new();
            let proof = Proof::new(&upstream.credential, settings, &mut unset);
            for env in unset.iter().filter(|env| reported.insert(env.to_string())) {
                tracing::warn!("{env} is not set, so the API is called without that credential");
            }
            let upstream = Upstream {
                client: client.clone(),
                url,
                user_agent: user_agent.clone(),
                proof: proof.map_err(|why| fault(&why))?,
                carriers: upstream.credential.carriers().into_iter().cloned().collect(),
                unset,
            };
            upstreams.insert(product.clone(), Arc::new(upstream));
        }
        Ok(Self(upstreams))
    }

    pub fn bind(&self, operation: &Operation, binding: &Binding) -> Result<Bound, SetupError> {
        let fault = |why: &str| SetupError(format!("`{}` {why}", operation.name));
        let compiled = |expression: Option<&String>| {
            let compiled = expression.map(|text| jmespath::compile(text)).transpose();
            compiled.map_err(|_| fault("has an invalid `select`"))
        };
        let marker = match &binding.next_page {
            Some(NextPage::Select { expression, .. }) => Some(expression),
            _ => None,
        };
        let accept = match &binding.accept {
            Some(accept) => accept.parse().map_err(|_| fault("has an invalid `accept`"))?,
            None => HeaderValue::from_static(USUAL_ACCEPT),
        };
        let upstream = self.0.get(&operation.product).ok_or_else(|| fault("has no upstream"))?;
        Ok(Bound {
            upstream: upstream.clone(),
            binding: binding.clone(),
            accept,
            timeout: operation.timeout.into(),
            select: compiled(binding.select.as_ref())?,
            marker: compiled(marker)?,
            paging: Paging::new(operation, binding),
            output: operation.output_schema.clone().map(Checker::new),
        })
    }
}
