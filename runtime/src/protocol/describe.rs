//! A tool, a resource or a prompt as a list shows it.

use serde_json::{Map, Value, json};
use toolcast_manifest::{
    Binding, Handler, Manifest, Operation, Prompt, Resource, TaskSupport, Tool,
};

use super::Revision;

/// The keywords that stay at an output schema's root when the rest moves down.
const AT_ROOT: [&str; 4] = ["$schema", "$id", "$defs", "definitions"];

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

pub fn tool(manifest: &Manifest, tool: &Tool, revision: Revision) -> Value {
    // Where nothing is metered, saying so for each tool only makes a long list longer.
    let usage = (!manifest.meters.is_empty() || tool.cost != Tool::NO_COST)
        .then(|| ("usage", json!({ "meters": tool.meters, "cost": tool.cost })));
    let facts = usage.into_iter().chain([("risk", json!(tool.risk()))]);
    let mut item = item(manifest, &tool.operation, facts.collect());
    item["inputSchema"] = Value::clone(&tool.operation.input_schema);
    let jobs = manifest.product(&tool.operation.product).and_then(|product| product.jobs.as_ref());
    let has_two_results =
        tool.task != TaskSupport::Forbidden && jobs.is_some_and(|jobs| jobs.result.is_some());
    if let Some(schema) = tool.operation.output_schema.as_ref().filter(|_| !has_two_results) {
        let binding = match &tool.operation.handler {
            Handler::Http(binding) => Some(&**binding),
            _ => None,
        };
        item["outputSchema"] = output_schema(schema, binding, revision);
    }
    item["annotations"] = tool.hints();
    if let Some(support) = revision.task_support(tool.task) {
        item["execution"] = json!({ "taskSupport": support });
    }
    item
}

/// Clients validate an error's structured content too, so the schema admits the error shape.
fn output_schema(success: &Value, binding: Option<&Binding>, revision: Revision) -> Value {
    let is_wrapped = binding.is_some_and(|binding| binding.always_wraps)
        || (success["type"] != "object" && revision.wraps_results());
    let of_binding =
        binding.map(|it| other_answers(it, is_wrapped && success.get("type").is_none()));
    let mut success = success.clone();
    rebase(&mut success, if is_wrapped { "#/anyOf/0/properties/result" } else { "#/anyOf/0" });
    let mut root: Map<String, Value> = AT_ROOT
        .into_iter()
        .filter_map(|key| Some((key.into(), success.as_object_mut()?.shift_remove(key)?)))
        .collect();
    if is_wrapped {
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
    root.insert("anyOf".into(), [success, failure].into_iter().chain(of_binding).collect());
    root.into()
}

/// What a binding answers in place of its output: a status alone, or the reply with more beside it.
/// An untyped output that is an object needs no wrapping, and gets none.
fn other_answers(binding: &Binding, is_untyped: bool) -> Value {
    if is_untyped && !binding.always_wraps {
        return json!({ "type": "object" });
    }
    let may_wrap = !binding.reply_headers.is_empty() || binding.next_page.is_some();
    let marker = if may_wrap && !binding.always_wraps { "result" } else { "omitted" };
    json!({ "type": "object", "anyOf": [{ "required": ["status"] }, { "required": [marker] }] })
}

/// Points a raw schema's references to itself at `base`, where it now stands.
fn rebase(schema: &mut Value, base: &str) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, base)),
        Value::Object(members) => {
            members.values_mut().for_each(|member| rebase(member, base));
            if let Some(Value::String(reference)) = members.get_mut("$ref")
                && (reference == "#" || reference.starts_with("#/"))
                && !AT_ROOT.contains(&reference.split('/').nth(1).unwrap_or_default())
            {
                reference.replace_range(..1, base);
            }
        }
        _ => {}
    }
}

pub fn resource(manifest: &Manifest, resource: &Resource, uri_key: &str) -> Value {
    let mut item = item(manifest, &resource.operation, Vec::new());
    item[uri_key] = json!(resource.uri);
    if let Some(mime_type) = &resource.mime_type {
        item["mimeType"] = json!(mime_type);
    }
    item
}

pub fn prompt(manifest: &Manifest, Prompt { operation }: &Prompt) -> Value {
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
