//! Shortened JSON is JSON, fits its room, holds nothing new, and says so if anything is missing.

#[expect(dead_code, reason = "it also marks a page of rows")]
#[path = "../../runtime/src/upstream/cut.rs"]
mod subject;

use serde_json::{Value, value::RawValue};

/// The last value that is kept may become `null`, which can be longer than the room left for it.
const SLACK: usize = 4;

pub fn seeds() -> Vec<Vec<u8>> {
    let text = r#"é\n\u00e9\ud83d\ude00 "#.repeat(30);
    let rows = [r#"{"id":1,"tags":["a","b"],"total":1.50,"note":null}"#; 12].join(",");
    crate::lines(&format!(
        r#"{{"items":[{rows}],"next":"{text}","count":12}}
[{{"a\"b":{{"c":"{text}"}}}}, true]
[[[[[[[[[[[[[[[[[[[[[[[[[[12345678901234567890]]]]]]]]]]]]]]]]]]]]]]]]]]"#
    ))
}

pub fn check(input: &[u8]) -> bool {
    let Ok(json) = serde_json::from_slice::<&RawValue>(input) else { return false };
    let size = json.get().len();
    for room in [2, size / 4, size / 2, size - 1, size] {
        let (kept, cuts) = subject::shorten(json, room).unwrap();
        assert!(kept.get().len() <= room + SLACK, "{kept} is over {room} bytes");
        assert!(size > room || (kept.get() == json.get() && cuts.is_empty()));
        assert!(cuts.iter().all(|cut| cut.kept <= cut.total));
        // A value holds neither half a surrogate pair nor two members of one name.
        let Ok(whole) = json.get().parse::<Value>() else { continue };
        let kept: Value = kept.get().parse().unwrap();
        assert!(kept == whole || !cuts.is_empty(), "{kept} lacks something");
        assert!(starts(&kept, &whole) || has_duplicates(json, &whole), "{kept} has something new");
    }
    true
}

fn starts(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Null, _) => true,
        (Value::String(part), Value::String(whole)) => whole.starts_with(part),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() <= whole.len() && part.iter().zip(whole).all(|(a, b)| starts(a, b))
        }
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(name, a)| whole.get(name).is_some_and(|b| starts(a, b)))
        }
        _ => part == whole,
    }
}

fn has_duplicates(json: &RawValue, value: &Value) -> bool {
    json.get().matches(':').count() != value.to_string().matches(':').count()
}
