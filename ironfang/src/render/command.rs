//! Render's `admin` commands.

use anyhow::Result;
use clap::Subcommand;
use toolcast_platform::Platform;

use super::{
    delivery::{self, Destinations},
    templates::{self, Templates},
};
use crate::admin::Within;

#[derive(Subcommand)]
pub enum Command {
    /// Render's image templates
    Templates(Within<templates::Command>),
    /// The webhooks and S3 buckets that receive renders
    Destinations(Within<delivery::Command>),
}

impl Command {
    pub async fn run(self, platform: &Platform) -> Result<String> {
        let store = &platform.store;
        match self {
            Self::Templates(Within { command, org }) => {
                command.run(Templates::of(store, &platform.organisation(&org).await?.id)).await
            }
            Self::Destinations(Within { command, org }) => {
                command.run(Destinations::of(store, &platform.organisation(&org).await?.id)).await
            }
        }
    }
}
