//! `completion/complete`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, Request, RpcError, envelope, prompts};
use crate::{
    Completion,
    route::{self, Route},
};

/// The most values that the protocol lets one answer hold.
const MAX_VALUES: usize = 100;

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Reference {
    #[serde(rename = "ref/prompt")]
    Prompt { name: String },
    #[serde(rename = "ref/resource")]
    Resource { uri: String },
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Context {
    #[serde(default)]
    arguments: BTreeMap<String, String>,
}

pub async fn complete(request: Request<'_>) -> Result<Reply, RpcError> {
    let loaded = request.exchange.loaded;
    let Argument { name, value } = envelope::read("argument", request.params.argument)?;
    let context: Option<Context> = envelope::read("context", request.params.context)?;
    let (operation, route) = match envelope::read("ref", request.params.reference)? {
        Reference::Prompt { name } => {
            prompts::find(loaded, &name).map(|(prompt, route)| (&prompt.operation, route))?
        }
        Reference::Resource { uri } => {
            let found = loaded.resources().find(|(resource, _)| resource.uri.to_string() == uri);
            let (resource, route) = found.ok_or_else(|| {
                RpcError::invalid_params(format!("Unknown resource template: {uri}"))
            })?;
            (&resource.operation, route)
        }
    };
    let call = request.call("completion/complete");
    let authorised = Route::authorise(operation, &call)?;
    route::check_standing(operation, &call.caller)?;
    let field = operation.input_schema["properties"].get(&name);
    let field =
        field.ok_or_else(|| RpcError::invalid_params(format!("Unknown argument: {name}")))?;
    let values: Vec<String> = match field["enum"].as_array() {
        Some(options) => {
            let typed = value.to_lowercase();
            let options = options.iter().filter_map(Value::as_str);
            options
                .filter(|option| option.to_lowercase().starts_with(&typed))
                .map(String::from)
                .collect()
        }
        None => {
            let given = context.map(|context| context.arguments).unwrap_or_default();
            route
                .complete(
                    authorised,
                    operation,
                    &call,
                    Completion { argument: name, typed: value, given },
                )
                .await?
        }
    };
    let (total, shown) = (values.len(), values.len().min(MAX_VALUES));
    Ok(request.complete(&json!({ "completion": { "values": values[..shown], "total": total, "hasMore": total > shown } })))
}
