//! The Ironfang MCP server: the root catalog, with its products' typed handlers.

mod connection;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use ironfang_generated as generated;
use toolcast_platform::{ServeOptions, TokenOptions, cli};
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
    /// Print an access token for the server that uses a data folder
    Token(TokenOptions),
}

#[derive(clap::Args)]
struct Serve {
    #[command(flatten)]
    options: ServeOptions,
}

fn main() -> ExitCode {
    let cli: Cli = cli::parse("ironfang", Cli::command());
    match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(options) => cli::run(serve(options)),
        Command::Token(options) => cli::run(toolcast_platform::token(options)),
    }
}

async fn serve(serve: Serve) -> anyhow::Result<()> {
    let builder = Server::builder(generated::catalog())
        .product(generated::connection::product(connection::Connections));
    toolcast_platform::serve(builder, serve.options).await
}
