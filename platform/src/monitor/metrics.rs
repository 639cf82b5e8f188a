//! Prometheus metrics, on a listener of their own. No label takes its value from a caller.

use std::{
    collections::HashSet,
    net::SocketAddr,
    sync::{Arc, PoisonError, RwLock},
};

use anyhow::{Context, Result};
use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use hyper::server::conn::http1;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use prometheus::{
    HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Registry, TextEncoder,
    core::Collector, histogram_opts, opts,
};
use tokio::{net::TcpListener, task::JoinSet};
use toolcast_runtime::Record;

/// Each has this long for its one request. Any more are closed at once.
const MAX_CONNECTIONS: usize = 64;
const CONNECTION_LIFE: std::time::Duration = std::time::Duration::from_secs(10);
use super::{Health, log, process, recent::Recent};
use crate::{Store, cli::PROGRAM, platform::Opener};

const SECONDS: [f64; 13] =
    [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0];
/// A handler may make up its error codes. Those after this many are counted as `other`.
const MAX_OUTCOMES: usize = 200;
const RECENT_MS: i64 = 300_000;

/// A queue, a status, and how many jobs have both.
type JobCounts = Vec<(String, String, i64)>;

pub struct Metrics {
    calls: IntCounterVec,
    seconds: HistogramVec,
    under_way: IntGauge,
    refusals: IntCounterVec,
    outcomes: RwLock<HashSet<String>>,
    jobs: Recent<JobCounts>,
    started: f64,
    opener: Arc<Opener>,
}

pub struct Listener {
    pub address: SocketAddr,
    pub metrics: Arc<Metrics>,
    socket: TcpListener,
    health: Arc<Health>,
}

impl Listener {
    pub async fn bind(
        address: SocketAddr,
        opener: Arc<Opener>,
        health: Arc<Health>,
    ) -> Result<Self> {
        let socket = TcpListener::bind(address).await.with_context(|| {
            format!("cannot listen on {address}; choose another address with --metrics-listen")
        })?;
        let metrics = Arc::new(Metrics::new(opener)?);
        Ok(Self { address: socket.local_addr()?, metrics, socket, health })
    }

    pub async fn serve(self) {
        let Self { metrics, mut socket, health, .. } = self;
        let page = async move || match metrics.page().await {
            Ok(page) => Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], page)),
            Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
        };
        let routes = TowerToHyperService::new(health.probes().route("/metrics", get(page)));
        let mut connections = JoinSet::new();
        loop {
            let (stream, _) = axum::serve::Listener::accept(&mut socket).await;
            while connections.try_join_next().is_some() {}
            if connections.len() < MAX_CONNECTIONS {
                let mut http = http1::Builder::new();
                let serving =
                    http.keep_alive(false).serve_connection(TokioIo::new(stream), routes.clone());
                connections.spawn(tokio::time::timeout(CONNECTION_LIFE, serving));
            }
        }
    }
}

impl Metrics {
    fn new(opener: Arc<Opener>) -> prometheus::Result<Self> {
        let calls = opts!("toolcast_calls_total", "Calls that have ended.");
        let seconds = histogram_opts!(
            "toolcast_call_duration_seconds",
            "How long calls ran.",
            SECONDS.into()
        );
        let refusals = opts!("toolcast_refusals_total", "Requests to /mcp that got an HTTP error.");
        Ok(Self {
            calls: IntCounterVec::new(calls, &["method", "name", "outcome"])?,
            seconds: HistogramVec::new(seconds, &["method", "name"])?,
            under_way: IntGauge::new("toolcast_calls_under_way", "Calls that are running.")?,
            refusals: IntCounterVec::new(refusals, &["status"])?,
            outcomes: RwLock::new(HashSet::from(["ok".into()])),
            jobs: Recent::new("cannot count the jobs", |store| Box::pin(count_jobs(store))),
            started: (opener.clock)().as_duration().as_secs_f64(),
            opener,
        })
    }

    pub fn admitted(&self) {
        self.under_way.inc();
    }

    pub fn record(&self, record: &Record) {
        let labels = [record.call.method(), record.name, self.bounded(record.outcome)];
        self.calls.with_label_values(&labels).inc();
        // Refusals take no time, and would hide how long real work takes.
        if record.was_admitted {
            self.under_way.dec();
            self.seconds.with_label_values(&labels[..2]).observe(record.latency.as_secs_f64());
        }
    }

    pub fn refused(&self, status: StatusCode) {
        self.refusals.with_label_values(&[status.as_str()]).inc();
    }

    fn bounded<'a>(&self, outcome: &'a str) -> &'a str {
        if self.outcomes.read().unwrap_or_else(PoisonError::into_inner).contains(outcome) {
            return outcome;
        }
        let mut outcomes = self.outcomes.write().unwrap_or_else(PoisonError::into_inner);
        if outcomes.len() < MAX_OUTCOMES {
            outcomes.insert(outcome.into());
        }
        if outcomes.contains(outcome) { outcome } else { "other" }
    }

    async fn page(&self) -> prometheus::Result<String> {
        let jobs =
            opts!("toolcast_jobs", "Jobs that are unfinished, or ended in the last 5 minutes.");
        let jobs = IntGaugeVec::new(jobs, &["queue", "status"])?;
        if let Some(platform) = self.opener.opened.get() {
            for (queue, status, count) in self.jobs.get(&platform.store).await.unwrap_or_default() {
                jobs.with_label_values(&[queue, status]).set(count);
            }
        }
        let build = opts!("toolcast_build_info", "The running program.");
        let build = IntGaugeVec::new(build, &["name", "version", "commit"])?;
        if let Some(program) = PROGRAM.get() {
            let labels = [Some(&*program.name), program.version.as_deref(), program.commit];
            build.with_label_values(&labels.map(Option::unwrap_or_default)).set(1);
        }
        let dropped =
            IntCounter::new("toolcast_log_lines_dropped_total", "Lines that were never written.")?;
        dropped.inc_by(log::dropped());

        let registry = Registry::new();
        let all: [Box<dyn Collector>; _] = [
            Box::new(self.calls.clone()),
            Box::new(self.seconds.clone()),
            Box::new(self.under_way.clone()),
            Box::new(self.refusals.clone()),
            Box::new(jobs),
            Box::new(build),
            Box::new(dropped),
        ];
        all.into_iter().try_for_each(|metric| registry.register(metric))?;
        process::add_to(&registry, self.started)?;
        TextEncoder::new().encode_to_string(&registry.gather())
    }
}

async fn count_jobs(store: Store) -> Result<JobCounts> {
    // Each half has a partial index, so the cost does not grow with the jobs that are kept.
    let query = sqlx::query_as(
        "SELECT queue, status, COUNT(*) FROM (
           SELECT queue, status FROM jobs WHERE finished_at IS NULL
           UNION ALL SELECT queue, status FROM jobs WHERE finished_at > $1
         ) AS counted GROUP BY queue, status",
    );
    Ok(query.bind(store.time().as_millisecond() - RECENT_MS).fetch_all(store.pool()).await?)
}
