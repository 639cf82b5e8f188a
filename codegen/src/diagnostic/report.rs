//! Findings as text.

use std::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Finding, Severity, Span};
use crate::sources::Sources;

/// Two places share a snippet if they are at most this many lines apart.
const NEARBY_LINES: usize = 100;
/// Longer lines, as in JSON that a program wrote, are named but not shown.
const MAX_SNIPPET: usize = 16 << 10;
/// A message that quotes a very long value is cut to this many characters.
const MAX_MESSAGE: usize = 600;

/// Every finding about one catalog. It displays as rustc's diagnostics do.
#[derive(Clone)]
pub struct Report {
    sources: Sources,
    findings: Vec<Diagnostic>,
}

impl Report {
    pub(super) fn new(sources: Sources, findings: Vec<Diagnostic>) -> Self {
        Self { sources, findings }
    }

    /// A copy that has `more` findings.
    pub(crate) fn with(&self, more: &[Diagnostic]) -> Self {
        let mut report = self.clone();
        report.findings.extend_from_slice(more);
        report.findings.sort();
        report
    }

    /// The findings as data.
    pub fn findings(&self) -> Vec<Finding> {
        let lines = Lines::of(self);
        let finding = |it: &Diagnostic| {
            let (line, column) = it.span.map(|span| lines.position(span)).unzip();
            let severity = if it.is_error { Severity::Error } else { Severity::Warning };
            let (message, help) = (it.message.clone(), it.help.clone());
            let file = self.sources.file_of(it.span.unwrap_or_default().start).0.into();
            Finding { severity, message, help, file, line, column }
        };
        self.findings.iter().map(finding).collect()
    }

    /// How many findings are errors.
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error).count()
    }

    /// The findings as text, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let lines = Lines::of(self);
        let rendered = self.findings.iter().map(|finding| {
            let level = if finding.is_error { Level::ERROR } else { Level::WARNING };
            let group = level
                .primary_title(printable(&finding.message))
                .elements(finding.span.is_none().then(|| Origin::path(self.sources.file_of(0).0)))
                .elements(lines.snippets(finding))
                .elements(finding.help.iter().map(|help| Level::HELP.message(printable(help))));
            renderer.render(&[group]) + "\n\n"
        });
        rendered.collect()
    }
}

/// The source by line. The renderer reads all that it is given, so it gets only what it shows.
struct Lines<'r> {
    report: &'r Report,
    starts: Vec<usize>,
}

impl<'r> Lines<'r> {
    fn of(report: &'r Report) -> Self {
        let ends = report.sources.text.match_indices('\n').map(|(at, _)| at + 1);
        Self { report, starts: [0].into_iter().chain(ends).collect() }
    }

    /// The line and the column at which a span starts in its file, both from 1.
    fn position(&self, span: Span) -> (usize, usize) {
        let line = self.line_of(span);
        let before = &self.report.sources.text[self.starts[line]..self.first_line(span).start];
        let (_, file_start) = self.report.sources.file_of(span.start);
        (line - self.line_of(Span::default().shifted(file_start)) + 1, before.chars().count() + 1)
    }

    fn snippets(&self, finding: &'r Diagnostic) -> Vec<Element<'r>> {
        let Some(span) = finding.span else { return Vec::new() };
        let primary = (span, None);
        let Some((other, label)) = &finding.related else { return vec![self.snippet(&[primary])] };
        let related = (*other, Some(label.as_str()));
        let file_of = |span: Span| self.report.sources.file_of(span.start);
        if file_of(span) == file_of(*other)
            && self.line_of(span).abs_diff(self.line_of(*other)) <= NEARBY_LINES
        {
            vec![self.snippet(&[primary, related])]
        } else {
            vec![self.snippet(&[primary]), self.snippet(&[related])]
        }
    }

    /// The lines from the first place to the last. A place with no label is the primary one.
    fn snippet(&self, places: &[(Span, Option<&'r str>)]) -> Element<'r> {
        let (source, (path, file_start)) =
            (&self.report.sources.text, self.report.sources.file_of(places[0].0.start));
        let lines = || places.iter().map(|(span, _)| self.line_of(*span));
        let (first, last) = (lines().min().unwrap_or(0), lines().max().unwrap_or(0));
        let (start, end) =
            (self.starts[first], self.starts.get(last + 1).map_or(source.len(), |end| *end));
        if end - start > MAX_SNIPPET {
            let (line, column) = self.position(places[0].0);
            return Origin::path(path).line(line).char_column(column).into();
        }
        let annotations = places.iter().map(|(span, label)| {
            let kind = label.map_or(AnnotationKind::Primary, |_| AnnotationKind::Context);
            let underlined = self.first_line(*span);
            kind.span(underlined.start - start..underlined.end - start).label(*label)
        });
        Snippet::source(&source[start..end])
            .path(path)
            .line_start(first - self.line_of(Span::default().shifted(file_start)) + 1)
            .annotations(annotations)
            .into()
    }

    fn line_of(&self, span: Span) -> usize {
        self.starts.partition_point(|start| *start <= span.start) - 1
    }

    /// The part of a span that is on its first line, which is all that is underlined.
    fn first_line(&self, span: Span) -> Range<usize> {
        let source = &self.report.sources.text;
        let start = source.floor_char_boundary(span.start);
        let text = &source[start..source.floor_char_boundary(span.end).max(start)];
        start..start + text.lines().next().map_or(0, str::len)
    }
}

/// Catalog text that is quoted in a message must not steer the terminal.
pub fn printable(text: &str) -> String {
    let mut printed = String::new();
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == MAX_MESSAGE => return printed + "…",
            _ if crate::markdown::is_hidden(c) => printed.extend(c.escape_debug()),
            _ => printed.push(c),
        }
    }
    printed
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
