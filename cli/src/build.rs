//! The `build` command.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use toolcast_codegen::{
    Catalog,
    manifest::{Handler, Manifest, PublicUrl},
};

use crate::{counted, output::Changes, source::Source};

#[derive(Args)]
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
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// A command to run once the build has succeeded
    #[arg(last = true, value_name = "COMMAND")]
    then: Vec<OsString>,
}

pub fn build(options: &Options) -> Result<()> {
    let catalog = options.source.compile()?;
    let root = options.out.as_deref().or(options.source.catalog.parent()).unwrap_or(Path::new(""));
    let changes = Changes::plan(root, catalog.files(options.public_url.as_ref()))?;
    let listed: Vec<String> = changes.paths().map(|path| format!("  {}", path.display())).collect();
    if listed.is_empty() {
        println!("Up to date.");
    } else if options.check {
        bail!(
            "{} out of date; run this command without --check\n{}",
            counted(listed.len(), "file"),
            listed.join("\n")
        );
    } else {
        let new_handlers = new_handlers(&catalog, root);
        changes.apply()?;
        println!("Updated {}:\n{}{new_handlers}", counted(listed.len(), "file"), listed.join("\n"));
    }
    options
        .then
        .split_first()
        .map_or(Ok(()), |(program, arguments)| hand_over(Command::new(program).args(arguments)))
}

/// The trait methods that the last build did not have, ready to paste.
fn new_handlers(catalog: &Catalog, root: &Path) -> String {
    let last = std::fs::read(root.join("generated/manifest.json")).ok();
    let last: Manifest =
        last.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let had = |product: &str, method: &str| {
        last.operations().filter(|operation| operation.product == product).any(|operation| {
            match &operation.handler {
                Handler::Typed(name) => {
                    name == method || (operation.completes && Handler::completer(name) == method)
                }
                _ => false,
            }
        })
    };
    let (mut text, mut heading) = (String::new(), String::new());
    for signature in
        catalog.signatures().filter(|signature| !had(&signature.product, &signature.method))
    {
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
