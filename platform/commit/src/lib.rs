//! Finds the commit that a program is built from. It is a macro, and not a build script of the
//! platform's, so that it sees the program's own repository and a commit rebuilds only the program.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use proc_macro::TokenStream;

const VARIABLE: &str = "SOURCE_COMMIT";
/// Written by `cargo package`, and filled in by `git archive`.
const RECORDS: [&str; 2] = [".cargo_vcs_info.json", ".git_archival.txt"];

/// The commit of the package that is being compiled, as an `Option<&'static str>`.
///
/// It is the first of: the variable `SOURCE_COMMIT`; the `HEAD` of the repository that tracks the
/// package; the hash in a `.cargo_vcs_info.json` or `.git_archival.txt` in or above its folder.
#[proc_macro]
pub fn commit(_: TokenStream) -> TokenStream {
    let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let (commit, sources) = match env::var(VARIABLE) {
        Ok(given) if !given.is_empty() => Some((given, Vec::new())),
        _ => package.and_then(|it| checked_out(&it).or_else(|| Some((recorded(&it)?, Vec::new())))),
    }
    .unzip();
    // Naming the variable and the files makes Cargo compile again when they change.
    let sources = sources.iter().flatten().filter_map(|path| path.to_str());
    let watched: String = sources.map(|path| format!("_ = include_bytes!({path:?});")).collect();
    format!("{{ _ = option_env!({VARIABLE:?}); {watched} {commit:?} }}")
        .parse()
        .expect("debug output is Rust")
}

/// The commit, and the files that change with it.
fn checked_out(package: &Path) -> Option<(String, Vec<PathBuf>)> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).current_dir(package).output().ok()?;
        let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
        Some(text.trim_end().to_owned())
    };
    // An archive may have been unpacked inside some other repository.
    git(&["ls-files", "--error-unmatch", "Cargo.toml"])?;
    let branch = git(&["symbolic-ref", "--quiet", "HEAD"]);
    let names = ["HEAD", "logs/HEAD", "reftable/tables.list"].into_iter().chain(branch.as_deref());
    let files = names.filter_map(|name| git(&["rev-parse", "--git-path", name]));
    let files = files.map(|path| package.join(path)).filter(|path| path.is_file());
    Some((git(&["rev-parse", "HEAD"])?, files.collect()))
}

fn recorded(package: &Path) -> Option<String> {
    let hash_in = |path: PathBuf| {
        let text = fs::read_to_string(path).ok()?;
        let mut words = text.split(|c: char| !c.is_ascii_hexdigit());
        words.find(|word| matches!(word.len(), 40 | 64)).map(String::from)
    };
    package.ancestors().find_map(|folder| {
        // Cargo's own checkouts need no git program, and their HEAD names a branch.
        let heads = folder.join(".cargo-ok").exists().then_some(".git/refs/heads/master");
        RECORDS.into_iter().chain(heads).find_map(|name| hash_in(folder.join(name)))
    })
}
