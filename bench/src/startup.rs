//! How soon `toolcast serve` answers, and how much memory it then holds.

use std::{path::Path, time::Instant};

use anyhow::Result;
use tempfile::TempDir;

use crate::{
    case::{Case, Revision},
    client, machine,
    process::{self, ANY_PORT, Process},
    table::median,
};

const RUNS: usize = 9;

struct Start {
    tools: usize,
    first_ready_millis: f64,
    answer_millis: f64,
    idle_mib: f64,
}

/// Times the program `toolcast` on a catalog, and says what it found.
pub async fn report(toolcast: &Path, catalog: &Path) -> Result<String> {
    let mut starts = Vec::new();
    for _ in 0..RUNS {
        starts.push(start_twice(toolcast, catalog).await?);
    }
    Ok(format!(
        "`toolcast serve` with {} tools gives its first answer in {:.0} ms, and then idles in \
         {:.1} MiB. With a new data folder it is ready in {:.0} ms. Medians of {RUNS} starts.",
        starts[0].tools,
        median(&starts, |start| start.answer_millis),
        median(&starts, |start| start.idle_mib),
        median(&starts, |start| start.first_ready_millis),
    ))
}

/// A token exists only after a first start, so the first answer is timed on the second.
async fn start_twice(toolcast: &Path, catalog: &Path) -> Result<Start> {
    let folder = TempDir::new()?;
    let data_dir = folder.path().join("data");
    let serve = |address: &str| {
        let mut command = process::command(toolcast, None);
        command.arg("serve").arg(catalog).arg("--data-dir").arg(&data_dir);
        command.args(["--listen", address, "--log", "warn"]);
        command
    };
    let millis_since = |started: Instant| started.elapsed().as_secs_f64() * 1e3;

    let started = Instant::now();
    let first = Process::start(&mut serve(ANY_PORT)).await?;
    let (first_ready_millis, address) = (millis_since(started), first.address);
    let token = process::token(toolcast, &data_dir).await?;
    first.stop().await?;

    let request = Case::List.request(Revision::Latest, address, Some(&token));
    let started = Instant::now();
    let second = Process::start(&mut serve(&address.to_string())).await?;
    let answer = client::ask(address, &request).await?;
    let answer_millis = millis_since(started);
    let idle_mib = machine::memory_mib(second.pid, "VmRSS")?;
    second.stop().await?;
    Ok(Start { tools: client::tools(&answer)?.len(), first_ready_millis, answer_millis, idle_mib })
}
