//! A catalog made ready to serve: routes indexed, lists serialised, documents filled in.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use toolcast_manifest::{Handler, Manifest, Operation, Prompt, Resource, Tool};

use crate::{
    Caller, Catalog, SetupError,
    protocol::Listings,
    question::Asked,
    route::{Route, Target},
    search,
    server::Settings,
    transport::Published,
    upstream::Upstreams,
};

pub struct Loaded {
    pub catalog: Arc<Catalog>,
    pub listings: Listings,
    pub published: Published,
    /// The caller where there is no token.
    pub local_caller: Arc<Caller>,
    /// The routes of tools, resources and prompts, each in the manifest's order.
    tools: Vec<Route>,
    resources: Vec<Route>,
    prompts: Vec<Route>,
    /// Each name and alias, with its tool's position.
    tool_names: HashMap<String, usize>,
    asks: Vec<(String, Asked)>,
    search_index: OnceLock<search::Index>,
}

impl Loaded {
    pub fn new(catalog: Catalog, settings: &Settings) -> Result<Self, SetupError> {
        let manifest = &catalog.manifest;
        let upstreams = Upstreams::new(manifest, settings)?;
        let route = |operation: &Operation, tool: Option<&Tool>| {
            let asks = manifest
                .product(&operation.product)
                .is_some_and(|product| !product.asks.is_empty());
            Ok(Route::new(operation, tool, target(operation, settings, &upstreams)?, asks))
        };
        let tool_names = manifest.tools.iter().enumerate().flat_map(|(index, tool)| {
            [&tool.operation.name]
                .into_iter()
                .chain(&tool.aliases)
                .map(move |name| (name.clone(), index))
        });
        let asks = manifest.products.iter().flat_map(|product| {
            product.asks.iter().map(|ask| (product.name.clone(), Asked::new(ask.clone())))
        });
        // A resource that serves a tool's answer counts and confirms as the tool does.
        let tool_of = |resource: &Resource| {
            let name = resource.tool.as_ref()?;
            manifest.tools.iter().find(|tool| tool.operation.name == *name)
        };
        let scopes = manifest.scopes.iter().map(|scope| scope.name.clone());
        Ok(Self {
            listings: Listings::new(manifest),
            published: Published::new(&catalog, settings)?,
            local_caller: Arc::new(Caller::local(scopes.collect())),
            tools: manifest
                .tools
                .iter()
                .map(|it| route(&it.operation, Some(it)))
                .collect::<Result<_, _>>()?,
            resources: manifest
                .resources
                .iter()
                .map(|it| route(&it.operation, tool_of(it)))
                .collect::<Result<_, _>>()?,
            prompts: manifest
                .prompts
                .iter()
                .map(|it| route(&it.operation, None))
                .collect::<Result<_, _>>()?,
            tool_names: tool_names.collect(),
            asks: asks.collect(),
            search_index: OnceLock::new(),
            catalog: Arc::new(catalog),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.catalog.manifest
    }

    /// The position of the tool with this name or alias.
    pub fn find_tool(&self, name: &str) -> Option<usize> {
        self.tool_names.get(name).copied()
    }

    pub fn tool(&self, index: usize) -> (&Tool, &Route) {
        (&self.manifest().tools[index], &self.tools[index])
    }

    pub fn resources(&self) -> impl Iterator<Item = (&Resource, &Route)> {
        self.manifest().resources.iter().zip(&self.resources)
    }

    pub fn prompt(&self, name: &str) -> Option<(&Prompt, &Route)> {
        self.manifest()
            .prompts
            .iter()
            .zip(&self.prompts)
            .find(|(prompt, _)| prompt.operation.name == name)
    }

    pub fn ask(&self, product: &str, name: &str) -> Option<&Asked> {
        self.asks
            .iter()
            .find(|(owner, asked)| owner == product && asked.ask.name == name)
            .map(|(_, asked)| asked)
    }

    pub fn search_index(&self) -> &search::Index {
        self.search_index.get_or_init(|| search::Index::new(self.manifest()))
    }

    pub fn is_enabled(&self, product: &str) -> bool {
        let routes = self.tools.iter().chain(&self.resources).chain(&self.prompts);
        let mut own = self
            .manifest()
            .operations()
            .zip(routes)
            .filter(|(it, _)| it.product == product)
            .peekable();
        own.peek().is_some() && own.all(|(_, route)| route.is_enabled())
    }
}

fn target(
    operation: &Operation,
    settings: &Settings,
    upstreams: &Upstreams,
) -> Result<Target, SetupError> {
    let name = match &operation.handler {
        Handler::Typed(name) => name,
        Handler::Http(binding) => {
            return Ok(Target::Http(Box::new(upstreams.bind(operation, binding)?)));
        }
        Handler::Text(_) | Handler::Base64(_) | Handler::Sentence(_) | Handler::Search(_) => {
            return Ok(Target::Fixed);
        }
    };
    let Some(product) = settings.products.iter().find(|product| product.name == operation.product)
    else {
        return Ok(Target::NotEnabled);
    };
    let method = |name: &str| {
        let missing = || {
            SetupError(format!(
                "the product `{}` has no handler `{name}`; run `toolcast build`",
                product.name
            ))
        };
        product.methods.get(name).cloned().ok_or_else(missing)
    };
    let completer = operation.completes.then(|| method(&Handler::completer(name)));
    Ok(Target::Typed { method: method(name)?, completer: completer.transpose()? })
}
