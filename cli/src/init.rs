//! The `init` command.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::Value;
use toolcast_codegen::CATALOG_SCHEMA;
use toolcast_platform::cli::Usage;

use crate::{output::Changes, print};

const MAX_NAME: usize = 32;
/// Names that Cargo or Rust keeps from a package or its program.
const RESERVED: &[&str] = &["build", "deps", "examples", "incremental", "serde", "test"];

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast init shop
  toolcast init shop --rust
  toolcast init shop --rust --toolcast-source ../toolcast")]
pub struct Options {
    /// The project's folder, which also names the server
    dir: PathBuf,
    /// Make a Rust crate with a typed handler
    #[arg(long)]
    rust: bool,
    /// The toolcast checkout or git URL that the crate depends on [default: what this program came with, or was built from]
    #[arg(long, value_name = "PATH|URL", requires = "rust")]
    toolcast_source: Option<String>,
}

pub fn init(Options { dir, rust, toolcast_source }: Options) -> Result<()> {
    let name = server_name(&dir)?;
    let mut files = BTreeMap::from([
        (".gitignore", include_str!("../templates/gitignore").to_owned()),
        ("catalog.yaml", include_str!("../templates/catalog.yaml").into()),
    ]);
    if rust {
        files.extend([
            (".gitignore", include_str!("../templates/rust/gitignore").into()),
            ("catalog.yaml", include_str!("../templates/rust/catalog.yaml").into()),
            ("Cargo.toml", include_str!("../templates/rust/Cargo.toml.txt").into()),
            ("src/main.rs", include_str!("../templates/rust/main.rs.txt").into()),
            ("src/greetings.rs", include_str!("../templates/rust/greetings.rs.txt").into()),
        ]);
    }
    files.values_mut().for_each(|text| *text = text.replace("my-server", &name));
    if let Some(manifest) = files.get_mut("Cargo.toml") {
        *manifest += &dependencies(toolcast_source.as_deref())?;
    }
    files.insert("catalog.schema.json", CATALOG_SCHEMA.into());

    let exists = |file: &&str| dir.join(file).symlink_metadata().is_ok();
    // A repository usually has one already, and the project works without ours.
    let keeps_ignores = exists(&".gitignore") && files.remove(".gitignore").is_some();
    let taken = Vec::from_iter(files.keys().copied().chain(["generated", "site"]).filter(exists));
    if !taken.is_empty() {
        bail!("{} already has {}, so nothing was written", dir.display(), taken.join(", "));
    }
    let catalog = toolcast_codegen::compile("catalog.yaml", &files["catalog.yaml"])?;
    for (file, text) in &files {
        let path = dir.join(file);
        create(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if rust {
        Changes::plan(&dir, catalog.files(None))?.apply()?;
    }

    let written = Vec::from_iter(files.into_keys()).join(", ");
    print::line(format_args!("Wrote {written} in {}.", dir.display()));
    if keeps_ignores {
        let data = if rust { &name } else { "toolcast" };
        print::line(format_args!(
            "Add /.{data}/ to your .gitignore: it will hold the server's keys."
        ));
    }
    let steps = match rust {
        true => include_str!("../templates/rust/steps.txt"),
        false => include_str!("../templates/steps.txt"),
    };
    let folder = shlex::try_quote(&dir.to_string_lossy())?.into_owned();
    print::line(format_args!("\nNext:\n  cd {folder}\n{}", steps.trim_end()));
    Ok(())
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

/// The folder's name, in the characters that both a server and a crate may have.
fn server_name(dir: &Path) -> Result<String> {
    let dir = fs::canonicalize(dir).or_else(|_| std::path::absolute(dir))?;
    let folder = dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut name = Vec::from_iter(words).join("-");
    if !name.starts_with(char::is_alphabetic) || RESERVED.contains(&name.as_str()) {
        name.insert_str(0, "mcp-");
    }
    name.truncate(MAX_NAME);
    Ok(name.trim_end_matches('-').into())
}

/// The lines of `Cargo.toml` that name toolcast's libraries.
fn dependencies(chosen: Option<&str>) -> Result<String> {
    let shipped = shipped_libraries();
    let source = chosen.or(shipped.as_deref()).unwrap_or(env!("TOOLCAST_SOURCE"));
    let revision = Some(env!("TOOLCAST_REVISION")).filter(|it| chosen.is_none() && !it.is_empty());
    // A JSON string is a TOML string too.
    let quoted = |text: &str| Value::from(text).to_string();
    let line = |library: &str| {
        let place = if source.contains("://") {
            let pin = revision.map(|it| format!(", rev = {}", quoted(it))).unwrap_or_default();
            format!("git = {}{pin}", quoted(source))
        } else {
            let folder = fs::canonicalize(Path::new(source).join(library)).ok();
            let folder = folder.filter(|it| it.join("Cargo.toml").is_file()).ok_or_else(|| {
                Usage(format!(
                    "{source} is not a toolcast checkout; name one, or its git URL, with --toolcast-source"
                ))
            })?;
            format!("path = {}", quoted(&folder.to_string_lossy()))
        };
        Ok(format!("toolcast-{library} = {{ {place} }}\n"))
    };
    ["platform", "runtime"].into_iter().map(line).collect()
}

/// Where a release's archive has the libraries' source, beside `bin`.
fn shipped_libraries() -> Option<String> {
    let program = std::env::current_exe().and_then(fs::canonicalize).ok()?;
    let folder = program.parent()?.with_file_name("share").join("toolcast");
    folder.join("Cargo.toml").is_file().then(|| folder.to_string_lossy().into())
}
