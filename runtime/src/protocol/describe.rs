//! A tool, a resource or a prompt as a list shows it.

use serde_json::{Map, Value, json};
use toolcast_manifest::{Manifest, Operation, Prompt, Resource, TaskSupport, Tool};

use super::Revision;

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
