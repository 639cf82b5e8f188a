//! Types as JSON Schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolcast_manifest::{
    Duration,
    keyword::{self, Rule},
};

use crate::{
    diagnostic::choices,
    types::{Count, Field, Kind, NamedTypes, Object, TextFormat, Type},
};

pub const MAX_TYPES: usize = 20_000;
pub const MAX_DEPTH: usize = 32;

/// Who a schema is for.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// A client that writes arguments.
    Input,
    /// The runtime: `Input`, with the [`keyword`]s and without prose.
    Checked,
    /// A client that reads results: open, and with no bound that a real answer could break.
    Output,
}

/// The schema of `ty`, or `None` if it is over [`MAX_TYPES`] or [`MAX_DEPTH`].
pub fn of(ty: &Type, view: View, named: &NamedTypes) -> Option<Value> {
    let mut writer = Writer { view, named, budget: MAX_TYPES, referred: BTreeSet::new() };
    let mut root = writer.schema(ty, 0)?;
    let mut definitions = Map::new();
    while let Some(&name) = writer.referred.iter().find(|name| !definitions.contains_key(**name)) {
        definitions.insert(name.into(), writer.schema(&named.by_name[name], 1)?);
    }
    if !definitions.is_empty() {
        root["$defs"] = definitions.into();
    }
    Some(root)
}

/// Compiles a schema as the runtime will, so that what fails there fails here.
pub fn validator(schema: &Value) -> Result<jsonschema::Validator, String> {
    jsonschema::options()
        .should_validate_formats(true)
        .with_pattern_options(jsonschema::PatternOptions::regex())
        .build(schema)
        .map_err(|error| error.to_string())
}

struct Writer<'t> {
    view: View,
    named: &'t NamedTypes,
    budget: usize,
    referred: BTreeSet<&'t str>,
}

impl<'t> Writer<'t> {
    fn schema(&mut self, ty: &'t Type, depth: usize) -> Option<Value> {
        self.budget = self.budget.checked_sub(1).filter(|_| depth <= MAX_DEPTH)?;
        let mut schema = self.kind(&ty.kind, depth)?;
        if ty.nullable {
            schema = json!({ "anyOf": [schema, { "type": "null" }] });
        }
        if self.view != View::Checked {
            let notes = self.notes(self.named.resolve(ty));
            let sentences: Vec<&str> =
                ty.description.iter().chain(&notes).map(String::as_str).collect();
            let inherits = matches!(ty.kind, Kind::Named(_)) && ty.description.is_none();
            if !sentences.is_empty() && !inherits {
                schema["description"] = sentences.join(" ").into();
            }
        }
        Some(schema)
    }

    fn kind(&mut self, kind: &'t Kind, depth: usize) -> Option<Value> {
        let (mut schema, bounds, rules) = match kind {
            Kind::Text { format, length, pattern } => {
                let mut bounds = counted("Length", *length);
                bounds.extend(pattern.iter().map(|pattern| ("pattern".into(), json!(pattern))));
                let (format, rule) = match format {
                    TextFormat::Plain => (None, None),
                    TextFormat::Url => (Some("uri"), Some(Rule::Url)),
                    TextFormat::Email => (Some("email"), None),
                };
                bounds.extend(format.map(|format| ("format".into(), json!(format))));
                (json!({ "type": "string" }), bounds, Vec::from_iter(rule))
            }
            Kind::Integer { min, max } => {
                let unsigned = min.as_ref().is_some_and(serde_json::Number::is_u64);
                let rule = if unsigned { Rule::Unsigned } else { Rule::Signed };
                (json!({ "type": "integer" }), ranged(min, max), vec![rule])
            }
            Kind::Number { min, max } => (json!({ "type": "number" }), ranged(min, max), vec![]),
            Kind::Boolean => return Some(json!({ "type": "boolean" })),
            Kind::Uuid => return Some(formatted("uuid")),
            Kind::Date => (formatted("date"), vec![], vec![Rule::Date]),
            Kind::Timestamp => (formatted("date-time"), vec![], vec![Rule::Timestamp]),
            Kind::Duration { min, max } => {
                let mut bounds = counted("Length", Count { min: 0, max: 16 });
                // The rule's message says more than a pattern's, and the rule implies the pattern.
                if self.view == View::Input {
                    bounds.push(("pattern".into(), Duration::PATTERN.into()));
                }
                (json!({ "type": "string" }), bounds, vec![Rule::Duration(*min, *max)])
            }
            Kind::Json | Kind::Invalid => return Some(json!({})),
            Kind::Raw(schema) => return Some(schema.clone()),
            Kind::Enum(values) => {
                let values: Vec<&str> = values.iter().map(|value| value.value.as_str()).collect();
                return Some(json!({ "type": "string", "enum": values }));
            }
            Kind::List { item, count } => {
                let items = self.schema(item, depth + 1)?;
                (json!({ "type": "array", "items": items }), counted("Items", *count), vec![])
            }
            Kind::Map { key, value, count } => {
                let mut bounds = counted("Properties", *count);
                bounds.push(("propertyNames".into(), self.schema(key, depth + 1)?));
                let values = self.schema(value, depth + 1)?;
                (json!({ "type": "object", "additionalProperties": values }), bounds, vec![])
            }
            Kind::Object(object) => {
                let closed = vec![("additionalProperties".into(), false.into())];
                (self.object(object, depth)?, closed, group_rules(object))
            }
            Kind::Named(name) if depth > 0 && self.named.recursive.contains(name) => {
                self.referred.insert(name);
                return Some(json!({ "$ref": format!("#/$defs/{name}") }));
            }
            Kind::Named(name) => {
                let named = &self.named.by_name[name];
                return self
                    .schema(named, depth + usize::from(matches!(named.kind, Kind::Named(_))));
            }
        };
        if self.view != View::Output {
            bounds.into_iter().for_each(|(keyword, value)| schema[keyword] = value);
        }
        if self.view == View::Checked && !rules.is_empty() {
            schema[keyword::RULES] = json!(rules);
        }
        Some(schema)
    }

    fn object(&mut self, object: &'t Object, depth: usize) -> Option<Value> {
        let mut properties = Map::new();
        for field in &object.fields {
            properties.insert(field.name.value.clone(), self.field(field, depth + 1)?);
        }
        let mut schema = json!({ "type": "object", "properties": properties });
        let required = object.fields.iter().filter(|field| !field.optional);
        let required: Vec<&str> = required.map(|field| field.name.value.as_str()).collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        Some(schema)
    }

    fn field(&mut self, field: &'t Field, depth: usize) -> Option<Value> {
        let mut schema = self.schema(&field.ty, depth)?;
        match (&field.default, self.view) {
            (Some(default), View::Input) => schema["default"] = default.value.clone(),
            (Some(default), View::Checked) if field.fill => {
                schema[keyword::FILL] = default.value.clone()
            }
            _ => {}
        }
        if let (Some(header), View::Input, 1) = (&field.mcp_header, self.view, depth) {
            schema[keyword::MCP_HEADER] = header.value.clone().into();
        }
        Some(schema)
    }

    /// Says in words the rules that a published schema cannot hold.
    fn notes(&self, kind: &Kind) -> Vec<String> {
        match kind {
            _ if self.view == View::Output => Vec::new(),
            Kind::Duration { min, max } => {
                vec![format!("A duration from {min} to {max}, in ms, s, m, h or d.")]
            }
            Kind::Object(object) => Vec::from_iter(object.groups.iter().map(|group| {
                let amount = if group.required { "exactly" } else { "at most" };
                format!("Give {amount} one of {}.", choices(&group.members))
            })),
            _ => Vec::new(),
        }
    }
}

type Bounds = Vec<(String, Value)>;

fn counted(what: &str, count: Count) -> Bounds {
    let min = (count.min > 0).then(|| (format!("min{what}"), count.min.into()));
    min.into_iter().chain([(format!("max{what}"), count.max.into())]).collect()
}

fn ranged(min: &Option<serde_json::Number>, max: &Option<serde_json::Number>) -> Bounds {
    let bounds = [("minimum", min), ("maximum", max)].into_iter();
    bounds.filter_map(|(keyword, bound)| Some((keyword.into(), bound.clone()?.into()))).collect()
}

fn formatted(format: &str) -> Value {
    json!({ "type": "string", "format": format })
}

fn group_rules(object: &Object) -> Vec<Rule> {
    Vec::from_iter(object.groups.iter().map(|group| match group.required {
        true => Rule::ExactlyOne(group.members.clone()),
        false => Rule::AtMostOne(group.members.clone()),
    }))
}
