//! `admin tools`: the kill switch.

use anyhow::Result;
use clap::Subcommand;

use super::{require_known, table};
use crate::{access::Issuer, store::Event};

#[derive(Debug, Subcommand)]
pub enum Tools {
    /// Show each tool's state
    List,
    /// Refuse calls of a tool, and of the resource that serves its answer
    Disable {
        /// The tool's name
        name: String,
    },
    /// Serve a tool again
    Enable {
        /// The tool's name
        name: String,
    },
}

pub async fn tools(issuer: &Issuer, command: Tools) -> Result<String> {
    let (store, declared) = (&issuer.store, &issuer.deployment().tools);
    let disabled = store.disabled_tools().await?;
    let (name, enabled) = match command {
        Tools::Disable { name } => (name, false),
        Tools::Enable { name } => (name, true),
        Tools::List => {
            let state = |name| if disabled.contains(name) { "disabled" } else { "enabled" };
            return Ok(table(
                ["TOOL", "STATE"],
                declared.iter().map(|name| [name.clone(), state(name).into()]),
            ));
        }
    };
    if !disabled.contains(&name) {
        require_known("tool", &name, declared)?;
    }
    store.set_tool_disabled(&name, !enabled).await?;
    store.record(Event::ToolSwitched { tool: &name, enabled }).await?;
    Ok(format!("{name} is {}.", if enabled { "enabled" } else { "disabled" }))
}
