//! `.well-known/<name>-mcp.json`: everything that the server offers, for programs.
//!
//! The manifest also holds upstreams, bindings and enforced schemas, which are private. Its
//! products and operations are therefore copied field by field, never serialised whole.

use serde::Serialize;
use serde_json::Value;
use toolcast_manifest::{
    self as manifest, ErrorCode, Manifest, Meter, PublicUrl, REVISIONS, Scope, ServerInfo,
    TASKS_EXTENSION, TaskSupport, Template,
};

use super::{placeholder, url};

/// The document's path under `site/`.
pub fn path(server: &ServerInfo) -> String {
    format!(".well-known/{}-mcp.json", server.name)
}

#[derive(Serialize)]
pub struct Capabilities<'m> {
    schema: String,
    mcp_endpoint: String,
    anonymous_execution: bool,
    server: Server<'m>,
    transport: &'static str,
    protocol_revisions: &'static [&'static str],
    extensions: Vec<&'static str>,
    authentication: Authentication<'m>,
    products: Vec<Product<'m>>,
    scopes: &'m [Scope],
    meters: &'m [Meter],
    tools: Vec<Tool<'m>>,
    resources: Vec<Resource<'m>>,
    prompts: Vec<Prompt<'m>>,
    errors: &'m [ErrorCode],
}

impl<'m> Capabilities<'m> {
    pub fn of(manifest: &'m Manifest) -> Self {
        Self {
            schema: format!("{}/mcp-capabilities/v1", manifest.server.name),
            mcp_endpoint: placeholder().endpoint(),
            anonymous_execution: false,
            server: Server::of(&manifest.server),
            transport: "streamable-http",
            protocol_revisions: &REVISIONS,
            extensions: Vec::from_iter(manifest.has_tasks().then_some(TASKS_EXTENSION)),
            authentication: Authentication::of(manifest),
            products: manifest.products.iter().map(Product::of).collect(),
            scopes: &manifest.scopes,
            meters: &manifest.meters,
            tools: manifest.tools.iter().map(Tool::of).collect(),
            resources: manifest.resources.iter().map(Resource::of).collect(),
            prompts: manifest.prompts.iter().map(Prompt::of).collect(),
            errors: &manifest.errors,
        }
    }
}

/// How a client gets in. The reference says the same in words.
#[derive(Serialize)]
pub struct Authentication<'m> {
    r#type: &'static str,
    bearer_methods: [&'static str; 1],
    resource: String,
    resource_metadata: String,
    authorization_server: &'static str,
    first_connection_scopes: Vec<&'m str>,
    lists_granted_only: bool,
}

impl<'m> Authentication<'m> {
    pub fn of(manifest: &'m Manifest) -> Self {
        Self {
            r#type: "oauth2",
            bearer_methods: ["header"],
            resource: placeholder().endpoint(),
            resource_metadata: placeholder().resource_metadata(),
            authorization_server: PublicUrl::PLACEHOLDER,
            first_connection_scopes: manifest.first_scopes().collect(),
            lists_granted_only: manifest.server.lists_granted_only,
        }
    }
}

#[derive(Serialize)]
struct Server<'m> {
    name: &'m str,
    title: &'m str,
    version: &'m str,
    description: &'m str,
    registry_name: &'m str,
    website: Option<&'m str>,
    documentation: String,
    request_id_header: String,
}

impl<'m> Server<'m> {
    fn of(server: &'m ServerInfo) -> Self {
        Self {
            name: &server.name,
            title: &server.title,
            version: &server.version,
            description: &server.description,
            registry_name: &server.registry_name,
            website: server.website.as_deref(),
            documentation: url("docs/mcp.md"),
            request_id_header: server.request_id_header(),
        }
    }
}

/// What may be published of a product.
#[derive(Serialize)]
pub struct Product<'m> {
    name: &'m str,
    title: &'m str,
    description: Option<&'m str>,
    support: &'m str,
    core: bool,
    prefix: &'m str,
    aliases: &'m [String],
}

impl<'m> Product<'m> {
    pub fn of(product: &'m manifest::Product) -> Self {
        Self {
            name: &product.name,
            title: &product.title,
            description: product.description.as_deref(),
            support: &product.support,
            core: product.core,
            prefix: &product.prefix,
            aliases: &product.aliases,
        }
    }
}

#[derive(Serialize)]
struct Operation<'m> {
    product: &'m str,
    title: Option<&'m str>,
    description: &'m str,
    scopes: &'m [String],
    people_only: bool,
    input_schema: &'m Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<&'m Value>,
}

impl<'m> Operation<'m> {
    fn of(operation: &'m manifest::Operation) -> Self {
        Self {
            product: &operation.product,
            title: operation.title.as_deref(),
            description: &operation.description,
            scopes: &operation.scopes,
            people_only: operation.people_only,
            input_schema: &operation.input_schema,
            output_schema: operation.output_schema.as_deref(),
        }
    }
}

#[derive(Serialize)]
struct Tool<'m> {
    name: &'m str,
    #[serde(flatten)]
    operation: Operation<'m>,
    annotations: Value,
    risk: &'static str,
    cost: &'m str,
    meters: &'m [String],
    task_support: TaskSupport,
    /// The protocol has three levels of support, so the catalog's fourth is a flag.
    task_only: bool,
}

impl<'m> Tool<'m> {
    fn of(tool: &'m manifest::Tool) -> Self {
        let task_only = tool.task == TaskSupport::Only;
        Self {
            name: &tool.operation.name,
            operation: Operation::of(&tool.operation),
            annotations: tool.hints(),
            risk: tool.risk(),
            cost: &tool.cost,
            meters: &tool.meters,
            task_support: if task_only { TaskSupport::Required } else { tool.task },
            task_only,
        }
    }
}

/// Known by its URI alone, since its name may also be a tool's.
#[derive(Serialize)]
struct Resource<'m> {
    uri: &'m Template,
    mime_type: Option<&'m str>,
    tool: Option<&'m str>,
    #[serde(flatten)]
    operation: Operation<'m>,
}

impl<'m> Resource<'m> {
    fn of(resource: &'m manifest::Resource) -> Self {
        Self {
            uri: &resource.uri,
            mime_type: resource.mime_type.as_deref(),
            tool: resource.tool.as_deref(),
            operation: Operation::of(&resource.operation),
        }
    }
}

#[derive(Serialize)]
struct Prompt<'m> {
    name: &'m str,
    #[serde(flatten)]
    operation: Operation<'m>,
}

impl<'m> Prompt<'m> {
    fn of(prompt: &'m manifest::Prompt) -> Self {
        Self { name: &prompt.operation.name, operation: Operation::of(&prompt.operation) }
    }
}
