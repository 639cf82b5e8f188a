//! Runs the benchmark, and prints its results as Markdown.

use std::{num::NonZeroU16, path::Path, process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail};
use clap::{Parser, ValueEnum};
use toolcast_bench::{
    case::{Case, Revision},
    editing,
    lab::{Lab, Server},
    machine, startup, table,
};
use toolcast_platform::cli::{Usage, exit_code};

const ROOT_CATALOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../catalog.yaml");

/// Time toolcast beside rmcp and bare axum. With no --case, --startup or --editing, run it all
#[derive(Parser)]
struct Options {
    /// Run only these cases
    #[arg(long, value_delimiter = ',')]
    case: Vec<Case>,
    /// Use only these revisions
    #[arg(long, value_delimiter = ',')]
    revision: Vec<Revision>,
    /// Run only these servers
    #[arg(long, value_delimiter = ',')]
    server: Vec<Server>,
    /// Time the start of `toolcast serve` on the root catalog
    #[arg(long)]
    startup: bool,
    /// Time `toolcast build`, `cargo gen` and a save under `serve --watch`, on the root catalog
    #[arg(long)]
    editing: bool,
    /// The length of one run
    #[arg(long, default_value = "3")]
    seconds: NonZeroU16,
    /// How many runs each figure is the median of
    #[arg(long, default_value = "3")]
    runs: NonZeroU16,
    /// The core for the server under test
    #[arg(long, value_name = "N", default_value = "0")]
    server_core: usize,
    /// The core for the load and the upstream
    #[arg(long, value_name = "N", default_value = "1")]
    load_core: usize,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    exit_code(run(Options::parse()).await)
}

async fn run(options: Options) -> Result<()> {
    if options.server_core == options.load_core {
        bail!(Usage("--server-core and --load-core must differ".into()));
    }
    let this = std::env::current_exe()?;
    let programs = this.parent().context("this program is in no folder")?;
    println!("{}.\n", machine::describe()?);
    let (toolcast, catalog) = (programs.join("toolcast"), ROOT_CATALOG.as_ref());
    let is_whole = !options.startup && !options.editing && options.case.is_empty();
    // These come before any pinning, because a user's server starts on every core.
    if options.startup || is_whole {
        println!("{}\n", startup::report(&toolcast, catalog).await?);
    }
    if options.editing || is_whole {
        println!("{}\n", editing::report(&toolcast, catalog).await?);
    }
    if !options.case.is_empty() || is_whole {
        compare(&options, programs).await?;
    }
    Ok(())
}

async fn compare(options: &Options, programs: &Path) -> Result<()> {
    machine::pin_self(options.load_core)?;
    let lab = Lab::open(programs, Some(options.server_core)).await?;
    let duration = Duration::from_secs(options.seconds.get().into());
    println!("Medians of {} × {} s.\n\n{}", options.runs, options.seconds, table::HEADER);
    for &revision in chosen(&options.revision) {
        for &case in chosen(&options.case) {
            let servers = chosen(&options.server).iter().filter(|server| server.takes(case));
            let mut servers: Vec<_> = servers.map(|server| (*server, Vec::new())).collect();
            // The servers take turns, so that a change in the machine's speed touches them all.
            for _ in 0..options.runs.get() {
                for (server, samples) in &mut servers {
                    let run =
                        async { lab.check(*server, case, revision).await?.measure(duration).await };
                    let which = || format!("{server:?}, {}, {}", case.title(), revision.date());
                    samples.push(run.await.with_context(which)?);
                }
            }
            print!("{}", table::rows(case, revision, &servers));
        }
    }
    Ok(())
}

/// Those that were named, or else all.
fn chosen<T: ValueEnum>(named: &[T]) -> &[T] {
    if named.is_empty() { T::value_variants() } else { named }
}
