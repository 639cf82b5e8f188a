//! Applies rules to what was seen. The same page and rules always give the same results.

use anyhow::Result;
use ironfang_browser::{Capture, Matches, Response};
use ironfang_generated::types::{AuditRule, FindingSeverity};
use serde::{Deserialize, Serialize};
use toolcast_runtime::{Url, Uuid};

use super::check::Check;

const MAX_QUOTED_CHARACTERS: usize = 500;
const CONTEXT_BYTES: usize = 60;

pub struct Judge(Vec<(AuditRule, Check, String)>);

#[derive(Serialize, Deserialize)]
pub struct RuleResult {
    pub rule_id: Uuid,
    pub rule_lineage_id: Uuid,
    pub rule_name: String,
    pub rule_version: u64,
    pub severity: FindingSeverity,
    pub expected: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail {
        observed: String,
        evidence_excerpt: Option<String>,
    },
    /// Not enough was seen to say, so it neither opens a finding nor resolves one.
    Undecided,
}

impl Verdict {
    pub fn fail(observed: impl AsRef<str>, excerpt: Option<&str>) -> Self {
        let cut = |text: &str| text.chars().take(MAX_QUOTED_CHARACTERS).collect();
        Self::Fail { observed: cut(observed.as_ref()), evidence_excerpt: excerpt.map(cut) }
    }

    fn pass_if(is_met: bool, otherwise: impl AsRef<str>) -> Self {
        if is_met { Self::Pass } else { Self::fail(otherwise, None) }
    }
}

impl Judge {
    pub fn new(rules: &[AuditRule], base: &Url) -> Result<Self> {
        let ready = rules.iter().map(|rule| {
            Check::of(rule, base).map(|(check, expected)| (rule.clone(), check, expected))
        });
        Ok(Self(ready.collect::<Result<_>>()?))
    }

    /// What a capture must count, for [`Self::page`].
    pub fn selectors(&self) -> Vec<String> {
        let selectors = self.0.iter().filter_map(|(_, check, _)| match check {
            Check::Element { selector, .. } => Some(selector.clone()),
            _ => None,
        });
        selectors.collect()
    }

    /// Judges all but the links, which wait until the crawl knows where they lead.
    pub fn page(&self, capture: &Capture, response: &Response) -> Vec<RuleResult> {
        let (mut matches, metadata) = (capture.matches.iter(), capture.metadata.as_ref());
        self.results(|check| match check {
            Check::Text { pattern, is_wanted } => text(capture, pattern, *is_wanted),
            Check::Element { is_wanted, .. } => {
                matches.next().map_or(Verdict::Undecided, |found| elements(found, *is_wanted))
            }
            Check::Header { name, pattern } => match response.headers.get(name.as_str()) {
                Some(value) => Verdict::pass_if(
                    pattern.as_ref().is_none_or(|pattern| pattern.is_match(value)),
                    format!("Its value is \"{value}\"."),
                ),
                None => Verdict::fail("The header is missing.", None),
            },
            Check::Status(passing) => status(passing, response.status),
            Check::Link(wanted) => Verdict::pass_if(
                capture.links.iter().any(|link| leads_to(&link.url, wanted)),
                "There is no such link.",
            ),
            Check::NoBrokenLinks => Verdict::Undecided,
            Check::Title => {
                Verdict::pass_if(metadata.is_some_and(|it| it.title.is_some()), "It has none.")
            }
            Check::Description => Verdict::pass_if(
                metadata.is_some_and(|it| it.description.is_some()),
                "It has none.",
            ),
        })
    }

    /// A page that was not captured can break a rule on its status, but pass none.
    pub fn uncaptured(&self, answered: Option<u16>) -> Vec<RuleResult> {
        let mut results = self.results(|check| match (check, answered) {
            (Check::Status(passing), Some(answered)) => status(passing, answered),
            _ => Verdict::Undecided,
        });
        results.retain(|result| matches!(result.verdict, Verdict::Fail { .. }));
        results
    }

    pub fn checks_links(&self) -> bool {
        self.0.iter().any(|(_, check, _)| matches!(check, Check::NoBrokenLinks))
    }

    /// Completes the results of [`Self::page`].
    pub fn add_links(&self, results: &mut [RuleResult], verdict: &Verdict) {
        for (result, (_, check, _)) in results.iter_mut().zip(&self.0) {
            if matches!(check, Check::NoBrokenLinks) {
                result.verdict = verdict.clone();
            }
        }
    }

    fn results(&self, mut verdict: impl FnMut(&Check) -> Verdict) -> Vec<RuleResult> {
        let results = self.0.iter().map(|(rule, check, expected)| RuleResult {
            rule_id: rule.id,
            rule_lineage_id: rule.lineage_id,
            rule_name: rule.name.clone(),
            rule_version: rule.version,
            severity: rule.severity,
            expected: expected.clone(),
            verdict: verdict(check),
        });
        results.collect()
    }
}

fn text(capture: &Capture, pattern: &regex::Regex, is_wanted: bool) -> Verdict {
    let Some(text) = &capture.text else { return Verdict::Undecided };
    match pattern.find(&text.value) {
        Some(_) if is_wanted => Verdict::Pass,
        Some(found) => {
            let start = text.value.floor_char_boundary(found.start().saturating_sub(CONTEXT_BYTES));
            let end = text.value.ceil_char_boundary(found.end() + CONTEXT_BYTES);
            Verdict::fail(format!("It has \"{}\".", found.as_str()), Some(&text.value[start..end]))
        }
        None if text.truncated => Verdict::Undecided,
        None => Verdict::pass_if(!is_wanted, "It has no such text."),
    }
}

fn elements(found: &Matches, is_wanted: bool) -> Verdict {
    match found.count {
        0 => Verdict::pass_if(!is_wanted, "No element matches."),
        _ if is_wanted => Verdict::Pass,
        count => {
            Verdict::fail(format!("Elements at fault: {count}."), Some(&found.excerpts.join("\n")))
        }
    }
}

fn status(passing: &[u32], answered: u16) -> Verdict {
    Verdict::pass_if(passing.contains(&answered.into()), format!("It is {answered}."))
}

/// A fragment counts only if the rule has one.
fn leads_to(link: &Url, wanted: &Url) -> bool {
    link == wanted || link[..url::Position::AfterQuery] == *wanted.as_str()
}
