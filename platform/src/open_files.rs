//! The process's limit on open files, and the connections that fit in it.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use toolcast_runtime::MAX_CONNECTIONS;

use crate::cli::Usage;

/// Kept for the store, stored files, other listeners and the connections that are turned away.
const RESERVED: u64 = 640;
/// A call may open one connection of its own.
const PER_CONNECTION: u64 = 2;

/// How many connections to serve. With more than fit, a busy server could not open its own store.
pub fn connections(asked: Option<NonZeroUsize>) -> Result<usize> {
    let wanted = asked.map_or(MAX_CONNECTIONS, NonZeroUsize::get);
    let needed = (wanted as u64).saturating_mul(PER_CONNECTION).saturating_add(RESERVED);
    let limit = rlimit::increase_nofile_limit(needed)?;
    if limit < needed && asked.is_some() {
        bail!(Usage(format!(
            "--max-connections needs {needed} open files, and this process may have {limit}"
        )));
    }
    let fitting = (limit.saturating_sub(RESERVED) / PER_CONNECTION).max(limit / 8);
    Ok(wanted.min(fitting.try_into().unwrap_or(usize::MAX)))
}
