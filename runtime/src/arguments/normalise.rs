//! Filling in defaults, and putting right the slips that clients are known to make.

use serde_json::{Map, Value};
use toolcast_manifest::keyword;

use super::Source;

/// Above this, a float no longer says which integer was meant.
const EXACT_INTEGERS: f64 = 9_007_199_254_740_992.0;
/// Text parsed as JSON can hold more such text, so the parser's own limit does not bound the depth.
const MAX_DEPTH: usize = 128;

/// What normalising needs of a schema.
pub struct Shapes {
    root: Shape,
    definitions: Vec<(String, Shape)>,
}

enum Shape {
    /// Nothing is known, so nothing is touched.
    Any,
    Text,
    Integer,
    Number,
    Boolean,
    List(Box<Shape>),
    Object {
        fields: Vec<Field>,
        others: Box<Shape>,
        is_closed: bool,
    },
    Null,
    Nullable(Box<Shape>),
    Either(Vec<Shape>),
    Reference(String),
}

struct Field {
    name: String,
    required: bool,
    fill: Option<Value>,
    shape: Shape,
}

impl Shapes {
    pub fn of(schema: &Value) -> Self {
        let definitions = schema["$defs"].as_object().into_iter().flatten();
        let definitions =
            definitions.map(|(name, schema)| (format!("#/$defs/{name}"), Shape::of(schema)));
        Self { root: Shape::of(schema), definitions: definitions.collect() }
    }

    pub fn normalise(&self, value: &mut Value, source: Source) {
        self.visit(&self.root, value, source, 0);
    }

    /// The fields of the object at a path of member names and list positions.
    pub fn fields_at(&self, mut path: impl Iterator<Item = String>) -> Vec<&str> {
        let found = path.try_fold(&self.root, |shape, step| match self.resolve(shape).0 {
            Shape::List(item) => Some(&**item),
            Shape::Object { fields, others, .. } => {
                Some(fields.iter().find(|f| f.name == step).map_or(&**others, |f| &f.shape))
            }
            _ => None,
        });
        match found.map(|shape| self.resolve(shape).0) {
            Some(Shape::Object { fields, .. }) => {
                fields.iter().map(|field| field.name.as_str()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The shape behind references and nullability, and whether it may be null.
    fn resolve<'s>(&'s self, mut shape: &'s Shape) -> (&'s Shape, bool) {
        let mut nullable = false;
        for _ in 0..MAX_DEPTH {
            shape = match shape {
                Shape::Nullable(inner) => {
                    nullable = true;
                    inner
                }
                Shape::Reference(to) => self
                    .definitions
                    .iter()
                    .find(|(name, _)| name == to)
                    .map_or(&Shape::Any, |d| &d.1),
                _ => return (shape, nullable || shape.takes_null()),
            };
        }
        (&Shape::Any, true)
    }

    /// The one of `branches` that `value` can be meant for. With a choice, nothing is touched.
    fn branch<'s>(&'s self, branches: &'s [Shape], value: &Value, source: Source) -> &'s Shape {
        let shapes = || branches.iter().map(|branch| self.resolve(branch).0);
        let is_text = value.is_string() && shapes().any(|shape| matches!(shape, Shape::Text));
        let mut fitting = shapes().filter(|shape| {
            let parsed = value.as_str().filter(|_| !is_text).and_then(|it| shape.parse(it, source));
            shape.could_hold(parsed.as_ref().unwrap_or(value))
        });
        fitting.next().filter(|_| fitting.next().is_none()).unwrap_or(&Shape::Any)
    }

    fn visit(&self, shape: &Shape, value: &mut Value, source: Source, depth: usize) {
        let shape = match self.resolve(shape).0 {
            Shape::Either(branches) => self.branch(branches, value, source),
            shape => shape,
        };
        if let Some(parsed) =
            value.as_str().filter(|_| depth < MAX_DEPTH).and_then(|text| shape.parse(text, source))
        {
            *value = parsed;
        }
        match (shape, &mut *value) {
            (Shape::Integer, Value::Number(number)) if number.is_f64() => {
                if let Some(whole) =
                    number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < EXACT_INTEGERS)
                {
                    *value = (whole as i64).into();
                }
            }
            (Shape::List(item), Value::Array(items)) => {
                items.iter_mut().for_each(|value| self.visit(item, value, source, depth + 1));
            }
            (Shape::Object { fields, others, .. }, Value::Object(members)) => {
                self.visit_object(fields, others, members, source, depth + 1);
            }
            _ => {}
        }
    }

    fn visit_object(
        &self,
        fields: &[Field],
        others: &Shape,
        members: &mut Map<String, Value>,
        source: Source,
        depth: usize,
    ) {
        members.retain(|name, value| {
            let field = fields.iter().find(|field| field.name == *name);
            let means_absent = value.is_null()
                && field.is_some_and(|field| !field.required && !self.resolve(&field.shape).1);
            self.visit(field.map_or(others, |field| &field.shape), value, source, depth);
            !means_absent
        });
        for field in fields.iter().filter(|_| depth < MAX_DEPTH) {
            if let Some(mut default) =
                field.fill.as_ref().filter(|_| !members.contains_key(&field.name)).cloned()
            {
                self.visit(&field.shape, &mut default, Source::Json, depth);
                members.insert(field.name.clone(), default);
            }
        }
    }
}

impl Shape {
    fn of(schema: &Value) -> Self {
        if let Some(reference) = schema["$ref"].as_str() {
            return Self::Reference(reference.into());
        }
        match (schema["type"].as_str(), schema["anyOf"].as_array().map(Vec::as_slice)) {
            (Some("null"), _) => Self::Null,
            (Some("string"), _) => Self::Text,
            (Some("integer"), _) => Self::Integer,
            (Some("number"), _) => Self::Number,
            (Some("boolean"), _) => Self::Boolean,
            (Some("array"), _) if schema.get("prefixItems").is_none() => {
                Self::List(Box::new(Self::of(&schema["items"])))
            }
            (Some("object"), _) => {
                let is_required = |name: &str| {
                    schema["required"].as_array().is_some_and(|all| all.iter().any(|n| n == name))
                };
                let fields =
                    schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
                        Field {
                            name: name.clone(),
                            required: is_required(name),
                            fill: field.get(keyword::FILL).cloned(),
                            shape: Self::of(field),
                        }
                    });
                let has_patterns = schema.get("patternProperties").is_some();
                let others = if has_patterns {
                    Self::Any
                } else {
                    Self::of(&schema["additionalProperties"])
                };
                let is_closed = !has_patterns && schema["additionalProperties"] == false;
                Self::Object { fields: fields.collect(), others: Box::new(others), is_closed }
            }
            (None, Some([inner, null])) if null["type"] == "null" => {
                Self::Nullable(Box::new(Self::of(inner)))
            }
            (None, Some(branches)) => Self::Either(branches.iter().map(Self::of).collect()),
            _ => Self::Any,
        }
    }

    fn takes_null(&self) -> bool {
        match self {
            Self::Either(branches) => branches.iter().any(Self::takes_null),
            _ => matches!(self, Self::Null | Self::Nullable(_) | Self::Any),
        }
    }

    /// Whether `value` is of this shape's JSON type, with the members that it needs and allows.
    fn could_hold(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Object { fields, is_closed, .. }, Value::Object(members)) => {
                let is_known = |name: &String| fields.iter().any(|field| field.name == *name);
                fields.iter().all(|field| !field.required || members.contains_key(&field.name))
                    && (!is_closed || members.keys().all(is_known))
            }
            (Self::Any | Self::Either(_), _)
            | (Self::Text, Value::String(_))
            | (Self::Integer | Self::Number, Value::Number(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::List(_), Value::Array(_)) => true,
            _ => false,
        }
    }

    /// The value that `text` stands for, where this shape could not be text.
    fn parse(&self, text: &str, source: Source) -> Option<Value> {
        let json = || serde_json::from_str::<Value>(text).ok();
        match (self, source) {
            (Self::Object { .. }, _) => json().filter(Value::is_object),
            (Self::List(_), _) => json().filter(Value::is_array),
            (Self::Integer | Self::Number, Source::Text) => json().filter(Value::is_number),
            (Self::Boolean, Source::Text) => match text {
                "true" | "1" => Some(true.into()),
                "false" | "0" => Some(false.into()),
                _ => None,
            },
            _ => None,
        }
    }
}
