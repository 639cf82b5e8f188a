//! What a scalar without quotes stands for.

use serde_json::{Number, Value};

/// The null, boolean or number that `text` spells, if it is not just text.
pub fn meaning(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ => number(text).map(Value::Number),
    }
}

/// One with a leading zero, or that JSON cannot hold, may well be an id. It stays text.
fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        _ => (10, unsigned),
    };
    if !digits.chars().all(|c| c.is_digit(radix) || c == '_') {
        return Number::from_f64(text.parse().ok()?);
    }
    if radix == 10 && digits.len() > 1 && digits.starts_with('0') {
        return None;
    }
    let size = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Number::from_i128(if text.starts_with('-') { -size } else { size })
}
