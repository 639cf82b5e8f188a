//! A server that uses every part of the protocol. It asks for no token, so it only runs on loopback.

#[path = "../generated/mod.rs"]
mod generated;

mod basics;
mod job_store;
mod planets;
mod questions;
mod seasons;
mod work;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use toolcast_platform::{ServeOptions, cli};
use toolcast_runtime::Server;

/// Serve the conformance example, without authentication
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    options: ServeOptions,
}

fn main() -> ExitCode {
    let Cli { mut options } = cli::parse("toolcast-conformance", None, Cli::command());
    options.no_auth = true;
    let builder = Server::builder(generated::catalog())
        .product(generated::basics::product(basics::Handlers))
        .product(generated::planets::product(planets::Handlers))
        .product(generated::questions::product(questions::Handlers))
        .product(generated::seasons::product(seasons::Handlers::default()))
        .product(generated::work::product(work::Handlers::default()));
    cli::run(toolcast_platform::serve(builder, options))
}
