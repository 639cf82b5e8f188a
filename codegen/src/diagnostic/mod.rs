//! Errors and warnings that point into a catalog.

pub mod clients;
mod finding;
mod report;
mod suggest;

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

pub use finding::{Finding, Severity};
pub use report::{Report, printable};
pub use suggest::{choices, nearest};

/// A range of bytes in the catalog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn shifted(self, by: usize) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }
}

/// A value and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}

impl Located<String> {
    /// The first `part` in this text.
    pub fn part(&self, part: &str) -> Self {
        self.part_at(self.value.find(part), part)
    }

    /// The variable `name` in this template.
    pub fn variable(&self, name: &str) -> Self {
        let stands_alone = |at: &usize| {
            self.value[..*at].ends_with(['{', '+', '?', ','])
                && self.value[at + name.len()..].starts_with([',', '}'])
        };
        self.part_at(self.value.match_indices(name).map(|(at, _)| at).find(stands_alone), name)
    }

    /// Where escapes or folded lines have moved the part, it keeps the span of the whole.
    fn part_at(&self, offset: Option<usize>, part: &str) -> Self {
        let quotes = (self.span.end - self.span.start).checked_sub(self.value.len());
        let span = match (offset, quotes) {
            (Some(offset), Some(quotes @ (0 | 2))) if !part.is_empty() => {
                let start = self.span.start + quotes / 2 + offset;
                Span { start, end: start + part.len() }
            }
            _ => self.span,
        };
        Self { value: part.into(), span }
    }
}

/// One finding: the rule that was broken, where, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    span: Option<Span>,
    is_error: bool,
    message: String,
    help: Option<String>,
    related: Option<(Span, String)>,
    once: bool,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (span, message) = (span.into(), message.into());
        Self { span, is_error: true, message, help: None, related: None, once: false }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    /// A name that is not among `known`: suggests the nearest, or lists them.
    pub fn unknown(name: &Located<String>, what: &str, known: &[impl AsRef<str>]) -> Self {
        let unknown = Self::error(name.span, format!("unknown {what} `{}`", name.value));
        match nearest(&name.value, known) {
            Some(near) => unknown.suggest(near),
            None if known.is_empty() => unknown.help(format!("declare the {what} first")),
            None => unknown.help(format!("expected {}", choices(known))),
        }
    }

    pub fn suggest(self, name: &str) -> Self {
        Self { message: format!("{}; did you mean `{name}`?", self.message), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }

    /// Shown at its first place only, since one change mends every place with the same words.
    pub fn once(self) -> Self {
        Self { once: true, ..self }
    }
}

/// Collects findings while the catalog is read.
#[derive(Debug, Default)]
pub struct Diagnostics {
    findings: RefCell<Vec<Diagnostic>>,
    /// A name that clashes on the wire usually clashes in Rust too, and one report is enough.
    clashes: RefCell<HashSet<Span>>,
}

impl Diagnostics {
    pub fn push(&self, diagnostic: Diagnostic) {
        self.findings.borrow_mut().push(diagnostic);
    }

    /// Takes over the findings about a file whose text starts at `start`.
    pub fn adopt(&self, other: Self, start: usize) {
        for mut finding in other.findings.into_inner() {
            // A finding with no place is about the first file, unless it is given one.
            finding.span =
                finding.span.or((start > 0).then(Span::default)).map(|span| span.shifted(start));
            finding.related = finding.related.map(|(span, label)| (span.shifted(start), label));
            self.push(finding);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.borrow().iter().any(|finding| finding.is_error)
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

    /// The findings in source order. One under an anchor is reported once, however often it is used.
    pub fn into_report(self, sources: crate::sources::Sources) -> Report {
        let mut findings = self.findings.into_inner();
        findings.sort();
        findings.dedup();
        let mut shown = HashSet::new();
        findings.retain(|it| !it.once || shown.insert((it.message.clone(), it.help.clone())));
        Report::new(sources, findings)
    }
}

/// Names that must differ, each with the place that first took it.
#[derive(Debug, Default)]
pub struct Names(HashMap<String, Span>);

impl Names {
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
