//! Schemas, as a graph in which a reference is an edge and is never expanded.

mod read;

use serde_json::{Number, Value};

pub(super) use self::read::Schemas;
use super::{Node, Place};

/// A schema of an [`Api`](super::Api), which it indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(pub(super) usize);

/// A schema as written. [`Api::shape`](super::Api::shape) merges its `all_of`.
#[derive(Debug, Default)]
pub struct Schema {
    /// What references call it.
    pub name: Option<String>,
    /// Its `title`.
    pub title: Option<String>,
    /// What it means.
    pub description: Option<String>,
    /// Empty if it does not say.
    pub types: Vec<JsonType>,
    /// Whether null is a value, in any version's words.
    pub nullable: bool,
    /// Its `format`. Every spelling of a file's bytes becomes `binary`.
    pub format: Option<String>,
    /// Its `enum` or `const`, without null. Empty if any value will do.
    pub values: Vec<Value>,
    /// What the API assumes when it is absent.
    pub default: Option<Value>,
    /// Its first example.
    pub example: Option<Node>,
    /// The least number.
    pub minimum: Option<Bound>,
    /// The greatest number.
    pub maximum: Option<Bound>,
    /// A string's length.
    pub length: Range,
    /// A list's length.
    pub count: Range,
    /// A regular expression for a string, and where it is written.
    pub pattern: Option<(String, Place)>,
    /// A list's items.
    pub items: Option<SchemaId>,
    /// An object's members.
    pub properties: Vec<(String, SchemaId)>,
    /// The members that it must have.
    pub required: Vec<String>,
    /// The members that `properties` does not name.
    pub others: Others,
    /// Schemas that a value must also fit, a `$ref` among them.
    pub all_of: Vec<SchemaId>,
    /// Sets of schemas, of each of which a value must fit one.
    pub choices: Vec<Choice>,
    /// Whether only responses have it.
    pub read_only: bool,
    /// Whether only requests have it.
    pub write_only: bool,
    /// Where it is written.
    pub place: Place,
}

/// A kind of JSON value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is the JSON type of that name")]
pub enum JsonType {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

/// A limit on a number.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The limit.
    pub value: Number,
    /// Whether the limit itself is refused.
    pub exclusive: bool,
}

/// Inclusive limits on a length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    /// The least.
    pub min: Option<u64>,
    /// The most.
    pub max: Option<u64>,
}

/// What an object says about members that it does not name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Others {
    /// Nothing.
    #[default]
    Unstated,
    /// It has none.
    Refused,
    /// They fit this schema.
    Allowed(SchemaId),
}

/// Alternative schemas.
#[derive(Debug)]
pub struct Choice {
    /// How many of them a value fits.
    pub kind: ChoiceKind,
    /// The alternatives.
    pub variants: Vec<SchemaId>,
}

/// Where a [`Choice`] comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChoiceKind {
    /// `oneOf`.
    One,
    /// `anyOf`.
    Any,
    /// A `discriminator` on a schema that the variants extend. A value need fit none.
    Subtypes,
}
