//! The compiled form of a catalog: what the compiler writes and the runtime reads.
//!
//! It also owns the few small grammars that both sides must read alike: [`Template`],
//! [`Sentence`], [`Duration`] and [`PublicUrl`].

mod binding;
mod duration;
mod errors;
mod interaction;
pub mod keyword;
mod operation;
mod public_url;
mod sentence;
mod template;

use serde::{Deserialize, Serialize};

pub use binding::{
    Binding, Body, Carrier, Claim, Content, Credential, Encoding, Method, NextPage, Parameter,
    Source, Style, Upstream,
};
pub use duration::Duration;
pub use errors::{ErrorCode, RuntimeCode};
pub use interaction::{Ask, AskKind, JobStates, Jobs, TaskSupport};
pub use operation::{Effect, Handler, Operation, Prompt, Resource, Search, Tool};
pub use public_url::PublicUrl;
pub use sentence::Sentence;
pub use template::{Part, Template};

/// The protocol revisions that the runtime speaks, newest first.
pub const REVISIONS: [&str; 4] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"];

/// The id of the protocol extension that carries tasks on 2026-07-28.
pub const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// Everything that a server offers. Lists keep the catalog's order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Who the server is.
    pub server: ServerInfo,
    /// The scopes that a token may hold.
    pub scopes: Vec<Scope>,
    /// The units in which usage is counted.
    pub meters: Vec<Meter>,
    /// The error codes that a caller can meet: the catalog's, then the runtime's.
    pub errors: Vec<ErrorCode>,
    /// The groups that tools, resources and prompts belong to.
    pub products: Vec<Product>,
    /// The tools.
    pub tools: Vec<Tool>,
    /// The resources and resource templates.
    pub resources: Vec<Resource>,
    /// The prompts.
    pub prompts: Vec<Prompt>,
}

impl Manifest {
    /// The product with this name.
    pub fn product(&self, name: &str) -> Option<&Product> {
        self.products.iter().find(|product| product.name == name)
    }

    /// The operations of every tool, then every resource, then every prompt.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        let tools = self.tools.iter().map(|tool| &tool.operation);
        let resources = self.resources.iter().map(|resource| &resource.operation);
        tools.chain(resources).chain(self.prompts.iter().map(|prompt| &prompt.operation))
    }

    /// The scopes that a first connection asks for.
    pub fn first_scopes(&self) -> impl Iterator<Item = &str> {
        self.scopes.iter().filter(|scope| scope.first).map(|scope| scope.name.as_str())
    }

    /// Whether `tools/list` shows `tool`. In search mode it shows only the search tools, which come first.
    pub fn lists(&self, tool: &Tool) -> bool {
        tool.is_search() || !self.tools.first().is_some_and(Tool::is_search)
    }

    /// Whether any tool can run as a task.
    pub fn has_tasks(&self) -> bool {
        self.tools.iter().any(|tool| tool.task != TaskSupport::Forbidden)
    }

    /// Whether any prompt or resource template has an argument to complete.
    pub fn has_completions(&self) -> bool {
        let prompts = self.prompts.iter().map(|prompt| &prompt.operation);
        prompts.chain(self.resources.iter().map(|resource| &resource.operation)).any(|operation| {
            operation.completes || operation.fields().any(|(_, field)| field.get("enum").is_some())
        })
    }
}

/// The server's identity and settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerInfo {
    /// The brand: lower-case letters, digits and hyphens.
    pub name: String,
    /// The name people see.
    pub title: String,
    /// The server's version.
    pub version: String,
    /// One line, within the registry's limit.
    pub description: String,
    /// A paragraph that opens the documents.
    pub about: Option<String>,
    /// What a model reads when it connects.
    pub instructions: String,
    /// The product's home page.
    pub website: Option<String>,
    /// The name in the MCP registry.
    pub registry_name: String,
    /// Items per page of a list.
    pub page_size: usize,
    /// Whether clients may listen for list changes.
    pub list_changes: bool,
    /// Whether lists hold only what the caller's token may use, in place of everything.
    pub lists_granted_only: bool,
}

impl ServerInfo {
    /// The response header that carries the request id, such as `X-Shop-Request-ID`.
    pub fn request_id_header(&self) -> String {
        let (initial, rest) = self.name.split_at_checked(1).unwrap_or_default();
        format!("X-{}{rest}-Request-ID", initial.to_uppercase())
    }
}

/// A permission that a token may hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The OAuth scope token.
    pub name: String,
    /// What it allows, in plain words.
    pub description: String,
    /// What a person must hold in their organisation to grant it.
    pub permission: Option<String>,
    /// Whether a first connection asks for it.
    pub first: bool,
}

/// A unit of usage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meter {
    /// The meter's id.
    pub name: String,
    /// What one unit is called.
    pub unit: String,
    /// What counts on it.
    pub description: String,
}

/// A group of tools, resources and prompts with one trait and one upstream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Product {
    /// Its key in the catalog.
    pub name: String,
    /// The name people see.
    pub title: String,
    /// What it covers.
    pub description: Option<String>,
    /// Its status in the product table.
    pub support: String,
    /// Whether it is part of the server itself, with no row in the product table.
    pub core: bool,
    /// What its tool names start with, separator included. May be empty.
    pub prefix: String,
    /// Former prefixes, separator included.
    pub aliases: Vec<String>,
    /// Where its HTTP bindings go.
    pub upstream: Option<Upstream>,
    /// How its jobs appear as tasks.
    pub jobs: Option<Jobs>,
    /// What its handlers and jobs may ask a client.
    pub asks: Vec<Ask>,
}

/// A discovery document as a server holds it, with [`PublicUrl::PLACEHOLDER`] for its URL.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The path it is served at, from the leading slash.
    pub route: String,
    /// Its `Content-Type`.
    pub media_type: String,
    /// Its text.
    pub text: String,
}

impl Document {
    /// A document to serve at `route`.
    pub fn new(route: &str, media_type: &str, text: &str) -> Self {
        Self { route: route.into(), media_type: media_type.into(), text: text.into() }
    }
}

/// Gives a type with `FromStr` and `Display` the conversions that serde's `try_from` and `into` use.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    };
}
pub(crate) use serde_as_text;
