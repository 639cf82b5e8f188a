//! The edits of a `payload_mutation`.

use ironfang_generated::types::{Mutation, MutationOp as Op};
use serde_json::{Value, json};

use crate::{
    evidence::canonical,
    rig::{ingress::MAX_BODY_BYTES, word},
};

const MAX_VALUE_BYTES: usize = 4096;
const NOT_JSON: &str = "the body is not JSON";
const NO_PLACE: &str = "the body has nothing at that path";

pub fn check(steps: &[Mutation]) -> Result<(), String> {
    for (step, number) in steps.iter().zip(1..) {
        let fields: &[&str] = match step.op {
            Op::Set => &["path", "value"],
            Op::Remove => &["path"],
            Op::Replace => &["find", "replace"],
            Op::Truncate => &["bytes"],
        };
        let given = json!(step);
        let is_exact = given.as_object().is_some_and(|given| {
            given.len() == fields.len() + 1 && fields.iter().all(|it| given.contains_key(*it))
        });
        let why = if !is_exact {
            format!("`{}` takes exactly `{}`", word(step.op), fields.join("` and `"))
        } else if step.path.as_ref().is_some_and(|it| !it.is_empty() && !it.starts_with('/')) {
            "`path` must be empty or start with `/`".into()
        } else if given["value"].to_string().len() > MAX_VALUE_BYTES {
            format!("`value` is over {MAX_VALUE_BYTES} bytes")
        } else {
            continue;
        };
        return Err(format!("Mutation {number}: {why}."));
    }
    Ok(())
}

/// Makes each edit in turn, and says which could not be made.
pub fn apply(steps: &[Mutation], body: &mut Vec<u8>) -> Vec<String> {
    let mut skipped = Vec::new();
    for (step, number) in steps.iter().zip(1..) {
        match edited(step, body) {
            Ok(edited) => *body = edited,
            Err(why) => skipped.push(format!("Mutation {number}: {why}.")),
        }
    }
    skipped
}

fn edited(step: &Mutation, body: &[u8]) -> Result<Vec<u8>, &'static str> {
    let [path, find, replacement] =
        [&step.path, &step.find, &step.replace].map(|text| text.as_deref().unwrap_or_default());
    match step.op {
        Op::Truncate => match step.bytes.unwrap_or_default() as usize {
            bytes if bytes < body.len() => Ok(body[..bytes].to_vec()),
            _ => Err("the body is no longer than that"),
        },
        Op::Replace => replaced(body, find.as_bytes(), replacement.as_bytes()),
        Op::Remove if path.is_empty() => Ok(Vec::new()),
        Op::Set if path.is_empty() => canonical(&step.value).map_err(|_| NOT_JSON),
        Op::Set | Op::Remove => {
            let mut json = serde_json::from_slice(body).map_err(|_| NOT_JSON)?;
            let value = (step.op == Op::Set).then(|| json!(step.value));
            edit(&mut json, path, value).ok_or(NO_PLACE)?;
            canonical(&json).map_err(|_| NOT_JSON)
        }
    }
}

/// Sets what `path` points to, or removes it if there is no `value`.
fn edit(json: &mut Value, path: &str, value: Option<Value>) -> Option<()> {
    let (parent, last) = path.rsplit_once('/')?;
    let key = last.replace("~1", "/").replace("~0", "~");
    match (json.pointer_mut(parent)?, value) {
        (Value::Object(fields), Some(value)) => _ = fields.insert(key, value),
        (Value::Object(fields), None) => _ = fields.remove(&key)?,
        (Value::Array(items), Some(value)) if key == "-" => items.push(value),
        (Value::Array(items), Some(value)) => *items.get_mut(key.parse::<usize>().ok()?)? = value,
        (Value::Array(items), None) => {
            items.remove(key.parse().ok().filter(|index| *index < items.len())?);
        }
        _ => return None,
    }
    Some(())
}

fn replaced(mut rest: &[u8], find: &[u8], replacement: &[u8]) -> Result<Vec<u8>, &'static str> {
    let (mut output, length) = (Vec::new(), rest.len());
    while let Some(at) = rest.windows(find.len().max(1)).position(|window| window == find) {
        output.extend([&rest[..at], replacement].concat());
        rest = &rest[at + find.len()..];
        if output.len() + rest.len() > 2 * MAX_BODY_BYTES {
            return Err("the result would be too large");
        }
    }
    if rest.len() == length {
        return Err("the body does not hold that text");
    }
    Ok([&output, rest].concat())
}
