//! Where each node of a description's files was written.

use std::{borrow::Cow, sync::Arc};

use super::{Node, json, tree::MAX_DEPTH, yaml};

pub const MAX_NODES: usize = 8_000_000;

/// Where a node was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place(u32);

/// The line and the parent of every node in every file that was read.
#[derive(Debug, Default)]
pub struct Places {
    steps: Vec<Step>,
    /// Each file's first place, and its path.
    files: Vec<(Place, String)>,
}

#[derive(Debug)]
struct Step {
    parent: Option<(Place, Key)>,
    line: u32,
}

/// How a parent holds a node.
#[derive(Debug)]
pub(super) enum Key {
    Name(Arc<str>),
    Index(u32),
}

impl Places {
    /// Reads one file. An error says where and why.
    pub fn parse(&mut self, path: &str, text: &str) -> Result<Node, String> {
        let text = text.trim_start_matches('\u{feff}');
        let start = self.steps.len();
        self.files.push((Place(start as u32), path.into()));
        let outcome = match text.trim_start().starts_with('{') {
            // YAML also takes the JSON that people write, with a trailing comma or single quotes.
            true => json::parse(text, self).or_else(|error| {
                self.steps.truncate(start);
                yaml::parse(text, self).map_err(|_| error)
            }),
            false => yaml::parse(text, self),
        };
        outcome.map_err(|(line, cause)| match cause.ends_with("recursion limit exceeded") {
            true => format!("{path}:{line}: values are nested over {MAX_DEPTH} deep"),
            false => format!("{path}:{line}: {cause}"),
        })
    }

    pub(super) fn add(
        &mut self,
        parent: Option<(Place, Key)>,
        line: usize,
    ) -> Result<Place, String> {
        if self.steps.len() >= MAX_NODES {
            return Err(format!("there are over {MAX_NODES} values"));
        }
        self.steps.push(Step { parent, line: line as u32 });
        Ok(Place(self.steps.len() as u32 - 1))
    }

    /// The line of a node's key, or else of the node.
    pub fn line(&self, place: Place) -> u32 {
        self.steps[place.0 as usize].line
    }

    pub fn file(&self, place: Place) -> &str {
        &self.files[self.files.partition_point(|(first, _)| *first <= place) - 1].1
    }

    /// The keys that lead to a node, from the last to the first.
    pub fn keys(&self, place: Place) -> impl Iterator<Item = Cow<'_, str>> {
        let parent = |place: Place| self.steps[place.0 as usize].parent.as_ref();
        std::iter::successors(parent(place), move |(above, _)| parent(*above)).map(|(_, key)| {
            match key {
                Key::Name(name) => Cow::from(&**name),
                Key::Index(index) => index.to_string().into(),
            }
        })
    }
}
