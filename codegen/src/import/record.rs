//! What a catalog remembers of its imports, so that an update can tell an edit from a change.

use std::collections::BTreeMap;

use super::{
    Filter,
    yaml::{Yaml, entry},
};
use crate::openapi::Node;

pub const KEY: &str = "x-imported";

#[derive(Default)]
pub struct Record {
    /// What the scopes and environment variables are named after.
    pub name: String,
    pub output_schemas: bool,
    /// An operation is wanted if any of these chooses it.
    pub filters: Vec<Filter>,
    /// Fingerprints by method and path.
    pub operations: BTreeMap<String, String>,
    /// Fingerprints by name.
    pub types: BTreeMap<String, String>,
    /// Fingerprints by anchor.
    pub upstreams: BTreeMap<String, String>,
}

impl Record {
    pub fn from_yaml(node: &Node) -> Self {
        let fingerprints = |key| {
            let entries = node.entries(key).iter();
            entries
                .map(|(name, it)| (name.to_string(), it.as_text().unwrap_or_default().into()))
                .collect()
        };
        Self {
            name: node.text("name").unwrap_or_default().into(),
            output_schemas: node.flag("output_schemas"),
            filters: node.items("filters").iter().map(Filter::from_yaml).collect(),
            operations: fingerprints("operations"),
            types: fingerprints("types"),
            upstreams: fingerprints("upstreams"),
        }
    }

    pub fn to_text(&self) -> String {
        let mut keys = vec![entry("name", self.name.as_str())];
        keys.extend(self.output_schemas.then(|| entry("output_schemas", true)));
        if !self.filters.contains(&Filter::default()) && !self.filters.is_empty() {
            keys.push(entry(
                "filters",
                Yaml::List(self.filters.iter().map(Filter::to_yaml).collect()),
            ));
        }
        for (key, fingerprints) in [
            ("operations", &self.operations),
            ("types", &self.types),
            ("upstreams", &self.upstreams),
        ] {
            let entries =
                fingerprints.iter().map(|(name, it)| entry(name, Yaml::Bare(format!("\"{it}\""))));
            keys.extend(
                (!fingerprints.is_empty()).then(|| entry(key, Yaml::Block(entries.collect()))),
            );
        }
        let mut text = String::new();
        Yaml::Block(keys).write_entry(KEY, 0, &mut text);
        text
    }
}
