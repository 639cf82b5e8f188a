//! Strings and numbers.

use std::collections::HashSet;

use jsonschema::Validator;
use serde_json::{Number, Value, json};

use super::{
    catalog::MAX_ITEMS,
    convert::{Converter, Direction},
    types::{Kind, STRING, Type},
};
use crate::{
    openapi::{Bound, Node, Range, Shape},
    schema,
};

/// The formats whose short type takes every value that they do.
pub const FORMATS: [(&str, &str); 3] =
    [("uuid", "uuid"), ("date", "date"), ("date-time", "timestamp")];
/// Those whose short type, if there is one, would refuse `mailto:` or `Name <address>`.
const HINTS: [(&str, &str); 4] =
    [("uri", "A URI."), ("url", "A URL."), ("email", "An email address."), ("byte", "Base64.")];

impl<'a> Converter<'a> {
    pub fn text(&mut self, shape: &Shape<'a>) -> Type {
        if self.direction == Direction::Reply {
            return STRING.into();
        }
        let mut seen = HashSet::new();
        let values = shape.values().iter().filter(|it| !it.is_array() && !it.is_object());
        let values = Vec::from_iter(values.map(as_text).filter(|value| seen.insert(value.clone())));
        if !values.is_empty() {
            return Kind::Enum(values).into();
        }
        let (format, pattern) = (shape.format(), self.pattern(shape));
        let short = FORMATS.iter().find(|(name, _)| Some(*name) == format && pattern.is_none());
        // Many a `date-time` has an example with no zone, which the API then takes.
        let example = shape.find(|part| part.example.as_ref()?.as_text());
        if let Some((name, word)) = short
            && example.is_none_or(|example| fits("format", name, example))
        {
            return Kind::Word(word).into();
        }
        let hint =
            HINTS.iter().find(|(name, _)| Some(*name) == format).map(|(_, hint)| hint.to_string());
        let hint = hint.or_else(|| short.and(example).map(|example| format!("Such as {example}.")));
        let hint = hint
            .filter(|_| shape.description().is_none() || short.is_some() || format == Some("byte"));
        let length = self.range(shape.range(|part| part.length));
        Type { description: hint, ..Kind::Text { length, pattern }.into() }
    }

    fn pattern(&mut self, shape: &Shape<'a>) -> Option<String> {
        let (pattern, place) = shape.find(|part| part.pattern.as_ref())?;
        // `/^a$/` is a JavaScript literal, and as a pattern it would refuse everything.
        let compiled = self.patterns.entry(pattern).or_insert_with(|| {
            validator("pattern", pattern).filter(|_| !pattern.starts_with("/^"))
        });
        let sample = shape.find(|part| {
            part.example
                .as_ref()
                .and_then(Node::as_text)
                .or_else(|| part.default.as_ref()?.as_str())
        });
        let fault = match (compiled, sample.filter(|it| !it.is_empty())) {
            (None, _) => "toolcast cannot run this pattern",
            (Some(it), Some(sample)) if !it.is_valid(&sample.into()) => {
                "this pattern refuses its own example or default"
            }
            _ => return (!pattern.is_empty()).then(|| pattern.clone()),
        };
        self.warn(*place, format!("{fault}, so it is left to the API"));
        None
    }

    /// A length's bounds, without those that say nothing or that no value could meet.
    pub fn range(&self, Range { min, max }: Range) -> Range {
        let max = max.filter(|max| *max < i32::MAX as u64);
        let min = min.filter(|min| (1..=max.unwrap_or(MAX_ITEMS)).contains(min));
        if self.direction == Direction::Reply { Range::default() } else { Range { min, max } }
    }

    pub fn number(&self, shape: &Shape, whole: bool) -> Kind {
        if self.direction == Direction::Reply {
            return Kind::Number { whole, min: None, max: None, values: Vec::new() };
        }
        let mut seen = HashSet::new();
        let values = shape.values().iter().filter_map(|value| as_number(value, whole));
        let values = Vec::from_iter(values.filter(|value| seen.insert(value.clone())));
        let limit = |bound: Option<&Bound>, step: i128| match bound? {
            _ if !values.is_empty() => None,
            bound if whole => whole_limit(bound, step),
            bound => Some(bound.value.clone()),
        };
        let min = limit(shape.find(|part| part.minimum.as_ref()), 1);
        let max = limit(shape.find(|part| part.maximum.as_ref()), -1);
        // Only a `min` of 0 or more gives an integer its 64th bit.
        let is_unsigned = whole && values.is_empty() && shape.format() == Some("uint64");
        let min = min.or_else(|| {
            (is_unsigned || values.iter().any(|it| it.is_u64() && !it.is_i64())).then(|| 0.into())
        });
        let is_ordered =
            max.is_none() || min.as_ref().map(Number::as_f64) <= max.as_ref().map(Number::as_f64);
        Kind::Number { whole, min, max: max.filter(|_| is_ordered), values }
    }
}

/// The nearest whole number within a bound. `step` points to its inside.
fn whole_limit(Bound { value, exclusive }: &Bound, step: i128) -> Option<Number> {
    let limit = match (value.as_i128(), value.as_f64()?) {
        (Some(exact), _) => exact + if *exclusive { step } else { 0 },
        (_, near) if near.abs() > 9e15 => return None,
        (_, near) if near.fract() == 0.0 => near as i128 + if *exclusive { step } else { 0 },
        (_, near) => (if step > 0 { near.ceil() } else { near.floor() }) as i128,
    };
    i64::try_from(limit).ok().filter(|it| ![i64::MIN, i64::MAX].contains(it)).map(Number::from)
}

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A number, even if it was written in quotes, or as `5.0` for an integer.
pub fn as_number(value: &Value, whole: bool) -> Option<Number> {
    let number: Number = as_text(value).parse().ok()?;
    match number.as_f64()? {
        _ if !whole || !number.is_f64() => Some(number),
        near => (near.fract() == 0.0 && near.abs() < 9e15).then(|| Number::from(near as i64)),
    }
}

/// Whether `text` passes a `pattern` or a `format`.
pub fn fits(keyword: &str, value: &str, text: &str) -> bool {
    validator(keyword, value).is_some_and(|validator| validator.is_valid(&text.into()))
}

fn validator(keyword: &str, value: &str) -> Option<Validator> {
    schema::validator(&json!({ keyword: value })).ok()
}
