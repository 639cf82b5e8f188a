//! The load generator.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::{task::JoinSet, time::timeout};

use crate::{
    client::{Connection, PATIENCE, excerpt},
    machine,
};

const CONNECTIONS: usize = 32;
const WARM_UP: Duration = Duration::from_millis(300);

/// A request to repeat, and the body that each answer must have.
pub struct Exchange {
    /// Where the server listens.
    pub address: SocketAddr,
    /// The whole HTTP request.
    pub request: Vec<u8>,
    /// An answer that has been checked. Comparing bytes with it costs far less than parsing.
    pub answer: Vec<u8>,
}

/// The figures of one run.
pub struct Sample {
    /// The server's CPU time for each request, in the kernel too.
    pub cpu_micros: f64,
    /// Requests answered each second.
    pub per_second: f64,
    /// The 99th percentile of latency.
    pub p99_millis: f64,
    /// The most memory that the server has had resident.
    pub peak_mib: f64,
}

/// Warms up the server whose process is `pid`, and then loads it for `duration`.
pub async fn measure(exchange: Exchange, pid: u32, duration: Duration) -> Result<Sample> {
    let mut connections = Vec::new();
    for _ in 0..CONNECTIONS {
        connections.push(Connection::open(exchange.address).await?);
    }
    let exchange = Arc::new(exchange);
    let (connections, _) = repeat(&exchange, connections, WARM_UP).await?;

    let (started, cpu_before) = (Instant::now(), machine::cpu_time(pid)?);
    let (_connections, mut latencies) = repeat(&exchange, connections, duration).await?;
    let (elapsed, cpu) = (started.elapsed(), machine::cpu_time(pid)? - cpu_before);

    let requests = latencies.len();
    let (_, p99, _) = latencies.select_nth_unstable(requests * 99 / 100);
    Ok(Sample {
        cpu_micros: cpu.as_secs_f64() * 1e6 / requests as f64,
        per_second: requests as f64 / elapsed.as_secs_f64(),
        p99_millis: p99.as_secs_f64() * 1e3,
        peak_mib: machine::memory_mib(pid, "VmHWM")?,
    })
}

/// Keeps one request under way on each connection. Returns them, with every request's latency.
async fn repeat(
    exchange: &Arc<Exchange>,
    connections: Vec<Connection>,
    duration: Duration,
) -> Result<(Vec<Connection>, Vec<Duration>)> {
    let end = Instant::now() + duration;
    let tasks: JoinSet<_> =
        connections.into_iter().map(|it| repeat_on(it, exchange.clone(), end)).collect();
    let ended = timeout(duration + PATIENCE, tasks.join_all()).await;
    let (connections, latencies): (_, Vec<_>) =
        ended.context("the server stopped answering")?.into_iter().collect::<Result<_>>()?;
    Ok((connections, latencies.concat()))
}

async fn repeat_on(
    mut connection: Connection,
    exchange: Arc<Exchange>,
    end: Instant,
) -> Result<(Connection, Vec<Duration>)> {
    let mut latencies = Vec::new();
    loop {
        let sent = Instant::now();
        let body = connection.send(&exchange.request).await?;
        let answered = Instant::now();
        ensure!(body == exchange.answer, "an answer changed under load: {}", excerpt(body));
        latencies.push(answered - sent);
        if answered >= end {
            return Ok((connection, latencies));
        }
    }
}
