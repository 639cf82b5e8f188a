//! Whose request this is, for throttling.

use std::{
    convert::Infallible,
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::request::Parts,
};

use super::Authority;

/// The nearest address that is not one of the operator's own proxies.
pub struct Peer(IpAddr);

impl FromRequestParts<Arc<Authority>> for Peer {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        authority: &Arc<Authority>,
    ) -> Result<Self, Infallible> {
        let socket = parts.extensions.get::<ConnectInfo<SocketAddr>>();
        let mut address =
            socket.map_or(Ipv4Addr::UNSPECIFIED.into(), |socket| socket.ip().to_canonical());
        let headers = parts.headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = headers.flat_map(|value| value.to_str().unwrap_or_default().rsplit(','));
        while authority.trusted_proxies.iter().any(|range| range.contains(&address))
            && let Some(hop) = hops.next().map(str::trim).and_then(address_of)
        {
            address = hop.to_canonical();
        }
        Ok(Self(address))
    }
}

/// Some proxies add the port.
fn address_of(hop: &str) -> Option<IpAddr> {
    hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
}

impl fmt::Display for Peer {
    /// One IPv6 subscriber has a whole /64, so that is what is counted.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            IpAddr::V4(address) => address.fmt(f),
            IpAddr::V6(address) => {
                write!(f, "{}/64", Ipv6Addr::from_bits(address.to_bits() >> 64 << 64))
            }
        }
    }
}
