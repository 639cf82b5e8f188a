//! The parser's errors, in words for someone who is writing a catalog.

use granit_parser::{ErrorKind, ScanError};

use super::raw::{Fault, MAX_NESTING, MAX_TEXT, MAX_VALUES};
use crate::diagnostic::{Diagnostic, Span};

/// The fix for each parser message that holds these words.
const FIXES: &[(&str, &str)] = &[
    ("tab", "indent with spaces"),
    ("mapping values", "quote text that holds `: `, or line this key up with its neighbours"),
    ("unknown escape", "a backslash is literal inside single quotes: '^\\d+$'"),
    ("unexpected character", "quote text that starts with a sign"),
    ("unknown anchor", "write `&name` on a value above this, or quote text that starts with `*`"),
    ("expected key", "check the indentation, and quote text that starts with `{`, `[` or a quote"),
];

pub fn explain(fault: &Fault, source: &str) -> Diagnostic {
    let start = |span: &Span| character_at(span.start, source);
    match fault {
        Fault::Syntax(error) => invalid(error, source),
        Fault::SecondDocument(span) => Diagnostic::error(
            start(span),
            "a catalog is one YAML document, and this starts another",
        )
        .help("remove the `---`"),
        Fault::AliasInsideAnchor(span) => {
            Diagnostic::error(start(span), "this alias is inside its own anchor")
                .help("a type that contains itself goes under `types`, and refers to its own name")
        }
        Fault::UnknownTag(span, tag) => {
            Diagnostic::error(start(span), format!("the tag `{tag}` has no meaning in a catalog"))
                .help("quote text that starts with `!`")
        }
        Fault::TooDeep(span) => too_deep(Some(start(span))),
        Fault::TooLarge => {
            let help =
                format!("the limits are {MAX_VALUES} values and {} MiB of text", MAX_TEXT >> 20);
            Diagnostic::error(None, "the YAML is too large once its aliases are expanded")
                .help(help)
        }
    }
}

fn invalid(error: &ScanError, source: &str) -> Diagnostic {
    let span = offset(error, source).map(|at| character_at(at, source));
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return too_deep(span);
    }
    if let Some(space) = no_break_space(source, span) {
        return Diagnostic::error(space, "a no-break space cannot follow a key")
            .help("replace it with an ordinary space");
    }
    let cause = error.info();
    let fixes = FIXES.iter().filter(|(words, _)| cause.contains(words)).take(1);
    let invalid = Diagnostic::error(span, format!("invalid YAML: {cause}"));
    fixes.fold(invalid, |invalid, (_, fix)| invalid.help(*fix))
}

fn too_deep(span: Option<Span>) -> Diagnostic {
    Diagnostic::error(span, format!("the YAML is nested over {MAX_NESTING} deep"))
        .help("move inner types under `types`")
}

fn character_at(start: usize, source: &str) -> Span {
    Span { start, end: source.ceil_char_boundary(start + 1) }
}

/// Text copied from a web page has these, and the parser stumbles only on the line after.
fn no_break_space(source: &str, error: Option<Span>) -> Option<Span> {
    let before = &source[..error?.start];
    let start = before.rfind(":\u{a0}")? + 1;
    let is_near = before[start..].lines().count() <= 2;
    is_near.then_some(Span { start, end: start + '\u{a0}'.len_utf8() })
}

/// The byte at which the parser stopped, or the last one that can be underlined.
fn offset(error: &ScanError, source: &str) -> Option<usize> {
    let starts = source.trim_end().char_indices().map(|(at, _)| at);
    starts.take(error.marker().index() + 1).last()
}

/// The text, such as `GET /orders/{id}`, whose brace inside `{ }` or `[ ]` caused `fault`.
pub fn unquoted_template(fault: &Fault, source: &str) -> Option<Span> {
    let Fault::Syntax(error) = fault else { return None };
    let at = offset(error, source)?;
    let line_start = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = source[line_start..].lines().next()?;
    let brace = line[..line.ceil_char_boundary(at - line_start + 1)].rfind('{')?;
    let before = &line[..brace];
    let start = [": ", ", ", "["].iter().filter_map(|s| Some(before.rfind(s)? + s.len())).max()?;
    let head = before[start..].trim_start();
    let is_at_brace = !line[brace..].bytes().take(at - line_start - brace).any(|byte| byte == b'}');
    let in_quotes = before.matches('"').count() % 2 == 1 || head.starts_with('\'');
    if head.is_empty() || head.starts_with(['&', '{']) || in_quotes || !is_at_brace {
        return None;
    }
    let mut depth = 0;
    let length = line[brace..].find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth < 0 || (depth == 0 && matches!(c, ',' | ']'))
    });
    let end = line[..length.map_or(line.len(), |length| brace + length)].trim_end().len();
    Some(Span { start: line_start + brace - head.len(), end: line_start + end })
}
