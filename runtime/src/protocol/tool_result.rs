//! A tool's result, failed or not, in a revision's shape.

use serde::Serialize;
use serde_json::{Value, value::RawValue};
use toolcast_manifest::{Handler, Operation};

use super::{Reply, Revision, blocks, reply};
use crate::{Call, Error, Result, json::Json, product::Output};

pub enum ToolResult {
    /// JSON, which is sent both as text and as structured content.
    Json {
        json: Json,
        wrapped: bool,
    },
    Blocks(Vec<Value>),
    Failure(Json),
}

impl ToolResult {
    pub fn new(outcome: Result<Output>, operation: &Operation, revision: Revision) -> Self {
        match outcome {
            Ok(Output::Json(json)) => {
                // A declared output is wrapped by its schema, so that every value it admits is wrapped alike.
                // A binding may answer with an object of its own in its place.
                let is_object = || match &operation.output_schema {
                    Some(schema) if !matches!(operation.handler, Handler::Http(_)) => {
                        schema["type"] == "object"
                    }
                    _ => json.is_object(),
                };
                Self::Json { wrapped: revision.wraps_results() && !is_object(), json }
            }
            Ok(Output::Content(content)) => Self::Blocks(
                content
                    .into_iter()
                    .map(|block| blocks::block(block, revision, &operation.name))
                    .collect(),
            ),
            Ok(Output::Messages(_)) => {
                Self::failure(&Error::internal("a tool answered with messages"))
            }
            Err(error) => Self::failure(&error),
        }
    }

    pub fn failure(error: &Error) -> Self {
        Self::Failure(Json::from(&error.to_json()))
    }

    pub fn reply(&self, id: &RawValue, call: &Call) -> Reply {
        self.reply_with(id, call.revision.frame(&call.loaded, "complete", ()))
    }

    /// The reply whose result also has the members of the object `beside`.
    pub fn reply_with(&self, id: &RawValue, beside: impl Serialize) -> Reply {
        Reply::written(id, |message| self.write(message, beside))
    }

    /// The result as a member of another.
    pub fn nested(&self, call: &Call) -> Box<RawValue> {
        let mut json = Vec::new();
        self.write(&mut json, call.revision.frame(&call.loaded, "complete", ()));
        serde_json::from_slice(&json).expect("a result is JSON")
    }

    /// Serde has no way to take JSON text as it is without reading it again.
    fn write(&self, buffer: &mut Vec<u8>, beside: impl Serialize) {
        reply::write_open_object(buffer, beside);
        buffer.extend(br#""content":"#);
        let (json, before, after) = match self {
            Self::Json { json, wrapped: false } => (json, "", "}"),
            Self::Json { json, wrapped: true } => (json, r#"{"result":"#, "}}"),
            Self::Failure(json) => (json, "", r#","isError":true}"#),
            Self::Blocks(blocks) => {
                reply::write(buffer, blocks);
                return buffer.push(b'}');
            }
        };
        buffer.extend(br#"[{"type":"text","text":"#);
        json.quote_into(buffer);
        for part in [r#"}],"structuredContent":"#, before, json.get(), after] {
            buffer.extend(part.as_bytes());
        }
    }
}
