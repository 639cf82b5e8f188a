//! Which hosts may be loaded, and how often.
//!
//! The checks here only give an early, clear answer. The guard is on each connection.

use std::{
    collections::{HashMap, VecDeque},
    net::IpAddr,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use ironfang_generated::errors::ErrorCode;
use tokio::{net::lookup_host, time::timeout};
use toolcast_platform::AddressPolicy;
use toolcast_runtime::{Result, Timestamp, Url};
use url::Host;

const WINDOW: Duration = Duration::from_secs(60);
const LOOKUP_TIME: Duration = Duration::from_secs(3);

/// Refuses what the URL alone shows to be out of bounds.
pub fn check(policy: &AddressPolicy, url: &Url) -> Result<()> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ErrorCode::BadTarget.error("Only http and https addresses can be loaded."));
    }
    match url.host() {
        Some(Host::Ipv4(address)) => check_addresses(policy, url, &[address.into()]),
        Some(Host::Ipv6(address)) => check_addresses(policy, url, &[address.into()]),
        _ => Ok(()),
    }
}

/// Also refuses a name with only private addresses. One that does not resolve now may do so later.
pub async fn check_resolved(policy: &AddressPolicy, url: &Url) -> Result<()> {
    check(policy, url)?;
    let Some(name) = url.domain() else { return Ok(()) };
    let Ok(Ok(found)) = timeout(LOOKUP_TIME, lookup_host((name, 0))).await else { return Ok(()) };
    check_addresses(policy, url, &Vec::from_iter(found.map(|address| address.ip())))
}

fn check_addresses(policy: &AddressPolicy, url: &Url, addresses: &[IpAddr]) -> Result<()> {
    if addresses.iter().any(|address| policy.allows(*address)) {
        return Ok(());
    }
    let host = url.host_str().unwrap_or_default();
    Err(ErrorCode::BadTarget.error(format!(
        "{host} is not a public address, and the operator has not opened it with --allow-egress."
    )))
}

/// When each host's renders of the last minute were admitted, in this process.
pub struct HostLimit {
    per_minute: usize,
    admitted: Mutex<HashMap<String, VecDeque<Timestamp>>>,
}

impl HostLimit {
    pub fn new(per_minute: usize) -> Self {
        Self { per_minute, admitted: Mutex::default() }
    }

    /// Counts all of `urls` if each host has any room, so that a whole batch can come from one site.
    pub fn admit(&self, urls: &[&Url], now: Timestamp) -> Result<()> {
        if self.per_minute == 0 {
            return Ok(());
        }
        let hosts = urls.iter().filter_map(|url| Some(url.host_str()?.trim_end_matches('.')));
        let mut admitted = self.admitted.lock().unwrap_or_else(PoisonError::into_inner);
        admitted.retain(|_, times| {
            times.retain(|time| *time + WINDOW > now);
            !times.is_empty()
        });
        for host in hosts.clone() {
            let times = admitted.get(host);
            if let Some(time) = times.and_then(|times| times.iter().nth_back(self.per_minute - 1)) {
                let message = format!("{host} may be rendered {} times a minute.", self.per_minute);
                return Err(ErrorCode::TargetRateLimited
                    .error(message)
                    .with("resets_at", *time + WINDOW));
            }
        }
        hosts.for_each(|host| admitted.entry(host.into()).or_default().push_back(now));
        Ok(())
    }
}
