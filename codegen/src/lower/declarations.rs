//! Scopes, meters and error codes.

use toolcast_manifest::{ErrorCode, Meter, Scope};

use crate::{lower::read::Reader, yaml::Entry};

pub fn scopes(read: Reader, entries: &[Entry]) -> Vec<Scope> {
    let mut scopes = Vec::from_iter(entries.iter().map(|Entry { key, value }| {
        read.spelling(key, "a scope", ":._-/");
        let name = key.value.clone();
        if let Some(description) = value.as_text() {
            return Scope {
                name,
                description: description.trim().into(),
                permission: None,
                first: false,
            };
        }
        let keys = read.keys(value, &["description", "first", "permission"]);
        let description = keys.required_text("description");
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
            Some(description) => (description.trim().into(), None),
            None => {
                let keys = read.keys(value, &["description", "unit"]);
                (keys.required_text("description"), keys.text("unit"))
            }
        };
        Meter { name: key.value.clone(), unit: unit.unwrap_or_else(|| "call".into()), description }
    }))
}

pub fn errors(read: Reader, entries: &[Entry]) -> Vec<ErrorCode> {
    Vec::from_iter(entries.iter().map(|Entry { key, value }| {
        read.spelling(key, "an error code", "_");
        let keys = read.keys(value, &["meaning", "fix", "retryable"]);
        ErrorCode {
            code: key.value.clone(),
            meaning: keys.required_text("meaning"),
            fix: keys.required_text("fix"),
            retryable: keys.flag("retryable"),
        }
    }))
}
