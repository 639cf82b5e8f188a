//! The `check` command.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use toolcast_codegen::{Catalog, Finding, Severity};
use toolcast_platform::cli::Usage;

use crate::{
    print::{self, Format, counted},
    source::Source,
    tool_list::ToolList,
};

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast check
  toolcast check api/catalog.yaml --format json --deny-warnings")]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on a warning too
    #[arg(long)]
    deny_warnings: bool,
}

pub async fn check(Options { source, format, deny_warnings }: Options) -> Result<()> {
    let path = source.catalog.display().to_string();
    let outcome = source.read().inspect_err(|error| {
        if format == Format::Json && !error.is::<Usage>() {
            let finding = Finding::about_file(&path, error.to_string());
            print::json(&json!({ "valid": false, "findings": [finding] }));
        }
    })?;
    let (catalog, report) = match outcome {
        Ok(catalog) => {
            let report = catalog.review();
            (Some(catalog), report)
        }
        Err(report) => (None, report),
    };
    let findings = report.findings();
    if format == Format::Text {
        print::report(&report);
    }
    let Some(catalog) = catalog else {
        if format == Format::Json {
            print::json(&json!({ "valid": false, "findings": findings }));
        }
        return Err(source.failure(&report));
    };
    let (list, counts) = (ToolList::of(&catalog).await?, counts(&catalog));
    if format == Format::Json {
        let [tools, resources, prompts] = counts.map(|(count, _)| count);
        print::json(&json!({
            "valid": true,
            "findings": findings,
            "tools": tools,
            "resources": resources,
            "prompts": prompts,
            "tool_list": list,
        }));
    } else {
        let shown = counts.iter().filter(|(count, noun)| *count > 0 || *noun == "tool");
        let shown = Vec::from_iter(shown.map(|(count, noun)| counted(*count, noun)));
        print::line(format_args!("{path} is valid: {}{list}", shown.join(", ")));
    }
    let warnings = findings.iter().filter(|it| it.severity == Severity::Warning).count();
    anyhow::ensure!(!deny_warnings || warnings == 0, "{path} has {}", counted(warnings, "warning"));
    Ok(())
}

fn counts(catalog: &Catalog) -> [(usize, &'static str); 3] {
    let manifest = catalog.manifest();
    [
        (manifest.tools.len(), "tool"),
        (manifest.resources.len(), "resource"),
        (manifest.prompts.len(), "prompt"),
    ]
}
