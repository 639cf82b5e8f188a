//! The conditions beyond JSON Schema, which make sure that valid arguments fit their Rust types.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use jsonschema::{Keyword, ValidationError, paths::Location};
use serde::Deserialize;
use serde_json::{Map, Value};
use toolcast_manifest::{Duration, keyword::Rule};

struct Rules(Vec<Rule>);

pub fn compile<'a>(
    _schema: &'a Map<String, Value>,
    rules: &'a Value,
    _path: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    let rules =
        Vec::deserialize(rules).map_err(|error| ValidationError::schema(error.to_string()))?;
    Ok(Box::new(Rules(rules)))
}

impl<'i> Keyword<'i> for Rules {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        let broken: Vec<String> =
            self.0.iter().filter(|rule| !holds(rule, value)).map(describe).collect();
        if broken.is_empty() { Ok(()) } else { Err(ValidationError::custom(broken.join(", and "))) }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        self.0.iter().all(|rule| holds(rule, value))
    }
}

/// A value of the wrong JSON type passes here, since `type` reports it.
fn holds(rule: &Rule, value: &Value) -> bool {
    let given = |names: &[String]| names.iter().filter(|name| value.get(name).is_some()).count();
    match (rule, value) {
        (Rule::Signed, Value::Number(number)) => number.is_i64(),
        (Rule::Unsigned, Value::Number(number)) => number.is_u64(),
        (Rule::Url, Value::String(text)) => {
            url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        }
        (Rule::Base64, Value::String(text)) => decode_base64(text).is_some(),
        (Rule::Date, Value::String(text)) => text.parse::<jiff::civil::Date>().is_ok(),
        (Rule::Timestamp, Value::String(text)) => text.parse::<jiff::Timestamp>().is_ok(),
        (Rule::Duration(min, max), Value::String(text)) => {
            text.parse::<Duration>().is_ok_and(|d| (*min..=*max).contains(&d))
        }
        (Rule::ExactlyOne(names), Value::Object(_)) => given(names) == 1,
        (Rule::AtMostOne(names), Value::Object(_)) => given(names) <= 1,
        _ => true,
    }
}

/// Reads base64 as tools write it: in either alphabet, wrapped or not, padded or not.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let signs = text.trim_end_matches(['=', '\r', '\n', ' ']).bytes();
    let standard = signs.filter(|sign| !sign.is_ascii_whitespace()).map(|sign| match sign {
        b'-' => b'+',
        b'_' => b'/',
        _ => sign,
    });
    STANDARD_NO_PAD.decode(Vec::from_iter(standard)).ok()
}

fn describe(rule: &Rule) -> String {
    match rule {
        Rule::Signed | Rule::Unsigned => "must be a whole number within 64 bits".into(),
        Rule::Url => "must be an http or https URL".into(),
        Rule::Base64 => "must be base64".into(),
        Rule::Date => "must be a date such as 2027-01-31".into(),
        Rule::Timestamp => "must be a time such as 2027-01-31T09:30:00Z".into(),
        Rule::Duration(min, max) => {
            format!("must be a duration from {min} to {max}, in ms, s, m, h or d")
        }
        Rule::ExactlyOne(names) => format!("must have exactly one of `{}`", names.join("`, `")),
        Rule::AtMostOne(names) => format!("may have at most one of `{}`", names.join("`, `")),
    }
}
