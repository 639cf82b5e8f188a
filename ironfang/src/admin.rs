//! `ironfang admin`: the platform's commands, and the products' own.

use std::io::Write;

use anyhow::Result;
use clap::{Args, Subcommand};
use toolcast_platform::{Platform, StoreOptions, admin::AdminCommand, system_clock};

use crate::{audit, evidence::api_keys, render};

#[derive(Args)]
pub struct Admin {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    store: StoreOptions,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Platform(AdminCommand),
    #[command(flatten)]
    Render(render::Command),
    #[command(flatten)]
    Audit(audit::Command),
    /// The keys that download evidence
    ApiKeys(Within<api_keys::Command>),
}

/// A command on one organisation's things.
#[derive(Args)]
pub struct Within<C: Subcommand> {
    #[command(subcommand)]
    pub command: C,
    /// The organisation
    #[arg(long, value_name = "NAME", default_value = "default", global = true)]
    pub org: String,
}

impl Admin {
    pub async fn run(mut self) -> Result<()> {
        self.store.parts = crate::schema::PARTS;
        let platform = Platform::open(&self.store, system_clock()).await?;
        let output = match self.command {
            Command::Platform(command) => command.run(&platform).await?,
            Command::Render(command) => command.run(&platform).await?,
            Command::Audit(command) => command.run(&platform).await?,
            Command::ApiKeys(Within { command, org }) => {
                command.run(&platform, &platform.organisation(&org).await?.id).await?
            }
        };
        // A reader such as `head` may have seen enough.
        _ = writeln!(std::io::stdout(), "{output}");
        Ok(())
    }
}
