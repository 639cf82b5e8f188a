//! Writes a catalog from an [`Api`], or brings one up to date.
//!
//! ```
//! use toolcast_codegen::{import, openapi};
//!
//! let text = "{ openapi: 3.0.3, paths: { /orders: { get: { operationId: listOrders } } } }";
//! let api = openapi::read("api.yaml", text, &mut |path| std::fs::read_to_string(path))?;
//! let outcome = import::import(&api, &import::Options::default())?;
//! assert!(outcome.catalog.contains("http: GET /orders"));
//! # Ok::<(), openapi::Error>(())
//! ```

mod body;
mod catalog;
mod convert;
mod defaults;
mod edit;
mod filter;
mod graph;
mod names;
mod object;
mod plan;
mod prose;
mod record;
mod request;
mod scalar;
mod target;
mod tool;
mod types;
mod update;
mod upstream;
mod yaml;

use std::collections::HashSet;

pub use self::{filter::Filter, update::update};
use self::{plan::Plan, record::Record};
use crate::{
    MAX_CATALOG_BYTES,
    openapi::{Api, Error, Warning},
};

/// What to import, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which operations.
    pub filter: Filter,
    /// The server's name, in place of one made from the API's title.
    pub name: Option<String>,
    /// Whether tools declare their output.
    pub output_schemas: bool,
}

/// A catalog, and how it came about.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Its text.
    pub catalog: String,
    /// How many of the chosen operations could become tools.
    pub imported: usize,
    /// How many could not. Each has a warning.
    pub skipped: usize,
    /// The flaws in the description, in order.
    pub warnings: Vec<Warning>,
    /// What the server needs from whoever runs it, a sentence each.
    pub advice: Vec<String>,
    /// The tools that an update added.
    pub added: Vec<Change>,
    /// The tools and upstreams that have changed since the last import.
    pub changed: Vec<Change>,
    /// The tools whose operations the description no longer has.
    pub vanished: Vec<Change>,
}

/// A tool that an update has something to say about.
#[derive(Debug, PartialEq)]
pub struct Change {
    /// Its name in the catalog.
    pub tool: String,
    /// Its method and path in the description.
    pub route: String,
}

/// Writes a new catalog.
pub fn import(api: &Api, options: &Options) -> Result<Outcome, Error> {
    options.filter.check(api)?;
    let name = match &options.name {
        Some(name) => checked(name)?,
        None => names::server(api.title.as_deref().unwrap_or_default()),
    };
    let operations = Vec::from_iter(api.operations.iter().filter(|it| options.filter.chooses(it)));
    let plan = Plan::new(api, &operations, &name, options.output_schemas)?;
    if plan.products.is_empty() {
        let causes = String::from_iter(plan.warnings.iter().map(|warning| format!("\n{warning}")));
        return Err(Error(format!("no operation can become a tool{causes}")));
    }
    let filters = vec![options.filter.clone()];
    let mut record =
        Record { name, output_schemas: options.output_schemas, filters, ..Record::default() };
    let catalog = catalog::write(api, &plan, &mut record);
    if catalog.len() > MAX_CATALOG_BYTES {
        return Err(too_large(&format!("be over the limit of {} MiB", MAX_CATALOG_BYTES >> 20)));
    }
    Ok(Outcome { catalog, ..Outcome::new(api, &plan) })
}

impl Outcome {
    fn new(api: &Api, plan: &Plan) -> Self {
        let mut seen = HashSet::new();
        let advice = plan.upstreams.iter().flat_map(|upstream| &upstream.advice);
        let advice = advice.filter(|line| seen.insert(*line)).cloned().collect();
        Self {
            imported: plan.products.iter().map(|product| product.tools.len()).sum(),
            skipped: api.skipped + plan.skipped,
            warnings: plan.warnings.clone(),
            advice,
            ..Self::default()
        }
    }
}

fn too_large(how: &str) -> Error {
    Error(format!("the catalog would {how}; choose fewer operations with --tag or --path"))
}

fn checked(name: &str) -> Result<String, Error> {
    let is_legal = name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && !name.ends_with('-')
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    is_legal.then(|| name.into()).ok_or_else(|| {
        Error(format!("`{name}` cannot be the server's name; use up to 40 lower-case letters, digits and hyphens, from a letter"))
    })
}
