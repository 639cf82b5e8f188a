//! The manifest as the templates see it: grouped by product, and with nothing private.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value;
use toolcast_manifest::{
    self as manifest, Duration, Effect, ErrorCode, Manifest, Meter, PublicUrl, REVISIONS, Scope,
    ServerInfo, TASKS_EXTENSION, TaskSupport, Template,
};

use super::{
    capabilities::{self, Authentication},
    example,
    fields::Table,
    placeholder,
};

#[derive(Serialize)]
pub struct Reference<'m> {
    server: &'m ServerInfo,
    public_url: &'static str,
    endpoint: String,
    capabilities_path: String,
    request_id_header: String,
    revisions: &'static [&'static str],
    authentication: Authentication<'m>,
    /// Present if any tool can run as a task.
    tasks_extension: Option<&'static str>,
    streams: bool,
    completes: bool,
    has_tools: bool,
    products: Vec<Product<'m>>,
    scopes: &'m [Scope],
    meters: &'m [Meter],
    resources: Vec<Resource<'m>>,
    prompts: Vec<Operation<'m>>,
    aliases: Vec<Alias>,
    errors: &'m [ErrorCode],
}

impl<'m> Reference<'m> {
    pub fn of(manifest: &'m Manifest) -> Self {
        let Manifest { server, tools, resources, prompts, .. } = manifest;
        Self {
            server,
            public_url: PublicUrl::PLACEHOLDER,
            endpoint: placeholder().endpoint(),
            capabilities_path: capabilities::path(server),
            request_id_header: server.request_id_header(),
            revisions: &REVISIONS,
            authentication: Authentication::of(manifest),
            tasks_extension: manifest.has_tasks().then_some(TASKS_EXTENSION),
            streams: server.list_changes || tools.iter().any(|tool| tool.progress),
            completes: manifest.has_completions(),
            has_tools: !tools.is_empty(),
            products: products(manifest),
            scopes: &manifest.scopes,
            meters: &manifest.meters,
            resources: resources.iter().map(Resource::of).collect(),
            prompts: prompts.iter().map(|prompt| Operation::of(&prompt.operation)).collect(),
            aliases: aliases(manifest),
            errors: &manifest.errors,
        }
    }
}

#[derive(Serialize)]
struct Product<'m> {
    #[serde(flatten)]
    public: capabilities::Product<'m>,
    /// Those that any of its operations needs.
    scopes: BTreeSet<&'m String>,
    jobs: Option<Jobs<'m>>,
    tools: Vec<Tool<'m>>,
}

#[derive(Serialize)]
struct Jobs<'m> {
    get: &'m str,
    cancel: Option<&'m str>,
    ttl: Duration,
    poll: Duration,
}

fn products(manifest: &Manifest) -> Vec<Product<'_>> {
    let mut tools: HashMap<&str, Vec<Tool>> = HashMap::new();
    let mut results = FirstResults::new();
    for tool in &manifest.tools {
        tools.entry(&tool.operation.product).or_default().push(Tool::of(tool, &mut results));
    }

    let mut scopes: HashMap<&str, BTreeSet<&String>> = HashMap::new();
    for operation in manifest.operations() {
        scopes.entry(&operation.product).or_default().extend(&operation.scopes);
    }

    Vec::from_iter(manifest.products.iter().map(|product| Product {
        public: capabilities::Product::of(product),
        scopes: scopes.remove(product.name.as_str()).unwrap_or_default(),
        jobs: product.jobs.as_ref().map(|jobs| Jobs {
            get: &jobs.get,
            cancel: jobs.cancel.as_deref(),
            ttl: jobs.ttl,
            poll: jobs.poll,
        }),
        tools: tools.remove(product.name.as_str()).unwrap_or_default(),
    }))
}

#[derive(Serialize)]
struct Operation<'m> {
    name: &'m str,
    title: Option<&'m str>,
    description: &'m str,
    scopes: &'m [String],
    people_only: bool,
    input: Table,
}

impl<'m> Operation<'m> {
    fn of(operation: &'m manifest::Operation) -> Self {
        Self {
            name: &operation.name,
            title: operation.title.as_deref(),
            description: &operation.description,
            scopes: &operation.scopes,
            people_only: operation.people_only,
            input: Table::of(&operation.input_schema),
        }
    }
}

#[derive(Serialize)]
struct Tool<'m> {
    #[serde(flatten)]
    operation: Operation<'m>,
    effect: Effect,
    idempotent: bool,
    open_world: bool,
    confirms: bool,
    progress: bool,
    cost: &'m str,
    meters: &'m [String],
    task: TaskSupport,
    timeout: Duration,
    /// Its result's fields, unless an earlier tool shows them.
    result: Option<Table>,
    /// The earlier tool whose result is the same.
    result_as: Option<&'m str>,
    example: String,
}

/// The first tool to answer with each schema.
type FirstResults<'m> = HashMap<&'m Value, &'m str>;

impl<'m> Tool<'m> {
    fn of(tool: &'m manifest::Tool, results: &mut FirstResults<'m>) -> Self {
        let operation = &tool.operation;
        let schema = operation.output_schema.as_deref();
        let first = schema.map(|schema| *results.entry(schema).or_insert(&operation.name));
        let result_as = first.filter(|first| *first != operation.name);
        Self {
            operation: Operation::of(operation),
            effect: tool.effect,
            idempotent: tool.idempotent,
            open_world: tool.open_world,
            confirms: tool.confirm.is_some(),
            progress: tool.progress,
            cost: &tool.cost,
            meters: &tool.meters,
            task: tool.task,
            timeout: operation.timeout,
            result: schema.filter(|_| result_as.is_none()).map(Table::of),
            result_as,
            example: example::call(operation),
        }
    }
}

#[derive(Serialize)]
struct Resource<'m> {
    #[serde(flatten)]
    operation: Operation<'m>,
    uri: &'m Template,
    mime_type: Option<&'m str>,
    tool: Option<&'m str>,
    result: Option<Table>,
}

impl<'m> Resource<'m> {
    fn of(resource: &'m manifest::Resource) -> Self {
        let schema = resource.operation.output_schema.as_deref();
        Self {
            operation: Operation::of(&resource.operation),
            uri: &resource.uri,
            mime_type: resource.mime_type.as_deref(),
            tool: resource.tool.as_deref(),
            result: schema.filter(|_| resource.tool.is_none()).map(Table::of),
        }
    }
}

#[derive(Serialize)]
struct Alias {
    former: String,
    current: String,
}

/// Former prefixes, then the former tool names that no such prefix explains.
fn aliases(manifest: &Manifest) -> Vec<Alias> {
    let mut aliases = Vec::new();
    let mut inherited = HashMap::new();
    for product in &manifest.products {
        inherited.insert(&product.name, product.aliases.len());
        aliases.extend(product.aliases.iter().map(|former| Alias {
            former: format!("{former}*"),
            current: format!("{}*", product.prefix),
        }));
    }
    for manifest::Tool { operation, aliases: names, .. } in &manifest.tools {
        // A tool lists its product's former names before its own.
        let own = names.iter().skip(inherited[&operation.product]);
        aliases.extend(
            own.map(|former| Alias { former: former.clone(), current: operation.name.clone() }),
        );
    }
    aliases
}
