//! Scopes, meters and error codes.

use std::collections::BTreeMap;

use toolcast_manifest::{ErrorCode, Meter, Scope, Tool};

use crate::{diagnostic::choices, lower::read::Reader, yaml::Entry};

const UNIT: &str = "call";

pub fn scopes(read: Reader, entries: &[Entry]) -> Vec<Scope> {
    let mut scopes = Vec::from_iter(entries.iter().map(|Entry { key, value }| {
        read.spelling(key, "a scope", ":._-/");
        let name = key.value.clone();
        if value.as_text().is_some() {
            let description = read.text(value).map(|text| text.value).unwrap_or_default();
            return Scope { name, description, permission: None, first: false };
        }
        let keys = read.keys(value, &["description", "first", "permission"]);
        let description = keys.required_text("description", "say what the scope allows");
        Scope { name, description, permission: keys.text("permission"), first: keys.flag("first") }
    }));
    if !scopes.iter().any(|scope| scope.first) {
        scopes.iter_mut().for_each(|scope| scope.first = true);
    }
    scopes
}

pub fn meters(read: Reader, entries: &[Entry]) -> Vec<Meter> {
    Vec::from_iter(entries.iter().map(|Entry { key, value }| {
        read.spelling(key, "a meter", "._-");
        let (description, unit) = match value.as_text() {
            Some(_) => (read.text(value).map(|text| text.value).unwrap_or_default(), None),
            None => {
                let keys = read.keys(value, &["description", "unit"]);
                (keys.required_text("description", "say what counts on it"), keys.text("unit"))
            }
        };
        Meter { name: key.value.clone(), unit: unit.unwrap_or_else(|| UNIT.into()), description }
    }))
}

/// The meters of a catalog that declares none: those that its tools name.
pub fn implied_meters(tools: &[Tool]) -> Vec<Meter> {
    let mut users: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for Tool { operation, meters, .. } in tools {
        meters.iter().for_each(|meter| users.entry(meter).or_default().push(&operation.name));
    }
    Vec::from_iter(users.into_iter().map(|(name, tools)| Meter {
        name: name.into(),
        unit: UNIT.into(),
        description: format!("A call of {}.", choices(&tools)),
    }))
}

pub fn errors(read: Reader, entries: &[Entry]) -> Vec<ErrorCode> {
    Vec::from_iter(entries.iter().map(|Entry { key, value }| {
        read.spelling(key, "an error code", "_");
        let keys = read.keys(value, &["meaning", "fix", "retryable"]);
        ErrorCode {
            code: key.value.clone(),
            meaning: keys.required_text("meaning", "say what has gone wrong"),
            fix: keys.required_text("fix", "say what the caller should do next"),
            retryable: keys.flag("retryable"),
        }
    }))
}
