//! The command line of a server, and the pieces from which a larger one is made.

use std::process::ExitCode;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use toolcast_runtime::Builder;

use crate::{ServeOptions, TokenOptions};

/// The help heading of the options that can also be set in the environment.
pub(crate) const SETTINGS: &str = "Settings";

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// The commands that every server has.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the server
    Serve(ServeOptions),
    /// Print an access token for the server that uses a data folder
    Token(TokenOptions),
}

impl Command {
    /// Carries the command out, with the server that `builder` describes.
    pub async fn run(self, builder: Builder) -> anyhow::Result<()> {
        match self {
            Self::Serve(options) => crate::serve(builder, options).await,
            Self::Token(options) => crate::token(options).await,
        }
    }
}

/// A whole `main` for a server with no commands of its own.
pub fn main(builder: Builder) -> ExitCode {
    let server = &builder.manifest().server;
    let command = Cli::command().version(server.version.clone()).about(server.description.clone());
    let cli: Cli = parse(&server.name, command);
    run(cli.command.run(builder))
}

/// Parses the arguments of the program `name`. Its settings are also read from `NAME_*`
/// variables, and its data folder is `.name` unless one is given.
pub fn parse<C: FromArgMatches>(name: &str, command: clap::Command) -> C {
    let mut command = branded(command.name(name.to_owned()), name);
    C::from_arg_matches(&command.get_matches_mut())
        .unwrap_or_else(|error| error.format(&mut command).exit())
}

fn branded(command: clap::Command, name: &str) -> clap::Command {
    let setting = |argument: Arg| {
        if argument.get_help_heading() != Some(SETTINGS) {
            return argument;
        }
        let variable = format!("{name}_{}", argument.get_id()).to_uppercase().replace('-', "_");
        let folder = (argument.get_id() == "data_dir").then(|| format!(".{name}"));
        let argument = argument.env(variable).hide_env_values(true);
        folder
            .into_iter()
            .fold(argument, |argument, folder| argument.default_value(folder).required(false))
    };
    command.mut_args(setting).mut_subcommands(|command| branded(command, name))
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
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// The command was given something that it cannot work with.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
