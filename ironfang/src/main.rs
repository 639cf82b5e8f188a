//! The Ironfang MCP server: the root catalog, with its products' typed handlers.

mod connection;
mod finance;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};
use ironfang_generated as generated;
use toolcast_platform::{ServeOptions, cli};
use toolcast_runtime::Server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The Ironfang MCP server. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server
    Serve(Serve),
    /// Work with the e-invoice rule files
    #[command(subcommand)]
    Finance(finance::Command),
    #[command(flatten)]
    Platform(toolcast_platform::Command),
}

#[derive(clap::Args)]
struct Serve {
    #[command(flatten)]
    options: ServeOptions,
    /// A folder with the EN 16931 and Peppol Schematron files, whose wording is then served too
    #[arg(long, value_name = "DIR", help_heading = "Settings")]
    finance_rules: Option<PathBuf>,
}

fn main() -> ExitCode {
    let cli: Cli = cli::parse("ironfang", Cli::command());
    match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(options) => cli::run(serve(options)),
        Command::Finance(command) => cli::run(async { command.run() }),
        Command::Platform(command) => cli::run(command.run()),
    }
}

async fn serve(serve: Serve) -> anyhow::Result<()> {
    let finance = finance::Finance::new(serve.finance_rules.as_deref())?;
    let builder = Server::builder(generated::catalog())
        .product(generated::connection::product(connection::Connections))
        .product(generated::finance::product(finance));
    toolcast_platform::serve(builder, serve.options).await
}
