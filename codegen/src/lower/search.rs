//! Search mode: the few tools that are listed in place of all the others.

use serde_json::{Value, json};
use toolcast_manifest::{
    Duration, Effect, Handler, Manifest, Operation, Product, Search, TaskSupport, Tool,
};

use crate::{diagnostic::Span, lower::Context};

/// No product in a catalog can have this name.
const PRODUCT: &str = "toolcast.search";

/// Adds the search tools, first in the list. `span` is the setting that asks for them.
pub fn add(cx: &Context, span: Span, manifest: &mut Manifest) {
    let (title, count) = (&manifest.server.title, manifest.tools.len());
    let name = json!({ "type": "string", "maxLength": 128, "description": "The tool's name, from `search_tools`." });
    let query = json!({
        "query": { "type": "string", "minLength": 1, "maxLength": 500, "description": "What you want to do, in a few plain words." },
        "limit": { "type": "integer", "minimum": 1, "maximum": 50, "description": "How many tools to return; 8 unless given." },
    });
    let find = format!(
        "Find the right one of the {count} {title} tools. Start here, then read its input with `describe_tool`, and run it through the tool that `call_with` names."
    );
    let mut tools = vec![
        tool(Search::Find, find, object(query, "query")),
        tool(
            Search::Describe,
            "A tool's full description, input schema and scopes.".into(),
            object(json!({ "name": name }), "name"),
        ),
    ];
    let kinds = [
        (Effect::Read, "only reads"),
        (Effect::Write, "adds or changes something"),
        (Effect::Destroy, "removes or abandons something"),
    ];
    for (effect, does) in kinds {
        let behind = || manifest.tools.iter().filter(|tool| tool.effect == effect);
        if behind().next().is_none() {
            continue;
        }
        let arguments =
            json!({ "type": "object", "description": "Its input, as `describe_tool` shows it." });
        let description =
            format!("Run one of the {title} tools that {does}. That tool's scopes and cost apply.");
        tools.push(Tool {
            effect,
            idempotent: behind().all(|tool| tool.idempotent),
            open_world: behind().any(|tool| tool.open_world),
            cost: "What the tool that it runs counts.".into(),
            ..tool(
                Search::Call(effect),
                description,
                object(json!({ "name": name, "arguments": arguments }), "name"),
            )
        });
    }
    for Tool { operation: Operation { name, .. }, .. } in &tools {
        let clash = || (format!("search mode has a tool named `{name}`"), "rename yours");
        cx.tool_names.borrow_mut().claim(name, span, &cx.read, clash);
    }
    manifest.server.instructions +=
        "\nOnly a few tools are listed. Find the others with `search_tools`.";
    manifest.tools.splice(0..0, tools);
    let description = "These are the only tools that are listed. The others are found and called through them, or called by name.";
    let product = Product {
        name: PRODUCT.into(),
        title: "Tool search".into(),
        description: Some(description.into()),
        core: true,
        ..Product::default()
    };
    manifest.products.insert(0, product);
}

fn object(properties: Value, required: &str) -> Value {
    json!({ "type": "object", "properties": properties, "required": [required], "additionalProperties": false })
}

fn tool(role: Search, description: String, input_schema: Value) -> Tool {
    Tool {
        operation: Operation {
            name: role.tool_name().into(),
            product: PRODUCT.into(),
            title: None,
            description,
            scopes: Vec::new(),
            people_only: false,
            input_schema: input_schema.into(),
            checked_schema: None,
            output_schema: None,
            handler: Handler::Search(role),
            timeout: Duration::from_secs(30),
            completes: false,
        },
        aliases: Vec::new(),
        effect: Effect::Read,
        idempotent: true,
        open_world: false,
        meters: Vec::new(),
        cost: Tool::NO_COST.into(),
        task: TaskSupport::Forbidden,
        confirm: None,
        progress: false,
    }
}
