//! Gathering findings while a catalog is read.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeSet, HashMap, HashSet},
};

use super::{Diagnostic, Located, Report, Span, choices, nearest};
use crate::sources::Sources;

/// The most errors, and the most warnings, that one run reports.
const MAX_FINDINGS: usize = 200;

/// The findings so far. One under an anchor is kept once, however often it is used.
#[derive(Debug, Default)]
pub struct Diagnostics {
    errors: RefCell<BTreeSet<Diagnostic>>,
    warnings: RefCell<BTreeSet<Diagnostic>>,
    has_more: Cell<bool>,
    /// The names that a suggestion has been sought for, which is slow.
    unknown: RefCell<HashSet<(Span, String)>>,
    /// A name that clashes on the wire usually clashes in Rust too, and one report is enough.
    clashes: RefCell<HashSet<Span>>,
}

impl Diagnostics {
    pub fn push(&self, new: Diagnostic) {
        let mut kept = if new.is_error { &self.errors } else { &self.warnings }.borrow_mut();
        let has_same_words =
            |old: &Diagnostic| (&old.message, &old.help) == (&new.message, &new.help);
        if kept.contains(&new) || (new.once && kept.iter().any(has_same_words)) {
            return;
        }
        if kept.len() < MAX_FINDINGS {
            kept.insert(new);
        } else {
            self.has_more.set(true);
        }
    }

    /// Takes over the findings about a file whose text starts at `start`.
    pub fn adopt(&self, other: Self, start: usize) {
        self.has_more.update(|has_more| has_more || other.has_more.get());
        for mut finding in other.into_findings() {
            // A finding with no place is about the first file, unless it is given one.
            finding.span =
                finding.span.or((start > 0).then(Span::default)).map(|span| span.shifted(start));
            finding.related = finding.related.map(|(span, label)| (span.shifted(start), label));
            self.push(finding);
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.borrow().is_empty()
    }

    /// Reports an error with its fix.
    pub fn error(&self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.push(Diagnostic::error(span, message).help(help));
    }

    /// The same, for a reader that ends with it.
    pub fn refuse<T>(
        &self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.error(span, message, help);
        None
    }

    /// Reports a name that is not among `known`: suggests the nearest, or lists them.
    pub fn unknown(
        &self,
        name: &Located<String>,
        what: &str,
        known: impl IntoIterator<Item: AsRef<str>>,
    ) {
        let message = format!("unknown {what} `{}`", name.value);
        if !self.unknown.borrow_mut().insert((name.span, message.clone())) {
            return;
        }
        if self.errors.borrow().len() == MAX_FINDINGS {
            return self.has_more.set(true);
        }
        let (unknown, known) = (Diagnostic::error(name.span, message), Vec::from_iter(known));
        self.push(match nearest(&name.value, &known) {
            Some(near) => unknown.suggest(near),
            None if known.is_empty() => unknown.help(format!("declare the {what} first")),
            None => unknown.help(format!("expected {}", choices(&known))),
        });
    }

    /// The findings in source order.
    pub fn into_report(self, sources: Sources) -> Report {
        let more = self.has_more.get().then(|| {
            let message =
                format!("only {MAX_FINDINGS} errors and {MAX_FINDINGS} warnings are shown");
            Diagnostic::warning(None, message).help("mend these, and check again")
        });
        Report::new(sources, self.into_findings().into_iter().chain(more).collect())
    }

    fn into_findings(self) -> BTreeSet<Diagnostic> {
        self.errors.into_inner().into_iter().chain(self.warnings.into_inner()).collect()
    }
}

/// Names that must differ, each with the place that first took it.
#[derive(Debug, Default)]
pub struct Names(HashMap<String, Span>);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes `name` if it is free. If not, reports that with the message and help from `clash`.
    pub fn claim(
        &mut self,
        name: &str,
        span: Span,
        diagnostics: &Diagnostics,
        clash: impl FnOnce() -> (String, &'static str),
    ) -> bool {
        let Some(&other) = self.0.get(name) else {
            self.0.insert(name.into(), span);
            return true;
        };
        let (first, second) = (span.min(other), span.max(other));
        if diagnostics.clashes.borrow_mut().insert(second) {
            let (message, help) = clash();
            let mut diagnostic = Diagnostic::error(second, message).help(help);
            if first != second && first != Span::default() {
                diagnostic = diagnostic.related(first, "first used here");
            }
            diagnostics.push(diagnostic);
        }
        false
    }
}
