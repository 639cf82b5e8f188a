//! The answers that depend only on the catalog. Each is serialised once, when it is first asked for.

use std::{collections::BTreeMap, sync::OnceLock};

use bytes::Bytes;
use serde::Serialize;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};
use toolcast_manifest::{Manifest, REVISIONS, Resource};

use super::{Reply, Request, Revision, RpcError, describe, mirror::Param, reply};
use crate::{Caller, loaded::Loaded};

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
    lists: [[OnceLock<Listed>; 4]; 4],
    /// Whether what a list holds depends on the caller.
    is_personal: bool,
}

/// One list in one revision.
pub struct Listed {
    /// Each item, after its position among the manifest's tools, resources or prompts.
    pub items: Vec<(usize, Box<RawValue>)>,
    /// The pages of a caller who sees every item.
    pages: OnceLock<Vec<Bytes>>,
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
            result_meta: to_raw_value(&meta).unwrap_or_default(),
            mirrored: manifest
                .tools
                .iter()
                .map(|tool| Param::all_in(&tool.operation.input_schema, &[]))
                .collect(),
            introductions: Default::default(),
            lists: Default::default(),
            is_personal: manifest.server.lists_granted_only
                || manifest.operations().any(|operation| operation.people_only),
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
        serialise(loaded, revision, "public", result)
    });
    Reply::shared(request.id, end)
}

/// One page of a list. A cursor is a page's number.
pub fn page(list: List, request: &Request) -> Result<Reply, RpcError> {
    let (loaded, revision) = (request.exchange.loaded, request.revision);
    let (listed, size) =
        (listed(loaded, revision, list), loaded.manifest().server.page_size.max(1));
    let page = |items: &[&RawValue], number: usize| {
        let shown = items.chunks(size).nth(number).or((number == 0).then_some(&[]))?;
        let next_cursor = (items.len() > (number + 1) * size).then(|| (number + 1).to_string());
        let scope = if loaded.listings.is_personal { "private" } else { "public" };
        Some(serialise(
            loaded,
            revision,
            scope,
            Page { items: BTreeMap::from([(list.key(), shown)]), next_cursor },
        ))
    };
    let is_shown = |index| {
        !loaded.listings.is_personal
            || list.shows(index, loaded.manifest(), request.exchange.caller)
    };
    let shown =
        || listed.items.iter().filter(|(index, _)| is_shown(*index)).map(|(_, item)| &**item);
    let number = request.params.cursor.as_deref().map_or(Some(0), |cursor| cursor.parse().ok());
    let end = number.and_then(|number: usize| {
        if loaded.listings.is_personal && shown().count() < listed.items.len() {
            return page(&shown().collect::<Vec<_>>(), number);
        }
        let all_pages = || {
            let items: Vec<_> = shown().collect();
            (0..).map_while(|number| page(&items, number)).collect()
        };
        listed.pages.get_or_init(all_pages).get(number).cloned()
    });
    end.map(|end| Reply::shared(request.id, &end))
        .ok_or_else(|| RpcError::invalid_params("Invalid cursor"))
}

#[derive(Serialize)]
struct Page<'a> {
    #[serde(flatten)]
    items: BTreeMap<&'static str, &'a [&'a RawValue]>,
    #[serde(rename = "nextCursor", skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

pub fn listed(loaded: &Loaded, revision: Revision, list: List) -> &Listed {
    loaded.listings.lists[revision as usize][list as usize].get_or_init(|| {
        let manifest = loaded.manifest();
        let resources = |templates: bool| {
            let item = |it: &Resource| {
                describe::resource(manifest, it, if templates { "uriTemplate" } else { "uri" })
            };
            manifest
                .resources
                .iter()
                .map(|it| (it.uri.variables().next().is_some() == templates).then(|| item(it)))
                .collect()
        };
        let items: Vec<Option<Value>> = match list {
            List::Tools => manifest
                .tools
                .iter()
                .map(|it| manifest.lists(it).then(|| describe::tool(manifest, it, revision)))
                .collect(),
            List::Resources => resources(false),
            List::Templates => resources(true),
            List::Prompts => {
                manifest.prompts.iter().map(|it| Some(describe::prompt(manifest, it))).collect()
            }
        };
        let items = items
            .into_iter()
            .enumerate()
            .filter_map(|(index, item)| Some((index, to_raw_value(&item?).ok()?)));
        Listed { items: items.collect(), pages: OnceLock::new() }
    })
}

impl List {
    fn key(self) -> &'static str {
        ["tools", "resources", "resourceTemplates", "prompts"][self as usize]
    }

    fn shows(self, index: usize, manifest: &Manifest, caller: &Caller) -> bool {
        let operation = match self {
            Self::Tools => &manifest.tools[index].operation,
            Self::Resources | Self::Templates => &manifest.resources[index].operation,
            Self::Prompts => &manifest.prompts[index].operation,
        };
        caller.may_see(operation, manifest)
    }
}

fn serialise(
    loaded: &Loaded,
    revision: Revision,
    scope: &'static str,
    result: impl Serialize,
) -> Bytes {
    let result = revision.cacheable(result, loaded.listings.offer.ttl_ms(), scope);
    reply::end(revision.frame(loaded, "complete", result)).into()
}

fn identity(manifest: &Manifest) -> Value {
    json!({ "name": manifest.server.name, "version": manifest.server.version })
}
