//! How a product's jobs appear as tasks.

use serde_json::Value;
use toolcast_manifest::{Duration, Effect, Handler, JobStates, Jobs, TaskSupport, Tool};

use crate::{
    diagnostic::{Located, Span, choices},
    lower::{Context, product::Owner, read::Keys},
};

const KEYS: &[&str] = &[
    "get",
    "cancel",
    "update",
    "id",
    "state",
    "status",
    "created_at",
    "updated_at",
    "message",
    "result",
    "error",
    "questions",
    "ttl",
    "poll",
];

/// Reads `jobs`. `tools` are the product's, in the order of its `tools` key.
pub fn read(cx: &Context, owner: &Owner, tools: &[Tool]) -> Option<Jobs> {
    let keys = cx.read.keys(owner.keys.get("jobs")?, KEYS);
    if keys.lacks("get") {
        let help = "add `get`, naming the read tool that returns a job";
        cx.read.error(keys.span(), "a task needs a tool that gets its job", help);
    }
    let [get, cancel, update] =
        ["get", "cancel", "update"].map(|role| job_tool(cx, owner, tools, &keys, role));
    let get = get?;
    let job = get.operation.output_schema.as_deref();
    let path = |key: &str| {
        keys.located(key).inspect(|path| _ = member(cx, job, path)).map(|path| path.value)
    };
    let (id, id_schema) = essential(cx, &keys, job, "id", "id");
    let (state, state_schema) = essential(cx, &keys, job, "state", "status");
    let creators = tools.iter().filter(|tool| tool.task != TaskSupport::Forbidden);
    for creator in creators.map(|tool| &tool.operation).filter(|_| id_schema.is_some()) {
        if creator.output_schema.as_ref().is_some_and(|output| find(output, &id).is_err()) {
            let message = format!("`{}` is a task, and its output has no `{id}`", creator.name);
            let help = format!("give it the `output` of `{}`", get.operation.name);
            cx.read.error(keys.span(), message, help);
        }
    }
    if let Some(update) = update {
        check_answers(cx, owner, update, keys.span());
    } else if keys.lacks("update") {
        keys.forbid(&["questions"], "needs an `update` tool to take the answers");
    }
    Some(Jobs {
        get: get.operation.name.clone(),
        cancel: cancel.map(|tool| tool.operation.name.clone()),
        update: update.map(|tool| tool.operation.name.clone()),
        id,
        state,
        states: states(cx, &keys, state_schema),
        created_at: path("created_at"),
        updated_at: path("updated_at"),
        message: path("message"),
        result: path("result"),
        error: path("error").unwrap_or_else(|| "error".into()),
        questions: path("questions"),
        ttl: keys.period("ttl").unwrap_or(Duration::from_secs(86_400)),
        poll: keys.period("poll").unwrap_or(Duration::from_secs(1)),
    })
}

fn job_tool<'t>(
    cx: &Context,
    owner: &Owner,
    tools: &'t [Tool],
    keys: &Keys,
    role: &str,
) -> Option<&'t Tool> {
    let (name, known) = (keys.located(role)?, owner.keys.names("tools"));
    cx.read.known(&name, "tool", &known);
    let tool = &tools[known.iter().position(|key| *key == name.value)?];
    let required =
        tool.operation.fields().filter(|(field, _)| tool.operation.requires(field)).count();
    let answers_with_content = tool.operation.output_schema.is_none()
        && matches!(tool.operation.handler, Handler::Typed(_));
    let fault = if required != 1 {
        Some(("must have one required field, for the job's id", "make its other fields optional"))
    } else if role == "get" && tool.effect != Effect::Read {
        Some(("is polled, so it must only read", "give it `effect: read`"))
    } else if role == "get" && answers_with_content {
        Some(("must return the job", "give it an `output`"))
    } else if tool.confirm.is_some() || tool.task != TaskSupport::Forbidden {
        Some(("is called for a task, so it must answer at once", "remove its `confirm` or `task`"))
    } else {
        None
    };
    if let Some((fault, help)) = fault {
        cx.read.error(name.span, format!("`{}` {fault}", name.value), help);
    }
    Some(tool)
}

/// A path that every job has, under a `usual` name unless `key` gives another, and its schema.
fn essential<'s>(
    cx: &Context,
    keys: &Keys,
    job: Option<&'s Value>,
    key: &str,
    usual: &str,
) -> (String, Option<&'s Value>) {
    if let Some(path) = keys.located(key) {
        return (path.value.clone(), member(cx, job, &path));
    }
    let schema = job.and_then(|job| {
        find(job, usual).unwrap_or_else(|(_, fields)| {
            let help = format!("add `{key}`, naming {}", choices(&fields));
            cx.read.refuse(keys.span(), format!("the job has no field `{usual}`"), help)
        })
    });
    (usual.into(), schema)
}

/// The schema at a path that the catalog names. Reports a step that the job does not have.
fn member<'s>(cx: &Context, job: Option<&'s Value>, path: &Located<String>) -> Option<&'s Value> {
    find(job?, &path.value).unwrap_or_else(|(step, fields)| {
        cx.read.unknown(&path.part(step), "field of the job", &fields);
        None
    })
}

/// The schema at a dotted path, or nothing where fields are not declared. The error is the step
/// that failed, and the fields that were there.
fn find<'s, 'p>(
    mut schema: &'s Value,
    path: &'p str,
) -> Result<Option<&'s Value>, (&'p str, Vec<&'s String>)> {
    for step in path.split('.') {
        let Some(fields) = schema["properties"].as_object() else { return Ok(None) };
        schema = fields.get(step).ok_or_else(|| (step, fields.keys().collect()))?;
    }
    Ok(Some(schema))
}

fn states(cx: &Context, keys: &Keys, state_schema: Option<&Value>) -> JobStates {
    let meanings = ["completed", "failed", "cancelled", "input_required"];
    let status = keys.get("status").map(|node| cx.read.keys(node, &meanings));
    let declared = state_schema.and_then(|schema| schema["enum"].as_array());
    let declared: Option<Vec<&str>> =
        declared.map(|values| values.iter().filter_map(Value::as_str).collect());
    let [completed, failed, cancelled, input_required] = meanings.map(|meaning| {
        let written = status.as_ref().map(|status| status.texts(meaning)).unwrap_or_default();
        if let Some(declared) = &declared {
            written.iter().for_each(|state| _ = cx.read.known(state, "job state", declared));
            if meaning == "completed" && written.is_empty() && !declared.contains(&meaning) {
                let help = "add `status: { completed: STATE }`";
                cx.read.error(keys.span(), "no state of the job means that it is complete", help);
            }
        }
        if written.is_empty() {
            vec![meaning.into()]
        } else {
            written.into_iter().map(|state| state.value).collect()
        }
    });
    JobStates { completed, failed, cancelled, input_required }
}

fn check_answers(cx: &Context, owner: &Owner, update: &Tool, span: Span) {
    let asks = owner.keys.names("asks");
    if !update.operation.fields().any(|(field, _)| asks.contains(&field.as_str())) {
        let message = format!("`{}` takes no answer", update.operation.name);
        let help = "give it an optional field named after one of the product's `asks`";
        cx.read.error(span, message, help);
    }
}
