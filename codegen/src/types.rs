//! The type language, as it stands once it has been read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Number, Value};
use toolcast_manifest::Duration;

use crate::diagnostic::{Located, Span, choices};

/// A type at one place of use.
#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Kind,
    pub description: Option<String>,
    pub nullable: bool,
    /// The only values that a number may take. Empty for any.
    pub values: Vec<Number>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Text {
        format: TextFormat,
        length: Count,
        pattern: Option<String>,
    },
    Integer {
        min: Option<Number>,
        max: Option<Number>,
    },
    Number {
        min: Option<Number>,
        max: Option<Number>,
    },
    Boolean,
    Uuid,
    Date,
    Timestamp,
    Duration {
        min: Duration,
        max: Duration,
    },
    Json,
    Raw(Value),
    Enum(Vec<Choice>),
    List {
        item: Box<Type>,
        count: Count,
    },
    Map {
        key: Box<Type>,
        value: Box<Type>,
        count: Count,
    },
    Object(Object),
    AnyOf(Vec<Type>),
    Named(String),
    /// Already reported. It passes every later check, so one mistake makes one error.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextFormat {
    Plain,
    Url,
    Email,
    Base64,
}

/// Inclusive bounds on a number of characters, items or entries.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub min: u64,
    pub max: u64,
    /// Whether clients are told of `max`. It is enforced either way.
    pub is_published: bool,
}

/// One value of an enum.
#[derive(Clone, Debug)]
pub struct Choice {
    pub text: Located<String>,
    pub rust_name: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub fields: Vec<Field>,
    pub groups: Vec<Group>,
    /// The type of members that are not fields, and how many there may be. Absent if it is closed.
    pub others: Option<(Box<Type>, Count)>,
    /// Whether it is the built-in `file`.
    pub is_file: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Located<String>,
    pub rust_name: Option<String>,
    pub ty: Type,
    /// Whether a caller may leave it out.
    pub optional: bool,
    pub default: Option<Located<Value>>,
    /// Whether the default takes the place of an absent value.
    pub fill: bool,
    pub mcp_header: Option<Located<String>>,
}

/// Fields of which one at most may be given.
#[derive(Clone, Debug)]
pub struct Group {
    pub name: Located<String>,
    pub members: Vec<String>,
    /// Whether one must be given.
    pub required: bool,
}

impl Type {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, description: None, nullable: false, values: Vec::new(), span }
    }

    /// The named type that this one refers to.
    pub fn name(&self) -> Option<&str> {
        if let Kind::Named(name) = &self.kind { Some(name) } else { None }
    }

    /// The types written directly inside this one.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::List { item, .. } => vec![item],
            Kind::Map { key, value, .. } => vec![key, value],
            Kind::Object(Object { fields, others, .. }) => {
                let others = others.iter().map(|(ty, _)| &**ty);
                fields.iter().map(|field| &field.ty).chain(others).collect()
            }
            Kind::AnyOf(branches) => branches.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// This type and every type written inside it, without following names.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|ty| pending.extend(ty.children())))
    }
}

impl Kind {
    pub fn is_file(&self) -> bool {
        matches!(self, Self::Object(object) if object.is_file)
    }
}

impl Count {
    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max, is_published: true }
    }

    pub const fn unpublished(max: u64) -> Self {
        Self { min: 0, max, is_published: false }
    }
}

impl Field {
    /// The name that its Rust identifier is made from.
    pub fn rust_name(&self) -> &str {
        self.rust_name.as_ref().unwrap_or(&self.name.value)
    }

    /// The default, if it takes the place of an absent value.
    pub fn filling(&self) -> Option<&Located<Value>> {
        self.default.as_ref().filter(|_| self.fill)
    }

    /// Whether a handler can find it absent.
    pub fn may_be_absent(&self) -> bool {
        self.optional && self.filling().is_none()
    }
}

impl Group {
    /// "exactly one of `a` or `b`".
    pub fn rule(&self) -> String {
        let amount = if self.required { "exactly" } else { "at most" };
        format!("{amount} one of {}", choices(&self.members))
    }
}

/// The catalog's named types.
#[derive(Debug, Default)]
pub struct NamedTypes {
    pub by_name: BTreeMap<String, Type>,
    /// Those that contain themselves, which a schema refers to and Rust boxes.
    pub recursive: BTreeSet<String>,
    /// About how many bytes each takes in a schema.
    pub sizes: BTreeMap<String, usize>,
}

impl NamedTypes {
    /// Puts a stand-in in the place of a type that has been reported.
    pub fn invalidate(&mut self, name: &str) {
        self.by_name.entry(name.into()).and_modify(|ty| *ty = Type::new(Kind::Invalid, ty.span));
    }

    /// `ty`, then the type that it names, and so on.
    pub fn follow<'t>(&'t self, ty: &'t Type) -> impl Iterator<Item = &'t Type> {
        std::iter::successors(Some(ty), |ty| ty.name().map(|name| &self.by_name[name]))
    }

    /// The type at the end of the names.
    pub fn target<'t>(&'t self, ty: &'t Type) -> &'t Type {
        self.follow(ty).last().unwrap_or(ty)
    }

    /// What `ty` is once names are followed.
    pub fn resolve<'t>(&'t self, ty: &'t Type) -> &'t Kind {
        &self.target(ty).kind
    }

    /// The description of `ty`, or else of the type that it names.
    pub fn description<'t>(&'t self, ty: &'t Type) -> Option<&'t str> {
        self.follow(ty).find_map(|ty| ty.description.as_deref())
    }
}
