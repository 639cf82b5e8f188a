//! Changes to the rules that only an enforced schema has: groups of fields, and durations.

use toolcast_manifest::keyword::{RULES, Rule};

use super::{Impact, missing, view::View};
use crate::diagnostic::choices;

pub(super) fn compare(old: &View, new: &View) -> Vec<(Impact, String)> {
    let [before, after]: [Vec<Rule>; 2] = [old, new].map(|view| {
        view.get(RULES).and_then(|it| serde_json::from_value(it.clone()).ok()).unwrap_or_default()
    });
    let [before, after] =
        [before, after].map(|rules| Vec::from_iter(rules.into_iter().map(sorted)));
    let gone = missing(&before, &after)
        .filter_map(|rule| Some((Impact::Compatible, format!("no longer takes {}", words(rule)?))));
    let come = missing(&after, &before).filter_map(|rule| {
        let impact = Impact::breaking_if(!was_met(rule, old, &before));
        Some((impact, format!("now takes {}", words(rule)?)))
    });
    come.chain(gone).collect()
}

fn sorted(mut rule: Rule) -> Rule {
    if let Rule::ExactlyOne(members) | Rule::AtMostOne(members) = &mut rule {
        members.sort();
    }
    rule
}

/// The other rules come and go with a `type` or a `format`, whose change is reported.
fn words(rule: &Rule) -> Option<String> {
    match rule {
        Rule::ExactlyOne(members) => Some(format!("exactly one of {}", choices(members))),
        Rule::AtMostOne(members) => Some(format!("at most one of {}", choices(members))),
        Rule::Duration(min, max) => Some(format!("a duration from {min} to {max}")),
        _ => None,
    }
}

/// Whether everything that `old` took, under its `rules`, meets `rule`.
fn was_met(rule: &Rule, old: &View, rules: &[Rule]) -> bool {
    let at_most_one = |members: &[String]| {
        let known = Vec::from_iter(members.iter().filter(|name| old.field(name).is_some()));
        known.len() < 2
            || rules.iter().any(|rule| {
                matches!(rule, Rule::ExactlyOne(group) | Rule::AtMostOne(group)
                    if known.iter().all(|name| group.contains(name)))
            })
    };
    let at_least_one = |members: &[String]| {
        members.iter().any(|name| old.required().contains(&name.as_str()))
            || rules.iter().any(|rule| {
                matches!(rule, Rule::ExactlyOne(group) if missing(group, members).next().is_none())
            })
    };
    match rule {
        Rule::ExactlyOne(members) => at_most_one(members) && at_least_one(members),
        Rule::AtMostOne(members) => at_most_one(members),
        Rule::Duration(min, max) => rules.iter().any(|rule| {
            matches!(rule, Rule::Duration(from, to)
                if min.as_millis() <= from.as_millis() && to.as_millis() <= max.as_millis())
        }),
        _ => false,
    }
}
