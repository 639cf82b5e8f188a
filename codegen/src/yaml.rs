//! YAML as a tree that remembers where each node was written.

use std::{collections::HashMap, fmt};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::Value;
use serde_saphyr::{Budget, DuplicateKeyPolicy, Location, Options, Spanned};

use crate::{
    MAX_CATALOG_BYTES,
    diagnostic::{Diagnostic, Diagnostics, Located, Span},
};

const MAX_EVENTS: usize = 2_000_000;

/// A YAML node, with aliases and merge keys already expanded.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind {
    Null,
    /// A scalar's value, and its text as written: `1.10` is a number, but also a version.
    Scalar(Value, String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

/// A key and its value.
#[derive(Debug)]
pub struct Entry {
    pub key: Located<String>,
    pub value: Node,
}

impl Node {
    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Scalar(value, _) => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.value.clone(), entry.value.to_json()))
                .collect(),
        }
    }

    /// The text of a scalar.
    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(_, text) => Some(text),
            _ => None,
        }
    }

    /// The entries of a mapping.
    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The value under a mapping's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.iter().find(|entry| entry.key.value == key).map(|entry| &entry.value)
    }
}

/// Reads one document. A duplicate key is reported and skipped; a syntax error ends the reading.
pub fn parse(source: &str, diagnostics: &Diagnostics) -> Option<Node> {
    if source.len() > MAX_CATALOG_BYTES {
        let message = format!("the catalog is over the limit of {} MiB", MAX_CATALOG_BYTES >> 20);
        diagnostics.push(Diagnostic::error(None, message));
        return None;
    }
    match serde_saphyr::from_str_with_options(source, options()) {
        Ok(root) => Some(locate(root, source, diagnostics)),
        Err(error) => {
            diagnostics.push(syntax_error(&error, source));
            None
        }
    }
}

fn options() -> Options {
    let mut budget = Budget::default();
    budget.max_events = MAX_EVENTS;
    budget.max_nodes = MAX_EVENTS;
    budget.enforce_alias_anchor_ratio = false;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MAX_EVENTS;
    options.duplicate_keys = DuplicateKeyPolicy::PassThrough;
    options.leading_zero_numbers_as_strings = true;
    options.strict_booleans = true;
    options.with_snippet = false;
    options
}

fn syntax_error(error: &serde_saphyr::Error, source: &str) -> Diagnostic {
    let full = error.to_string();
    let message = format!("invalid YAML: {}", full.split(" at line ").next().unwrap_or(&full));
    let Some(location) = error.location() else { return Diagnostic::error(None, message) };
    let offset = usize::try_from(location.span().offset()).unwrap_or(usize::MAX);
    let start = source.char_indices().nth(offset).map_or(source.trim_end().len(), |(at, _)| at);
    match unquoted_template(source, start) {
        Some(span) => {
            Diagnostic::error(span, "text with `{` in it needs quotes inside `{ }` or `[ ]`")
                .help(format!("write \"{}\"", &source[span.start..span.end]))
        }
        None => {
            Diagnostic::error(Span { start, end: source.ceil_char_boundary(start + 1) }, message)
        }
    }
}

/// Finds a plain scalar such as `GET /orders/{id}` in a flow collection on the line of `at`.
fn unquoted_template(source: &str, at: usize) -> Option<Span> {
    let line_start = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = source[line_start..].lines().next()?;
    let mut braces = line.match_indices('{').map(|(brace, _)| brace);
    braces.find_map(|brace| {
        let before = &line[..brace];
        let start =
            [": ", ", ", "["].iter().filter_map(|s| Some(before.rfind(s)? + s.len())).max()?;
        let head = before[start..].trim_start();
        let in_quotes = before.matches('"').count() % 2 == 1 || head.starts_with('\'');
        if head.is_empty() || head.starts_with(['&', '{']) || in_quotes {
            return None;
        }
        let mut depth = 0;
        let length = line[brace..].find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth < 0 || (depth == 0 && matches!(c, ',' | ']'))
        });
        let end = line[..length.map_or(line.len(), |length| brace + length)].trim_end().len();
        Some(Span { start: line_start + brace - head.len(), end: line_start + end })
    })
}

fn locate(raw: Spanned<Raw>, source: &str, diagnostics: &Diagnostics) -> Node {
    let span = span_of(&raw.defined);
    let kind = match raw.value {
        Raw::Scalar(Value::Null) => Kind::Null,
        Raw::Scalar(Value::String(text)) => Kind::Scalar(text.clone().into(), text),
        Raw::Scalar(value) => {
            Kind::Scalar(value, source.get(span.start..span.end).unwrap_or_default().into())
        }
        Raw::List(items) => {
            Kind::List(items.into_iter().map(|item| locate(item, source, diagnostics)).collect())
        }
        Raw::Map(pairs) => Kind::Map(entries(pairs, source, diagnostics)),
    };
    Node { kind, span }
}

fn entries(
    pairs: Vec<(Spanned<Raw>, Spanned<Raw>)>,
    source: &str,
    diagnostics: &Diagnostics,
) -> Vec<Entry> {
    let mut seen: HashMap<String, Span> = HashMap::new();
    let mut entries = Vec::with_capacity(pairs.len());
    for (key, value) in pairs {
        let Node { kind, span } = locate(key, source, diagnostics);
        let name = match kind {
            Kind::Scalar(_, text) => text,
            Kind::Null => "null".into(),
            Kind::List(_) | Kind::Map(_) => {
                diagnostics.push(Diagnostic::error(span, "a key must be text").help("quote it"));
                continue;
            }
        };
        if let Some(first) = seen.get(&name) {
            let duplicate = Diagnostic::error(span, format!("duplicate key `{name}`"));
            diagnostics.push(
                duplicate
                    .related(*first, "first written here")
                    .help("remove or rename one of them"),
            );
            continue;
        }
        seen.insert(name.clone(), span);
        let mut value = locate(value, source, diagnostics);
        // A collection or an empty value has no text of its own to underline.
        if !matches!(value.kind, Kind::Scalar(..)) {
            value.span = span;
        }
        entries.push(Entry { key: Located { value: name, span }, value });
    }
    entries
}

fn span_of(location: &Location) -> Span {
    let bytes =
        |count: Option<u64>| count.and_then(|count| usize::try_from(count).ok()).unwrap_or(0);
    let start = bytes(location.span().byte_offset());
    Span { start, end: start + bytes(location.span().byte_len()) }
}

/// A node as the parser hands it over.
enum Raw {
    Scalar(Value),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<Raw>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Raw, E> {
            Ok(Raw::Scalar(value.into()))
        }
    )*};
}

impl<'de> de::Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number within 64 bits, a list or a mapping")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::Map)
    }
}
