//! The `build` command.

use std::{
    collections::HashSet,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use toolcast_codegen::{
    Catalog, Signature,
    manifest::{Handler, Manifest, Operation, PublicUrl},
};

use crate::{
    output::Changes,
    print::{self, counted},
    source::Source,
};

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast build
  toolcast build --check
  toolcast build --public-url https://mcp.example.com --out dist
  toolcast build -- cargo run -- serve")]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// Write DIR/generated and DIR/site [default: the catalog's folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if any file would change
    #[arg(long)]
    check: bool,
    /// The URL that the site names [default: the catalog's server.url]
    #[arg(long, value_name = "URL", value_parser = PublicUrl::of_server)]
    public_url: Option<PublicUrl>,
    /// A command to run once the build has succeeded
    #[arg(last = true, value_name = "COMMAND")]
    then: Vec<OsString>,
}

pub fn build(options: &Options) -> Result<()> {
    let catalog = options.source.compile()?;
    let root = options.out.as_deref().or(options.source.catalog.parent()).unwrap_or(Path::new(""));
    let changes = Changes::plan(root, catalog.files(options.public_url.as_ref()))?;
    let files = counted(changes.count(), "file");
    if changes.count() == 0 {
        print::line("Up to date.");
    } else if options.check {
        bail!("{files} out of date; run this command without --check{changes}");
    } else {
        let summary = format!("Updated {files}:{changes}{}", new_handlers(&catalog, root));
        changes.apply()?;
        print::line(summary);
    }
    options
        .then
        .split_first()
        .map_or(Ok(()), |(program, arguments)| hand_over(Command::new(program).args(arguments)))
}

/// The trait methods that the last build did not have, ready to paste.
fn new_handlers(catalog: &Catalog, root: &Path) -> String {
    let last = match std::fs::read(root.join("generated/manifest.json")) {
        Ok(bytes) => serde_json::from_slice(&bytes),
        Err(_) => Ok(Manifest::default()),
    };
    // Another version of toolcast wrote it, so what is new cannot be told.
    let Ok(last) = last else { return String::new() };
    let mut had = HashSet::new();
    for Operation { product, handler, completes, .. } in last.operations() {
        if let Handler::Typed(method) = handler {
            had.insert((product.clone(), method.clone()));
            had.extend(completes.then(|| (product.clone(), Handler::completer(method))));
        }
    }
    let is_new = |it: &Signature| !had.contains(&(it.product.clone(), it.method.clone()));
    let (mut text, mut heading) = (String::new(), String::new());
    for signature in catalog.signatures().filter(is_new) {
        if heading != signature.trait_path {
            heading = signature.trait_path;
            text += &format!("\n\nAdd to your `impl {heading}`:");
        }
        text += &format!("\n\n    {} {{\n    }}", signature.text);
    }
    text
}

/// Becomes `command`, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(command))
        .with_context(|| format!("cannot run {command:?}"))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    std::process::exit(status.code().unwrap_or(1))
}
