//! What a server tells its operator: health, the log, metrics and traces.

mod health;
mod log;
mod metrics;
mod process;
mod recent;
mod traces;

use std::{net::SocketAddr, sync::Arc};

use anyhow::Result;
use axum::http::StatusCode;
use clap::Args;
use toolcast_runtime::{Arrival, Record, Trace};
use tracing::level_filters::LevelFilter;

pub use log::{Format, Line};

use crate::{ServeOptions, cli::SETTINGS, options::address, platform::Opener};
use health::Health;
use metrics::{Listener, Metrics};
use traces::Traces;

/// What to log, and where metrics are.
#[derive(Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct MonitorOptions {
    /// What to log: off, error, warn, or info, which records every call
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
    /// The form of each line of the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: Format,
    /// Serve Prometheus metrics at /metrics on this address, with no authentication
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub metrics_listen: Option<SocketAddr>,
}

impl MonitorOptions {
    /// Starts the process's log, unless it has one. Dropping the result writes out what is waiting.
    pub fn start_log(&self) -> Result<log::Flush> {
        log::start(self.log, self.log_format)
    }
}

pub struct Monitor {
    pub health: Arc<Health>,
    pub metrics_address: Option<SocketAddr>,
    metrics: Option<Arc<Metrics>>,
    traces: Option<Traces>,
}

impl Monitor {
    /// Also gives the listener for metrics, if there is to be one.
    pub async fn start(
        opener: &Arc<Opener>,
        options: &ServeOptions,
    ) -> Result<(Self, Option<Listener>)> {
        let health = Arc::new(Health::new(opener.clone(), options.stop_delay.into()));
        let listener = match options.monitor.metrics_listen {
            Some(address) => Some(Listener::bind(address, opener.clone(), health.clone()).await?),
            None => None,
        };
        let metrics = listener.as_ref().map(|listener| listener.metrics.clone());
        let metrics_address = listener.as_ref().map(|listener| listener.address);
        let traces = Traces::start(&opener.egress)?;
        Ok((Self { health, metrics_address, metrics, traces }, listener))
    }

    pub fn trace(&self, arrival: &Arrival) -> Option<Trace> {
        Some(self.traces.as_ref()?.span(arrival))
    }

    pub fn admitted(&self) {
        if let Some(metrics) = &self.metrics {
            metrics.admitted();
        }
    }

    pub fn record(&self, record: &Record) {
        let (call, caller) = (record.call, record.call.caller());
        tracing::info!(
            request_id = %call.request_id(),
            connection = caller.connection,
            organisation = caller.organisation.id,
            method = call.method(),
            name = record.name,
            outcome = record.outcome,
            micros = record.latency.as_micros() as u64,
            bytes = call.request_bytes(),
            trace_id = call.trace().map(|it| format!("{:032x}", it.context.trace_id)),
            "call"
        );
        if let Some(metrics) = &self.metrics {
            metrics.record(record);
        }
        if let Some(traces) = &self.traces {
            traces.record(record);
        }
    }

    pub fn refused(&self, status: StatusCode) {
        if let Some(metrics) = &self.metrics {
            metrics.refused(status);
        }
    }

    /// Sends what has not been sent, once the last call has ended.
    pub async fn finish(&self) {
        if let Some(traces) = &self.traces {
            traces.finish().await;
        }
    }
}
