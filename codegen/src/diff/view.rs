//! A schema with its references followed.

use serde_json::Value;
use toolcast_manifest::keyword::{FILL, MCP_HEADER};

/// The keywords that allow and forbid nothing.
const ANNOTATIONS: &[&str] = &[
    "description",
    "title",
    "examples",
    "deprecated",
    "default",
    "$comment",
    "$schema",
    "$id",
    "$defs",
    "definitions",
    FILL,
    MCP_HEADER,
];
/// A raw schema's references may go round in a circle.
const MAX_REFERENCES: usize = 16;

#[derive(Clone)]
pub struct View<'a> {
    root: &'a Value,
    /// The schema as written, then each that it refers to in turn.
    layers: Vec<&'a Value>,
}

impl<'a> View<'a> {
    pub fn new(root: &'a Value, schema: &'a Value) -> Self {
        let target = |it: &&'a Value| root.pointer(it["$ref"].as_str()?.strip_prefix('#')?);
        let layers = std::iter::successors(Some(schema), target).take(MAX_REFERENCES).collect();
        Self { root, layers }
    }

    /// A schema inside this one. One that is absent allows anything.
    pub fn inner(&self, schema: Option<&'a Value>) -> Self {
        Self::new(self.root, schema.unwrap_or(&Value::Bool(true)))
    }

    /// Where the references end.
    pub fn target(&self) -> &'a Value {
        self.layers[self.layers.len() - 1]
    }

    /// The first of its layers that says more than where to look.
    pub fn origin(&self) -> &'a Value {
        let constrains = |key: &String| key != "$ref" && !ANNOTATIONS.contains(&key.as_str());
        let says_more =
            |layer: &&Value| layer.as_object().is_some_and(|it| it.keys().any(constrains));
        self.layers.iter().copied().find(says_more).unwrap_or(self.target())
    }

    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.layers.iter().find_map(|layer| layer.get(keyword))
    }

    /// The keywords that allow or forbid something. A `$ref` is one only if it was not followed.
    pub fn constraints(&self) -> impl Iterator<Item = &'a str> {
        let keys = self.layers.iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys());
        keys.map(String::as_str).filter(|key| {
            !ANNOTATIONS.contains(key) && (*key != "$ref" || self.target().get("$ref").is_some())
        })
    }

    /// The alternatives of a schema that is nothing but an `anyOf`.
    pub fn branches(&self) -> Option<Vec<Self>> {
        let branches = self.get("anyOf")?.as_array()?;
        let is_alone = self.constraints().all(|keyword| keyword == "anyOf");
        is_alone.then(|| branches.iter().map(|branch| self.inner(Some(branch))).collect())
    }

    /// The JSON types that it allows, unless it allows all.
    pub fn types(&self) -> Option<Vec<&'a str>> {
        match self.get("type") {
            Some(Value::Array(names)) => Some(names.iter().filter_map(Value::as_str).collect()),
            Some(name) => Some(Vec::from_iter(name.as_str())),
            None => (self.target() == false).then(Vec::new),
        }
    }

    /// Whether it allows every type that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let Some(own) = self.types() else { return true };
        let has =
            |name: &&str| own.contains(name) || (*name == "integer" && own.contains(&"number"));
        other.types().is_some_and(|types| types.iter().all(has))
    }

    pub fn type_name(&self) -> String {
        match self.types() {
            None => "anything".into(),
            Some(types) if types.is_empty() => "nothing".into(),
            Some(types) => types.join(" or "),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.get("properties").and_then(Value::as_object).into_iter().flatten()
    }

    pub fn field(&self, name: &str) -> Option<&'a Value> {
        self.get("properties")?.get(name)
    }

    pub fn required(&self) -> Vec<&'a str> {
        let names = self.get("required").and_then(Value::as_array).into_iter().flatten();
        names.filter_map(Value::as_str).collect()
    }
}
