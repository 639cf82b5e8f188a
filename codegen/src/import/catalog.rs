//! A whole new catalog, and the parts of one that an update also writes.

use super::{
    names::Taken,
    plan::{Plan, Product, tool_key},
    record::Record,
    tool::Tool,
    types::Syntax,
    yaml::{Entries, Yaml, entry},
};
use crate::openapi::Api;

/// The bound on a list or a map whose schema gives none.
pub const MAX_ITEMS: u64 = 10_000;
const MAX_STRING: u64 = 1_000_000;
const MAX_DESCRIPTION: usize = 100;

pub const RECORD_COMMENT: &str =
    "# Kept by `toolcast import --update`, to tell your edits from the API's changes.\n";

/// Writes the catalog, and adds what it holds to `record`.
pub fn write(api: &Api, plan: &Plan, record: &mut Record) -> String {
    let mut text = String::from(
        "# Imported from an OpenAPI description. Edit freely: `toolcast import --update` keeps your changes.\ncatalog: 1\n",
    );
    let mut section = |key: &str, value: Yaml| {
        text.push('\n');
        value.write_entry(key, 0, &mut text);
    };
    let tools = || plan.products.iter().flat_map(|product| &product.tools).map(|(tool, _)| tool);
    section("server", server(api, &record.name));
    let bounds = [("string", MAX_STRING), ("list", MAX_ITEMS), ("map", MAX_ITEMS)];
    section(
        "bounds",
        Yaml::Map(bounds.map(|(key, most)| entry(key, serde_json::Value::from(most))).into()),
    );
    section("scopes", Yaml::Block(scopes(api, &record.name, tools())));

    text.push_str("\nx-upstreams:\n");
    for upstream in &plan.upstreams {
        text.extend(upstream.advice.iter().map(|line| format!("  # {line}\n")));
        let start = text.len();
        upstream.yaml.write_entry(&upstream.anchor, 2, &mut text);
        let line_end = start + text[start..].find('\n').unwrap_or_default();
        text.insert_str(line_end, &format!(" &{}", upstream.anchor));
    }

    let mut names = vec![String::new(); plan.named.len()];
    let needed = plan.types_of(tools(), |_| false);
    let types = types(plan, &needed, &mut names, &mut Taken::default(), record);

    text.push_str("\nproducts:");
    let (mut product_keys, mut tool_names) = (Taken::default(), Taken::default());
    for product in &plan.products {
        let anchor = &plan.upstreams[product.upstream].anchor;
        let key = product_key(plan, product, &mut product_keys);
        text.push('\n');
        Yaml::Block(heading(api, product, &key, Yaml::Bare(format!("*{anchor}"))))
            .write_entry(&key, 2, &mut text);
        text.push_str("    tools:");
        for (tool, fingerprint) in &product.tools {
            let key =
                tool_key(tool, &format!("{}_", product.prefix), &record.name, &mut tool_names);
            text.push('\n');
            tool.to_yaml(Syntax(&names), &scope(&record.name, tool))
                .write_entry(&key, 6, &mut text);
            record.operations.insert(tool.operation.route(), fingerprint.clone());
        }
    }
    if !types.is_empty() {
        text.push('\n');
        Yaml::Block(types).write_entry("types", 0, &mut text);
    }
    record.upstreams.extend(plan.upstream_fingerprints());
    text + "\n" + RECORD_COMMENT + &record.to_text()
}

fn server(api: &Api, name: &str) -> Yaml {
    let mut keys = vec![entry("name", name)];
    keys.extend(api.title.as_deref().map(|title| entry("title", title)));
    keys.extend(api.version.as_deref().map(|version| entry("version", version)));
    let opening = api.description.as_deref().and_then(opening);
    let key =
        |text: &str| if text.chars().count() > MAX_DESCRIPTION { "about" } else { "description" };
    keys.extend(opening.map(|text| entry(key(&text), Yaml::Text(text))));
    keys.push(entry("tool_names", "portable"));
    Yaml::Block(keys)
}

/// The first paragraph that is not a heading, on one line.
fn opening(text: &str) -> Option<String> {
    let lines =
        text.lines().map(str::trim).skip_while(|line| line.is_empty() || line.starts_with('#'));
    let paragraph = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join(" ");
    (!paragraph.is_empty()).then_some(paragraph)
}

pub fn scope(name: &str, tool: &Tool) -> String {
    format!("{name}:{}", if tool.reads() { "read" } else { "write" })
}

/// The scopes that these tools need.
pub fn scopes<'t>(
    api: &Api,
    name: &str,
    tools: impl Iterator<Item = &'t Tool<'t>> + Clone,
) -> Entries {
    let title = api.title.as_deref().unwrap_or(name);
    let meanings = [(true, "Read data from"), (false, "Create, change and delete data in")];
    Vec::from_iter(meanings.into_iter().filter_map(|(reads, meaning)| {
        let tool = tools.clone().find(|tool| tool.reads() == reads)?;
        Some(entry(scope(name, tool), Yaml::Text(format!("{meaning} {title}."))))
    }))
}

/// Names and declares the `needed` types, in alphabetical order.
pub fn types(
    plan: &Plan,
    needed: &[usize],
    names: &mut [String],
    taken: &mut Taken,
    record: &mut Record,
) -> Entries {
    for &position in needed {
        names[position] = taken.first_of(std::slice::from_ref(&plan.named[position].label), "");
        record.types.insert(names[position].clone(), plan.fingerprints[position].clone());
    }
    let declare = |at: &usize| entry(&names[*at], Syntax(names).declaration(&plan.named[*at].ty));
    let mut entries = Vec::from_iter(needed.iter().map(declare));
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    entries
}

pub fn product_key(plan: &Plan, product: &Product, taken: &mut Taken) -> String {
    let specific = format!("{}_{}", product.prefix, plan.upstreams[product.upstream].anchor);
    taken.first_of(&[product.prefix.clone(), specific], "_")
}

/// A product's keys, apart from its tools.
pub fn heading(api: &Api, product: &Product, key: &str, upstream: Yaml) -> Entries {
    let tag = product.tools[0].0.operation.tags.first().map(|tag| tag.trim());
    let mut keys = Vec::from_iter(
        tag.filter(|tag| !tag.is_empty() && *tag != key).map(|tag| entry("title", tag)),
    );
    let declared = api.tags.iter().find(|declared| Some(declared.name.as_str()) == tag);
    let description = declared.and_then(|tag| opening(tag.description.as_deref()?));
    keys.extend(description.map(|text| entry("description", Yaml::Text(text))));
    keys.extend((key != product.prefix).then(|| entry("prefix", product.prefix.as_str())));
    keys.push(entry("upstream", upstream));
    keys
}
