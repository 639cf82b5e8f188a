//! The `toolcast` command.

mod build;
mod import;
mod output;
mod source;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use toolcast_platform::{ServeOptions, cli};
use toolcast_runtime::{Catalog, Server};

use crate::source::Source;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Check, build and serve an MCP tool catalog
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a catalog from an OpenAPI description
    Import(import::Options),
    /// Report every error in a catalog
    Check(Source),
    /// Write generated/ and site/
    Build(build::Options),
    /// Run a catalog's HTTP bindings as an MCP server, with nothing to compile
    Serve {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        options: ServeOptions,
    },
    #[command(flatten)]
    Platform(toolcast_platform::Command),
}

fn main() -> ExitCode {
    match cli::parse::<Cli>("toolcast", Cli::command()).command {
        Command::Import(options) => cli::exit_code(import::import(options)),
        Command::Check(source) => cli::exit_code(check(&source)),
        Command::Build(options) => cli::exit_code(build::build(&options)),
        Command::Serve { source, options } => cli::run(serve(source, options)),
        Command::Platform(command) => cli::run(command.run()),
    }
}

fn check(source: &Source) -> anyhow::Result<()> {
    let catalog = source.compile()?;
    let manifest = catalog.manifest();
    let counts = [
        (manifest.tools.len(), "tool"),
        (manifest.resources.len(), "resource"),
        (manifest.prompts.len(), "prompt"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(n, noun)| *n > 0 || *noun == "tool")
        .map(|(n, noun)| counted(*n, noun))
        .collect();
    println!("{} is valid: {}", source.catalog.display(), counts.join(", "));
    Ok(())
}

async fn serve(source: Source, options: ServeOptions) -> anyhow::Result<()> {
    let catalog = source
        .compile()
        .map(|compiled| Catalog::new(compiled.manifest().clone(), compiled.documents()))?;
    toolcast_platform::serve(Server::builder(catalog), options).await
}

/// "1 tool", "2 tools".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
