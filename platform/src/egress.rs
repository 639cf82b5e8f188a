//! The one guard on requests to addresses that a stranger chose.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use reqwest::{
    Certificate, Client, RequestBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
    header::HeaderMap,
    redirect::Policy,
};
use serde::de::DeserializeOwned;
use url::{Host, Url};

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 256 << 10;

/// The ranges in IANA's special-purpose registries that are not globally reachable, with
/// multicast and the tunnels that embed another address. IPv6 outside `2000::/3` is not listed.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    const RANGES: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
        192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
        2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    RANGES
        .split_whitespace()
        .map(|range| range.parse().expect("the ranges are well formed"))
        .collect()
});

/// Which addresses may be reached: public ones, and the ranges that the operator has opened.
///
/// ```
/// # use toolcast_platform::AddressPolicy;
/// let policy = AddressPolicy::new(vec!["10.1.0.0/16".parse()?]);
/// assert!(policy.allows("10.1.2.3".parse()?));
/// assert!(!policy.allows("::ffff:10.2.0.1".parse()?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct AddressPolicy(Arc<[IpNet]>);

impl AddressPolicy {
    /// A policy that also allows `opened`.
    pub fn new(opened: Vec<IpNet>) -> Self {
        Self(opened.into())
    }

    /// Whether a connection to `address` is allowed.
    pub fn allows(&self, address: IpAddr) -> bool {
        let address = match address.to_canonical() {
            // NAT64 reaches the IPv4 address in the last 32 bits.
            IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
                Ipv4Addr::from_bits(v6.to_bits() as u32).into()
            }
            other => other,
        };
        let is_unicast = !matches!(address, IpAddr::V6(v6) if v6.segments()[0] >> 13 != 1);
        let within = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        within(&self.0) || (is_unicast && !within(&NOT_PUBLIC))
    }
}

/// The connection is made to the very addresses that were checked, so a name cannot change in between.
impl Resolve for AddressPolicy {
    fn resolve(&self, name: Name) -> Resolving {
        let policy = self.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<SocketAddr> =
                found.filter(|address| policy.allows(address.ip())).collect();
            if allowed.is_empty() {
                return Err("the host has no public address".into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}

/// Outbound HTTP that follows no redirect and is bounded in time and size.
pub struct Egress {
    policy: AddressPolicy,
    extra_ca: Vec<Certificate>,
    // Each reads the system's certificates, so it is made when it is first needed.
    guarded: OnceLock<Client>,
    trusted: OnceLock<Client>,
}

impl Egress {
    pub fn new(policy: AddressPolicy, extra_ca: Option<&[u8]>) -> Result<Self> {
        let extra_ca = extra_ca
            .map(Certificate::from_pem_bundle)
            .transpose()
            .context("cannot read --extra-ca")?;
        Ok(Self {
            policy,
            extra_ca: extra_ca.unwrap_or_default(),
            guarded: OnceLock::new(),
            trusted: OnceLock::new(),
        })
    }

    /// Fetches JSON from a URL that a stranger gave: HTTPS, and an allowed address, only.
    pub async fn fetch<T: DeserializeOwned>(&self, url: &str) -> Result<(T, HeaderMap)> {
        let url = Url::parse(url)?;
        ensure!(
            url.scheme() == "https" && url.username().is_empty() && url.password().is_none(),
            "it is not a plain https URL"
        );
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
        read_json(self.client(&self.guarded, Some(&self.policy))?.get(url)).await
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

/// Sends a request, and reads a 200's JSON up to the size limit.
pub async fn read_json<T: DeserializeOwned>(request: RequestBuilder) -> Result<(T, HeaderMap)> {
    let mut response = request.header("accept", "application/json").send().await?;
    ensure!(response.status() == 200, "it answered {}", response.status());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > MAX_DOCUMENT_BYTES {
            bail!("it is over {} KiB", MAX_DOCUMENT_BYTES >> 10);
        }
    }
    Ok((
        serde_json::from_slice(&body).context("it is not the expected JSON")?,
        response.headers().clone(),
    ))
}
