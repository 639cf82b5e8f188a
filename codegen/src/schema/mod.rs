//! Types as JSON Schema.

mod sharing;

use std::{cell::Cell, collections::BTreeSet};

use jsonschema::{ValidationError, Validator};
use serde_json::{Map, Value, json};
use toolcast_manifest::{
    Duration,
    keyword::{self, Rule},
};

pub use sharing::sizes;

use crate::{
    diagnostic::Span,
    types::{Count, Field, Kind, NamedTypes, Object, TextFormat, Type},
};

pub const MAX_TYPES: usize = 20_000;
pub const MAX_DEPTH: usize = 32;
/// The most that all of a catalog's schemas may come to, in bytes.
pub const MAX_TOTAL: usize = 128 << 20;
/// Roughly what a type's keywords come to, apart from the catalog's own text.
const TYPE_BYTES: usize = 64;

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

/// Why a type has no schema.
pub enum Fault {
    /// It is over [`MAX_TYPES`] or [`MAX_DEPTH`].
    TooLarge,
    /// It takes the catalog over [`MAX_TOTAL`].
    CatalogTooLarge,
    /// The raw schema here refers to its own root, and is not the root.
    NestedReference(Span),
}

/// The schema of `ty`, whose size is added to `total`.
pub fn of(ty: &Type, view: View, named: &NamedTypes, total: &Cell<usize>) -> Result<Value, Fault> {
    let (referred, undefined) = Default::default();
    let repeated = sharing::repeated(ty, named);
    let mut writer = Writer { view, named, total, types: 0, repeated, referred, undefined };
    let mut root = writer.schema(ty, 0)?;
    let mut definitions = Map::new();
    while let Some(name) = writer.undefined.pop_first() {
        definitions.insert(name.into(), writer.schema(&named.by_name[name], 1)?);
    }
    if !definitions.is_empty() {
        root["$defs"] = definitions.into();
    }
    Ok(root)
}

/// Compiles a schema as the runtime will, so that what fails there fails here.
pub fn validator(schema: &Value) -> Result<Validator, ValidationError<'static>> {
    toolcast_schema::compile(jsonschema::options(), schema)
}

struct Writer<'t> {
    view: View,
    named: &'t NamedTypes,
    total: &'t Cell<usize>,
    types: usize,
    /// The types that are referred to although they are not recursive.
    repeated: BTreeSet<&'t str>,
    /// The types that have a `$ref`, and those among them that `$defs` still lacks.
    referred: BTreeSet<&'t str>,
    undefined: BTreeSet<&'t str>,
}

impl<'t> Writer<'t> {
    fn schema(&mut self, ty: &'t Type, depth: usize) -> Result<Value, Fault> {
        self.types += 1;
        if self.types > MAX_TYPES || depth > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        let is_defined = |name: &&str| {
            depth > 0 && (self.named.recursive.contains(*name) || self.repeated.contains(name))
        };
        let defined = self.named.follow(ty).filter_map(Type::name).find(is_defined);
        // A definition has its own description, so a reference does not repeat it.
        let (target, description) = match defined {
            Some(_) => (ty, ty.description.as_deref()),
            None => (self.named.target(ty), self.named.description(ty)),
        };
        self.count(TYPE_BYTES + description.map_or(0, str::len) + text_bytes(&target.kind))?;
        let mut schema = match (defined, &target.kind) {
            (Some(name), _) => self.reference(name),
            (_, Kind::Raw(raw)) if depth > 0 && refers_to_root(raw) => {
                return Err(Fault::NestedReference(target.span));
            }
            (_, kind) => self.kind(kind, depth)?,
        };
        if self.view == View::Checked && !target.values.is_empty() {
            schema["enum"] = json!(target.values);
        }
        if ty.nullable {
            let branches = match target.kind {
                Kind::AnyOf(_) => schema["anyOf"].as_array_mut().map(std::mem::take),
                _ => None,
            };
            let branches = branches.unwrap_or_else(|| vec![schema]).into_iter();
            schema = one("anyOf", branches.chain([typed("null")]).collect());
        }
        if self.view != View::Checked {
            let notes = self.notes(target);
            let notes = notes.iter().map(String::as_str);
            let sentences = Vec::from_iter(description.into_iter().chain(notes));
            if !sentences.is_empty() {
                schema["description"] = sentences.join(" ").into();
            }
        }
        Ok(schema)
    }

    /// Named types are written out at each use, so a small catalog could otherwise fill the memory.
    fn count(&self, bytes: usize) -> Result<(), Fault> {
        self.total.update(|total| total + bytes);
        if self.total.get() > MAX_TOTAL { Err(Fault::CatalogTooLarge) } else { Ok(()) }
    }

    fn reference(&mut self, name: &'t str) -> Value {
        if self.referred.insert(name) {
            self.undefined.insert(name);
        }
        json!({ "$ref": format!("#/$defs/{name}") })
    }

    fn kind(&mut self, kind: &'t Kind, depth: usize) -> Result<Value, Fault> {
        let (mut schema, bounds, rules) = match kind {
            Kind::Text { format, length, pattern } => {
                let mut bounds = self.counted("Length", *length);
                bounds.extend(pattern.iter().map(|pattern| ("pattern".into(), json!(pattern))));
                let (format, rule) = match format {
                    TextFormat::Plain => (None, None),
                    TextFormat::Url => (Some("uri"), Some(Rule::Url)),
                    TextFormat::Email => (Some("email"), None),
                    TextFormat::Base64 => (None, Some(Rule::Base64)),
                };
                bounds.extend(format.map(|format| ("format".into(), json!(format))));
                (typed("string"), bounds, Vec::from_iter(rule))
            }
            Kind::Integer { min, max } => {
                let unsigned = min.as_ref().is_some_and(serde_json::Number::is_u64);
                let rule = if unsigned { Rule::Unsigned } else { Rule::Signed };
                (typed("integer"), ranged(min, max), vec![rule])
            }
            Kind::Number { min, max } => (typed("number"), ranged(min, max), vec![]),
            Kind::Boolean => return Ok(typed("boolean")),
            Kind::Uuid => return Ok(formatted("uuid")),
            Kind::Date => (formatted("date"), vec![], vec![Rule::Date]),
            Kind::Timestamp => (formatted("date-time"), vec![], vec![Rule::Timestamp]),
            Kind::Duration { min, max } => {
                let mut bounds = self.counted("Length", Count::up_to(16));
                // The rule's message says more than a pattern's, and the rule implies the pattern.
                if self.view == View::Input {
                    bounds.push(("pattern".into(), Duration::PATTERN.into()));
                }
                (typed("string"), bounds, vec![Rule::Duration(*min, *max)])
            }
            Kind::Json | Kind::Invalid | Kind::Named(_) => return Ok(json!({})),
            Kind::Raw(schema) => return Ok(schema.clone()),
            Kind::Enum(values) => {
                let values: Vec<&str> = values.iter().map(|it| it.text.value.as_str()).collect();
                return Ok(json!({ "type": "string", "enum": values }));
            }
            Kind::List { item, count } => {
                let items = self.schema(item, depth + 1)?;
                let mut schema = typed("array");
                schema["items"] = items;
                (schema, self.counted("Items", *count), vec![])
            }
            Kind::Map { key, value, count } => {
                let mut bounds = self.counted("Properties", *count);
                let keys = Some(self.schema(key, depth + 1)?).filter(|it| *it != typed("string"));
                bounds.extend(keys.map(|keys| ("propertyNames".into(), keys)));
                let mut schema = typed("object");
                schema["additionalProperties"] = self.schema(value, depth + 1)?;
                (schema, bounds, vec![])
            }
            Kind::Object(object) => {
                let mut schema = self.object(object, depth)?;
                let bounds = match &object.others {
                    Some((others, count)) => {
                        schema["additionalProperties"] = self.schema(others, depth + 1)?;
                        let max = count.max.saturating_add(object.fields.len() as u64);
                        self.counted("Properties", Count::unpublished(max))
                    }
                    None => vec![("additionalProperties".into(), false.into())],
                };
                (schema, bounds, group_rules(object))
            }
            Kind::AnyOf(branches) => {
                let branches = branches.iter().map(|branch| self.schema(branch, depth + 1));
                return Ok(one("anyOf", branches.collect::<Result<_, _>>()?));
            }
        };
        if self.view != View::Output {
            bounds.into_iter().for_each(|(keyword, value)| schema[keyword] = value);
        }
        if self.view == View::Checked && !rules.is_empty() {
            schema[keyword::RULES] = json!(rules);
        }
        Ok(schema)
    }

    fn object(&mut self, object: &'t Object, depth: usize) -> Result<Value, Fault> {
        let mut properties = Map::new();
        for field in &object.fields {
            properties.insert(field.name.value.clone(), self.field(field, depth + 1)?);
        }
        let mut schema = typed("object");
        schema["properties"] = properties.into();
        let required = object.fields.iter().filter(|field| !field.optional);
        let required: Vec<&str> = required.map(|field| field.name.value.as_str()).collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        Ok(schema)
    }

    fn field(&mut self, field: &'t Field, depth: usize) -> Result<Value, Fault> {
        let default = field.default.as_ref().map_or(0, |default| default.value.to_string().len());
        self.count(field.name.value.len() + default)?;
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
        Ok(schema)
    }

    fn counted(&self, what: &str, count: Count) -> Bounds {
        let has_max = count.is_published || self.view == View::Checked;
        let min = (count.min > 0).then(|| (format!("min{what}"), count.min.into()));
        min.into_iter().chain(has_max.then(|| (format!("max{what}"), count.max.into()))).collect()
    }

    /// Says in words the rules that a published schema cannot hold.
    fn notes(&self, ty: &Type) -> Vec<String> {
        match &ty.kind {
            // Some clients refuse an `enum` of numbers.
            _ if !ty.values.is_empty() => {
                let values = Vec::from_iter(ty.values.iter().map(ToString::to_string));
                vec![format!("One of {}.", values.join(", "))]
            }
            _ if self.view == View::Output => Vec::new(),
            Kind::Duration { min, max } => {
                vec![format!("A duration from {min} to {max}, in ms, s, m, h or d.")]
            }
            Kind::Object(object) => {
                object.groups.iter().map(|group| format!("Give {}.", group.rule())).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// How much of the catalog's own text a kind's schema repeats.
fn text_bytes(kind: &Kind) -> usize {
    match kind {
        Kind::Text { pattern: Some(pattern), .. } => pattern.len(),
        Kind::Enum(values) => values.iter().map(|it| it.text.value.len() + TYPE_BYTES / 4).sum(),
        Kind::Raw(schema) => schema.to_string().len(),
        _ => 0,
    }
}

/// Whether a raw schema has a `$ref` that starts at the root of whatever document it ends up in.
fn refers_to_root(schema: &Value) -> bool {
    match schema {
        Value::Object(members) if members.get("$id").is_some_and(Value::is_string) => false,
        Value::Object(members) => {
            let target = members.get("$ref").and_then(Value::as_str);
            target.is_some_and(|target| target == "#" || target.starts_with("#/"))
                || members.values().any(refers_to_root)
        }
        Value::Array(items) => items.iter().any(refers_to_root),
        _ => false,
    }
}

type Bounds = Vec<(String, Value)>;

/// Moves `value`, where `json!` would copy it.
fn one(keyword: &str, value: Value) -> Value {
    Value::from_iter([(keyword, value)])
}

fn typed(name: &str) -> Value {
    one("type", name.into())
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
