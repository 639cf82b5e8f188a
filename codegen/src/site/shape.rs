//! One place in a JSON Schema, read through its references and combinators.

use std::{collections::HashSet, ptr};

use serde_json::Value;

/// Raw schemas may chain references without end.
const MAX_PARTS: usize = 64;

pub struct Shape<'s> {
    root: &'s Value,
    /// The schemas that all apply here, nearest first.
    parts: Vec<&'s Value>,
    /// The schemas of which a value fits one, if there are several beside null.
    pub alternatives: Vec<&'s Value>,
    nullable: bool,
}

impl<'s> Shape<'s> {
    /// The top of a whole schema.
    pub fn root(schema: &'s Value) -> Self {
        Self::new(schema, schema)
    }

    /// Another place in the same schema.
    pub fn at(&self, schema: &'s Value) -> Self {
        Self::new(self.root, schema)
    }

    fn new(root: &'s Value, schema: &'s Value) -> Self {
        let mut shape = Self { root, parts: vec![schema], alternatives: vec![], nullable: false };
        let mut next = 0;
        while let Some(&part) = shape.parts.get(next) {
            shape.read_through(part);
            next += 1;
        }
        shape
    }

    fn read_through(&mut self, part: &'s Value) {
        let pointer = part["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
        let target = pointer.and_then(|pointer| self.root.pointer(pointer));
        target.into_iter().chain(list(&part["allOf"])).for_each(|schema| self.include(schema));

        let choices = list(&part["anyOf"]).iter().chain(list(&part["oneOf"]));
        let (nulls, others): (Vec<_>, Vec<_>) = choices.partition(|it| it["type"] == "null");
        self.nullable |= !nulls.is_empty();
        match others[..] {
            [only] => self.include(only),
            _ => self.alternatives.extend(others),
        }
    }

    fn include(&mut self, schema: &'s Value) {
        if self.parts.len() < MAX_PARTS && !self.parts.iter().any(|part| ptr::eq(*part, schema)) {
            self.parts.push(schema);
        }
    }

    /// The nearest value of a keyword.
    pub fn get(&self, keyword: &str) -> Option<&'s Value> {
        self.all(keyword).next()
    }

    /// The nearest value of a keyword that holds text.
    pub fn text(&self, keyword: &str) -> Option<&'s str> {
        self.get(keyword)?.as_str()
    }

    /// Every value of a keyword, nearest first.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'s Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    /// An object's named members.
    pub fn properties(&self) -> impl Iterator<Item = (&'s String, &'s Value)> {
        let mut named = HashSet::new();
        let properties = self.all("properties").filter_map(Value::as_object).flatten();
        properties.filter(move |(name, _)| named.insert(*name))
    }

    /// The members that an object must have.
    pub fn required(&self) -> HashSet<&'s str> {
        self.all("required").flat_map(list).filter_map(Value::as_str).collect()
    }

    /// The schema of a list's items.
    pub fn items(&self) -> Option<&'s Value> {
        self.get("items").filter(|schema| schema.is_object())
    }

    /// The schema of a map's values.
    pub fn values(&self) -> Option<&'s Value> {
        self.get("additionalProperties").filter(|schema| schema.is_object())
    }

    /// The JSON types that it declares or implies, with null last. Empty if it says nothing.
    pub fn types(&self) -> Vec<&'s str> {
        let mut types = match self.get("type") {
            Some(Value::String(name)) => vec![name.as_str()],
            Some(names) => list(names).iter().filter_map(Value::as_str).collect(),
            None if self.get("properties").is_some() => vec!["object"],
            None if self.items().is_some() => vec!["array"],
            None => vec![],
        };
        types.sort_by_key(|name| *name == "null");
        types
    }

    /// Whether a combinator admits null beside the rest.
    pub fn is_nullable(&self) -> bool {
        self.nullable
    }
}

/// The items of a keyword that should hold a list.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
