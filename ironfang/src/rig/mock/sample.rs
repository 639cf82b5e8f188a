//! A value that fits a schema.

use serde_json::{Value, json};
use toolcast_codegen::openapi::{Api, JsonType, SchemaId, Shape};

const MAX_DEPTH: usize = 16;
/// Roughly how many bytes a sample may come to, however often its schemas share one another.
const BUDGET: usize = 64 << 10;

pub struct Sampler<'a> {
    api: &'a Api,
    uses_examples: bool,
    budget: usize,
    /// The schemas being built, so that one that holds itself is not entered again.
    within: Vec<Vec<SchemaId>>,
}

impl<'a> Sampler<'a> {
    pub fn new(api: &'a Api, uses_examples: bool) -> Self {
        Self { api, uses_examples, budget: BUDGET, within: Vec::new() }
    }

    pub fn value(&mut self, schemas: &[SchemaId]) -> Value {
        self.enter(schemas).unwrap_or_default()
    }

    fn enter(&mut self, schemas: &[SchemaId]) -> Option<Value> {
        if self.within.len() == MAX_DEPTH || self.within.iter().any(|it| it == schemas) {
            return None;
        }
        self.budget = self.budget.checked_sub(16)?;
        let choices = self.api.shape(schemas).choices(self.api);
        let variants = choices.iter().filter_map(|choice| {
            choice.variants.iter().find(|it| !self.api.shape(&[**it]).is_null())
        });
        let shape = self.api.shape(&Vec::from_iter(schemas.iter().chain(variants).copied()));
        let example =
            shape.find(|it| it.example.as_ref()?.to_json()).filter(|_| self.uses_examples);
        let given = example.or_else(|| shape.find(|it| it.default.clone()));
        if let Some(value) = given.or_else(|| shape.values().first().cloned()) {
            self.budget = self.budget.saturating_sub(value.to_string().len());
            return Some(value);
        }
        self.within.push(schemas.to_vec());
        let value = self.build(&shape);
        self.within.pop();
        Some(value)
    }

    fn build(&mut self, shape: &Shape) -> Value {
        let properties = shape.properties();
        match shape.types().into_iter().find(|it| *it != JsonType::Null) {
            Some(JsonType::Boolean) => true.into(),
            Some(JsonType::Integer | JsonType::Number) => number(shape),
            Some(JsonType::String) => text(shape).into(),
            Some(JsonType::Array) => {
                let range = shape.range(|it| it.count);
                let count = range.min.unwrap_or(1).clamp(1, 100).min(range.max.unwrap_or(u64::MAX));
                (0..count).filter_map(|_| self.enter(&shape.items())).collect()
            }
            None if properties.is_empty() => Value::Null,
            _ => Value::from_iter(properties.into_iter().filter_map(|(name, schemas)| {
                if self.api.shape(&schemas).any(|it| it.write_only) {
                    return None;
                }
                let value = self.enter(&schemas)?;
                self.budget = self.budget.saturating_sub(name.len());
                Some((name, value))
            })),
        }
    }
}

/// Zero if the bounds allow it, and otherwise the nearest whole number that they do.
fn number(shape: &Shape) -> Value {
    let low = shape
        .find(|it| it.minimum.as_ref())
        .and_then(|it| Some((it.value.as_f64()?, it.exclusive)));
    let high = shape
        .find(|it| it.maximum.as_ref())
        .and_then(|it| Some((it.value.as_f64()?, it.exclusive)));
    let least =
        low.map_or(f64::MIN, |(at, is_open)| if is_open { at.floor() + 1.0 } else { at.ceil() });
    let most =
        high.map_or(f64::MAX, |(at, is_open)| if is_open { at.ceil() - 1.0 } else { at.floor() });
    match (low, high) {
        (Some((low, _)), Some((high, _))) if least > most => json!(low.midpoint(high)),
        _ => json!(least.max(0.0).min(most) as i64),
    }
}

fn text(shape: &Shape) -> String {
    match shape.format() {
        Some("date-time") => "2000-01-01T00:00:00Z".into(),
        Some("date") => "2000-01-01".into(),
        Some("uuid") => "00000000-0000-4000-8000-000000000000".into(),
        Some("email") => "user@example.com".into(),
        Some("uri" | "url") => "https://example.com/".into(),
        _ => {
            let range = shape.range(|it| it.length);
            let length = range.min.unwrap_or(0).clamp(6, 256).min(range.max.unwrap_or(u64::MAX));
            "string".chars().cycle().take(length as usize).collect()
        }
    }
}
