//! What every call passes: the kill switch, the rate and concurrency limits, repeats, metering and the call record.

use std::{
    collections::HashSet,
    num::NonZeroU32,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use arc_swap::ArcSwap;
use clap::Args;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter, clock::Clock as _};
use toolcast_runtime::{
    BoxFuture, Call, Entry, Error, Gate, Outcome, Permit, Record, Result,
    manifest::{Operation, RuntimeCode},
};

use crate::{
    cache::{self, Cache},
    cli::SETTINGS,
    platform::Opener,
    repeats, usage,
};

const RATE_PER_MINUTE: u32 = 6000;
const PER_CONNECTION: u32 = 256;
const PER_ORGANISATION: u32 = 1024;
const TRACKED: usize = 100_000;

/// Limits on calls, each counted in this process. 0 is no limit.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct Limits {
    /// Calls a minute for each connection; 0 for no limit [default: 6000]
    #[arg(long, value_name = "PER_MINUTE")]
    pub rate_limit: Option<u32>,
    /// Calls under way for each connection; 0 for no limit [default: 256]
    #[arg(long, value_name = "N")]
    pub concurrency_limit: Option<u32>,
    /// Calls under way for each organisation; 0 for no limit [default: 1024]
    #[arg(long, value_name = "N")]
    pub org_concurrency_limit: Option<u32>,
}

/// The names of the tools that the operator has switched off.
pub type Disabled = Arc<ArcSwap<HashSet<String>>>;

pub struct Policy {
    rate: Option<Quota>,
    per_connection: Option<NonZeroU32>,
    per_organisation: Option<NonZeroU32>,
    connections: Cache<Arc<Connection>>,
    organisations: Cache<Arc<AtomicU32>>,
    disabled: Disabled,
    opener: Arc<Opener>,
}

struct Connection {
    rate: Option<DefaultDirectRateLimiter>,
    running: AtomicU32,
    organisation_running: Arc<AtomicU32>,
}

/// A call that is counted as under way until it is dropped.
struct Running(Arc<Connection>);

impl Policy {
    /// Where every caller is the same local one, only limits that were asked for apply.
    pub fn new(limits: &Limits, has_tokens: bool, disabled: Disabled, opener: Arc<Opener>) -> Self {
        let limit = |given: Option<u32>, usual: u32| {
            given.or(has_tokens.then_some(usual)).and_then(NonZeroU32::new)
        };
        Self {
            rate: limit(limits.rate_limit, RATE_PER_MINUTE).map(Quota::per_minute),
            per_connection: limit(limits.concurrency_limit, PER_CONNECTION),
            per_organisation: limit(limits.org_concurrency_limit, PER_ORGANISATION),
            connections: cache::new(TRACKED),
            organisations: cache::new(TRACKED),
            disabled,
            opener,
        }
    }

    fn connection(&self, call: &Call) -> Arc<Connection> {
        let caller = call.caller();
        cache::get_or(&self.connections, &caller.connection, || {
            Arc::new(Connection {
                rate: self.rate.map(RateLimiter::direct),
                running: AtomicU32::new(0),
                organisation_running: cache::get_or(
                    &self.organisations,
                    &caller.organisation.id,
                    Arc::default,
                ),
            })
        })
    }

    fn check_rate(&self, limiter: &DefaultDirectRateLimiter) -> Result<()> {
        let Err(refusal) = limiter.check() else { return Ok(()) };
        let wait_secs = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
        let resets_at = jiff::Timestamp::from_second(
            (self.opener.clock)().as_second().saturating_add_unsigned(wait_secs) + 1,
        )?;
        let message = format!("This connection is calling too fast. Try again in {wait_secs} s.");
        Err(Error::of(RuntimeCode::RateLimited, message).with("resets_at", resets_at))
    }
}

impl Gate for Policy {
    fn admit(&self, call: &Call, operation: &Operation) -> Result<Permit> {
        if self.disabled.load().contains(&operation.name) {
            return Err(Error::of(
                RuntimeCode::ToolDisabled,
                format!("The operator has switched {} off.", operation.name),
            ));
        }
        let connection = self.connection(call);
        connection.rate.iter().try_for_each(|limiter| self.check_rate(limiter))?;
        let counts = [
            ("connection", connection.running.fetch_add(1, Relaxed), self.per_connection),
            (
                "organisation",
                connection.organisation_running.fetch_add(1, Relaxed),
                self.per_organisation,
            ),
        ];
        let running = Running(connection);
        match counts
            .into_iter()
            .find(|(_, others, limit)| limit.is_some_and(|limit| *others >= limit.get()))
        {
            Some((whose, others, _)) => Err(Error::of(
                RuntimeCode::ConcurrencyLimit,
                format!("This {whose} already has {others} under way; let some finish."),
            )),
            None => Ok(Some(Box::new(running))),
        }
    }

    fn account<'a>(
        &'a self,
        entry: Entry<'a>,
        work: BoxFuture<'a, Result<Outcome>>,
    ) -> BoxFuture<'a, Result<Outcome>> {
        Box::pin(async move {
            let platform = self.opener.platform().await.map_err(usage::unavailable)?;
            let counted = async {
                if entry.meters.is_empty() {
                    return work.await;
                }
                let wanted: Vec<(&str, u64)> =
                    entry.meters.iter().map(|meter| (meter.as_str(), 1)).collect();
                platform
                    .ledger
                    .metered(
                        &entry.call.caller().into(),
                        &wanted,
                        entry.operation.timeout.into(),
                        work,
                    )
                    .await
            };
            match &entry.repeat {
                Some(repeat) => repeats::once(&platform.store, &entry, repeat, counted).await,
                None => counted.await,
            }
        })
    }

    fn record(&self, record: &Record) {
        let (call, caller) = (record.call, record.call.caller());
        tracing::info!(
            request_id = %call.request_id(),
            connection = caller.connection,
            organisation = caller.organisation.id,
            method = call.method(),
            name = record.name,
            outcome = record.outcome,
            micros = record.latency.as_micros(),
            bytes = call.request_bytes(),
            "call"
        );
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, Relaxed);
        self.0.organisation_running.fetch_sub(1, Relaxed);
    }
}
