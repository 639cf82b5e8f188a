//! A product: its names, its upstream and everything it offers.

use toolcast_manifest::{Handler, Manifest, Product, Prompt};

use crate::{
    diagnostic::{Diagnostic, Located},
    ident,
    lower::{Context, asks, binding, jobs, operation, read::Keys, resource, tool},
    rust::{self, Returns},
    yaml::Entry,
};

const KEYS: &[&str] = &[
    "title",
    "description",
    "support",
    "core",
    "prefix",
    "aliases",
    "scope",
    "upstream",
    "jobs",
    "asks",
    "tools",
    "resources",
    "prompts",
];

const MAX_INHERITED: usize = 32 << 20;

/// A product as its operations see it.
pub struct Owner<'a> {
    pub product: Product,
    pub keys: Keys<'a>,
    /// The scopes of an operation that names none.
    pub scopes: Option<Vec<String>>,
    pub shared: binding::Shared,
}

impl Owner<'_> {
    /// Whether tasks read their job from the answer of the tool with this key.
    pub fn follows_jobs_with(&self, tool: &str) -> bool {
        let named = |role| self.keys.get("jobs")?.get(role)?.as_text();
        ["get", "cancel", "update"].into_iter().any(|role| named(role) == Some(tool))
    }
}

/// Adds a product and its operations to `manifest`, and returns what Rust needs of them.
pub fn read<'a>(cx: &Context<'a>, entry: &'a Entry, manifest: &mut Manifest) -> rust::Interface {
    let mut owner = owner(cx, entry);
    let (asks, questions) =
        owner.keys.entries("asks").iter().filter_map(|ask| asks::read(cx, ask)).unzip();
    owner.product.asks = asks;

    let mut methods = Vec::new();
    let first_tool = manifest.tools.len();
    let has_room = afford_copies(cx, entry, &owner.keys);
    let operations = |key| if has_room { owner.keys.entries(key) } else { &[] };
    for entry in operations("tools") {
        let (tool, view) = tool::read(cx, &owner, entry, &mut methods);
        manifest.tools.push(tool);
        manifest.resources.extend(view);
    }
    for entry in operations("resources") {
        manifest.resources.extend(resource::read(cx, &owner, entry, &mut methods));
    }
    for entry in operations("prompts") {
        manifest.prompts.push(prompt(cx, &owner, entry, &mut methods));
    }
    owner.product.jobs = jobs::read(cx, &owner, &manifest.tools[first_tool..]);

    let title = owner.product.title.clone();
    manifest.products.push(owner.product);
    rust::Interface { product: entry.key.clone(), title, methods, questions }
}

/// Each operation gets a copy of what it inherits, so a small catalog could fill the memory.
fn afford_copies(cx: &Context, product: &Entry, keys: &Keys) -> bool {
    let inherited = ["prefix", "aliases", "scope", "upstream"].map(|key| keys.get(key));
    let sizes = inherited.iter().flatten().map(|node| node.to_json().to_string().len());
    let each = product.key.value.len() + sizes.sum::<usize>();
    let count = ["tools", "resources", "prompts"].map(|key| keys.entries(key).len());
    let copies = each.saturating_mul(count.iter().sum());
    cx.inherited_bytes.update(|bytes| bytes.saturating_add(copies));
    let has_room = cx.inherited_bytes.get() <= MAX_INHERITED;
    if !has_room {
        let message = format!("what tools inherit comes to over {} MiB", MAX_INHERITED >> 20);
        let help = "shorten the products' names, `aliases`, `scope` and `upstream`";
        cx.read.push(Diagnostic::error(product.key.span, message).help(help).once());
    }
    has_room
}

fn owner<'a>(cx: &Context<'a>, Entry { key, value }: &'a Entry) -> Owner<'a> {
    cx.read.spelling(key, "a product's name", "_-");
    let keys = cx.read.keys(value, KEYS);
    let separator = if cx.portable_for.is_some() { "_" } else { "." };
    let prefixed = |name: &Located<String>| name.value.replace('.', separator) + separator;
    let checked = |name: Located<String>| {
        cx.read.spelling(&name, "a prefix", "_-.");
        prefixed(&name)
    };
    let prefix = match keys.get("prefix") {
        Some(node) if node.to_json() == false => String::new(),
        _ => keys.located("prefix").map_or_else(|| prefixed(key), checked),
    };
    let usual_support =
        if keys.entries("tools").is_empty() { "Not available" } else { "Available" };
    let (upstream, shared) =
        keys.get("upstream").and_then(|node| binding::upstream(cx.read, node)).unzip();
    let product = Product {
        name: key.value.clone(),
        title: keys.text("title").unwrap_or_else(|| key.value.clone()),
        description: keys.text("description"),
        support: keys.text("support").unwrap_or_else(|| usual_support.into()),
        core: keys.flag("core"),
        prefix,
        aliases: keys.texts("aliases").into_iter().map(checked).collect(),
        upstream,
        jobs: None,
        asks: Vec::new(),
    };
    Owner {
        product,
        scopes: operation::scopes(cx, &keys),
        keys,
        shared: shared.unwrap_or_default(),
    }
}

/// A tool's or prompt's full name, in the style that the server publishes.
pub fn wire_name(cx: &Context, prefix: &str, key: &str) -> String {
    let name = format!("{prefix}{key}");
    cx.portable_for.as_ref().map_or(name.clone(), |server| ident::portable(server, &name))
}

fn prompt(
    cx: &Context,
    owner: &Owner,
    Entry { key, value }: &Entry,
    methods: &mut Vec<rust::Method>,
) -> Prompt {
    cx.read.spelling(key, "a prompt's name", "_-.");
    let keys = cx.read.keys(value, &[operation::KEYS, &["text", "complete"]].concat());
    let mut draft = operation::read(cx, owner, key, &keys);
    let name = wire_name(cx, &owner.product.prefix, &key.value);
    let clash = || (format!("two prompts are named `{name}`"), "rename one of them");
    cx.prompt_names.borrow_mut().claim(&name, key.span, &cx.read, clash);
    draft.operation.name = name;
    draft.operation.completes = keys.flag("complete");
    if let Some(sentence) = keys.get("text").and_then(|node| draft.sentence(cx, node)) {
        keys.forbid(
            &["complete", "rust_name"],
            "needs a typed handler, and this prompt has `text`",
        );
        draft.operation.handler = Handler::Sentence(sentence);
    }
    Prompt { operation: draft.finish(Returns::Messages, methods) }
}
