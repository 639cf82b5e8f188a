//! Search mode: finding, describing and calling tools that are not listed.

mod index;
mod words;

use serde_json::{Value, json};
use toolcast_manifest::{Effect, RuntimeCode, Search, Tool};

pub use index::Index;

use crate::{
    Call, Error, Result,
    arguments::invalid_field,
    product::{IntoOutput, Output},
};

const USUAL_LIMIT: u64 = 8;
const MAX_SUMMARY: usize = 200;

pub fn answer(role: Search, call: &Call, arguments: &Value) -> Result<Output> {
    match role {
        Search::Find => find(call, arguments).into_output(),
        Search::Describe => describe(call.loaded.tool(named(call, arguments)?).0).into_output(),
        // A call that names a tool of its own kind has become a call of that tool, so this one does not.
        Search::Call(effect) => Err(target(effect, call, arguments)
            .err()
            .unwrap_or_else(|| Error::internal("a call was not passed on"))),
    }
}

/// The position of the tool that a calling tool is to run. Its hints hold only for tools of its own effect.
pub fn target(effect: Effect, call: &Call, arguments: &Value) -> Result<usize> {
    let index = named(call, arguments)?;
    match call.loaded.tool(index).0.effect {
        same if same == effect => Ok(index),
        other => Err(invalid_field(
            "name",
            &format!("names a tool that must be run with `{}`", Search::Call(other).tool_name()),
        )),
    }
}

fn find(call: &Call, arguments: &Value) -> Value {
    let manifest = call.loaded.manifest();
    let ranked = call.loaded.search_index().rank(arguments["query"].as_str().unwrap_or_default());
    let tools = ranked
        .into_iter()
        .map(|index| &manifest.tools[index])
        .filter(|tool| is_findable(tool, call));
    let limit = arguments["limit"].as_u64().unwrap_or(USUAL_LIMIT) as usize;
    let found = tools.take(limit).map(|tool| {
        let summary = index::summary(&tool.operation);
        json!({
            "name": tool.operation.name,
            "summary": summary[..summary.floor_char_boundary(MAX_SUMMARY)],
            "required": tool.operation.input_schema.get("required").unwrap_or(&json!([])),
            "call_with": Search::Call(tool.effect).tool_name(),
        })
    });
    json!({ "tools": Value::from_iter(found) })
}

fn describe(tool: &Tool) -> Value {
    let operation = &tool.operation;
    let mut described = json!({
        "name": operation.name,
        "description": operation.description,
        "call_with": Search::Call(tool.effect).tool_name(),
        "scopes": operation.scopes,
        "cost": tool.cost,
        "annotations": tool.hints(),
        "inputSchema": operation.input_schema,
    });
    if let Some(schema) = &operation.output_schema {
        described["outputSchema"] = Value::clone(schema);
    }
    described
}

fn named(call: &Call, arguments: &Value) -> Result<usize> {
    let index = arguments["name"].as_str().and_then(|name| call.loaded.find_tool(name));
    let unknown =
        || Error::of(RuntimeCode::NotFound, "No tool has that name. Find one with `search_tools`.");
    index.filter(|index| is_findable(call.loaded.tool(*index).0, call)).ok_or_else(unknown)
}

/// Search shows exactly what a full list would have shown this caller.
fn is_findable(tool: &Tool, call: &Call) -> bool {
    !tool.is_search() && call.caller.may_see(&tool.operation, call.loaded.manifest())
}
