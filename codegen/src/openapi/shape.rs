//! What several schemas say about one value, with every `allOf` merged.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Api, Choice, JsonType, Others, Range, Schema, SchemaId};

/// The most schemas that are merged for one value.
const MAX_PARTS: usize = 1000;

/// The schemas that one value must fit. Where they disagree, the most specific counts.
#[derive(Debug)]
pub struct Shape<'a> {
    /// Each schema after those that it extends.
    parts: Vec<&'a Schema>,
    ids: HashSet<SchemaId>,
}

impl Api {
    /// Merges schemas, and all that they extend.
    pub fn shape(&self, schemas: &[SchemaId]) -> Shape<'_> {
        let mut shape = Shape { parts: Vec::new(), ids: HashSet::new() };
        let mut pending = Vec::from_iter(schemas.iter().rev().map(|id| (*id, false)));
        while let Some((id, parents_are_done)) = pending.pop() {
            if parents_are_done {
                shape.parts.push(&self[id]);
            } else if shape.ids.len() < MAX_PARTS && shape.ids.insert(id) {
                pending.push((id, true));
                pending.extend(self[id].all_of.iter().rev().map(|parent| (*parent, false)));
            }
        }
        shape
    }
}

impl<'a> Shape<'a> {
    /// What the most specific schema that has something to say says.
    pub fn find<T>(&self, read: impl Fn(&'a Schema) -> Option<T>) -> Option<T> {
        self.parts.iter().rev().find_map(|part| read(part))
    }

    /// Whether any of the schemas says so.
    pub fn any(&self, holds: impl Fn(&'a Schema) -> bool) -> bool {
        self.parts.iter().any(|part| holds(part))
    }

    /// The types apart from null: those stated, or else those that other keywords imply.
    pub fn types(&self) -> Vec<JsonType> {
        if let Some(stated) = self.find(|part| (!part.types.is_empty()).then_some(&part.types)) {
            return stated.iter().copied().filter(|ty| *ty != JsonType::Null).collect();
        }
        let mut implied = Vec::new();
        for value in self.values() {
            let ty = match value {
                Value::Bool(_) => JsonType::Boolean,
                Value::Number(_) => JsonType::Number,
                Value::Array(_) => JsonType::Array,
                Value::Object(_) => JsonType::Object,
                _ => JsonType::String,
            };
            implied.extend((!implied.contains(&ty)).then_some(ty));
        }
        let by_keyword = |part: &Schema| match part {
            _ if !part.properties.is_empty() => Some(JsonType::Object),
            Schema { others: Others::Allowed(_), .. } => Some(JsonType::Object),
            Schema { items: Some(_), .. } => Some(JsonType::Array),
            Schema { pattern: Some(_), .. } => Some(JsonType::String),
            _ => (part.format.as_deref() == Some("binary")).then_some(JsonType::String),
        };
        if implied.is_empty() { Vec::from_iter(self.find(by_keyword)) } else { implied }
    }

    /// Whether null is the only value.
    pub fn is_null(&self) -> bool {
        self.any(|part| part.types == [JsonType::Null])
    }

    /// The only values, or none if any will do.
    pub fn values(&self) -> &'a [Value] {
        self.find(|part| (!part.values.is_empty()).then_some(&part.values[..])).unwrap_or_default()
    }

    /// What it means.
    pub fn description(&self) -> Option<&'a str> {
        self.find(|part| part.description.as_deref())
    }

    /// Its `format`.
    pub fn format(&self) -> Option<&'a str> {
        self.find(|part| part.format.as_deref())
    }

    /// A string's or a list's length.
    pub fn range(&self, of: impl Fn(&Schema) -> Range) -> Range {
        Range { min: self.find(|part| of(part).min), max: self.find(|part| of(part).max) }
    }

    /// The schemas that a list's items must fit.
    pub fn items(&self) -> Vec<SchemaId> {
        self.parts.iter().filter_map(|part| part.items).collect()
    }

    /// An object's members, each with the schemas that it must fit.
    pub fn properties(&self) -> Vec<(&'a str, Vec<SchemaId>)> {
        let (mut all, mut positions) = (Vec::<(&str, Vec<SchemaId>)>::new(), HashMap::new());
        for (name, schema) in self.parts.iter().flat_map(|part| &part.properties) {
            let position = *positions.entry(name).or_insert(all.len());
            if position == all.len() {
                all.push((name, Vec::new()));
            }
            all[position].1.push(*schema);
        }
        all
    }

    /// The members that an object must have. A name may come twice.
    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| &part.required).map(String::as_str)
    }

    /// What an object says about members that it does not name.
    pub fn others(&self) -> Others {
        self.find(|part| (part.others != Others::Unstated).then_some(part.others))
            .unwrap_or_default()
    }

    /// The choices that are still open: a variant that extends its parent has made that one.
    pub fn choices(&self, api: &Api) -> Vec<&'a Choice> {
        let is_made = |id: &SchemaId| {
            let is_alias = api[*id].name.is_none() && api[*id].properties.is_empty();
            let is_merged = |id| self.ids.contains(id);
            is_merged(id) || (is_alias && matches!(&api[*id].all_of[..], [it] if is_merged(it)))
        };
        let all = self.parts.iter().flat_map(|part| &part.choices);
        all.filter(|choice| !choice.variants.iter().any(is_made)).collect()
    }
}
