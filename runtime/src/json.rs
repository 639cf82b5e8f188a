//! A result as JSON text.

use serde::{Deserialize, Serialize, Serializer, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::Result;

// With that feature a `Value`'s numbers serialise as objects that only serde_json understands.
const _: () = assert!(
    size_of::<serde_json::Number>() <= 16,
    "toolcast does not work with serde_json's `arbitrary_precision` feature"
);

/// Valid JSON on one line. Making a `RawValue` would read all of it again.
#[derive(Debug, Deserialize)]
#[serde(from = "Box<RawValue>")]
pub struct Json(String);

impl Json {
    /// sonic-rs escapes strings with SIMD. It cannot write a `RawValue`, so `value` holds none.
    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self(sonic_rs::to_string(value)?))
    }

    /// `text` without its line breaks and indentation, if it is JSON. No digit changes.
    pub fn on_one_line(text: &str) -> Option<Self> {
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        let text = text.trim_ascii();
        // A JSON string cannot hold a raw line break, so every one is between tokens.
        Some(Self(match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            Some(_) => text.split(['\n', '\r']).map(str::trim_ascii).collect(),
            None => text.into(),
        }))
    }

    /// The same text as serde takes it, at the cost of reading it again.
    pub fn raw(&self) -> &RawValue {
        serde_json::from_str(&self.0).expect("it is valid JSON")
    }

    pub fn get(&self) -> &str {
        &self.0
    }

    pub fn is_object(&self) -> bool {
        self.0.starts_with('{')
    }

    /// Appends this text as a JSON string.
    pub fn quote_into(&self, buffer: &mut Vec<u8>) {
        sonic_rs::to_writer(buffer, &self.0).expect("any text is a JSON string");
    }
}

impl From<Box<RawValue>> for Json {
    fn from(raw: Box<RawValue>) -> Self {
        Self(Box::<str>::from(raw).into())
    }
}

impl From<&serde_json::Value> for Json {
    fn from(value: &serde_json::Value) -> Self {
        Self(value.to_string())
    }
}

impl From<Json> for String {
    fn from(json: Json) -> Self {
        json.0
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.raw().serialize(serializer)
    }
}
