//! The command line of a server, and the pieces from which a larger one is made.

use std::{io::Write, process::ExitCode, sync::OnceLock};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use futures_util::future::LocalBoxFuture;
use toolcast_runtime::{Builder, Clock};

use crate::{
    ServeOptions,
    admin::{AdminOptions, admin},
    settings::{self, Settings},
    token::{TokenOptions, token},
};

/// The help heading of the options that can also be set in the environment.
pub(crate) const SETTINGS: &str = "Settings";

/// The running program, once [`parse`] has read its arguments.
pub(crate) static PROGRAM: OnceLock<Program> = OnceLock::new();

pub(crate) struct Program {
    pub name: String,
    pub version: Option<String>,
    pub commit: Option<&'static str>,
    pub settings: Settings,
}

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Whole,
}

#[derive(Subcommand)]
enum Whole {
    /// Run the server
    Serve(Box<ServeOptions>),
    #[command(flatten)]
    Beside(Command),
}

/// The commands that work beside a running server, on its store.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print an access token for the server that uses a data folder
    Token(TokenOptions),
    /// Manage people, organisations, clients, keys and tools
    Admin(Box<AdminOptions>),
}

impl Command {
    /// Carries the command out, and prints what it has to say.
    pub async fn run(self) -> anyhow::Result<()> {
        let output = self.output(crate::system_clock()).await?;
        // A reader such as `head` may have seen enough.
        _ = writeln!(std::io::stdout(), "{output}");
        Ok(())
    }

    /// Carries the command out at the time that `clock` tells, and returns what it has to say.
    pub fn output(self, clock: Clock) -> LocalBoxFuture<'static, anyhow::Result<String>> {
        match self {
            Self::Token(options) => Box::pin(token(options, clock)),
            Self::Admin(options) => Box::pin(admin(*options, clock)),
        }
    }
}

/// A whole `main` for a server with no commands of its own. `commit` is [`commit!`](crate::commit).
pub fn main(builder: Builder, commit: Option<&'static str>) -> ExitCode {
    let server = &builder.manifest().server;
    let command = Cli::command().version(server.version.clone()).about(server.description.clone());
    match parse::<Cli>(&server.name, commit, command).command {
        Whole::Serve(options) => run(crate::serve(builder, *options)),
        Whole::Beside(command) => run(command.run()),
    }
}

/// Parses the arguments of the program `name`. Its settings are also read from `NAME_*`
/// variables, and its data folder is `.name` unless one is given.
/// `commit` is [`commit!`](crate::commit), for `/version`.
pub fn parse<C: FromArgMatches>(
    name: &str,
    commit: Option<&'static str>,
    command: clap::Command,
) -> C {
    let version = command.get_version().map(String::from);
    let (settings, mut command) = Settings::brand(name, command.name(name.to_owned()));
    let program = PROGRAM.get_or_init(|| Program { name: name.into(), version, commit, settings });
    let parsed = settings::read(&mut command)
        .and_then(|matches| C::from_arg_matches(&matches).map_err(|it| it.format(&mut command)));
    parsed.unwrap_or_else(|error| {
        let message = error.to_string();
        let explained = program.settings.explain(&message);
        // Help is no fault, and clap's own printing has colour.
        if !message.starts_with("error:") || explained == message.trim_end() {
            error.exit();
        }
        _ = writeln!(std::io::stderr(), "{explained}");
        std::process::exit(error.exit_code())
    })
}

/// Runs a command to its end, and reports its error.
pub fn run(command: impl Future<Output = anyhow::Result<()>>) -> ExitCode {
    exit_code(tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(command);
        // A read of standard input cannot be interrupted, and would hold up an ordinary drop.
        runtime.shutdown_background();
        outcome
    }))
}

/// Reports a command's error, if it has one: 2 for wrong usage, and 1 otherwise.
pub fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let message = format!("error: {error:#}");
    let explained = PROGRAM.get().map(|program| program.settings.explain(&message));
    // A reader such as `head` may have seen enough, and the status still tells.
    _ = writeln!(std::io::stderr(), "{}", explained.unwrap_or(message));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// The command was given something that it cannot work with.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
