//! Reading schemas, in the words of every version.

use std::{borrow::Cow, collections::HashMap};

use super::{Bound, Choice, ChoiceKind, JsonType, Others, Range, Schema, SchemaId};
use crate::openapi::{Node, Place, Reader, tree::MAX_DEPTH};

/// The largest list or object that is kept as a default or an enum's value, in bytes.
const MAX_VALUE: usize = 4096;
/// Each variant of a choice is compared with every other.
const MAX_VARIANTS: usize = 1000;

/// The schemas that have an id. They are read from a queue, so a chain of any length needs no stack.
#[derive(Default)]
pub struct Schemas {
    all: Vec<Schema>,
    ids: HashMap<Place, SchemaId>,
    unread: Vec<(SchemaId, Node)>,
    /// The named schemas that extend each schema.
    subtypes: Option<HashMap<Place, Vec<Node>>>,
}

impl Schemas {
    pub fn add(&mut self, schema: Schema) -> SchemaId {
        self.all.push(schema);
        SchemaId(self.all.len() - 1)
    }
}

impl Reader<'_, '_> {
    pub fn schema(&mut self, node: &Node) -> SchemaId {
        if let Some(id) = self.schemas.ids.get(&node.place) {
            return *id;
        }
        let id = self.schemas.add(Schema::default());
        self.schemas.ids.insert(node.place, id);
        self.schemas.unread.push((id, node.clone()));
        id
    }

    pub fn finish_schemas(&mut self) -> Vec<Schema> {
        while let Some((id, node)) = self.schemas.unread.pop() {
            if !self.afford(&node) {
                break;
            }
            let schema = self.read_schema(&node);
            let slot = &mut self.schemas.all[id.0];
            *slot = Schema { name: slot.name.take(), ..schema };
        }
        for schema in &mut self.schemas.all {
            if schema.choices.iter().any(|choice| choice.variants.len() > MAX_VARIANTS) {
                let message = format!("this has over {MAX_VARIANTS} variants, so they are ignored");
                self.files.flaws.add(schema.place, &message);
                schema.choices.clear();
            }
        }
        std::mem::take(&mut self.schemas.all)
    }

    fn named_schema(&mut self, node: &Node) -> SchemaId {
        let id = self.schema(node);
        let places = &self.files.places;
        self.schemas.all[id.0].name.get_or_insert_with(|| {
            let says_something = |key: &Cow<str>| {
                !key.contains('/')
                    && key.parse::<u32>().is_err()
                    && !["schema", "items", "content", "allOf", "oneOf", "anyOf"].contains(&&**key)
            };
            places.keys(node.place).find(says_something).map(Cow::into_owned).unwrap_or_else(|| {
                let file = places.file(node.place).rsplit('/').next().unwrap_or_default();
                file.rsplit_once('.').map_or(file, |(stem, _)| stem).into()
            })
        });
        id
    }

    /// Swagger lets a reference be the bare name of a definition, as a discriminator's mapping does.
    fn referred(&mut self, reference: &Node) -> Option<SchemaId> {
        let target = self.files.target(reference).or_else(|why| {
            let by_name = self.definitions().zip(reference.as_text());
            by_name.and_then(|(all, name)| self.files.child(&all, name)).ok_or(why)
        });
        target
            .map(|target| self.named_schema(&target))
            .map_err(|why| self.files.warn(reference, format!("{why}, so any value is accepted")))
            .ok()
    }

    fn definitions(&self) -> Option<Node> {
        let components = self.root.get("components").and_then(|all| all.get("schemas"));
        components.or(self.root.get("definitions")).cloned()
    }

    fn read_schema(&mut self, node: &Node) -> Schema {
        if node.as_map().is_none() {
            if node.as_bool().is_none() {
                self.files.warn(node, "this is not a schema, so any value is accepted");
            }
            return Schema { place: node.place, ..Schema::default() };
        }
        let mut schema = Schema {
            title: node.text("title").map(String::from),
            description: self.prose(node, "description"),
            types: self.types(node),
            format: format(node),
            example: node.get("example").or(node.items("examples").first()).cloned(),
            minimum: bound(node, "minimum", "exclusiveMinimum"),
            maximum: bound(node, "maximum", "exclusiveMaximum"),
            length: range(node, "minLength", "maxLength"),
            count: range(node, "minItems", "maxItems"),
            pattern: node.get("pattern").and_then(|it| Some((it.as_text()?.into(), it.place))),
            items: self.items(node),
            others: self.others(node),
            all_of: Vec::from_iter(node.get("$ref").and_then(|reference| self.referred(reference))),
            choices: self.choices(node),
            read_only: node.flag("readOnly"),
            write_only: node.flag("writeOnly"),
            place: node.place,
            ..Schema::default()
        };
        schema.all_of.extend(node.items("allOf").iter().map(|part| self.schema(part)));
        schema.nullable = node.flag("nullable")
            || node.flag("x-nullable")
            || schema.types.contains(&JsonType::Null);
        self.read_values(node, &mut schema);
        self.read_properties(node, &mut schema);
        schema
    }

    fn types(&mut self, node: &Node) -> Vec<JsonType> {
        let Some(written) = node.get("type") else { return Vec::new() };
        let names = written.as_list().unwrap_or(std::slice::from_ref(written)).iter();
        Vec::from_iter(names.filter_map(|name| {
            Some(match &*name.as_text().unwrap_or("null").to_ascii_lowercase() {
                "null" => JsonType::Null,
                "boolean" | "bool" => JsonType::Boolean,
                "integer" | "int" | "long" => JsonType::Integer,
                "number" | "float" | "double" => JsonType::Number,
                "string" | "file" => JsonType::String,
                "array" => JsonType::Array,
                "object" => JsonType::Object,
                other => {
                    self.files.warn(name, format!("`{other}` is not a type, so it is ignored"));
                    return None;
                }
            })
        }))
    }

    fn read_values(&mut self, node: &Node, schema: &mut Schema) {
        // Unquoted, `1.10` and `true` are still text where the type says so.
        let is_text = schema.types.iter().all(|ty| matches!(ty, JsonType::String | JsonType::Null))
            && !schema.types.is_empty();
        let value = |node: &Node| match node.as_text() {
            None if node.weight(MAX_DEPTH, MAX_VALUE) > MAX_VALUE => None,
            Some(text) if is_text => Some(text.into()),
            _ => node.to_json(),
        };
        schema.default = node.get("default").and_then(value);
        let listed = node.get("const").map_or(node.items("enum"), std::slice::from_ref);
        if let Some(empty) = node.get("enum").filter(|_| listed.is_empty()) {
            self.files.warn(empty, "this `enum` lists no values, so it is ignored");
        }
        schema.nullable |= listed.iter().any(Node::is_null);
        schema.values = listed.iter().filter(|it| !it.is_null()).filter_map(value).collect();
        if !listed.is_empty() && listed.iter().all(Node::is_null) {
            schema.types = vec![JsonType::Null];
        }
    }

    fn read_properties(&mut self, node: &Node, schema: &mut Schema) {
        let required = node.items("required").iter().filter_map(Node::as_text);
        schema.required = required.map(String::from).collect();
        for (name, property) in node.entries("properties") {
            if &**name == "$ref" && property.as_text().is_some() {
                self.files.warn(property, "`properties` cannot be a reference, so it is ignored");
                continue;
            }
            if property.as_bool() == Some(false) {
                continue;
            }
            if let Some(flag) = property.get("required").filter(|it| it.as_bool() == Some(true)) {
                let message = "`required` belongs in the object's list, so it is moved there";
                self.files.warn(flag, message);
                schema.required.push(name.to_string());
            }
            schema.properties.push((name.to_string(), self.schema(property)));
        }
    }

    fn items(&mut self, node: &Node) -> Option<SchemaId> {
        let items = node.get("items");
        let positions = items.and_then(Node::as_list).unwrap_or(node.items("prefixItems"));
        let rest = items.filter(|items| items.as_map().is_some());
        if positions.is_empty() {
            if let Some(items) = items.filter(|items| items.as_bool() == Some(false)) {
                self.files.warn(items, "`items: false` allows no item, so it is ignored");
            }
            return rest.map(|items| self.schema(items));
        }
        let variants = positions.iter().chain(rest).map(|item| self.schema(item)).collect();
        let choices = vec![Choice { kind: ChoiceKind::Any, variants }];
        Some(self.schemas.add(Schema { choices, place: node.place, ..Schema::default() }))
    }

    fn others(&mut self, node: &Node) -> Others {
        let by_pattern = match node.entries("patternProperties") {
            [] => None,
            patterns => {
                let variants = patterns.iter().map(|(_, value)| self.schema(value)).collect();
                let choices = vec![Choice { kind: ChoiceKind::Any, variants }];
                Some(self.schemas.add(Schema { choices, place: node.place, ..Schema::default() }))
            }
        };
        match (node.get("additionalProperties").or(node.get("unevaluatedProperties")), by_pattern) {
            (Some(others), _) if others.as_bool() != Some(false) => {
                Others::Allowed(self.schema(others))
            }
            (_, Some(values)) => Others::Allowed(values),
            (Some(_), None) => Others::Refused,
            (None, None) => Others::Unstated,
        }
    }

    fn choices(&mut self, node: &Node) -> Vec<Choice> {
        let mut choices = Vec::new();
        for (key, kind) in [("oneOf", ChoiceKind::One), ("anyOf", ChoiceKind::Any)] {
            let variants = node.items(key).iter().map(|variant| self.schema(variant)).collect();
            choices.push(Choice { kind, variants });
        }
        choices.retain(|choice| !choice.variants.is_empty());
        if let Some(discriminator) = node.get("discriminator").filter(|_| choices.is_empty()) {
            let mapped = discriminator.entries("mapping").iter();
            let mut variants = Vec::from_iter(mapped.filter_map(|(_, to)| self.referred(to)));
            variants.extend(self.subtypes(node).iter().map(|child| self.named_schema(child)));
            let own = self.schema(node);
            variants.retain(|variant| *variant != own);
            if !variants.is_empty() {
                choices.push(Choice { kind: ChoiceKind::Subtypes, variants });
            }
        }
        choices
    }

    fn subtypes(&mut self, parent: &Node) -> Vec<Node> {
        let definitions = self.definitions();
        let index = self.schemas.subtypes.get_or_insert_with(|| {
            let mut index: HashMap<Place, Vec<Node>> = HashMap::new();
            for (_, child) in definitions.iter().filter_map(Node::as_map).flatten() {
                let references = child.items("allOf").iter().filter_map(|part| part.get("$ref"));
                for parent in references.filter_map(|it| self.files.target(it).ok()) {
                    index.entry(parent.place).or_default().push(child.clone());
                }
            }
            index
        });
        index.remove(&parent.place).unwrap_or_default()
    }
}

fn format(node: &Node) -> Option<String> {
    let is_file = node.text("type") == Some("file")
        || node.text("contentEncoding") == Some("binary")
        || (node.text("contentMediaType").is_some_and(|it| !it.contains("json"))
            && node.get("contentEncoding").is_none());
    match node.text("format") {
        Some("file") => Some("binary".into()),
        _ if is_file => Some("binary".into()),
        format => format.map(String::from),
    }
}

/// The exclusive keyword is a flag before OpenAPI 3.1, and a number since.
fn bound(node: &Node, inclusive: &str, exclusive: &str) -> Option<Bound> {
    match node.number(exclusive) {
        Some(value) => Some(Bound { value, exclusive: true }),
        None => Some(Bound { value: node.number(inclusive)?, exclusive: node.flag(exclusive) }),
    }
}

fn range(node: &Node, min: &str, max: &str) -> Range {
    let [min, max] = [min, max].map(|key| node.number(key)?.as_u64());
    Range { min, max }
}
