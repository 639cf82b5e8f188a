//! The rules of one release of each layer, from the embedded index or from Schematron files.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, bail};
use ironfang_generated::types::FinanceRule;

use super::{explanations, releases::Releases, rule_id, schematron};

const EMBEDDED: &str = include_str!("../../data/finance/rules.jsonl");

pub struct Index {
    releases: Releases,
    rules: Vec<FinanceRule>,
    /// Where each rule is, by its id in upper case.
    positions: HashMap<String, usize>,
}

impl Index {
    pub fn embedded() -> Self {
        let parse = |line| serde_json::from_str(line).expect("the embedded index is valid");
        Self::new(Releases::embedded(), EMBEDDED.lines().map(parse).collect())
    }

    /// Takes every fact from the folder and none from the embedded index, so releases never mix.
    pub fn from_folder(folder: &Path) -> anyhow::Result<Self> {
        let releases = Releases::of_folder(folder)?;
        let rules = derive(folder, &releases)?;
        Ok(Self::new(releases, rules))
    }

    fn new(releases: Releases, mut rules: Vec<FinanceRule>) -> Self {
        // An explanation describes a rule's test, which another release may have changed.
        let explained = releases.layers_shared_with(&Releases::embedded());
        let mut explanations = explanations::embedded();
        for rule in rules.iter_mut().filter(|rule| explained.contains(&rule.layer)) {
            rule.explanation = explanations.remove(&rule.id);
        }
        let positions = rules.iter().map(|rule| rule.id.to_ascii_uppercase()).zip(0..).collect();
        Self { releases, rules, positions }
    }

    pub fn releases(&self) -> &Releases {
        &self.releases
    }

    /// Every rule: EN 16931 and then Peppol, each in natural order.
    pub fn rules(&self) -> &[FinanceRule] {
        &self.rules
    }

    pub fn find(&self, id: &str) -> Option<&FinanceRule> {
        self.rules.get(*self.positions.get(&id.to_ascii_uppercase())?)
    }
}

/// Reads the rules from the files that `releases` names, in the order of [`Index::rules`].
pub fn derive(folder: &Path, releases: &Releases) -> anyhow::Result<Vec<FinanceRule>> {
    let mut rules = Vec::new();
    let mut files_by_id = HashMap::new();
    for (layer, artifact) in releases.artifacts() {
        let path = folder.join(&artifact.file);
        let mut found = schematron::rules(&artifact.read(&path)?, layer)
            .with_context(|| format!("cannot index {}", path.display()))?;
        for FinanceRule { id, .. } in &found {
            if let Some(first) = files_by_id.insert(id.to_ascii_uppercase(), &artifact.file) {
                bail!("{} repeats the id `{id}`, first used in {first}", path.display());
            }
        }
        found.sort_by_cached_key(|rule| rule_id::natural_key(&rule.id));
        rules.append(&mut found);
    }
    Ok(rules)
}
