//! The toolcast compiler: a catalog's text in, generated files out.
//!
//! It never touches the disk, and reports every independent error in one run.
//!
//! ```
//! let source = "
//! catalog: 1
//! server: { name: shop }
//! products:
//!   orders:
//!     tools:
//!       count: { description: How many orders there are., scope: [], effect: read, output: integer }
//! ";
//! let catalog = toolcast_codegen::compile("catalog.yaml", source)?;
//! let files = catalog.files(None);
//! assert!(files["generated/orders.rs"].contains("pub trait Orders"));
//! assert!(files["site/docs/mcp.md"].contains("orders.count"));
//! # Ok::<(), toolcast_codegen::Report>(())
//! ```

mod diagnostic;
pub mod diff;
mod graph;
mod ident;
pub mod import;
mod lower;
mod markdown;
pub mod openapi;
mod rust;
mod schema;
mod site;
mod sources;
mod types;
mod yaml;

use std::collections::BTreeMap;

pub use diagnostic::{Finding, Report, Severity};
use lower::Purpose;
pub use rust::Signature;
pub use toolcast_manifest as manifest;
use toolcast_manifest::{Document, Manifest, PublicUrl};

/// The largest catalog that [`compile`] reads, in bytes.
pub const MAX_CATALOG_BYTES: usize = 16 << 20;

/// The JSON Schema of a catalog, for editors. [`compile`] checks more than it can say.
pub const CATALOG_SCHEMA: &str = include_str!("../catalog.schema.json");

/// Checks a catalog that names no other file. `path` only labels the diagnostics.
pub fn compile(path: &str, source: &str) -> Result<Catalog, Report> {
    compile_with(path, source, &|_| {
        Err(std::io::Error::other("`compile` reads no files; use `compile_with`"))
    })
}

/// Checks a catalog. `files` gives the text of each file that it names, by its path from the catalog's folder.
pub fn compile_with(path: &str, source: &str, files: sources::Read) -> Result<Catalog, Report> {
    check(path, source, files, Purpose::Build)
}

/// As [`compile_with`], for a catalog that is only to be served. It saves the third of the work
/// that plans Rust, so a clash between Rust names is no error here.
pub fn compile_to_serve(path: &str, source: &str, files: sources::Read) -> Result<Served, Report> {
    check(path, source, files, Purpose::Serve).map(Served)
}

fn check(
    path: &str,
    source: &str,
    files: sources::Read,
    purpose: Purpose,
) -> Result<Catalog, Report> {
    let (diagnostics, mut sources) =
        (diagnostic::Diagnostics::default(), sources::Sources::default());
    let root = sources.load(path, source, files, &diagnostics);
    let model = root.and_then(|root| {
        let model = lower::lower(&root, files, purpose, &diagnostics)?;
        Some((diagnostic::clients::warnings(&root, &model.manifest), model))
    });
    let report = diagnostics.into_report(sources);
    match model {
        Some((refusals, model)) if report.errors() == 0 => {
            Ok(Catalog { model, warnings: report, refusals })
        }
        _ => Err(report),
    }
}

/// A catalog with no errors. Nothing made from it can fail.
#[derive(Debug)]
pub struct Catalog {
    model: lower::Model,
    warnings: Report,
    refusals: Vec<diagnostic::Diagnostic>,
}

impl Catalog {
    /// What the runtime needs to serve it.
    pub fn manifest(&self) -> &Manifest {
        &self.model.manifest
    }

    /// What is allowed but likely to cause trouble.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }

    /// The [warnings](Self::warnings), and what some clients refuse in the tool list as a whole.
    pub fn review(&self) -> Report {
        self.warnings.with(&self.refusals)
    }

    /// The discovery documents, ready for a server to put its own URL in.
    pub fn documents(&self) -> Vec<Document> {
        let pages = site::render(self.manifest(), &self.model.site);
        pages.iter().flat_map(site::Page::documents).collect()
    }

    /// The methods that typed handlers must provide.
    pub fn signatures(&self) -> impl Iterator<Item = Signature> {
        self.model.rust.signatures()
    }

    /// Every generated file, by its path under `generated/` or `site/`.
    ///
    /// The site names `public_url`, or else the catalog's own.
    pub fn files(&self, public_url: Option<&PublicUrl>) -> BTreeMap<String, String> {
        let url = public_url.unwrap_or(&self.model.url);
        let pages = site::render(self.manifest(), &self.model.site);
        let generated = rust::emit(&self.model.rust, self.manifest(), &pages)
            .into_iter()
            .map(|(path, text)| (format!("generated/{path}"), text));
        let site = pages.iter().map(|page| (format!("site/{}", page.path), page.at(url)));
        generated.chain(site).collect()
    }
}

/// A catalog with no errors, from which no files can be made.
#[derive(Debug)]
pub struct Served(Catalog);

impl Served {
    /// See [`Catalog::manifest`].
    pub fn manifest(&self) -> &Manifest {
        self.0.manifest()
    }

    /// See [`Catalog::warnings`].
    pub fn warnings(&self) -> &Report {
        self.0.warnings()
    }

    /// See [`Catalog::documents`].
    pub fn documents(&self) -> Vec<Document> {
        self.0.documents()
    }

    /// The routes of the documents, without the work of making them.
    pub fn routes(&self) -> Vec<String> {
        site::routes(self.manifest())
    }
}
