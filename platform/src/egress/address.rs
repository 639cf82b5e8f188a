//! Which addresses are public.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock},
};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

/// The ranges in IANA's special-purpose registries that are not globally reachable, with
/// multicast, the tunnels that embed another address, and the one that Azure keeps for its hosts.
/// IPv6 outside `2000::/3` is not listed.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    const RANGES: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
        192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
        168.63.129.16/32 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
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
