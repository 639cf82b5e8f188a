//! The `{{placeholders}}` of a mock's answer.

use serde_json::Value;
use toolcast_runtime::{Timestamp, Uuid};

use crate::rig::payload::Payload;

/// The most that the placeholders of one answer may come to.
pub const MAX_BYTES: usize = 2 << 20;

pub struct Facts<'a> {
    pub request: &'a Payload,
    pub json: &'a Value,
    pub run: Uuid,
    pub resource: &'a str,
    pub call: u64,
    pub step: usize,
    pub now: Timestamp,
}

impl Facts<'_> {
    /// What is filled in is never read again as a template.
    pub fn fill(&self, mut rest: &str, room: &mut usize) -> Result<String, String> {
        let mut output = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            // In `{{{name}}`, the first brace is text.
            let inner = after.trim_start_matches('{');
            let (name, tail) = inner.split_once("}}").ok_or("a `{{` is never closed")?;
            let name = name.trim();
            let value = self.value(name).ok_or_else(|| format!("`{name}` is not a placeholder"))?;
            *room = room.checked_sub(value.len()).ok_or("the placeholders come to over 2 MiB")?;
            output.extend([before, &after[..after.len() - inner.len()], &value]);
            rest = tail;
        }
        Ok(output + rest)
    }

    /// Nothing if the name is unknown, and empty text if this request lacks what it names.
    fn value(&self, name: &str) -> Option<String> {
        let request = self.request;
        Some(match name {
            "request.method" => request.method.clone(),
            "request.path" => request.path_or_root().into(),
            "request.query" => request.query.clone(),
            "request.body" => String::from_utf8_lossy(&request.body).into(),
            "run.id" => self.run.to_string(),
            "resource.name" => self.resource.into(),
            "step" => self.step.to_string(),
            "call" => self.call.to_string(),
            "received_at" => self.now.to_string(),
            _ => match name.strip_prefix("request.")?.split_once('.')? {
                (_, "") => return None,
                ("header", name) => request.header(name),
                ("query", name) => url::form_urlencoded::parse(request.query.as_bytes())
                    .find_map(|(key, value)| (key == name).then(|| value.into())),
                ("json", path) => self.field(path),
                _ => return None,
            }
            .unwrap_or_default(),
        })
    }

    fn field(&self, path: &str) -> Option<String> {
        let value = path.split('.').try_fold(self.json, |value, key| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(key),
        })?;
        Some(value.as_str().map_or_else(|| value.to_string(), String::from))
    }
}
