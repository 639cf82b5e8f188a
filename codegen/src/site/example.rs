//! The smallest call of a tool, with a stand-in for each value.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use toolcast_manifest::{
    Operation,
    keyword::{self, Rule},
};

use super::shape::{Shape, list};
use crate::schema::MAX_DEPTH;

/// A raw schema can require values without end.
const MAX_VALUES: usize = 200;

/// The `params` of a `tools/call` request, as indented JSON.
pub fn call(operation: &Operation) -> String {
    // Only the enforced schema says which optional fields form a group that needs one.
    let schema = operation.checked_schema.as_ref().unwrap_or(&operation.input_schema);
    let arguments = Example { budget: MAX_VALUES }.object(&Shape::root(schema), 0);
    format!("{:#}", json!({ "name": operation.name, "arguments": arguments }))
}

struct Example {
    budget: usize,
}

impl Example {
    fn value(&mut self, shape: &Shape, name: &str, depth: usize) -> Option<Value> {
        self.budget = self.budget.checked_sub(1).filter(|_| depth <= MAX_DEPTH)?;
        let first = |keyword| shape.get(keyword).and_then(|values| list(values).first());
        let given = [shape.get("const"), first("examples"), shape.get("default"), first("enum")];
        if let Some(value) = given.into_iter().flatten().next() {
            return Some(value.clone());
        }
        Some(match (shape.types().first().copied(), shape.alternatives.first()) {
            (Some("object"), _) => self.object(shape, depth).into(),
            (Some("array"), _) => self.array(shape, name, depth).into(),
            (Some("integer" | "number"), _) => number(shape),
            (Some("boolean"), _) => true.into(),
            (Some("null"), _) => Value::Null,
            (None, Some(form)) => self.value(&shape.at(form), name, depth + 1)?,
            _ => text(shape, name).into(),
        })
    }

    fn object(&mut self, shape: &Shape, depth: usize) -> Map<String, Value> {
        let groups: Vec<Rule> = rules(shape).collect();
        let mut needed = shape.required();
        needed.extend(groups.iter().filter_map(|rule| match rule {
            Rule::ExactlyOne(members) => members.first().map(String::as_str),
            _ => None,
        }));
        let members = shape.properties().filter(|(name, _)| needed.contains(name.as_str()));
        Map::from_iter(members.filter_map(|(name, schema)| {
            Some((name.clone(), self.value(&shape.at(schema), name, depth + 1)?))
        }))
    }

    fn array(&mut self, shape: &Shape, name: &str, depth: usize) -> Vec<Value> {
        let Some(items) = shape.items() else { return Vec::new() };
        // An empty list is the one way out of a type that contains itself.
        let usual = u64::from(items.get("$ref").is_none());
        let count = shape.get("minItems").and_then(Value::as_u64).unwrap_or(usual);
        (0..count).map_while(|_| self.value(&shape.at(items), name, depth + 1)).collect()
    }
}

/// 1, or the bound that is nearest to it.
fn number(shape: &Shape) -> Value {
    let bound = |keyword, excludes_one: fn(f64) -> bool| {
        shape.get(keyword).filter(|bound| bound.as_f64().is_some_and(excludes_one))
    };
    let nearest = bound("minimum", |min| min > 1.0).or(bound("maximum", |max| max < 1.0));
    nearest.cloned().unwrap_or(json!(1))
}

fn text(shape: &Shape, name: &str) -> String {
    if let Some(Rule::Duration(shortest, _)) = rules(shape).next() {
        return shortest.to_string();
    }
    match shape.text("format") {
        Some("uuid") => "00000000-0000-4000-8000-000000000000".into(),
        Some("uri") => "https://example.com/".into(),
        Some("email") => "someone@example.com".into(),
        Some("date") => "2027-01-31".into(),
        Some("date-time") => "2027-01-31T09:00:00Z".into(),
        _ => format!("<{name}>"),
    }
}

fn rules(shape: &Shape) -> impl Iterator<Item = Rule> {
    shape.all(keyword::RULES).flat_map(list).filter_map(|rule| Rule::deserialize(rule).ok())
}
