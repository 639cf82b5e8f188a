//! The `admin` command. It works on the store, so a running server sees each change within seconds.

mod backup;
mod clients;
mod connections;
mod keys;
mod people;
mod tools;
mod usage;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use toolcast_runtime::{Clock, Organisation};

use crate::{
    Platform,
    access::Issuer,
    cli::Usage,
    store::{Store, StoreOptions},
};

/// What to change or show, and in which store.
#[derive(Debug, Args)]
pub struct AdminOptions {
    #[command(subcommand)]
    command: AdminCommand,
    #[command(flatten)]
    store: StoreOptions,
}

/// The `admin` commands that every server has, for one that adds its own to flatten in.
#[derive(Debug, Subcommand)]
pub enum AdminCommand {
    /// People who can sign in
    #[command(subcommand)]
    People(people::People),
    /// Organisations, which own the data
    #[command(subcommand, visible_alias = "orgs")]
    Organisations(people::Organisations),
    /// Who is in which organisation, with which permissions
    #[command(subcommand)]
    Members(people::Members),
    /// OAuth clients
    #[command(subcommand)]
    Clients(clients::Clients),
    /// Each subject's link to a client in an organisation
    #[command(subcommand)]
    Connections(connections::Connections),
    /// The keys that sign tokens
    #[command(subcommand)]
    Keys(keys::Keys),
    /// Switch tools off and on, with no restart
    #[command(subcommand)]
    Tools(tools::Tools),
    /// Usage, allowances, prices and spending limits
    Usage(usage::Usage),
    /// Copy the database, the files and the keys, while the server runs
    Backup(backup::Backup),
    /// Show the latest security events
    Events {
        /// How many
        #[arg(long, default_value = "50")]
        limit: u32,
    },
}

/// Carries out an `admin` command, and returns what it has to say.
pub(crate) async fn admin(options: AdminOptions, clock: Clock) -> Result<String> {
    options.command.run(&Platform::open(&options.store, clock).await?).await
}

impl AdminCommand {
    /// Carries the command out, and returns what it has to say.
    pub async fn run(self, platform: &Platform) -> Result<String> {
        let (store, issuer) =
            (&platform.store, Issuer::new(platform.store.clone(), (*platform.deployment).clone())?);
        let is_about_tokens = !matches!(
            self,
            Self::Keys(_) | Self::Tools(_) | Self::Usage(_) | Self::Backup(_) | Self::Events { .. }
        );
        if let Some(outside) =
            platform.deployment.outside_issuer.as_ref().filter(|_| is_about_tokens)
        {
            bail!(Usage(format!("this server's people and clients are managed at {outside}")));
        }
        match self {
            Self::People(command) => people::people(&issuer, command).await,
            Self::Organisations(command) => people::organisations(store, command).await,
            Self::Members(command) => people::members(&issuer, command).await,
            Self::Clients(command) => clients::clients(&issuer, command).await,
            Self::Connections(command) => connections::connections(store, command).await,
            Self::Keys(command) => keys::keys(store, command).await,
            Self::Tools(command) => tools::tools(&issuer, command).await,
            Self::Usage(command) => usage::usage(platform, command).await,
            Self::Backup(command) => backup::backup(store, command).await,
            Self::Events { limit } => {
                let events = store.events(limit.into()).await?.into_iter().rev();
                Ok(table(
                    ["TIME", "EVENT", "DETAILS"],
                    events.map(|(at, kind, details)| [time(at), kind, details]),
                ))
            }
        }
    }
}

/// Refuses a name that is not one of `known`, and lists those.
pub fn require_known(what: &str, name: &str, known: &[String]) -> Result<()> {
    if !known.iter().any(|candidate| candidate == name) {
        bail!(unknown(what, name, known));
    }
    Ok(())
}

fn unknown(what: &str, name: &str, known: &[String]) -> Usage {
    let choices = if known.is_empty() { "none".into() } else { known.join(", ") };
    Usage(format!("unknown {what} `{name}`; this server has: {choices}"))
}

/// Reads a login or a name from the command line.
pub fn plain_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let is_plain = (1..=200).contains(&name.chars().count()) && !name.contains(char::is_control);
    is_plain.then(|| name.into()).ok_or("use 1 to 200 characters on one line")
}

pub(crate) async fn organisation(store: &Store, name: &str) -> Result<Organisation> {
    if let Some(found) = store.find_organisation(name).await? {
        return Ok(found);
    }
    let known = Vec::from_iter(store.organisations().await?.into_iter().map(|it| it.name));
    bail!(unknown("organisation", name, &known))
}

/// A time in Unix seconds, as commands show it.
pub fn time(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

/// Rows under a heading, in aligned columns.
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<[String; N]> = [heading.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
