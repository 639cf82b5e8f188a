//! Reading YAML nodes as plain values, with an error for each that is not what it should be.

use std::{ops::Deref, str::FromStr};

use toolcast_manifest::Duration;

use crate::{
    diagnostic::{Diagnostic, Diagnostics, Located, Span, choices, nearest},
    yaml::{Entry, Kind, Node},
};

/// The most names in one list, such as `aliases`, `scope` or `exactly_one`.
pub const MAX_LISTED: usize = 64;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub diagnostics: &'a Diagnostics,
}

impl Deref for Reader<'_> {
    type Target = Diagnostics;

    fn deref(&self) -> &Diagnostics {
        self.diagnostics
    }
}

impl<'a> Reader<'a> {
    /// A mapping that may hold only the `allowed` keys.
    pub fn keys(self, node: &'a Node, allowed: &[&str]) -> Keys<'a> {
        self.keys_except(node, allowed, |_| false)
    }

    /// Stands in for a mapping that was not written.
    pub fn no_keys(self) -> Keys<'a> {
        static NOTHING: Node = Node { kind: Kind::Null, span: Span { start: 0, end: 0 } };
        Keys { read: self, node: &NOTHING, misspelt: Vec::new() }
    }

    /// The top-level mapping, where `x-` keys hold anchors.
    pub fn root(self, node: &'a Node, allowed: &[&str]) -> Keys<'a> {
        self.keys_except(node, allowed, |key| key.starts_with("x-"))
    }

    fn keys_except(self, node: &'a Node, allowed: &[&str], ignored: fn(&str) -> bool) -> Keys<'a> {
        let mut keys = Keys { read: self, node, misspelt: Vec::new() };
        let mut previous: Option<&Entry> = None;
        for entry @ Entry { key, value } in self.entries(node) {
            if let (Kind::Missing, Some(Entry { key, value })) = (&value.kind, previous) {
                let help = format!("put all the text of `{}` in quotes", key.value);
                self.error(value.span, "inside `{ }`, a comma ends this text", help);
                continue;
            }
            previous = Some(entry);
            if !allowed.contains(&key.value.as_str()) && !ignored(&key.value) {
                self.unknown(key, "key", allowed);
                keys.misspelt
                    .extend(nearest(&key.value, allowed).map(|meant| (meant.into(), value)));
            }
        }
        keys
    }

    /// The entries of a mapping with free keys. An empty value is an empty mapping.
    pub fn entries(self, node: &'a Node) -> &'a [Entry] {
        match &node.kind {
            Kind::Map(entries) => entries,
            Kind::Null | Kind::Missing => &[],
            _ => self.expected(node, "a mapping").unwrap_or_default(),
        }
    }

    pub fn text(self, node: &Node) -> Option<Located<String>> {
        match node.as_text().map(str::trim) {
            Some("") => {
                self.refuse(node.span, "this text is empty", "write some, or remove the key")
            }
            Some(text) => Some(Located { value: text.into(), span: node.span }),
            None if matches!(
                node.as_map(),
                Some([Entry { value: Node { kind: Kind::Missing, .. }, .. }])
            ) =>
            {
                self.refuse(
                    node.span,
                    "expected text, found a mapping",
                    "quote text that starts with `{`",
                )
            }
            None => self.expected(node, "text"),
        }
    }

    /// One text or a list of them. Each tool may get a copy of the list, or be looked for in it.
    pub fn texts(self, node: &Node) -> Vec<Located<String>> {
        self.texts_up_to(node, MAX_LISTED)
    }

    pub fn texts_up_to(self, node: &Node, most: usize) -> Vec<Located<String>> {
        match &node.kind {
            Kind::List(items) => {
                let items = self.at_most(most, items, |item| item.span);
                items.iter().filter_map(|item| self.text(item)).collect()
            }
            _ => Vec::from_iter(self.text(node)),
        }
    }

    /// The first of `items`, with an error if there are more.
    pub fn at_most<T>(self, most: usize, items: &[T], span: fn(&T) -> Span) -> &[T] {
        if let Some(extra) = items.get(most) {
            self.error(span(extra), format!("this list holds at most {most}"), "shorten it");
        }
        &items[..items.len().min(most)]
    }

    /// Text in one of the manifest's small grammars.
    pub fn parse<T: FromStr<Err = String>>(self, node: &Node) -> Option<T> {
        self.parse_text(&self.text(node)?)
    }

    pub fn parse_text<T: FromStr<Err = String>>(self, text: &Located<String>) -> Option<T> {
        text.value.parse().map_err(|why| self.push(Diagnostic::error(text.span, why))).ok()
    }

    pub fn count(self, node: &Node) -> Option<u64> {
        node.unquoted().as_u64().or_else(|| self.expected(node, "a whole number, 0 or more"))
    }

    /// The value that goes with one of a few words.
    pub fn choice<T: Copy>(self, node: &Node, what: &str, options: &[(&str, T)]) -> Option<T> {
        let words: Vec<&str> = options.iter().map(|(word, _)| *word).collect();
        let text = self.text(node)?;
        self.known(&text, what, &words);
        options.iter().find(|(word, _)| *word == text.value).map(|(_, value)| *value)
    }

    /// Whether `name` is among `known`. Reports it if not.
    pub fn known(self, name: &Located<String>, what: &str, known: &[impl AsRef<str>]) -> bool {
        let found = known.iter().any(|candidate| candidate.as_ref() == name.value);
        if !found {
            self.unknown(name, what, known);
        }
        found
    }

    /// Checks that `name` holds only ASCII letters, digits and the characters of `more`.
    pub fn spelling(self, name: &Located<String>, what: &str, more: &str) {
        let legal = |c: char| c.is_ascii_alphanumeric() || more.contains(c);
        if name.value.is_empty() || !name.value.chars().all(legal) {
            let signs = Vec::from_iter(more.chars().map(String::from));
            let help = format!("use only ASCII letters, digits and {}", choices(&signs));
            self.error(name.span, format!("`{}` cannot be {what}", name.value), help);
        }
    }

    pub fn expected<T>(self, node: &Node, what: &str) -> Option<T> {
        let found = match &node.kind {
            Kind::Null | Kind::Missing => "nothing".into(),
            Kind::Scalar(_, text) => format!("`{}`", text.lines().next().unwrap_or_default()),
            Kind::List(_) => "a list".into(),
            Kind::Map(_) => "a mapping".into(),
        };
        self.push(Diagnostic::error(node.span, format!("expected {what}, found {found}")));
        None
    }
}

/// A mapping whose keys have been checked.
pub struct Keys<'a> {
    read: Reader<'a>,
    node: &'a Node,
    /// Each key that an unknown one was probably meant to be, and is read as from then on.
    misspelt: Vec<(String, &'a Node)>,
}

impl<'a> Keys<'a> {
    pub fn span(&self) -> Span {
        self.node.span
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        let meant = || self.misspelt.iter().find(|(meant, _)| meant == key).map(|(_, node)| *node);
        self.node.get(key).or_else(meant)
    }

    /// Whether `key` is absent, with no error already reported that explains why.
    pub fn lacks(&self, key: &str) -> bool {
        let is_readable = !matches!(self.node.kind, Kind::Scalar(..) | Kind::List(_));
        is_readable && self.get(key).is_none()
    }

    pub fn required(&self, key: &str, help: &str) -> Option<&'a Node> {
        if self.lacks(key) {
            self.read.error(self.span(), format!("missing key `{key}`"), help);
        }
        self.get(key)
    }

    pub fn located(&self, key: &str) -> Option<Located<String>> {
        self.read.text(self.get(key)?)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.located(key).map(|text| text.value)
    }

    pub fn required_text(&self, key: &str, help: &str) -> String {
        self.required(key, help);
        self.text(key).unwrap_or_default()
    }

    pub fn texts(&self, key: &str) -> Vec<Located<String>> {
        self.get(key).map(|node| self.read.texts(node)).unwrap_or_default()
    }

    pub fn parse<T: FromStr<Err = String>>(&self, key: &str) -> Option<T> {
        self.read.parse(self.get(key)?)
    }

    pub fn boolean(&self, key: &str) -> Option<bool> {
        let node = self.get(key)?;
        node.unquoted().as_bool().or_else(|| self.read.expected(node, "`true` or `false`"))
    }

    /// A length of time that cannot be zero.
    pub fn period(&self, key: &str) -> Option<Duration> {
        let (node, period) = (self.get(key)?, self.parse::<Duration>(key)?);
        if period.as_millis() > 0 { Some(period) } else { self.read.expected(node, "1ms or more") }
    }

    /// A switch that is off unless it is written.
    pub fn flag(&self, key: &str) -> bool {
        self.boolean(key).unwrap_or(false)
    }

    pub fn entries(&self, key: &str) -> &'a [Entry] {
        self.get(key).map_or(&[], |node| self.read.entries(node))
    }

    /// The keys of the mapping under `key`.
    pub fn names(&self, key: &str) -> Vec<&'a str> {
        self.entries(key).iter().map(|entry| entry.key.value.as_str()).collect()
    }

    /// Reports each of `keys` that is present, as having no meaning here.
    pub fn forbid(&self, keys: &[&str], why: &str) {
        self.report_each(keys, why, "remove it");
    }

    /// The same for keys that have a meaning at another `place`.
    pub fn misplaced(&self, keys: &[&str], place: &str) {
        self.report_each(keys, &format!("belongs {place}"), "move it there, or remove it");
    }

    fn report_each(&self, keys: &[&str], why: &str, help: &str) {
        let entries = self.node.as_map().unwrap_or_default().iter();
        for Entry { key, .. } in entries.filter(|entry| keys.contains(&entry.key.value.as_str())) {
            self.read.error(key.span, format!("`{}` {why}", key.value), help);
        }
    }
}
