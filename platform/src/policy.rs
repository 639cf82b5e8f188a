//! What every call passes: the kill switch, the rate and concurrency limits, repeats and metering.

use std::{
    collections::HashSet,
    num::NonZeroU32,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use arc_swap::ArcSwap;
use axum::http::StatusCode;
use clap::Args;
use toolcast_runtime::{
    Arrival, BoxFuture, Call, Entry, Error, Gate, Outcome, Record, Result, Trace,
    manifest::{Operation, RuntimeCode},
};

use crate::{
    ServeOptions,
    cache::{self, Cache},
    cli::SETTINGS,
    monitor::Monitor,
    platform::Opener,
    repeats, usage,
};

const RATE_PER_MINUTE: u32 = 6000;
const PER_CONNECTION: u32 = 256;
const PER_ORGANISATION: u32 = 1024;
const TRACKED: usize = 100_000;
const MINUTE_NANOS: u64 = 60_000_000_000;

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
    /// How much of a minute, in nanoseconds, each call uses up.
    call_nanos: Option<u64>,
    epoch: Instant,
    per_connection: Option<NonZeroU32>,
    per_organisation: Option<NonZeroU32>,
    connections: Cache<Arc<Connection>>,
    organisations: Cache<Arc<AtomicU32>>,
    disabled: Disabled,
    opener: Arc<Opener>,
    monitor: Arc<Monitor>,
}

struct Connection {
    /// When its calls so far will have been paid for, in nanoseconds from the epoch.
    paid_at: AtomicU64,
    running: AtomicU32,
    organisation_running: Arc<AtomicU32>,
}

impl Policy {
    pub fn new(
        options: &ServeOptions,
        disabled: Disabled,
        opener: Arc<Opener>,
        monitor: Arc<Monitor>,
    ) -> Self {
        // Where every caller is the same local one, only limits that were asked for apply.
        let (limits, has_tokens) = (&options.limits, !options.no_auth && !options.stdio);
        let limit = |given: Option<u32>, usual: u32| {
            given.or(has_tokens.then_some(usual)).and_then(NonZeroU32::new)
        };
        let rate = limit(limits.rate_limit, RATE_PER_MINUTE);
        Self {
            call_nanos: rate.map(|calls| MINUTE_NANOS / u64::from(calls.get())),
            epoch: Instant::now(),
            per_connection: limit(limits.concurrency_limit, PER_CONNECTION),
            per_organisation: limit(limits.org_concurrency_limit, PER_ORGANISATION),
            connections: cache::new(TRACKED),
            organisations: cache::new(TRACKED),
            disabled,
            opener,
            monitor,
        }
    }

    /// Looked up once for each check of a token, so that a call takes no lock.
    fn connection<'a>(&self, call: &'a Call) -> Result<&'a Connection> {
        let caller = call.caller();
        let new = || Connection {
            paid_at: AtomicU64::new(0),
            running: AtomicU32::new(0),
            organisation_running: cache::get_or(
                &self.organisations,
                &caller.organisation.id,
                Arc::default,
            ),
        };
        let account = caller.account.get_or_init(|| {
            cache::get_or::<Arc<Connection>>(&self.connections, &caller.connection, || {
                Arc::new(new())
            })
        });
        account.downcast_ref().ok_or_else(|| Error::internal("the caller came from another gate"))
    }

    /// The generic cell rate algorithm: a connection may run up to a minute ahead of its rate.
    fn check_rate(&self, connection: &Connection, now: Instant) -> Result<()> {
        let Some(cost) = self.call_nanos else { return Ok(()) };
        let now = now.duration_since(self.epoch).as_nanos() as u64;
        let latest = now + MINUTE_NANOS - cost;
        let pay = |paid_at: u64| (paid_at <= latest).then(|| paid_at.max(now) + cost);
        let Err(paid_at) = connection.paid_at.fetch_update(Relaxed, Relaxed, pay) else {
            return Ok(());
        };
        let wait_secs = Duration::from_nanos(paid_at - latest).as_secs() + 1;
        let resets_at = jiff::Timestamp::from_second(
            (self.opener.clock)().as_second().saturating_add_unsigned(wait_secs) + 1,
        )?;
        let message = format!("This connection is calling too fast. Try again in {wait_secs} s.");
        Err(Error::of(RuntimeCode::RateLimited, message).with("resets_at", resets_at))
    }

    fn enter(&self, connection: &Connection) -> Result<()> {
        let counts = [
            ("connection", connection.running.fetch_add(1, Relaxed), self.per_connection),
            (
                "organisation",
                connection.organisation_running.fetch_add(1, Relaxed),
                self.per_organisation,
            ),
        ];
        let full = counts
            .into_iter()
            .find(|(_, others, limit)| limit.is_some_and(|it| *others >= it.get()));
        let Some((whose, others, _)) = full else { return Ok(()) };
        connection.leave();
        Err(Error::of(
            RuntimeCode::ConcurrencyLimit,
            format!("This {whose} already has {others} under way; let some finish."),
        ))
    }
}

impl Connection {
    fn leave(&self) {
        self.running.fetch_sub(1, Relaxed);
        self.organisation_running.fetch_sub(1, Relaxed);
    }
}

impl Gate for Policy {
    fn trace(&self, arrival: &Arrival) -> Option<Trace> {
        self.monitor.trace(arrival)
    }

    fn admit(&self, call: &Call, operation: &Operation, now: Instant) -> Result<()> {
        if self.disabled.load().contains(&operation.name) {
            return Err(Error::of(
                RuntimeCode::ToolDisabled,
                format!("The operator has switched {} off.", operation.name),
            ));
        }
        let connection = self.connection(call)?;
        self.check_rate(connection, now)?;
        self.enter(connection)?;
        self.monitor.admitted();
        Ok(())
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

    fn explain(&self, error: Error, repeats_safely: bool) -> Error {
        crate::outage::explain(error, repeats_safely)
    }

    fn record(&self, record: &Record) {
        if record.was_admitted
            && let Ok(connection) = self.connection(record.call)
        {
            connection.leave();
        }
        self.monitor.record(record);
    }

    fn refused(&self, status: StatusCode) {
        self.monitor.refused(status);
    }
}
