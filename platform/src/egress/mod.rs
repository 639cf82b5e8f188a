//! The one guard on requests to addresses that a stranger chose.

mod address;

use std::{sync::OnceLock, time::Duration};

use anyhow::{Context, Result, ensure};
use reqwest::{Certificate, Client, RequestBuilder, header::HeaderMap, redirect::Policy};
use serde::de::DeserializeOwned;
use url::{Host, Url};

pub use address::AddressPolicy;

const TIMEOUT: Duration = Duration::from_secs(5);
/// The most that is read from a stranger's URL, and from one that the operator configured.
const MAX_GUARDED_BYTES: usize = 32 << 10;
const MAX_TRUSTED_BYTES: usize = 256 << 10;

/// Outbound HTTP that follows no redirect and is bounded in time and size.
pub struct Egress {
    policy: AddressPolicy,
    extra_ca: Vec<Certificate>,
    // Each reads the system's certificates, so it is made when it is first needed.
    guarded: OnceLock<Client>,
    trusted: OnceLock<Client>,
}

impl Egress {
    pub(crate) fn new(policy: AddressPolicy, extra_ca: Option<&[u8]>) -> Result<Self> {
        let extra_ca = extra_ca
            .map(Certificate::from_pem_bundle)
            .transpose()
            .context("cannot read --extra-ca")?;
        ensure!(
            !extra_ca.as_ref().is_some_and(Vec::is_empty),
            "--extra-ca holds no PEM certificate"
        );
        Ok(Self {
            policy,
            extra_ca: extra_ca.unwrap_or_default(),
            guarded: OnceLock::new(),
            trusted: OnceLock::new(),
        })
    }

    /// Fetches JSON from a URL that a stranger gave: HTTPS, and an allowed address, only.
    pub(crate) async fn fetch<T: DeserializeOwned>(&self, url: &str) -> Result<(T, HeaderMap)> {
        let url = Url::parse(url)?;
        ensure!(
            url.scheme() == "https" && url.username().is_empty() && url.password().is_none(),
            "it is not a plain https URL"
        );
        read(self.request(reqwest::Method::GET, url)?, MAX_GUARDED_BYTES).await
    }

    /// A request to a URL that a stranger gave, which connects only to an allowed address.
    /// It follows no redirect; the caller bounds what it reads, and may lengthen the timeout.
    pub fn request(&self, method: reqwest::Method, url: Url) -> Result<RequestBuilder> {
        // An address in the URL is never resolved, so the resolver would not see it.
        let literal = match url.host() {
            Some(Host::Ipv4(address)) => Some(address.into()),
            Some(Host::Ipv6(address)) => Some(address.into()),
            _ => None,
        };
        ensure!(
            literal.is_none_or(|address| self.policy.allows(address)),
            "the host has no public address"
        );
        Ok(self.client(&self.guarded, Some(&self.policy))?.request(method, url))
    }

    /// The addresses that may be reached.
    pub fn policy(&self) -> &AddressPolicy {
        &self.policy
    }

    /// The client for URLs that the operator configured, which may be anywhere.
    pub fn trusted(&self) -> Result<&Client> {
        self.client(&self.trusted, None)
    }

    fn client<'s>(
        &self,
        slot: &'s OnceLock<Client>,
        policy: Option<&AddressPolicy>,
    ) -> Result<&'s Client> {
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let mut builder = Client::builder()
            .user_agent(concat!("toolcast/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .timeout(TIMEOUT)
            .no_proxy()
            .tls_certs_merge(self.extra_ca.clone());
        if let Some(policy) = policy {
            builder = builder.dns_resolver(policy.clone());
        }
        let client = builder.build()?;
        Ok(slot.get_or_init(|| client))
    }
}

/// Sends a request of the trusted client's, and reads a 200's JSON.
pub async fn read_json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    Ok(read(request, MAX_TRUSTED_BYTES).await?.0)
}

async fn read<T: DeserializeOwned>(
    request: RequestBuilder,
    max_bytes: usize,
) -> Result<(T, HeaderMap)> {
    let mut response = request.header("accept", "application/json").send().await?;
    ensure!(response.status() == 200, "it answered {}", response.status());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        ensure!(body.len() <= max_bytes, "it is over {} KiB", max_bytes >> 10);
    }
    Ok((
        serde_json::from_slice(&body).context("it is not the expected JSON")?,
        response.headers().clone(),
    ))
}
