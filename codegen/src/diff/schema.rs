//! Changes to a schema. An input may not allow less than it did, nor an output more.

use std::{
    cmp::Ordering::{self, Greater, Less},
    collections::{BTreeSet, HashSet},
};

use serde_json::Value;
use toolcast_manifest::keyword::{FILL, MCP_HEADER, RULES};

use super::{
    Impact::{self, Breaking, Compatible, Description},
    Log, groups, missing,
    view::View,
};

/// Each bound, with the way that it moves to allow less.
const BOUNDS: &[(&str, Ordering)] = &[
    ("minimum", Greater),
    ("exclusiveMinimum", Greater),
    ("minLength", Greater),
    ("minItems", Greater),
    ("minProperties", Greater),
    ("maximum", Less),
    ("exclusiveMaximum", Less),
    ("maxLength", Less),
    ("maxItems", Less),
    ("maxProperties", Less),
];
/// The keywords that hold one schema, with what each adds to a path.
const INNER: &[(&str, &str)] =
    &[("items", "[]"), ("additionalProperties", ".*"), ("propertyNames", " keys")];

/// Which of an operation's schemas is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// What arguments must pass.
    Enforced,
    /// The input that clients read, for what the enforced one leaves out.
    Published,
    Output,
}

pub(super) fn compare(log: &mut Log, side: Side, old: &Value, new: &Value) {
    let path = if side == Side::Output { "output" } else { "input" };
    let mut walk = Walk { log, side, seen: HashSet::new() };
    walk.schema(path, &View::new(old, old), &View::new(new, new));
}

struct Walk<'l> {
    log: &'l mut Log,
    side: Side,
    /// A definition is compared once, at its first use, which also ends a recursive one.
    seen: HashSet<(*const Value, *const Value)>,
}

impl Walk<'_> {
    fn schema(&mut self, path: &str, old: &View, new: &View) {
        self.annotations(path, old, new);
        let pair = (old.origin(), new.origin());
        if (pair.0.is_object() || pair.1.is_object()) && !self.seen.insert((pair.0, pair.1)) {
            return;
        }
        match (old.branches(), new.branches()) {
            (None, None) => self.constraints(path, old, new),
            (Some(old), Some(new)) => self.branches(path, old, new, Self::schema),
            (before, after) => {
                let before = before.unwrap_or_else(|| vec![old.clone()]);
                let after = after.unwrap_or_else(|| vec![new.clone()]);
                self.branches(path, before, after, Self::constraints);
            }
        }
    }

    fn annotations(&mut self, path: &str, old: &View, new: &View) {
        let mut note = |keyword, name, impact| {
            if let Some(message) = changed(name, old.get(keyword), new.get(keyword)) {
                self.log.note_at(Some(path), impact, message);
            }
        };
        if self.side == Side::Enforced {
            return note(FILL, "default", Impact::breaking_if(old.get(FILL).is_some()));
        }
        note(MCP_HEADER, "mirrored header", Impact::breaking_if(new.get(MCP_HEADER).is_some()));
        note("default", "default", Description);
        for keyword in ["description", "title", "examples", "deprecated"] {
            if old.get(keyword) != new.get(keyword) {
                self.log.note_at(Some(path), Description, format!("{keyword} changed"));
            }
        }
    }

    /// Pairs alternatives that are the same, then those of one type, then those of related types.
    fn branches<'v>(
        &mut self,
        path: &str,
        mut old: Vec<View<'v>>,
        mut new: Vec<View<'v>>,
        compare: fn(&mut Self, &str, &View, &View),
    ) {
        let likenesses: [fn(&View, &View) -> bool; 3] = [
            |old, new| old.target() == new.target(),
            |old, new| old.types() == new.types(),
            |old, new| old.covers(new) || new.covers(old),
        ];
        for is_like in likenesses {
            old.retain(|old| {
                let twin = new.iter().position(|new| is_like(old, new));
                twin.map(|at| compare(self, path, old, &new.remove(at))).is_none()
            });
        }
        for gone in old {
            let is_covered = new.iter().any(|it| it.constraints().next().is_none());
            self.narrows(path, !is_covered, format!("can no longer be {}", gone.type_name()));
        }
        for come in new {
            self.narrows(path, false, format!("can now be {}", come.type_name()));
        }
    }

    fn constraints(&mut self, path: &str, old: &View, new: &View) {
        let (keeps_all, adds_none) = (new.covers(old), old.covers(new));
        if !(keeps_all && adds_none) {
            let message = format!("type changed from {} to {}", old.type_name(), new.type_name());
            match keeps_all || adds_none {
                true => self.narrows(path, adds_none, message),
                false => return self.note(path, Breaking, message),
            }
            // The rest would only repeat that one of them says everything, or nothing.
            if [old, new].iter().any(|view| view.constraints().next().is_none()) {
                return;
            }
        }
        self.fields(path, old, new);
        for keyword in BTreeSet::from_iter(old.constraints().chain(new.constraints())) {
            let (before, after) = (old.get(keyword), new.get(keyword));
            if let Some((_, step)) = INNER.iter().find(|(name, _)| *name == keyword) {
                self.schema(&format!("{path}{step}"), &old.inner(before), &new.inner(after));
            } else if keyword == RULES {
                for (impact, message) in groups::compare(old, new) {
                    self.note(path, impact, message);
                }
            } else if !["type", "properties", "required"].contains(&keyword) {
                self.keyword(path, keyword, before, after);
                // The same raw rule may refer to a definition that is not the same.
                for reference in
                    before.filter(|_| before == after).map(references).unwrap_or_default()
                {
                    self.schema(path, &old.inner(Some(reference)), &new.inner(Some(reference)));
                }
            }
        }
    }

    fn keyword(&mut self, path: &str, keyword: &str, old: Option<&Value>, new: Option<&Value>) {
        let Some(message) = changed(&format!("`{keyword}`"), old, new) else { return };
        let bound = BOUNDS.iter().find(|(name, _)| *name == keyword);
        match (old, new, bound) {
            (None, ..) | (_, None, _) => self.narrows(path, new.is_some(), message),
            (Some(Value::Array(old)), Some(Value::Array(new)), _) if keyword == "enum" => {
                for value in missing(old, new) {
                    self.narrows(path, true, format!("can no longer be {value}"));
                }
                for value in missing(new, old) {
                    self.narrows(path, false, format!("can now be {value}"));
                }
            }
            (Some(Value::Number(old)), Some(Value::Number(new)), Some((_, tighter))) => {
                let order = match (new.as_i128(), old.as_i128()) {
                    (Some(new), Some(old)) => Some(new.cmp(&old)),
                    _ => new.as_f64().partial_cmp(&old.as_f64()),
                };
                if order != Some(Ordering::Equal) {
                    self.narrows(path, order == Some(*tighter), message);
                }
            }
            // Whether one pattern or raw rule allows all that another does cannot be told.
            _ => self.note(path, Breaking, message),
        }
    }

    fn fields(&mut self, path: &str, old: &View, new: &View) {
        let (was_required, required) = (old.required(), new.required());
        let at = |name: &str| format!("{path}.{name}");
        for (name, before) in old.fields() {
            match new.field(name) {
                Some(after) => {
                    self.schema(&at(name), &old.inner(Some(before)), &new.inner(Some(after)))
                }
                None => self.note(&at(name), Breaking, "removed".into()),
            }
        }
        let is_added = |name: &str| old.field(name).is_none() && new.field(name).is_some();
        for (name, _) in new.fields().filter(|(name, _)| is_added(name)) {
            match required.contains(&name.as_str()) {
                true => self.narrows(&at(name), true, "added, and required".into()),
                false => self.note(&at(name), Compatible, "added".into()),
            }
        }
        for name in missing(&required, &was_required).filter(|name| !is_added(name)) {
            self.narrows(&at(name), true, "now required".into());
        }
        let is_kept = |name: &str| old.field(name).is_none() || new.field(name).is_some();
        for name in missing(&was_required, &required).filter(|name| is_kept(name)) {
            self.narrows(&at(name), false, "now optional".into());
        }
    }

    /// Notes a change after which the schema allows less, or else more.
    fn narrows(&mut self, path: &str, allows_less: bool, message: String) {
        self.note(path, Impact::breaking_if(allows_less != (self.side == Side::Output)), message);
    }

    fn note(&mut self, path: &str, impact: Impact, message: String) {
        if self.side != Side::Published {
            self.log.note_at(Some(path), impact, message);
        }
    }
}

fn changed(what: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => Some(format!("{what} changed from {old} to {new}")),
        (None, Some(new)) => Some(format!("{what} is now {new}")),
        (Some(old), None) => Some(format!("{what} is no longer {old}")),
        _ => None,
    }
}

/// Every schema in `value` that has a `$ref`.
fn references(value: &Value) -> Vec<&Value> {
    match value {
        _ if value["$ref"].is_string() => vec![value],
        Value::Object(members) => members.values().flat_map(references).collect(),
        Value::Array(items) => items.iter().flat_map(references).collect(),
        _ => Vec::new(),
    }
}
