//! From a YAML tree to a checked model.
//!
//! A reader that meets an error reports it and returns `None` or a harmless stand-in, so the rest of
//! the catalog is still checked. The model is used only if nothing was reported.

mod asks;
mod binding;
mod bounds;
mod declarations;
mod defaults;
mod fields;
mod file_type;
mod jobs;
mod named;
mod operation;
mod product;
mod raw_schema;
mod read;
mod resource;
mod search;
mod server;
mod site;
mod tool;
mod type_syntax;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
};

use toolcast_manifest::{Manifest, PublicUrl};

pub use binding::{colon_variable, is_media_type};
pub use read::{MAX_LISTED, Reader};

use crate::{
    diagnostic::{Diagnostic, Diagnostics, Names},
    rust,
    sources::Read,
    types::NamedTypes,
    yaml::{Kind, Node},
};

/// A checked catalog.
#[derive(Debug)]
pub struct Model {
    pub manifest: Manifest,
    pub rust: rust::Crate,
    pub site: crate::site::Custom,
    /// The URL that the site names unless the build is given another.
    pub url: PublicUrl,
}

/// What the catalog declares before its products, which they refer to.
struct Context<'a> {
    read: Reader<'a>,
    type_names: BTreeSet<&'a str>,
    types: NamedTypes,
    bounds: bounds::Usual,
    scopes: Vec<&'a str>,
    meters: Vec<&'a str>,
    /// The server's name, if tool names must be portable.
    portable_for: Option<String>,
    tool_names: RefCell<Names>,
    prompt_names: RefCell<Names>,
    uris: RefCell<Names>,
    /// The size of every schema written so far.
    schema_bytes: Cell<usize>,
    /// The size of what operations have copied from their products.
    inherited_bytes: Cell<usize>,
}

/// Whether the model needs its Rust.
pub enum Purpose {
    Build,
    Serve,
}

pub fn lower(
    root: &Node,
    files: Read,
    purpose: Purpose,
    diagnostics: &Diagnostics,
) -> Option<Model> {
    if root.as_map().is_none() {
        let (span, message) = match root.kind {
            Kind::Null => (None, "the catalog is empty"),
            _ => (Some(root.span), "a catalog is a mapping"),
        };
        let help = "start with the keys `catalog: 1`, `server: { name: shop }` and `products`";
        diagnostics.push(Diagnostic::error(span, message).help(help));
        return None;
    }
    let read = Reader { diagnostics };
    let keys = read.root(
        root,
        &[
            "catalog", "server", "scopes", "meters", "errors", "bounds", "types", "products",
            "include", "site",
        ],
    );
    if let Some(version) =
        keys.required("catalog", "write `catalog: 1`").filter(|node| node.as_text() != Some("1"))
    {
        read.error(version.span, "this toolcast reads catalogs of version 1", "write `catalog: 1`");
    }
    let server = server::read(read, keys.required("server", "write `server: { name: shop }`"));
    let mut manifest = Manifest {
        server: server.info,
        scopes: declarations::scopes(read, keys.entries("scopes")),
        meters: declarations::meters(read, keys.entries("meters")),
        errors: declarations::errors(read, keys.entries("errors")),
        ..Manifest::default()
    };
    let mut context = Context {
        read,
        type_names: keys.names("types").into_iter().collect(),
        types: NamedTypes::default(),
        bounds: bounds::usual(read, keys.get("bounds")),
        scopes: keys.names("scopes"),
        meters: keys.names("meters"),
        portable_for: server.portable_names.then(|| manifest.server.name.clone()),
        tool_names: RefCell::default(),
        prompt_names: RefCell::default(),
        uris: RefCell::default(),
        schema_bytes: Cell::default(),
        inherited_bytes: Cell::default(),
    };
    context.types = named::read(&context, keys.entries("types"));
    context.types.by_name.values().for_each(|ty| fields::check_in_context(&context, ty));

    keys.required("products", "tools go under `products`, in groups that you name");
    let products = keys.entries("products").iter();
    let interfaces: Vec<_> =
        products.map(|entry| product::read(&context, entry, &mut manifest)).collect();
    if manifest.meters.is_empty() {
        manifest.meters = declarations::implied_meters(&manifest.tools);
    }
    server::complete(&mut manifest);
    if let Some(span) = server.search {
        search::add(&context, span, &mut manifest);
    }
    let codes: Vec<_> = keys.entries("errors").iter().map(|entry| &entry.key).collect();
    let rust = match purpose {
        Purpose::Build => rust::plan(&interfaces, &context.types, &codes, &manifest, diagnostics),
        Purpose::Serve => rust::Crate::default(),
    };
    let site =
        keys.get("site").map(|node| site::read(read, node, files, &manifest)).unwrap_or_default();
    Some(Model { manifest, rust, site, url: server.url })
}
