//! The `toolcast` command.

mod build;
mod check;
mod diff;
mod import;
mod init;
mod output;
mod print;
mod serve;
mod source;
mod tool_list;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use toolcast_platform::cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NAME: &str = "toolcast";

/// Check, build and serve an MCP tool catalog
#[derive(Parser)]
#[command(version)]
#[command(after_help = "Examples:
  toolcast init shop
  toolcast import api.yaml -o catalog.yaml
  toolcast serve --watch
  toolcast diff released/catalog.yaml catalog.yaml")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project that works as it is
    Init(init::Options),
    /// Write a catalog from an OpenAPI description
    Import(import::Options),
    /// Report every error in a catalog, what clients would refuse, and the tool list's size
    Check(check::Options),
    /// Write generated/ and site/
    Build(build::Options),
    /// Say what a new catalog would break for the clients of an old one
    Diff(diff::Options),
    /// Run a catalog's HTTP bindings as an MCP server, with nothing to compile
    Serve(Box<serve::Options>),
    #[command(flatten)]
    Platform(toolcast_platform::Command),
    /// Print the JSON Schema of a catalog, for editors
    #[command(after_help = "Examples:\n  toolcast schema > catalog.schema.json")]
    Schema,
    /// Print a script that completes this command in a shell
    #[command(after_help = "Examples:
  source <(toolcast completions bash)
  toolcast completions fish > ~/.config/fish/completions/toolcast.fish")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

fn main() -> ExitCode {
    match cli::parse::<Cli>(NAME, toolcast_platform::commit!(), Cli::command()).command {
        Command::Init(options) => cli::exit_code(init::init(options)),
        Command::Import(options) => cli::exit_code(import::import(options)),
        Command::Check(options) => cli::run(check::check(options)),
        Command::Build(options) => cli::exit_code(build::build(&options)),
        Command::Diff(options) => cli::exit_code(diff::diff(options)),
        Command::Serve(options) => cli::run(serve::serve(*options)),
        Command::Platform(command) => cli::run(command.run()),
        Command::Schema => show(toolcast_codegen::CATALOG_SCHEMA),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it is not given standard output.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), NAME, &mut script);
            show(&String::from_utf8_lossy(&script))
        }
    }
}

fn show(text: &str) -> ExitCode {
    print::line(text.trim_end());
    ExitCode::SUCCESS
}
