//! What must hold for any input to the parsers. Each target panics if it does not.
//!
//! No target sends a request: catalogs are compiled and loaded, but no binding is ever called.

mod catalog;
mod cut;
mod envelope;
mod import;
mod mutate;
mod uri;
mod zip;

use std::{fs, path::Path};

pub use mutate::Mutator;

/// A parser, with its invariants.
pub struct Target {
    /// Its name for `scripts/fuzz`.
    pub name: &'static str,
    /// Returns whether the input was accepted, and so went on to the deeper checks.
    pub check: fn(&[u8]) -> bool,
    seeds: fn() -> Vec<Vec<u8>>,
}

const TARGETS: [Target; 6] = [
    Target { name: "catalog", check: catalog::check, seeds: catalog::seeds },
    Target { name: "import", check: import::check, seeds: import::seeds },
    Target { name: "envelope", check: envelope::check, seeds: envelope::seeds },
    Target { name: "uri", check: uri::check, seeds: uri::seeds },
    Target { name: "cut", check: cut::check, seeds: cut::seeds },
    Target { name: "zip", check: zip::check, seeds: zip::seeds },
];

impl Target {
    /// The target of that name.
    pub fn named(name: &str) -> Option<Self> {
        TARGETS.into_iter().find(|target| target.name == name)
    }

    /// The inputs to start from: the fixtures, and each input that once failed.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let findings = files(&format!("fuzz/findings/{}", self.name), |_| true);
        [(self.seeds)(), findings].concat()
    }
}

/// The contents of a folder's files whose names are wanted, in the order of those names.
fn files(folder: &str, is_wanted: fn(&str) -> bool) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut paths = Vec::from_iter(wanted.map(|entry| entry.path()));
    paths.sort();
    paths.iter().map(|path| fs::read(path).expect("a seed can be read")).collect()
}

/// One seed for each line.
fn lines(text: &str) -> Vec<Vec<u8>> {
    text.lines().map(Into::into).collect()
}
