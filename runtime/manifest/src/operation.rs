//! Tools, resources and prompts: three faces of one operation.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Binding, Duration, Sentence, TaskSupport, Template};

/// What tools, resources and prompts share, and all that the call path needs of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// The name on the wire.
    pub name: String,
    /// The name of its product.
    pub product: String,
    /// A short name for people.
    pub title: Option<String>,
    /// What it does, for a model.
    pub description: String,
    /// The scopes that a caller needs, all of them.
    pub scopes: Vec<String>,
    /// Whether it is hidden from, and refused to, a client that acts for itself.
    pub people_only: bool,
    /// The published JSON Schema of its arguments.
    pub input_schema: Arc<Value>,
    /// The stricter schema that is enforced, if it differs. See [`keyword`](crate::keyword).
    pub checked_schema: Option<Arc<Value>>,
    /// The JSON Schema of a successful result.
    pub output_schema: Option<Arc<Value>>,
    /// What answers it.
    pub handler: Handler,
    /// How long it may run.
    pub timeout: Duration,
    /// Whether a typed handler completes its arguments.
    pub completes: bool,
}

impl Operation {
    /// The top-level input fields, each with its published schema.
    pub fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.input_schema["properties"].as_object().into_iter().flatten()
    }

    /// Whether a caller must give this top-level field.
    pub fn requires(&self, field: &str) -> bool {
        self.input_schema["required"].as_array().is_some_and(|all| all.iter().any(|f| f == field))
    }
}

/// What answers an operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handler {
    /// The product trait's method of this name.
    Typed(String),
    /// A request to the product's upstream.
    Http(Box<Binding>),
    /// A static resource's text.
    Text(String),
    /// A static resource's bytes, in base64.
    Base64(String),
    /// A prompt of one user message.
    Sentence(Sentence),
    /// One of search mode's own tools.
    Search(Search),
}

/// A tool that search mode lists in place of the catalog's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    /// Finds tools.
    Find,
    /// Shows one in full.
    Describe,
    /// Runs one that has this effect.
    Call(Effect),
}

impl Search {
    /// Its name on the wire.
    pub fn tool_name(self) -> &'static str {
        match self {
            Self::Find => "search_tools",
            Self::Describe => "describe_tool",
            Self::Call(Effect::Read) => "call_read_tool",
            Self::Call(Effect::Write) => "call_write_tool",
            Self::Call(Effect::Destroy) => "call_destructive_tool",
        }
    }
}

impl Handler {
    /// The name of the method that completes the arguments of the typed handler `method`.
    pub fn completer(method: &str) -> String {
        format!("{}_complete", method.trim_start_matches("r#"))
    }
}

/// A tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// Its name, schemas and handler.
    #[serde(flatten)]
    pub operation: Operation,
    /// Other names that call it, never listed.
    pub aliases: Vec<String>,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether a repeat changes nothing more.
    pub idempotent: bool,
    /// Whether it reaches the public Internet.
    pub open_world: bool,
    /// The meters it counts on.
    pub meters: Vec<String>,
    /// What a call counts, in words.
    pub cost: String,
    /// Whether it runs as a task.
    pub task: TaskSupport,
    /// What to ask the person before it runs.
    pub confirm: Option<Sentence>,
    /// Whether it reports progress.
    pub progress: bool,
}

impl Tool {
    /// The `cost` of a tool that names none and has no meter.
    pub const NO_COST: &str = "Nothing is counted.";

    /// Whether it is one of search mode's own tools.
    pub fn is_search(&self) -> bool {
        matches!(self.operation.handler, Handler::Search(_))
    }

    /// The four behaviour hints, under their protocol names.
    pub fn hints(&self) -> Value {
        serde_json::json!({
            "readOnlyHint": self.effect == Effect::Read,
            "destructiveHint": self.effect == Effect::Destroy,
            "idempotentHint": self.idempotent,
            "openWorldHint": self.open_world,
        })
    }

    /// `low`, `medium` or `high`: how much care a client should take before a call.
    pub fn risk(&self) -> &'static str {
        match self.effect {
            Effect::Read => "low",
            Effect::Write => "medium",
            Effect::Destroy => "high",
        }
    }
}

/// What a tool does to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Changes nothing.
    Read,
    /// Adds or changes something.
    Write,
    /// Removes or abandons something.
    Destroy,
}

/// A resource, or a resource template if its URI has variables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    /// Its name, schemas and handler.
    #[serde(flatten)]
    pub operation: Operation,
    /// Its URI.
    pub uri: Template,
    /// Other URIs that read it, never listed.
    pub aliases: Vec<Template>,
    /// The media type of its contents, if it is always the same.
    pub mime_type: Option<String>,
    /// The tool whose answer it is, if any.
    pub tool: Option<String>,
}

/// A prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// Its name, arguments and handler.
    #[serde(flatten)]
    pub operation: Operation,
}
