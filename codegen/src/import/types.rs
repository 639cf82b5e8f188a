//! The catalog's type language, and how it is written.

use serde_json::{Number, Value};

use super::yaml::{Entries, Yaml, entry};
use crate::openapi::{Place, Range};

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub description: Option<String>,
    pub nullable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A position among the [`Named`] types.
    Named(usize),
    /// A built-in type that takes no bounds, such as `uuid`.
    Word(&'static str),
    Text {
        length: Range,
        pattern: Option<String>,
    },
    Number {
        whole: bool,
        min: Option<Number>,
        max: Option<Number>,
        values: Vec<Number>,
    },
    Enum(Vec<String>),
    List(Box<Type>, Range),
    Map(Box<Type>),
    Object(Object),
    AnyOf(Vec<Type>),
}

pub const JSON: Kind = Kind::Word("json");
pub const STRING: Kind = Kind::Text { length: Range { min: None, max: None }, pattern: None };

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub fields: Vec<Field>,
    pub others: Option<Box<Type>>,
    pub exactly_one: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub required: bool,
    pub default: Option<(Value, Place)>,
}

/// A type that stands under `types`.
pub struct Named {
    /// The name that it would like, which another may want too.
    pub label: String,
    pub ty: Type,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, description: None, nullable: false }
    }
}

impl Type {
    pub fn children(&self) -> Vec<&Type> {
        match &self.kind {
            Kind::List(inner, _) | Kind::Map(inner) => vec![inner],
            Kind::AnyOf(variants) => variants.iter().collect(),
            Kind::Object(Object { fields, others, .. }) => {
                fields.iter().map(|field| &field.ty).chain(others.as_deref()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Type> {
        match &mut self.kind {
            Kind::List(inner, _) | Kind::Map(inner) => vec![inner],
            Kind::AnyOf(variants) => variants.iter_mut().collect(),
            Kind::Object(Object { fields, others, .. }) => {
                fields.iter_mut().map(|field| &mut field.ty).chain(others.as_deref_mut()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// This type and all that are written inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Type> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|ty| pending.extend(ty.children().into_iter().rev()))
        })
    }

    /// The named types that it mentions.
    pub fn references(&self) -> impl Iterator<Item = usize> {
        self.walk()
            .filter_map(|ty| if let Kind::Named(index) = ty.kind { Some(index) } else { None })
    }

    /// Adds a sentence to the description.
    pub fn note(&mut self, sentence: &str) {
        self.description = Some(match self.description.take() {
            Some(text) if text.ends_with('.') => format!("{text} {sentence}"),
            Some(text) => format!("{text}\n\n{sentence}"),
            None => sentence.into(),
        });
    }
}

/// Writes types, with these names for the named ones.
#[derive(Clone, Copy)]
pub struct Syntax<'a>(pub &'a [String]);

impl Syntax<'_> {
    /// The shortest form that says it all.
    pub fn short(self, ty: &Type) -> Yaml {
        shorten(self.long(ty))
    }

    /// What stands under a name in `types`.
    pub fn declaration(self, ty: &Type) -> Yaml {
        const FORMS: [&str; 7] = ["type", "enum", "list", "map", "fields", "schema", "any_of"];
        match &self.long(ty)[..] {
            [(_, Yaml::Map(fields))]
                if matches!(ty.kind, Kind::Object(_))
                    && fields.iter().all(|(name, _)| !FORMS.contains(&name.as_str())) =>
            {
                Yaml::Map(fields.clone())
            }
            long => shorten(long.into()),
        }
    }

    pub fn fields(self, fields: &[Field]) -> Entries {
        Vec::from_iter(fields.iter().map(|Field { name, ty, required, default }| {
            let mut long = self.long(ty);
            if let Some((default, _)) = default {
                long.extend([entry("default", default.clone()), entry("fill", false)]);
            }
            entry(if *required { name.clone() } else { format!("{name}?") }, shorten(long))
        }))
    }

    fn long(self, ty: &Type) -> Entries {
        let bounds = |min: Option<Value>, max: Option<Value>| {
            [("min", min), ("max", max)].into_iter().filter_map(|(key, it)| Some(entry(key, it?)))
        };
        let counted =
            |range: &Range| bounds(range.min.map(Value::from), range.max.map(Value::from));
        let mut keys = Vec::new();
        match &ty.kind {
            Kind::Named(index) => keys.push(entry("type", self.0[*index].as_str())),
            Kind::Word(word) => keys.push(entry("type", *word)),
            Kind::Text { length, pattern } => {
                keys.push(entry("type", "string"));
                keys.extend(counted(length));
                keys.extend(pattern.as_deref().map(|pattern| entry("pattern", pattern)));
            }
            Kind::Number { whole, min, max, values } => {
                keys.push(entry("type", if *whole { "integer" } else { "number" }));
                keys.extend(bounds(min.clone().map(Value::from), max.clone().map(Value::from)));
                keys.extend(
                    (!values.is_empty()).then(|| entry("values", Value::from(values.clone()))),
                );
            }
            Kind::Enum(values) => keys.push(entry("enum", Value::from(values.clone()))),
            Kind::List(item, count) => {
                keys.push(entry("list", self.short(item)));
                keys.extend(counted(count));
            }
            Kind::Map(value) => keys.push(entry("map", self.short(value))),
            Kind::Object(object) => {
                keys.push(entry("fields", Yaml::Map(self.fields(&object.fields))));
                keys.extend(object.others.iter().map(|others| entry("others", self.short(others))));
                keys.extend(object.group());
            }
            Kind::AnyOf(variants) => {
                keys.push(entry(
                    "any_of",
                    Yaml::List(variants.iter().map(|it| self.short(it)).collect()),
                ));
            }
        }
        keys.extend(ty.nullable.then(|| entry("nullable", true)));
        if let Some(description) = &ty.description {
            // Before what may be long, and after what is short.
            let is_long = matches!(ty.kind, Kind::Object(_) | Kind::AnyOf(_))
                || matches!(keys[0].1, Yaml::Map(_));
            keys.insert(if is_long { 0 } else { keys.len() }, entry("description", &**description));
        }
        keys
    }
}

impl Object {
    pub fn group(&self) -> Option<(String, Yaml)> {
        (!self.exactly_one.is_empty())
            .then(|| entry("exactly_one", Value::from(self.exactly_one.clone())))
    }
}

fn shorten(mut long: Entries) -> Yaml {
    match &long[..] {
        [(key, _)] if key == "type" => long.remove(0).1,
        [(key, Yaml::Text(_) | Yaml::List(_))] if key == "list" => {
            Yaml::List(vec![long.remove(0).1])
        }
        _ => Yaml::Map(long),
    }
}
