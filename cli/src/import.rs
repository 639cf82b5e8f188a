//! `toolcast import`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use toolcast_codegen::{
    MAX_CATALOG_BYTES,
    import::{self, Filter, Outcome},
    openapi::{self, MAX_BYTES},
};
use toolcast_platform::cli::Usage;

use crate::{
    output::stage,
    print::{self, counted},
    source::{Source, read_text},
};

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast import api.yaml -o catalog.yaml
  toolcast import api.json -o catalog.yaml --tag orders --method GET
  toolcast import api.yaml -o catalog.yaml --update")]
pub struct Options {
    /// A Swagger 2.0 or OpenAPI 3 file, in JSON or YAML
    openapi: PathBuf,
    /// The catalog to write, or - for standard output
    #[arg(short, long, value_name = "CATALOG", default_value = "catalog.yaml")]
    output: PathBuf,
    /// Only operations with this tag
    #[arg(long)]
    tag: Vec<String>,
    /// Only paths that match; `*` stays within a segment and `**` does not
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Only operations with this method
    #[arg(long)]
    method: Vec<String>,
    /// Only the operation with this operationId
    #[arg(long, value_name = "ID")]
    operation: Vec<String>,
    /// The server's name [default: from the API's title]
    #[arg(long)]
    name: Option<String>,
    /// Give tools an output schema
    #[arg(long)]
    output_schemas: bool,
    /// Replace the catalog if it exists
    #[arg(long)]
    force: bool,
    /// Add new operations to the catalog and report changed ones, keeping every edit
    #[arg(long, conflicts_with = "force")]
    update: bool,
}

pub fn import(options: Options) -> Result<()> {
    let Options { openapi, output, tag, path, method, operation, name, .. } = options;
    let (source, target) = (openapi.display().to_string(), output.display().to_string());
    let usage = |message: String| Err(Usage(message).into());
    if source.contains("://") {
        return usage(format!(
            "toolcast fetches nothing; download {source} and give the file's path"
        ));
    }
    let is_printed = target == "-";
    if is_printed && options.update {
        return usage("--update needs the catalog's path, not `-o -`".into());
    }
    let text = read_text(File::open(&openapi), MAX_BYTES)
        .map_err(|error| Usage(format!("cannot read {source}: {error}")))?;
    let existing = fs::canonicalize(&output).ok().filter(|_| !is_printed);
    if existing.is_some() && existing == fs::canonicalize(&openapi).ok() {
        return usage(format!("{target} is the description itself; give another path to -o"));
    }
    if existing.is_some() && !options.force && !options.update {
        bail!("{target} exists; add --update to keep its edits, or --force to replace it");
    }
    let api = openapi::read(&source, &text, &mut |path| {
        // A description may come from anyone, and a device or a pipe might never end.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        read_text(File::open(path), MAX_BYTES)
    })?;
    drop(text);

    let filter = Filter { tags: tag, paths: path, methods: method, operations: operation };
    let settings = import::Options { filter, name, output_schemas: options.output_schemas };
    let old = options.update.then(|| read_text(File::open(&output), MAX_CATALOG_BYTES)).transpose();
    let old = old.map_err(|error| Usage(format!("cannot update {target}: {error}")))?;
    let outcome = match &old {
        Some(old) => import::update(&api, &settings, &target, old)?,
        None => import::import(&api, &settings)?,
    };
    let warnings = outcome.warnings.iter().map(|warning| format!("warning: {warning}\n"));
    // A pipe such as `| head` may close early, and the exit status still tells.
    _ = io::stderr().write_all(String::from_iter(warnings).as_bytes());
    if is_printed {
        print::line(outcome.catalog.trim_end());
        print::aside(written("standard output", &outcome).trim_end());
        return Ok(());
    }
    if old.as_ref() != Some(&outcome.catalog) {
        write(&output, &outcome.catalog, options.update)?;
    }
    let summary =
        if options.update { updated(&target, &outcome) } else { written(&target, &outcome) };
    _ = io::stdout().write_all(summary.as_bytes());
    Ok(())
}

/// Writes by renaming. An update is checked first, since it depends on what a person wrote.
fn write(path: &Path, catalog: &str, is_update: bool) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    // Renaming over a link would leave the file that it points to behind.
    let path =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(failed)?;
    if path.exists() && !path.is_file() {
        bail!("{}: it is not a file", failed());
    }
    let staged = stage(&path, catalog).with_context(failed)?;
    if is_update {
        let source = Source { catalog: staged.path().into() };
        source
            .compile()
            .context("the updated catalog would not pass `check`, so nothing was changed")?;
    }
    staged.persist(&path).with_context(failed)?;
    Ok(())
}

fn written(target: &str, outcome: &Outcome) -> String {
    let summary =
        format!("Wrote {target}: {}{}\n", counted(outcome.imported, "tool"), flaws(outcome));
    outcome.advice.iter().fold(summary, |text, line| text + line + "\n")
}

fn updated(target: &str, outcome: &Outcome) -> String {
    let kinds =
        [("added", &outcome.added), ("changed", &outcome.changed), ("vanished", &outcome.vanished)];
    let lines = kinds.iter().flat_map(|(word, changes)| {
        changes.iter().map(move |change| format!("{word:<9}{}  {}\n", change.tool, change.route))
    });
    let counts = kinds.map(|(word, changes)| format!("{} {word}", changes.len())).join(", ");
    format!("{}Updated {target}: {counts}{}\n", String::from_iter(lines), flaws(outcome))
}

fn flaws(outcome: &Outcome) -> String {
    let skipped = (outcome.skipped > 0)
        .then(|| format!(", {} left out", counted(outcome.skipped, "operation")));
    let count = outcome.warnings.len();
    let warnings = (count > 0).then(|| format!(", {}", counted(count, "warning")));
    skipped.into_iter().chain(warnings).collect()
}
