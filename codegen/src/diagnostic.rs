//! Errors and warnings that point into a catalog.

use std::{cell::RefCell, collections::HashMap, fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A range of bytes in the catalog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// A value and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}

/// One finding: the rule that was broken, where, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    span: Option<Span>,
    is_error: bool,
    message: String,
    help: Option<String>,
    related: Option<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (span, message) = (span.into(), message.into());
        Self { span, is_error: true, message, help: None, related: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    /// A name that is not among `known`: suggests the nearest, or lists them.
    pub fn unknown(span: Span, what: &str, name: &str, known: &[impl AsRef<str>]) -> Self {
        let message = format!("unknown {what} `{name}`");
        match nearest(name, known) {
            Some(near) => Self::error(span, format!("{message}; did you mean `{near}`?")),
            None if known.is_empty() => Self::error(span, message).help("none is declared"),
            None => Self::error(span, message).help(format!("expected {}", choices(known))),
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Self {
        Self { related: Some((span, label.into())), ..self }
    }
}

/// The known name that `name` is most likely a slip for.
pub fn nearest<'k>(name: &str, known: &'k [impl AsRef<str>]) -> Option<&'k str> {
    let lower = name.to_lowercase();
    let allowed = (name.chars().count() / 3).max(1);
    known
        .iter()
        .map(AsRef::as_ref)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed * 4)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// "`a`, `b` or `c`", cut short if there are very many.
pub fn choices(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 24;
    let mut all: Vec<String> =
        names.iter().take(SHOWN).map(|n| format!("`{}`", n.as_ref())).collect();
    if names.len() > SHOWN {
        all.push(format!("one of {} more", names.len() - SHOWN));
    }
    match all.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => all.concat(),
    }
}

/// Collects findings while the catalog is read.
#[derive(Debug, Default)]
pub struct Diagnostics(RefCell<Vec<Diagnostic>>);

impl Diagnostics {
    pub fn push(&self, diagnostic: Diagnostic) {
        self.0.borrow_mut().push(diagnostic);
    }

    /// Reports an error. Returns `None`, so that a reader can end with it.
    pub fn error<T>(
        &self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.push(Diagnostic::error(span, message).help(help));
        None
    }

    /// The findings in source order. One under an anchor is reported once, however often it is used.
    pub fn into_report(self, path: &str, source: String) -> Report {
        let mut findings = self.0.into_inner();
        findings.sort();
        findings.dedup();
        Report { path: path.into(), source, findings }
    }
}

/// Names that must differ, each with the place that first took it.
#[derive(Debug, Default)]
pub struct Names(HashMap<String, Span>);

impl Names {
    /// Takes `name`. If it is taken, reports that with the message and help that `clash` gives.
    pub fn claim(
        &mut self,
        name: &str,
        span: Span,
        diagnostics: &Diagnostics,
        clash: impl FnOnce() -> (String, &'static str),
    ) {
        let Some(&other) = self.0.get(name) else {
            self.0.insert(name.into(), span);
            return;
        };
        let (message, help) = clash();
        let diagnostic = Diagnostic::error(span.max(other), message).help(help);
        let has_two_places = other != span && other != Span::default();
        diagnostics.push(if has_two_places {
            diagnostic.related(span.min(other), "first used here")
        } else {
            diagnostic
        });
    }
}

/// Every finding about one catalog. It displays as rustc's diagnostics do.
pub struct Report {
    path: String,
    source: String,
    findings: Vec<Diagnostic>,
}

impl Report {
    /// How many findings are errors.
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error).count()
    }

    /// The findings as text, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        self.findings.iter().map(|finding| self.render_one(&renderer, finding) + "\n\n").collect()
    }

    fn render_one(&self, renderer: &Renderer, finding: &Diagnostic) -> String {
        let level = if finding.is_error { Level::ERROR } else { Level::WARNING };
        let snippet = finding.span.map(|span| {
            let related = finding.related.iter().map(|(span, label)| {
                AnnotationKind::Context.span(self.first_line(*span)).label(label)
            });
            Snippet::source(&self.source)
                .path(&self.path)
                .annotation(AnnotationKind::Primary.span(self.first_line(span)))
                .annotations(related)
        });
        let help = finding.help.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[level.primary_title(&finding.message).elements(snippet).elements(help)])
    }

    /// The part of a span that is on its first line, which is all that is underlined.
    fn first_line(&self, span: Span) -> Range<usize> {
        let start = self.source.floor_char_boundary(span.start);
        let text = &self.source[start..self.source.floor_char_boundary(span.end).max(start)];
        start..start + text.lines().next().map_or(0, str::len)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

// `unwrap` and `?` in a build script show the Debug form, which should be just as readable.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}
