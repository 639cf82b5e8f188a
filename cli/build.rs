//! Records where this toolcast's source came from, so that `init --rust` can depend on the same.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let package = env::var("CARGO_MANIFEST_DIR").expect("Cargo names the package's folder");
    let root = Path::new(&package).parent().expect("the package is in a workspace");
    let (source, revision) = fetched(root).unwrap_or((root.display().to_string(), String::new()));
    println!("cargo::rustc-env=TOOLCAST_SOURCE={source}");
    println!("cargo::rustc-env=TOOLCAST_REVISION={revision}");
}

/// The repository and commit of a checkout that `cargo install --git` made, and may delete again.
///
/// Cargo keeps the URL only in its own clone, `git/db/NAME`, beside `git/checkouts/NAME/COMMIT`.
fn fetched(root: &Path) -> Option<(String, String)> {
    let repository = root.parent().filter(|_| root.join(".cargo-ok").exists())?;
    let clone = repository.parent()?.with_file_name("db").join(repository.file_name()?);
    let fetches = std::fs::read_to_string(clone.join("FETCH_HEAD")).ok()?;
    let url = fetches.lines().next()?.split_whitespace().last()?;
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(root).output().ok();
    let head =
        head.filter(|it| it.status.success()).and_then(|it| String::from_utf8(it.stdout).ok());
    let commit = head.as_deref().or(root.file_name()?.to_str())?;
    Some((url.into(), commit.trim().into()))
}
