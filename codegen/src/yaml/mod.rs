//! YAML as a tree that remembers where each node was written.

mod raw;
mod scalar;
mod syntax;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

pub use self::raw::Size;
use self::raw::{Raw, Shape};
use crate::{
    MAX_CATALOG_BYTES,
    diagnostic::{Diagnostic, Diagnostics, Located, Span},
};

/// Each unquoted template that is read past costs another pass over the file.
const MAX_REPAIRS: usize = 32;

/// A YAML node, with aliases and merge keys already expanded.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Debug)]
pub enum Kind {
    Null,
    /// What follows a key that has no colon, as `b` has none in `{ a: 1, b }`.
    Missing,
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
    /// Moves every span on, for a file that follows others.
    pub fn shift(&mut self, by: usize) {
        self.span = self.span.shifted(by);
        match &mut self.kind {
            Kind::List(items) => items.iter_mut().for_each(|item| item.shift(by)),
            Kind::Map(entries) => entries.iter_mut().for_each(|Entry { key, value }| {
                key.span = key.span.shifted(by);
                value.shift(by);
            }),
            _ => {}
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Null | Kind::Missing => Value::Null,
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

    /// The number or boolean that a scalar spells, for a place where quotes cannot mean text.
    pub fn unquoted(&self) -> Value {
        let value = self.to_json();
        let spelt = value.as_str().and_then(|text| text.parse::<Value>().ok());
        spelt.filter(|it| it.is_number() || it.is_boolean()).unwrap_or(value)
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

/// Reads one document, and adds it to `size`. It goes on after a duplicate key or an unquoted
/// template, but after no other fault of syntax.
pub fn parse(source: &str, size: &mut Size, diagnostics: &Diagnostics) -> Option<Node> {
    let mut tree = Tree { source, diagnostics, masked: Vec::new() };
    let mut readable = source.to_owned();
    for _ in 0..MAX_REPAIRS.min(1 + MAX_CATALOG_BYTES / source.len().max(1)) {
        let fault = match raw::parse(&readable, *size) {
            Ok((root, total)) => {
                *size = total;
                return Some(tree.node(&root));
            }
            Err(fault) => fault,
        };
        let Some(span) = syntax::unquoted_template(&fault, &readable) else {
            diagnostics.push(syntax::explain(&fault, &readable));
            break;
        };
        let message = "inside `{ }` or `[ ]`, text that holds a brace needs quotes";
        diagnostics.error(span, message, format!("write {}", Value::from(tree.text(span))));
        readable.replace_range(span.start..span.end, &"x".repeat(span.end - span.start));
        tree.masked.push(span);
    }
    None
}

/// Turns the parser's nodes into ours.
struct Tree<'a> {
    source: &'a str,
    diagnostics: &'a Diagnostics,
    /// Text that was hidden from the parser, and is taken from the source instead.
    masked: Vec<Span>,
}

impl Tree<'_> {
    fn node(&self, &Raw { ref shape, span }: &Raw) -> Node {
        let kind = match shape {
            Shape::Null => Kind::Null,
            Shape::Text(text) => {
                let text = if self.masked.contains(&span) { self.text(span) } else { text };
                Kind::Scalar(text.into(), text.into())
            }
            Shape::Value(value, text) => Kind::Scalar(value.clone(), text.as_ref().into()),
            Shape::List(items) => Kind::List(items.iter().map(|item| self.node(item)).collect()),
            Shape::Map(pairs) => Kind::Map(self.merged(self.entries(pairs.as_chunks().0))),
        };
        Node { kind, span }
    }

    fn entries(&self, pairs: &[[Raw; 2]]) -> Vec<Entry> {
        let mut seen: HashMap<String, Span> = HashMap::new();
        let mut entries = Vec::with_capacity(pairs.len());
        for [key, value] in pairs {
            let Some(key) = self.key(key) else { continue };
            if let Some(first) = seen.get(&key.value) {
                self.diagnostics.push(
                    Diagnostic::error(key.span, format!("duplicate key `{}`", key.value))
                        .related(*first, "first written here")
                        .help("remove or rename one of them"),
                );
                continue;
            }
            if !self.is_merge(&key) {
                seen.insert(key.value.clone(), key.span);
            }
            let after_key = self.source.get(key.span.end..).unwrap_or_default();
            // A collection or an empty value has no text of its own to underline.
            let value = match self.node(value) {
                scalar @ Node { kind: Kind::Scalar(..), .. } => scalar,
                null @ Node { kind: Kind::Null, span } if self.text(span) == "null" => null,
                Node { kind: Kind::Null, .. } if !after_key.trim_start().starts_with(':') => {
                    Node { kind: Kind::Missing, span: key.span }
                }
                Node { kind, .. } => Node { kind, span: key.span },
            };
            entries.push(Entry { key, value });
        }
        entries
    }

    /// Puts the entries under each `<<` in its place. A mapping's own keys win, then earlier ones.
    fn merged(&self, entries: Vec<Entry>) -> Vec<Entry> {
        if !entries.iter().any(|entry| self.is_merge(&entry.key)) {
            return entries;
        }
        let mut taken: HashSet<String> = entries.iter().map(|it| it.key.value.clone()).collect();
        let mut merged = Vec::new();
        for entry in entries {
            if !self.is_merge(&entry.key) {
                merged.push(entry);
                continue;
            }
            let sources = match entry.value.kind {
                Kind::List(items) => items.into_iter().map(|item| item.kind).collect(),
                single => vec![single],
            };
            for source in sources {
                let Kind::Map(entries) = source else {
                    let help = "write `<<: *name`, where `&name` marks a mapping";
                    self.diagnostics.error(entry.key.span, "only a mapping can be merged", help);
                    continue;
                };
                merged.extend(entries.into_iter().filter(|it| taken.insert(it.key.value.clone())));
            }
        }
        merged
    }

    /// In quotes, `<<` is a key like any other.
    fn is_merge(&self, key: &Located<String>) -> bool {
        self.text(key.span) == "<<"
    }

    fn key(&self, raw: &Raw) -> Option<Located<String>> {
        let Node { kind, span } = self.node(raw);
        match kind {
            Kind::Scalar(_, value) => Some(Located { value, span }),
            Kind::Null | Kind::Missing => Some(Located { value: self.text(span).into(), span }),
            Kind::List(_) | Kind::Map(_) => {
                self.diagnostics.refuse(span, "a key must be text", "quote it")
            }
        }
    }

    fn text(&self, span: Span) -> &str {
        self.source.get(span.start..span.end).unwrap_or_default()
    }
}
