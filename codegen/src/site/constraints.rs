//! A schema's bounds, choices and default, as sentences of Markdown.

use serde_json::Value;

use super::shape::{Shape, list};
use crate::markdown;

/// Each counted keyword's suffix, with what it counts in the singular and the plural.
const COUNTS: [(&str, &str, &str); 3] = [
    ("Length", "character", "characters"),
    ("Items", "item", "items"),
    ("Properties", "entry", "entries"),
];

/// The keywords that read as a phrase followed by their value.
const PHRASES: [(&str, &str); 6] = [
    ("const", "Always"),
    ("exclusiveMinimum", "More than"),
    ("exclusiveMaximum", "Less than"),
    ("multipleOf", "A multiple of"),
    ("pattern", "Matches"),
    ("default", "Default:"),
];

/// Everything that `shape` asks of a value beyond its type.
pub fn of(shape: &Shape) -> Vec<String> {
    let mut sentences = own(shape);
    let keys = shape.get("propertyNames").map(|keys| own(&shape.at(keys))).unwrap_or_default();
    if !keys.is_empty() {
        sentences.push(format!("Keys: {}", keys.join(" ")));
    }
    sentences
}

/// A value as a code span, in JSON if it is text that a span would not show exactly.
pub fn literal(value: &Value) -> String {
    let is_plain = |text: &&str| {
        text.split(' ').all(|word| !word.is_empty() && !word.contains(char::is_whitespace))
            && !text.contains(char::is_control)
    };
    match value.as_str().filter(is_plain) {
        Some(text) => markdown::code(text),
        None => markdown::code(&value.to_string().replace("  ", r" \u0020")),
    }
}

fn own(shape: &Shape) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(values) = shape.get("enum") {
        let values: Vec<String> = list(values).iter().map(literal).collect();
        sentences.push(format!("One of {}.", values.join(", ")));
    }
    if let Some(range) = range(shape.get("minimum"), shape.get("maximum")) {
        sentences.push(format!("{range}."));
    }
    for (suffix, one, many) in COUNTS {
        let (min, max) = (shape.get(&format!("min{suffix}")), shape.get(&format!("max{suffix}")));
        let unit = if max.or(min).is_some_and(|last| last == 1) { one } else { many };
        sentences.extend(range(min, max).map(|range| format!("{range} {unit}.")));
    }
    if shape.get("uniqueItems") == Some(&Value::Bool(true)) {
        sentences.push("No item repeats.".into());
    }
    for (keyword, phrase) in PHRASES {
        sentences.extend(shape.get(keyword).map(|value| format!("{phrase} {}.", literal(value))));
    }
    sentences
}

fn range(min: Option<&Value>, max: Option<&Value>) -> Option<String> {
    match (min.and_then(Value::as_number), max.and_then(Value::as_number)) {
        (Some(min), Some(max)) if min == max => Some(format!("Exactly {min}")),
        (Some(min), Some(max)) => Some(format!("From {min} to {max}")),
        (Some(min), None) => Some(format!("At least {min}")),
        (None, Some(max)) => Some(format!("At most {max}")),
        (None, None) => None,
    }
}
