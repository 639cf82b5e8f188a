//! How a JSON Schema is compiled. The compiler and the runtime share this, so a schema that would
//! fail in a server fails in its build, and a program holds one copy of the validator's code.

use jsonschema::{PatternOptions, ValidationError, ValidationOptions, Validator};
use serde_json::Value;

/// A validator that checks formats, and matches patterns in linear time.
///
/// `options` is [`jsonschema::options`], with any keywords of the caller's own.
pub fn compile(
    options: ValidationOptions,
    schema: &Value,
) -> Result<Validator, ValidationError<'static>> {
    options
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::regex())
        .build(schema)
}
