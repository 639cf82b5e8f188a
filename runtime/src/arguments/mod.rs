//! Normalising and validating arguments, once, for every kind of handler.

mod explain;
mod normalise;
mod rules;

use std::sync::{Arc, OnceLock};

use jsonschema::Validator;
use serde_json::Value;
use toolcast_manifest::keyword;

pub use explain::invalid_field;
pub use rules::decode_base64;

use crate::{Error, Result};

/// Where arguments came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Json,
    /// A URI or a prompt, where even numbers and booleans arrive as text.
    Text,
}

/// Enforces one schema. It is compiled on first use, so a large catalog starts at once.
pub struct Checker {
    schema: Arc<Value>,
    compiled: OnceLock<Result<(normalise::Shapes, Validator), String>>,
}

impl Checker {
    pub fn new(schema: Arc<Value>) -> Self {
        Self { schema, compiled: OnceLock::new() }
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.schema["properties"].get(name).is_some()
    }

    /// `value` with defaults filled in and slips put right, or an error that names each bad field.
    pub fn accept(&self, mut value: Value, source: Source) -> Result<Value> {
        let (shapes, validator) = self.compiled()?;
        shapes.normalise(&mut value, source);
        if validator.is_valid(&value) {
            Ok(value)
        } else {
            Err(explain::explain(validator, shapes, &value))
        }
    }

    /// Whether `value` fits as it is.
    pub fn admits(&self, value: &Value) -> bool {
        self.compiled().is_ok_and(|(_, validator)| validator.is_valid(value))
    }

    fn compiled(&self) -> Result<&(normalise::Shapes, Validator)> {
        let compiled = self.compiled.get_or_init(|| {
            let options = jsonschema::options().with_keyword(keyword::RULES, rules::compile);
            let validator = toolcast_schema::compile(options, &self.schema);
            let validator = validator.map_err(|error| error.to_string())?;
            Ok((normalise::Shapes::of(&self.schema), validator))
        });
        compiled.as_ref().map_err(|error| Error::internal(error.clone()))
    }
}
