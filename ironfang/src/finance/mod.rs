//! Ironfang Finance: a reference to the EN 16931 and Peppol e-invoice rules.

mod command;
mod explanations;
mod family;
mod index;
mod releases;
mod rule_id;
mod schematron;

use std::{path::Path, sync::OnceLock};

use ironfang_generated::{
    errors::ErrorCode,
    finance::{self, RuleGetInput, RuleListInput, RuleListInputSet},
    types::{FinanceRule, FinanceRulePage, FinanceRuleRow, RulesetList},
};
use serde_json::json;
use toolcast_runtime::{Call, Error, Result};

pub use self::command::Command;
use self::{family::Family, index::Index};

pub struct Finance {
    index: OnceLock<Index>,
}

impl Finance {
    /// Reads an operator's files now, so that a fault in them stops the start-up. The embedded
    /// index waits for the first call.
    pub fn new(rule_files: Option<&Path>) -> anyhow::Result<Self> {
        let supplied = rule_files.map(Index::from_folder).transpose()?;
        Ok(Self { index: supplied.map_or_else(OnceLock::new, OnceLock::from) })
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(Index::embedded)
    }
}

impl finance::Finance for Finance {
    async fn rule_get(&self, _: &Call, input: RuleGetInput) -> Result<FinanceRule> {
        let index = self.index();
        index.find(&input.rule_id).cloned().ok_or_else(|| unknown_rule(&input.rule_id, index))
    }

    async fn rule_list(&self, _: &Call, input: RuleListInput) -> Result<FinanceRulePage> {
        let family =
            input.family.map(|name| Family::named(&name).ok_or_else(unknown_family)).transpose()?;
        let fits = |rule: &&FinanceRule| {
            (input.set == RuleListInputSet::Official || rule.explanation.is_some())
                && input.layer.is_none_or(|layer| layer == rule.layer)
                && input.severity.is_none_or(|severity| severity == rule.severity)
                && family.is_none_or(|family| family.name() == rule.family)
        };
        let matches = self.index().rules().iter().filter(fits);
        let total = matches.clone().count() as u64;
        let end = u64::from(input.offset) + u64::from(input.limit);
        let page = matches.skip(input.offset as usize).take(input.limit as usize);
        Ok(FinanceRulePage {
            rules: page.map(row).collect(),
            total,
            next_offset: (end < total).then_some(end),
        })
    }

    async fn ruleset_list(&self, _: &Call) -> Result<RulesetList> {
        let index = self.index();
        index.releases().rulesets(index.rules())
    }
}

fn row(rule: &FinanceRule) -> FinanceRuleRow {
    FinanceRuleRow {
        id: rule.id.clone(),
        layer: rule.layer,
        family: rule.family.clone(),
        severity: rule.severity,
        title: rule.explanation.as_ref().map(|explanation| explanation.title.clone()),
    }
}

fn unknown_rule(id: &str, index: &Index) -> Error {
    let suggestions = rule_id::nearest(id, index.rules().iter().map(|rule| rule.id.as_str()));
    let advice = if suggestions.is_empty() {
        "Browse `finance.rule.list` with `set` as `official`.".into()
    } else {
        format!("Did you mean {}?", alternatives(&suggestions))
    };
    ErrorCode::NotFound
        .error(format!("There is no rule `{id}` in {}. {advice}", index.releases()))
        .with("suggestions", suggestions)
}

fn unknown_family() -> Error {
    let problem = format!("must be {}", alternatives(&Family::ALL.map(Family::name)));
    ErrorCode::InvalidArguments
        .error(format!("`family` {problem}."))
        .with("fields", json!([{ "field": "family", "problem": problem }]))
}

fn alternatives(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("`{}` or `{last}`", first.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}
