//! A mock's rules, from an API's description.

use std::io;

use ironfang_generated::types::{
    MockMatch, MockOpenApi, MockOpenApiPrefer, MockResponse, MockResponseContent as Content,
    MockRule, MockRuleAnswer,
};
use serde_json::Value;
use toolcast_codegen::openapi::{self, Api, Operation};

use super::sample::Sampler;

const MAX_OPERATIONS: usize = 32;
const MAX_BODY_BYTES: usize = 256 << 10;

pub fn stand_in(spec: &MockOpenApi) -> Result<Vec<MockRule>, String> {
    let mut wants_file = false;
    let api = openapi::read("the document", &spec.document, &mut |_| {
        wants_file = true;
        Err(io::ErrorKind::Unsupported.into())
    });
    let api = api.map_err(|error| error.to_string())?;
    if wants_file {
        return Err("the document has a `$ref` to another file".into());
    }
    let mut operations = Vec::from_iter(&api.operations);
    if let Some(include) = spec.include.as_ref().filter(|include| !include.is_empty()) {
        if let Some(unknown) =
            include.iter().find(|it| operations.iter().all(|op| op.route() != **it))
        {
            return Err(format!("the document has no operation `{unknown}`"));
        }
        operations.retain(|operation| include.contains(&operation.route()));
    }
    if !(1..=MAX_OPERATIONS).contains(&operations.len()) {
        let count = operations.len();
        return Err(format!(
            "a mock takes 1 to {MAX_OPERATIONS} operations, not {count}; see `include`"
        ));
    }
    // As OpenAPI requires, `/pets/mine` wins over `/pets/{id}` wherever it is written.
    operations.sort_by_key(|operation| operation.path.contains('{'));
    let uses_examples = spec.prefer != Some(MockOpenApiPrefer::Schema);
    operations.into_iter().map(|operation| rule(&api, operation, uses_examples)).collect()
}

fn rule(api: &Api, operation: &Operation, uses_examples: bool) -> Result<MockRule, String> {
    let success = operation.successes().into_iter().min_by_key(|response| &response.status);
    let offered = success.map_or(&[][..], |response| &response.content);
    let offered = offered.iter().find(|content| content.is_json()).or(offered.first());
    let content = offered.and_then(|content| {
        let example = content.example.as_ref().and_then(|example| example.to_json());
        let built = content.schema.map(|schema| Sampler::new(api, uses_examples).value(&[schema]));
        Some(match if uses_examples { example.or(built) } else { built.or(example) }? {
            Value::String(text) if !content.is_json() => Content::Body(text),
            json => Content::Json(json),
        })
    });
    if serde_json::json!(content).to_string().len() > MAX_BODY_BYTES {
        return Err(format!("the answer to `{}` is over 256 KiB", operation.route()));
    }
    let media_type = offered.map(|it| it.media_type.clone()).filter(|it| !it.contains('*'));
    Ok(MockRule {
        r#match: MockMatch {
            method: Some(operation.method.into()),
            path: Some(operation.path.clone()),
            headers: None,
            json: None,
        },
        answer: MockRuleAnswer::Respond(MockResponse {
            status: success
                .and_then(|it| it.status.parse().ok())
                .filter(|it| (200..300).contains(it))
                .unwrap_or(200),
            headers: media_type.map(|it| [("content-type".into(), it)].into()),
            content,
            delay: None,
            template: None,
        }),
        repeat: None,
    })
}
