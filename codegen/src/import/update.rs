//! Bringing an edited catalog up to date with its description.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    Change, Filter, Options, Outcome,
    catalog::{self, RECORD_COMMENT},
    edit::Editor,
    names::Taken,
    plan::{Plan, Product, tool_key},
    record::{self, Record},
    target::outline,
    tool::Tool,
    types::Syntax,
    yaml::{Entries, Yaml, entry},
};
use crate::openapi::{Api, Error, Node};

/// Adds new operations to the catalog in `text`, and reports those that changed or vanished.
///
/// Nothing that the catalog has is altered, apart from its record of what was imported.
pub fn update(api: &Api, options: &Options, path: &str, text: &str) -> Result<Outcome, Error> {
    options.filter.check(api)?;
    let (mut editor, root) = Editor::open(path, text)?;
    let products = root
        .get("products")
        .ok_or_else(|| Error(format!("{path} is not a catalog: it has no `products`")))?;
    let mut existing = Existing::new(&root);
    let mut record = root.get(record::KEY).map(Record::from_yaml).unwrap_or_default();
    let is_unfiltered = options.filter == Filter::default();
    if record.filters.is_empty() && (is_unfiltered || !record.operations.is_empty()) {
        record.filters.push(Filter::default());
    } else if !is_unfiltered && !record.filters.contains(&options.filter) {
        record.filters.push(options.filter.clone());
    }
    if record.name.is_empty() {
        record.name = existing.server.into();
    }
    let is_new_to_outputs = options.output_schemas && !record.output_schemas;
    record.output_schemas |= options.output_schemas;

    let vanished = follow_renamed_variables(api, &mut record);
    let is_wanted = |operation| match is_unfiltered {
        true => record.filters.iter().any(|filter| filter.chooses(operation)),
        false => options.filter.chooses(operation),
    };
    let operations = api
        .operations
        .iter()
        .filter(|it| record.operations.contains_key(&it.route()) || is_wanted(it));
    let plan = Plan::new(api, &Vec::from_iter(operations), &record.name, record.output_schemas)?;

    let mut outcome = Outcome::new(api, &plan);
    let recorded: HashSet<String> = record.operations.keys().map(|route| outline(route)).collect();
    let mut additions = Vec::new();
    for product in &plan.products {
        let mut new = Vec::new();
        for (tool, fingerprint) in &product.tools {
            let route = tool.operation.route();
            match (
                record.operations.insert(route.clone(), fingerprint.clone()),
                existing.change(&route),
            ) {
                (Some(old), Some(change)) if old != *fingerprint && !is_new_to_outputs => {
                    outcome.changed.push(change)
                }
                (Some(_), _) => {}
                // Someone wrote this tool by hand.
                (None, Some(_)) if !recorded.contains(&outline(&route)) => {}
                (None, _) => new.push(tool),
            }
        }
        additions.extend((!new.is_empty()).then_some((product, new)));
    }
    for (anchor, fingerprint) in plan.upstream_fingerprints() {
        let tool = format!("upstream &{anchor}");
        if record
            .upstreams
            .insert(anchor, fingerprint.clone())
            .is_some_and(|old| old != fingerprint)
        {
            outcome.changed.push(Change { tool, route: "its URL or credential".into() });
        }
    }
    for route in vanished {
        match existing.change(&route) {
            Some(change) => outcome.vanished.push(change),
            None => _ = record.operations.remove(&route),
        }
    }

    let new_tools = || additions.iter().flat_map(|(_, tools)| tools).copied();
    let (names, types) = types(&plan, new_tools(), &root, &mut record);
    let mut scopes = catalog::scopes(api, &record.name, new_tools());
    scopes.retain(|(name, _)| root.get("scopes").is_none_or(|all| all.get(name).is_none()));

    let (mut new_products, mut extended) = (Vec::new(), BTreeMap::<&str, (&Node, Entries)>::new());
    for (product, tools) in &additions {
        let home = existing.home(product);
        let prefix =
            home.map_or_else(|| format!("{}_", product.prefix), |(key, node)| prefix(key, node));
        let entries = Vec::from_iter(tools.iter().map(|tool| {
            let key = tool_key(tool, &prefix, existing.server, &mut existing.tool_names);
            outcome
                .added
                .push(Change { tool: format!("{prefix}{key}"), route: tool.operation.route() });
            entry(key, tool.to_yaml(Syntax(&names), &catalog::scope(&record.name, tool)))
        }));
        if let Some((key, tools)) = home.and_then(|(key, node)| Some((key, node.get("tools")?))) {
            extended.entry(key).or_insert((tools, Vec::new())).1.extend(entries);
            continue;
        }
        let key = catalog::product_key(&plan, product, &mut existing.product_keys);
        let upstream = &plan.upstreams[product.upstream];
        let anchor = format!("&{}", upstream.anchor);
        let upstream = match text.split_whitespace().any(|word| word == anchor) {
            true => Yaml::Bare(format!("*{}", upstream.anchor)),
            false => upstream.yaml.clone(),
        };
        let mut keys = catalog::heading(api, product, &key, upstream);
        keys.push(entry("tools", Yaml::Block(entries)));
        new_products.push(entry(key, Yaml::Block(keys)));
    }

    for (node, entries) in extended.into_values() {
        editor.extend("tools", node, entries, true)?;
    }
    editor.extend("products", products, new_products, true)?;
    for (key, entries) in [("scopes", scopes), ("types", types)] {
        match root.get(key) {
            Some(node) => editor.extend(key, node, entries, false)?,
            None if entries.is_empty() => {}
            None => {
                let mut section = String::from("\n");
                Yaml::Block(entries).write_entry(key, 0, &mut section);
                editor.add_after("products", products, section)?;
            }
        }
    }
    match root.get(record::KEY) {
        Some(node) => editor.replace(record::KEY, node, record.to_text())?,
        None => editor.add_after(
            "products",
            products,
            format!("\n{RECORD_COMMENT}{}", record.to_text()),
        )?,
    }
    Ok(Outcome { catalog: editor.finish(), ..outcome })
}

/// Moves the record of an operation whose path differs only in its variables' names. Returns the
/// recorded routes that the description no longer has.
fn follow_renamed_variables(api: &Api, record: &mut Record) -> Vec<String> {
    let routes = Vec::from_iter(api.operations.iter().map(|operation| operation.route()));
    let unrecorded = routes.iter().filter(|route| !record.operations.contains_key(*route));
    let mut unrecorded: HashMap<String, &String> = unrecorded.map(|it| (outline(it), it)).collect();
    let present: HashSet<&String> = routes.iter().collect();
    let mut gone =
        Vec::from_iter(record.operations.keys().filter(|it| !present.contains(it)).cloned());
    gone.retain(|old| {
        let Some(new) = unrecorded.remove(&outline(old)) else { return true };
        let fingerprint = record.operations.remove(old).unwrap_or_default();
        record.operations.insert(new.clone(), fingerprint);
        false
    });
    gone
}

/// Each named type's name, and those that must be added. One that the API has not changed is
/// shared, with any edits; one that it has changed is added again under a new name.
fn types<'t>(
    plan: &Plan,
    tools: impl Iterator<Item = &'t Tool<'t>>,
    root: &Node,
    record: &mut Record,
) -> (Vec<String>, Entries) {
    let declared: HashSet<&str> = root.entries("types").iter().map(|(name, _)| &**name).collect();
    let kept = record.types.iter().filter(|(name, _)| declared.contains(name.as_str()));
    let kept: HashMap<&String, &String> =
        kept.map(|(name, fingerprint)| (fingerprint, name)).collect();
    let mut names = Vec::from_iter(
        plan.fingerprints
            .iter()
            .map(|it| kept.get(it).map_or_else(String::new, |name| name.to_string())),
    );
    let mut taken = Taken::default();
    // A recorded type that is not here may have moved to an included file.
    let moved = record.types.keys().filter(|_| root.get("include").is_some()).map(String::as_str);
    declared.iter().copied().chain(moved).for_each(|name| _ = taken.take(name));
    let needed = plan.types_of(tools, |position| !names[position].is_empty());
    let entries = catalog::types(plan, &needed, &mut names, &mut taken, record);
    (names, entries)
}

/// What the catalog has now.
struct Existing<'a> {
    root: &'a Node,
    server: &'a str,
    /// By the outline of a request: the tool's full name, and its product.
    bindings: HashMap<String, (String, (&'a str, &'a Node))>,
    tool_names: Taken,
    product_keys: Taken,
}

impl<'a> Existing<'a> {
    fn new(root: &'a Node) -> Self {
        let server = root.get("server").and_then(|it| it.text("name")).unwrap_or("api");
        let (bindings, tool_names, product_keys) = Default::default();
        let mut existing = Self { root, server, bindings, tool_names, product_keys };
        for (product_key, product) in root.entries("products") {
            existing.product_keys.take(product_key);
            for (key, tool) in product.entries("tools") {
                let name = prefix(product_key, product) + &key.replace('.', "_");
                existing.tool_names.take(&name);
                if let Some(line) = tool.text("http").or_else(|| tool.get("http")?.text("request"))
                {
                    existing
                        .bindings
                        .entry(outline(line))
                        .or_insert((name, (product_key, product)));
                }
            }
        }
        existing
    }

    /// The tool that sends this route, whatever it is now called.
    fn change(&self, route: &str) -> Option<Change> {
        let (tool, _) = self.bindings.get(&outline(route))?;
        Some(Change { tool: tool.clone(), route: route.into() })
    }

    /// The product that holds the other tools of `product`, or else the one of its name.
    fn home(&self, product: &Product) -> Option<(&'a str, &'a Node)> {
        let mut siblings = product.tools.iter().map(|(tool, _)| outline(&tool.operation.route()));
        let by_sibling =
            siblings.find_map(|route| self.bindings.get(&route)).map(|(_, home)| *home);
        let mut products = self.root.entries("products").iter().map(|(key, node)| (&**key, node));
        let is_emptied = |node: &Node| {
            node.get("upstream").is_some()
                && node.get("tools").is_some()
                && node.entries("tools").is_empty()
        };
        by_sibling
            .or_else(|| products.find(|(key, node)| *key == product.prefix && is_emptied(node)))
    }
}

/// What the names of a product's tools start with.
fn prefix(key: &str, product: &Node) -> String {
    match product.text("prefix").unwrap_or(key) {
        "false" => String::new(),
        prefix => prefix.replace('.', "_") + "_",
    }
}
