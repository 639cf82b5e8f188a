//! Validation errors in words from which a model can correct its call. Values are never echoed.

use jsonschema::{
    ValidationError, Validator,
    error::{TypeKind, ValidationErrorKind as Kind},
    paths::{Location, LocationSegment},
};
use serde::Serialize;
use serde_json::Value;
use toolcast_manifest::RuntimeCode;

use super::normalise::Shapes;
use crate::Error;

const MAX_FAULTS: usize = 20;
const MAX_NAME: usize = 80;
/// The validator gathers every error before it yields one, which takes a gigabyte for a 4 MiB
/// list of wrong items. Arguments with more values than this are refused without the details.
const MAX_VALUES: usize = 100_000;

#[derive(Serialize)]
struct Fault {
    /// A path such as `items[0].url`; empty for the arguments as a whole.
    field: String,
    problem: String,
}

pub fn explain(validator: &Validator, shapes: &Shapes, value: &Value) -> Error {
    if count_values(value) > MAX_VALUES {
        return invalid_field(
            "",
            "does not fit the schema, and holds too many values to say where",
        );
    }
    let mut faults: Vec<Fault> = Vec::new();
    for fault in validator.iter_errors(value).flat_map(|error| faults_of(&error, shapes)) {
        // A second complaint about one value only repeats the first in other words.
        if faults.iter().all(|earlier| earlier.field != fault.field) {
            faults.push(fault);
        }
        if faults.len() == MAX_FAULTS {
            break;
        }
    }
    error(&faults)
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}

/// The error for one field that fails a check made after validation.
pub fn invalid_field(field: &str, problem: &str) -> Error {
    error(&[Fault { field: field.into(), problem: problem.into() }])
}

fn error(faults: &[Fault]) -> Error {
    let sentences = faults.iter().map(|Fault { field, problem }| match field.as_str() {
        "" => format!("The input {problem}."),
        _ => format!("`{field}` {problem}."),
    });
    Error::of(RuntimeCode::InvalidArguments, sentences.collect::<Vec<_>>().join(" "))
        .with("fields", faults)
}

fn faults_of(error: &ValidationError, shapes: &Shapes) -> Vec<Fault> {
    let at = error.instance_path();
    let member = |name: &str, problem: String| Fault { field: path(&at.join(name)), problem };
    match error.kind() {
        Kind::Required { property } => {
            vec![member(property.as_str().unwrap_or_default(), "is required".into())]
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let problem = match shapes.fields_at(at.segments().map(|step| step.to_string()))[..] {
                [] => "is not a field; there are none".into(),
                ref known => format!("is not a field; the fields are {}", known.join(", ")),
            };
            unexpected.iter().take(MAX_FAULTS).map(|name| member(name, problem.clone())).collect()
        }
        Kind::PropertyNames { error } => {
            vec![member(
                error.instance().as_str().unwrap_or_default(),
                format!("is not a valid key: it {}", problem(error)),
            )]
        }
        // What matters is why the value does not fit the nearest branch of its own JSON type.
        Kind::AnyOf { context } => {
            let is_other_type = |error: &ValidationError| {
                matches!(error.kind(), Kind::Type { .. }) && error.instance_path() == at
            };
            let nearest = context.iter().filter(|errors| !errors.iter().any(is_other_type));
            if let Some(errors) = nearest.min_by_key(|errors| errors.len()) {
                return errors.iter().take(MAX_FAULTS).flat_map(|e| faults_of(e, shapes)).collect();
            }
            let mut types = Vec::new();
            for problem in context.iter().flatten().filter(|it| is_other_type(it)).map(problem) {
                let name = problem.trim_start_matches("must be ").to_owned();
                types.extend((name != "null" && !types.contains(&name)).then_some(name));
            }
            vec![Fault { field: path(at), problem: format!("must be {}", types.join(" or ")) }]
        }
        _ => vec![Fault { field: path(at), problem: problem(error) }],
    }
}

fn problem(error: &ValidationError) -> String {
    match error.kind() {
        Kind::Type { kind: TypeKind::Single(expected) } => match expected.to_string().as_str() {
            "null" => "must be null".into(),
            name @ ("array" | "integer" | "object") => format!("must be an {name}"),
            name => format!("must be a {name}"),
        },
        Kind::Enum { options } => format!("must be one of {options}"),
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::MinLength { limit: 1 }
        | Kind::MinItems { limit: 1 }
        | Kind::MinProperties { limit: 1 } => "must not be empty".into(),
        Kind::MinLength { limit } => format!("must have at least {limit} characters"),
        Kind::MaxLength { limit } => format!("must have at most {limit} characters"),
        Kind::MinItems { limit } | Kind::MinProperties { limit } => {
            format!("must have at least {limit} entries")
        }
        Kind::MaxItems { limit } | Kind::MaxProperties { limit } => {
            format!("must have at most {limit} entries")
        }
        Kind::Pattern { pattern } => format!("must match {pattern}"),
        Kind::Format { format } if format == "uri" => {
            "must be a full URL, with spaces and non-ASCII percent-encoded".into()
        }
        Kind::Format { format } => format!("must be a valid {format}"),
        Kind::Custom { message, .. } => message.clone(),
        _ => format!("does not fit: {}", error.masked()),
    }
}

fn path(location: &Location) -> String {
    let mut path = String::new();
    for step in location.segments() {
        match step {
            LocationSegment::Index(index) => path += &format!("[{index}]"),
            LocationSegment::Property(name) => {
                path += if path.is_empty() { "" } else { "." };
                path += &name[..name.floor_char_boundary(MAX_NAME)];
            }
        }
    }
    path
}
