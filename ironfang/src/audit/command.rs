//! Audit's `admin` commands.

use anyhow::Result;
use clap::Subcommand;
use toolcast_platform::Platform;

use super::{findings, rules, sites};
use crate::admin::Within;

#[derive(Subcommand)]
pub enum Command {
    /// The websites that Audit may crawl
    Sites(Box<Within<sites::Command>>),
    /// The rules that a site's pages are judged by
    Rules(Within<rules::Command>),
    /// A person's decisions on Audit's findings
    Findings(Within<findings::Command>),
}

impl Command {
    pub async fn run(self, platform: &Platform) -> Result<String> {
        let store = &platform.store;
        match self {
            Self::Sites(it) => {
                it.command.run(store, &platform.organisation(&it.org).await?.id).await
            }
            Self::Rules(it) => {
                it.command.run(store, &platform.organisation(&it.org).await?.id).await
            }
            Self::Findings(it) => {
                it.command.run(store, &platform.organisation(&it.org).await?.id).await
            }
        }
    }
}
