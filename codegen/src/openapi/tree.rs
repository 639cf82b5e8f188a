//! JSON and YAML as one tree whose nodes know where they were written.

use std::sync::Arc;

use serde_json::{Number, Value};

use super::Place;

pub const MAX_DEPTH: usize = 128;
/// The most values in one default or example, which aliases could otherwise multiply.
const MAX_JSON_VALUES: usize = 100_000;

/// A value in a description. A clone shares its contents.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) kind: Kind,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Null,
    Text(Arc<str>),
    /// A scalar without quotes. Whether `1.10` is a number or a version depends on who asks.
    Plain(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

pub type Entry = (Arc<str>, Node);

impl Node {
    /// The value as JSON, unless it is too large.
    pub fn to_json(&self) -> Option<Value> {
        self.json_within(&mut { MAX_JSON_VALUES })
    }

    fn json_within(&self, budget: &mut usize) -> Option<Value> {
        *budget = budget.checked_sub(1)?;
        match &self.kind {
            Kind::Null => Some(Value::Null),
            Kind::Text(text) => Some(Value::from(&**text)),
            Kind::Plain(text) => Some(match &**text {
                "true" | "True" | "TRUE" => true.into(),
                "false" | "False" | "FALSE" => false.into(),
                text => text.parse().map_or_else(|_| text.into(), Value::Number),
            }),
            Kind::List(items) => items.iter().map(|item| item.json_within(budget)).collect(),
            Kind::Map(entries) => entries
                .iter()
                .map(|(key, value)| Some((key.to_string(), value.json_within(budget)?)))
                .collect(),
        }
    }

    /// Roughly how many bytes its first `levels` hold. It stops counting once that is over `most`.
    pub(super) fn weight(&self, levels: usize, most: usize) -> usize {
        const OWN: usize = 32;
        let entries = self.as_map().unwrap_or_default().iter().map(|(key, it)| (key.len(), it));
        let items = self.as_list().unwrap_or_default().iter().map(|it| (0, it));
        let mut total = OWN + self.as_text().map_or(0, str::len);
        for (key, child) in entries.chain(items).take_while(|_| levels > 0) {
            if total > most {
                break;
            }
            total += key + child.weight(levels - 1, most - total);
        }
        total
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Any scalar but null, as written.
    pub(crate) fn as_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) | Kind::Plain(text) => Some(text),
            _ => None,
        }
    }

    /// A boolean, also in quotes or in YAML 1.1's words.
    pub(crate) fn as_bool(&self) -> Option<bool> {
        match self.as_text()? {
            "true" | "True" | "TRUE" | "yes" | "Yes" => Some(true),
            "false" | "False" | "FALSE" | "no" | "No" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn as_list(&self) -> Option<&[Node]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub(crate) fn as_map(&self) -> Option<&[Entry]> {
        if let Kind::Map(entries) = &self.kind { Some(entries) } else { None }
    }

    /// The value under a key. Of duplicates, the last counts.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.iter().rfind(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.get(key).and_then(Node::as_bool).unwrap_or(false)
    }

    pub(crate) fn number(&self, key: &str) -> Option<Number> {
        self.text(key)?.parse().ok()
    }

    pub(crate) fn items(&self, key: &str) -> &[Node] {
        self.get(key).and_then(Node::as_list).unwrap_or_default()
    }

    pub(crate) fn entries(&self, key: &str) -> &[Entry] {
        self.get(key).and_then(Node::as_map).unwrap_or_default()
    }

    /// A list of texts, or one text alone.
    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        let many = self.items(key).iter().filter_map(Node::as_text);
        many.chain(self.text(key)).map(String::from).collect()
    }
}
