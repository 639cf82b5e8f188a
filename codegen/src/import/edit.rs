//! Adding to a catalog's text without disturbing the rest of it.

use std::collections::{BTreeMap, HashSet};

use super::yaml::{Entries, Yaml};
use crate::openapi::{Error, Node, Places};

pub struct Editor<'a> {
    path: &'a str,
    places: Places,
    /// With their line ends.
    lines: Vec<&'a str>,
    line_end: &'static str,
    /// What goes before each line. Deeper text goes first, since it ends an inner mapping.
    before: BTreeMap<usize, Vec<(usize, String)>>,
    replaced: BTreeMap<usize, String>,
    removed: HashSet<usize>,
}

impl<'a> Editor<'a> {
    pub fn open(path: &'a str, text: &'a str) -> Result<(Self, Node), Error> {
        let mut places = Places::default();
        let root = places.parse(path, text).map_err(Error)?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (before, replaced, removed) = Default::default();
        let lines = text.split_inclusive('\n').collect();
        Ok((Self { path, places, lines, line_end, before, replaced, removed }, root))
    }

    /// Adds entries to the end of the mapping `node`, which stands under `key`.
    pub fn extend(
        &mut self,
        key: &str,
        node: &Node,
        entries: Entries,
        spaced: bool,
    ) -> Result<(), Error> {
        if entries.is_empty() {
            return Ok(());
        }
        let (start, rest) = self.after_key(key, node)?;
        let line = self.lines[start];
        if let Some(inside) = rest.strip_prefix('{') {
            let added = Yaml::Map(entries).flow();
            let comma = if inside.trim_start().starts_with('}') { " " } else { "," };
            let head = &line[..line.len() - inside.len()];
            self.replaced
                .insert(start, format!("{head}{}{comma}{inside}", &added[1..added.len() - 2]));
            return Ok(());
        }
        let end = self.end_of(start);
        let first_inside = self.lines[start + 1..end].iter().find(|line| is_content(line));
        let indent = first_inside.map_or(indent(line) + 2, |line| indent(line));
        let mut text = String::new();
        for (key, value) in &entries {
            text.extend(spaced.then_some('\n'));
            value.write_entry(key, indent, &mut text);
        }
        self.insert(end, indent, text);
        Ok(())
    }

    /// Adds a top-level section after the one under `key`.
    pub fn add_after(&mut self, key: &str, node: &Node, text: String) -> Result<(), Error> {
        let (start, _) = self.after_key(key, node)?;
        self.insert(self.end_of(start), 0, text);
        Ok(())
    }

    /// Replaces the top-level section under `key`.
    pub fn replace(&mut self, key: &str, node: &Node, text: String) -> Result<(), Error> {
        let (start, _) = self.after_key(key, node)?;
        self.removed.extend(start..self.end_of(start));
        self.insert(start, 0, text);
        Ok(())
    }

    pub fn finish(mut self) -> String {
        let mut text = String::new();
        for at in 0..=self.lines.len() {
            let mut additions = self.before.remove(&at).unwrap_or_default();
            additions.sort_by_key(|(indent, _)| std::cmp::Reverse(*indent));
            for (_, addition) in additions {
                text.extend((!text.is_empty() && !text.ends_with('\n')).then_some(self.line_end));
                text.push_str(&addition.replace('\n', self.line_end));
            }
            let line = self.replaced.get(&at).map(String::as_str).or(self.lines.get(at).copied());
            text.extend(line.filter(|_| !self.removed.contains(&at)));
        }
        text
    }

    fn insert(&mut self, before: usize, indent: usize, text: String) {
        self.before.entry(before).or_default().push((indent, text));
    }

    /// The line that `key` starts, and what follows its colon.
    fn after_key(&self, key: &str, node: &Node) -> Result<(usize, &'a str), Error> {
        let number = self.places.line(node.place) as usize;
        let line = self.lines.get(number - 1).copied().unwrap_or_default();
        let split = line
            .split_once(':')
            .filter(|(head, _)| head.trim_matches([' ', '"', '\'', '\u{feff}']) == key);
        let (_, rest) = split.ok_or_else(|| {
            Error(format!(
                "{}:{number}: nothing can be added to `{key}` unless it starts a line of its own",
                self.path
            ))
        })?;
        Ok((number - 1, rest.trim_start_matches(' ')))
    }

    /// The line after the last that belongs to the key on line `start`.
    fn end_of(&self, start: usize) -> usize {
        let own = indent(self.lines[start]);
        let is_inside = |line: &str| indent(line) > own || line.trim_start().starts_with('}');
        let following = self.lines.iter().enumerate().skip(start + 1);
        let within = following.take_while(|(_, line)| !is_content(line) || is_inside(line));
        let last = within.filter(|(_, line)| !line.trim().is_empty() && is_inside(line)).last();
        last.map_or(start, |(at, _)| at) + 1
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
