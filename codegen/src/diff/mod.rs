//! What a new catalog means for the clients of an old one.
//!
//! ```
//! use toolcast_codegen::{compile, diff::{self, Impact}};
//!
//! let old = "{ catalog: 1, server: { name: shop }, products: {}, scopes: { read: Read. } }";
//! let (old, new) = (compile("old", old)?, compile("new", &old.replace("Read.", "Look."))?);
//! assert_eq!(diff::changes(old.manifest(), new.manifest())[0].impact, Impact::Description);
//! # Ok::<(), toolcast_codegen::Report>(())
//! ```

mod declarations;
mod groups;
mod operations;
mod schema;
mod view;

use std::{collections::HashSet, fmt};

use serde::Serialize;
use toolcast_manifest::Manifest;

/// Every difference that a client can notice, the gravest first.
pub fn changes(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let mut log = Log::default();
    declarations::compare(&mut log, old, new);
    operations::compare(&mut log, old, new);
    let mut changes = log.changes;
    changes.sort_by_key(|change| change.impact);
    // The enforced schema and the published one may both show a change, and the graver is right.
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert(change.to_string()));
    changes
}

/// One difference between two catalogs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// What it means for an existing client.
    pub impact: Impact,
    /// What has changed, such as `tool` or `scope`.
    pub kind: &'static str,
    /// Its name or URI. One that was renamed has its old name here.
    pub name: String,
    /// The place within it, such as `input.lines[].sku`.
    pub path: Option<String>,
    /// What happened.
    pub message: String,
}

/// What a change means for an existing client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    /// A call that worked may fail, do more, cost more or answer in another shape.
    Breaking,
    /// Every call that worked still does.
    Compatible,
    /// Only words have changed.
    Description,
}

impl Impact {
    fn breaking_if(is_breaking: bool) -> Self {
        if is_breaking { Self::Breaking } else { Self::Compatible }
    }
}

/// One line, which catalog text cannot break or use to steer a terminal.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.as_ref().map(|path| format!("{path}: ")).unwrap_or_default();
        let line = format!("{} {}: {path}{}", self.kind, self.name, self.message);
        f.write_str(&crate::diagnostic::printable(&line).replace('\n', "\\n"))
    }
}

/// The changes so far, and the thing that the next are about.
#[derive(Default)]
struct Log {
    changes: Vec<Change>,
    kind: &'static str,
    name: String,
}

impl Log {
    fn about(&mut self, kind: &'static str, name: impl fmt::Display) -> &mut Self {
        (self.kind, self.name) = (kind, name.to_string());
        self
    }

    fn note(&mut self, impact: Impact, message: impl Into<String>) {
        self.note_at(None, impact, message);
    }

    fn note_at(&mut self, path: Option<&str>, impact: Impact, message: impl Into<String>) {
        let (kind, name, path) = (self.kind, self.name.clone(), path.map(String::from));
        self.changes.push(Change { impact, kind, name, path, message: message.into() });
    }

    /// Notes that `what` has changed, if it has.
    fn differs<T: PartialEq>(&mut self, impact: Impact, what: &str, old: T, new: T) {
        if old != new {
            self.note(impact, format!("{what} changed"));
        }
    }

    /// Notes a change in what a call needs: more is breaking, and less is not.
    fn demands(&mut self, what: &str, old: &[String], new: &[String]) {
        for name in missing(new, old) {
            self.note(Impact::Breaking, format!("now {what} `{name}`"));
        }
        for name in missing(old, new) {
            self.note(Impact::Compatible, format!("no longer {what} `{name}`"));
        }
    }

    /// Notes a change in something that a client may not be ready for.
    fn hazard(&mut self, what: &str, old: bool, new: bool) {
        if old != new {
            let when = if new { "now" } else { "no longer" };
            self.note(Impact::breaking_if(new), format!("{when} {what}"));
        }
    }
}

/// The items of `these` that `those` lacks.
fn missing<'a, T: PartialEq>(these: &'a [T], those: &'a [T]) -> impl Iterator<Item = &'a T> {
    these.iter().filter(|item| !those.contains(item))
}
