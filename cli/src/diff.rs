//! The `diff` command.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use toolcast_codegen::diff::{self, Change, Impact};

use crate::{
    print::{self, Format, counted},
    source::Source,
};

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast diff released/catalog.yaml catalog.yaml
  toolcast diff <(git show main:catalog.yaml) catalog.yaml --format json")]
pub struct Options {
    /// The catalog that clients use today
    old: PathBuf,
    /// The catalog that would replace it
    new: PathBuf,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn diff(Options { old, new, format }: Options) -> Result<()> {
    let (old, new) = (Source { catalog: old }.compile()?, Source { catalog: new }.compile()?);
    let changes = diff::changes(old.manifest(), new.manifest());
    let count = |impact| changes.iter().filter(|change| change.impact == impact).count();
    let breaking = count(Impact::Breaking);
    match format {
        Format::Text if changes.is_empty() => print::line("No changes."),
        Format::Text => {
            let sections = changes.chunk_by(|a, b| a.impact == b.impact).map(section);
            print::line(Vec::from_iter(sections).join("\n\n"));
        }
        Format::Json => print::json(&json!({
            "breaking": breaking,
            "compatible": count(Impact::Compatible),
            "description": count(Impact::Description),
            "changes": changes,
        })),
    }
    ensure!(breaking == 0, "{}", counted(breaking, "breaking change"));
    Ok(())
}

fn section(changes: &[Change]) -> String {
    let heading = match changes[0].impact {
        Impact::Breaking => "Breaking",
        Impact::Compatible => "Compatible",
        Impact::Description => "Description only",
    };
    changes.iter().fold(format!("{heading}:"), |text, change| text + &format!("\n  {change}"))
}
