//! The answers that depend only on the catalog. Each is serialised once, when it is first asked for.

use std::sync::OnceLock;

use bytes::Bytes;
use serde_json::{Map, Value, json, value::RawValue};
use toolcast_manifest::{Manifest, Operation, Prompt, REVISIONS, Resource, TaskSupport, Tool};

use super::{Reply, Request, Revision, RpcError, mirror::Param, reply};
use crate::loaded::Loaded;

/// How long a client may keep what only a new catalog can change.
const TTL_MS: u64 = 300_000;

#[derive(Clone, Copy)]
pub enum List {
    Tools,
    Resources,
    Templates,
    Prompts,
}

pub struct Listings {
    pub offer: Offer,
    /// The `_meta` of a result.
    pub result_meta: Box<RawValue>,
    /// Each tool's mirrored arguments, in the manifest's order.
    pub mirrored: Vec<Vec<Param>>,
    /// By revision.
    introductions: [OnceLock<Bytes>; 4],
    /// By revision, then list.
    pages: [[OnceLock<Vec<Bytes>>; 4]; 4],
}

/// The optional parts of the protocol that a catalog declares.
pub struct Offer {
    pub resources: bool,
    pub prompts: bool,
    pub completions: bool,
    pub tasks: bool,
    pub task_cancel: bool,
    pub list_changes: bool,
}

impl Offer {
    pub fn covers(&self, method: &str) -> bool {
        match method.split_once('/').unwrap_or_default().0 {
            "resources" => self.resources,
            "prompts" => self.prompts,
            "completion" => self.completions,
            "tasks" => self.tasks,
            "subscriptions" => self.list_changes,
            _ => true,
        }
    }

    /// How long a client may keep a list or a static resource.
    pub fn ttl_ms(&self) -> u64 {
        if self.list_changes { 0 } else { TTL_MS }
    }
}

impl Listings {
    pub fn new(manifest: &Manifest) -> Self {
        let meta = json!({ "io.modelcontextprotocol/serverInfo": identity(manifest) });
        Self {
            offer: Offer {
                resources: !manifest.resources.is_empty(),
                prompts: !manifest.prompts.is_empty(),
                completions: manifest.has_completions(),
                tasks: manifest.has_tasks(),
                task_cancel: manifest
                    .products
                    .iter()
                    .flat_map(|product| &product.jobs)
                    .any(|jobs| jobs.cancel.is_some()),
                list_changes: manifest.server.list_changes,
            },
            result_meta: serde_json::value::to_raw_value(&meta).unwrap_or_default(),
            mirrored: manifest
                .tools
                .iter()
                .map(|tool| Param::all_in(&tool.operation.input_schema, ""))
                .collect(),
            introductions: Default::default(),
            pages: Default::default(),
        }
    }
}

/// The answer to `initialize` or `server/discover`.
pub fn introduction(request: &Request) -> Reply {
    let (loaded, revision) = (request.exchange.loaded, request.revision);
    let end = loaded.listings.introductions[revision as usize].get_or_init(|| {
        let server = &loaded.manifest().server;
        let mut result = if revision.is_modern() {
            json!({ "supportedVersions": REVISIONS })
        } else {
            let mut info = identity(loaded.manifest());
            info["title"] = json!(server.title);
            json!({ "protocolVersion": revision.as_str(), "serverInfo": info })
        };
        result["capabilities"] = revision.capabilities(&loaded.listings.offer);
        result["instructions"] = json!(server.instructions);
        serialise(loaded, revision, result)
    });
    Reply::shared(request.id, end)
}

/// One page of a list. A cursor is a page's number.
pub fn page(list: List, request: &Request) -> Result<Reply, RpcError> {
    let pages = pages(request.exchange.loaded, request.revision, list);
    let number = request.params.cursor.as_deref().map_or(Some(0), |cursor| cursor.parse().ok());
    let end = number.and_then(|number: usize| pages.get(number));
    end.map(|end| Reply::shared(request.id, end))
        .ok_or_else(|| RpcError::invalid_params("Invalid cursor"))
}

pub fn pages(loaded: &Loaded, revision: Revision, list: List) -> &[Bytes] {
    loaded.listings.pages[revision as usize][list as usize].get_or_init(|| {
        let manifest = loaded.manifest();
        let resources = |templates: bool| {
            let wanted = manifest
                .resources
                .iter()
                .filter(|it| it.uri.variables().next().is_some() == templates);
            wanted
                .map(|it| resource(manifest, it, if templates { "uriTemplate" } else { "uri" }))
                .collect()
        };
        let (key, items): (_, Vec<Value>) = match list {
            List::Tools => {
                ("tools", manifest.tools.iter().map(|it| tool(manifest, it, revision)).collect())
            }
            List::Resources => ("resources", resources(false)),
            List::Templates => ("resourceTemplates", resources(true)),
            List::Prompts => {
                ("prompts", manifest.prompts.iter().map(|it| prompt(manifest, it)).collect())
            }
        };
        let size = manifest.server.page_size.max(1);
        let count = items.len().div_ceil(size).max(1);
        let mut items = items.into_iter();
        Vec::from_iter((1..=count).map(|next| {
            let mut page = json!({});
            page[key] = items.by_ref().take(size).collect();
            if next < count {
                page["nextCursor"] = next.to_string().into();
            }
            serialise(loaded, revision, page)
        }))
    })
}

fn serialise(loaded: &Loaded, revision: Revision, result: Value) -> Bytes {
    let result = revision.cacheable(result, loaded.listings.offer.ttl_ms(), "public");
    reply::end(revision.frame(loaded, "complete", result)).into()
}

fn identity(manifest: &Manifest) -> Value {
    json!({ "name": manifest.server.name, "version": manifest.server.version })
}

/// The members that every listed item has. `more` joins its namespaced `_meta`.
fn item(manifest: &Manifest, operation: &Operation, more: Vec<(&str, Value)>) -> Value {
    let mut item = json!({ "name": operation.name });
    if let Some(title) = &operation.title {
        item["title"] = json!(title);
    }
    item["description"] = json!(operation.description);
    let facts = [("scopes", json!(operation.scopes)), ("product", json!(operation.product))]
        .into_iter()
        .chain(more);
    item["_meta"] =
        facts.map(|(key, value)| (format!("{}/{key}", manifest.server.name), value)).collect();
    item
}

fn tool(manifest: &Manifest, tool: &Tool, revision: Revision) -> Value {
    let usage = json!({ "meters": tool.meters, "cost": tool.cost });
    let mut item =
        item(manifest, &tool.operation, vec![("usage", usage), ("risk", json!(tool.risk()))]);
    item["inputSchema"] = tool.operation.input_schema.clone();
    let jobs = manifest.product(&tool.operation.product).and_then(|product| product.jobs.as_ref());
    let has_two_results =
        tool.task != TaskSupport::Forbidden && jobs.is_some_and(|jobs| jobs.result.is_some());
    if let Some(schema) = tool.operation.output_schema.as_ref().filter(|_| !has_two_results) {
        item["outputSchema"] = output_schema(schema, revision);
    }
    item["annotations"] = tool.hints();
    if let Some(support) = revision.task_support(tool.task) {
        item["execution"] = json!({ "taskSupport": support });
    }
    item
}

/// Clients validate an error's structured content too, so the schema admits the error shape.
fn output_schema(success: &Value, revision: Revision) -> Value {
    let mut success = success.clone();
    // References start at the root, so what they point to must stay there.
    let at_root = ["$schema", "$defs", "definitions"].into_iter();
    let mut root: Map<String, Value> = at_root
        .filter_map(|key| Some((key.into(), success.as_object_mut()?.shift_remove(key)?)))
        .collect();
    if success["type"] != "object" && revision.wraps_results() {
        success = json!({ "type": "object", "properties": { "result": success }, "required": ["result"] });
    }
    if success["type"] == "object" {
        root.insert("type".into(), "object".into());
    }
    let failure = json!({
        "type": "object",
        "properties": { "error": { "type": "string" }, "message": { "type": "string" }, "retryable": { "type": "boolean" } },
        "required": ["error", "message", "retryable"],
    });
    root.insert("anyOf".into(), json!([success, failure]));
    root.into()
}

fn resource(manifest: &Manifest, resource: &Resource, uri_key: &str) -> Value {
    let mut item = item(manifest, &resource.operation, Vec::new());
    item[uri_key] = json!(resource.uri);
    if let Some(mime_type) = &resource.mime_type {
        item["mimeType"] = json!(mime_type);
    }
    item
}

fn prompt(manifest: &Manifest, Prompt { operation }: &Prompt) -> Value {
    let mut item = item(manifest, operation, Vec::new());
    item["arguments"] = Value::from_iter(operation.fields().map(|(name, schema)| {
        let mut argument = json!({ "name": name, "required": operation.requires(name) });
        if let Some(description) = schema.get("description") {
            argument["description"] = description.clone();
        }
        argument
    }));
    item
}
