//! Errors and warnings that point into a catalog.

pub mod clients;
mod collector;
mod finding;
mod report;
mod suggest;

pub use collector::{Diagnostics, Names};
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

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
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
