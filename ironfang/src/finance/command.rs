//! `ironfang finance`.

use std::{io::Write, path::PathBuf};

use anyhow::Context;
use ironfang_generated::types::FinanceRule;

use super::{index, releases::Releases};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the facts about every rule in the Schematron files, one JSON object a line
    Index {
        /// A folder of the kind that `serve --finance-rules` takes
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Index { folder } = self;
        let mut lines = Vec::new();
        for rule in index::derive(&folder, &Releases::of_folder(&folder)?)? {
            // The wording belongs to the publishers, and this output gets committed.
            serde_json::to_writer(&mut lines, &FinanceRule { official_text: None, ..rule })?;
            lines.push(b'\n');
        }
        std::io::stdout().write_all(&lines).context("cannot print the index")
    }
}
