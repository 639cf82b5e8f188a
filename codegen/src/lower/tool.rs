//! A tool.

use toolcast_manifest::{Effect, Handler, Method, Resource, TaskSupport, Tool};

use crate::{
    diagnostic::{Diagnostic, Located, choices},
    lower::{
        Context, binding, operation,
        product::{Owner, wire_name},
        read::Keys,
        resource,
    },
    rust::{self, Returns},
    yaml::Entry,
};

const KEYS: &[&str] = &[
    "effect",
    "idempotent",
    "open_world",
    "meter",
    "cost",
    "output",
    "exactly_one",
    "at_most_one",
    "resource",
    "aliases",
    "http",
    "select",
    "max_result",
    "retries",
    "task",
    "confirm",
    "progress",
];
const EFFECTS: &[(&str, Effect)] =
    &[("read", Effect::Read), ("write", Effect::Write), ("destroy", Effect::Destroy)];
const TASKS: &[(&str, TaskSupport)] = &[
    ("optional", TaskSupport::Optional),
    ("required", TaskSupport::Required),
    ("only", TaskSupport::Only),
];
const MAX_NAME: usize = 128;

/// Reads a tool, and the resource that serves its answer if it has one.
pub fn read(
    cx: &Context,
    owner: &Owner,
    entry: &Entry,
    methods: &mut Vec<rust::Method>,
) -> (Tool, Option<Resource>) {
    let Entry { key, value } = entry;
    cx.read.spelling(key, "a tool's name", "_-.");
    let keys = cx.read.keys(value, &[operation::KEYS, KEYS].concat());
    let mut draft = operation::read(cx, owner, key, &keys);
    draft.operation.name = claim(cx, wire_name(cx, &owner.product.prefix, &key.value), key);
    binding::apply(cx, owner, &keys, &mut draft);

    let method = match &draft.operation.handler {
        Handler::Http(binding) => Some(binding.method),
        _ => None,
    };
    let effect = effect(cx, &keys, method);
    let view = keys.get("resource").and_then(|node| {
        if effect.is_some_and(|effect| effect != Effect::Read) {
            return cx.read.refuse(
                node.span,
                "only a read tool can be a resource",
                "remove `resource`; clients read resources without asking the person",
            );
        }
        resource::of_tool(cx, owner, node, &draft)
    });
    let repeats_safely =
        effect == Some(Effect::Read) || matches!(method, Some(Method::Put | Method::Delete));
    let meters = meters(cx, &keys);
    let tool = Tool {
        aliases: aliases(cx, owner, key, &keys),
        effect: effect.unwrap_or(Effect::Write),
        idempotent: keys.boolean("idempotent").unwrap_or(repeats_safely),
        open_world: keys.flag("open_world"),
        cost: keys.text("cost").unwrap_or_else(|| usual_cost(&meters)),
        meters,
        task: task(cx, owner, &keys).unwrap_or(TaskSupport::Forbidden),
        confirm: keys.get("confirm").and_then(|node| draft.sentence(cx, node)),
        progress: keys.flag("progress"),
        operation: draft.finish(Returns::Content, methods),
    };
    if method.is_some() {
        binding::check_retries(cx, &keys, tool.idempotent);
    }
    (tool, view)
}

fn claim(cx: &Context, name: String, source: &Located<String>) -> String {
    if name.len() > MAX_NAME {
        let message = format!("this tool's full name is over {MAX_NAME} characters");
        cx.read.error(source.span, message, "shorten it, or the product's prefix");
    }
    let clash = || {
        let help = match cx.portable_for {
            Some(_) => "rename one of them; portable names have `_` in place of `.`",
            None => "rename one of them",
        };
        (format!("two tools answer to the name `{name}`"), help)
    };
    cx.tool_names.borrow_mut().claim(&name, source.span, &cx.read, clash);
    name
}

fn aliases(cx: &Context, owner: &Owner, key: &Located<String>, keys: &Keys) -> Vec<String> {
    let inherited = owner
        .product
        .aliases
        .iter()
        .map(|prefix| claim(cx, wire_name(cx, prefix, &key.value), key));
    let own = keys.texts("aliases").into_iter().map(|alias| {
        cx.read.spelling(&alias, "a tool's name", "_-.");
        claim(cx, alias.value.clone(), &alias)
    });
    inherited.chain(own).collect()
}

fn effect(cx: &Context, keys: &Keys, method: Option<Method>) -> Option<Effect> {
    match (keys.get("effect"), method) {
        (Some(node), _) => cx.read.choice(node, "effect", EFFECTS),
        (None, Some(method)) if method.is_safe() => Some(Effect::Read),
        (None, Some(Method::Delete)) => Some(Effect::Destroy),
        (None, Some(_)) => Some(Effect::Write),
        (None, None) if keys.lacks("effect") && keys.lacks("http") => {
            let help = "add `effect: read`, `write` or `destroy`; clients use it to decide when to ask the person";
            cx.read.refuse(keys.span(), "this tool does not say what it does to the world", help)
        }
        (None, None) => None,
    }
}

fn task(cx: &Context, owner: &Owner, keys: &Keys) -> Option<TaskSupport> {
    let node = keys.get("task")?;
    if owner.keys.lacks("jobs") {
        let help = format!(
            "add `jobs: {{ get: TOOL }}` to `{}`, naming the read tool that returns a job",
            owner.product.name
        );
        let jobless = Diagnostic::error(node.span, "a task needs a tool that gets its job");
        cx.read.push(jobless.help(help).once());
    }
    cx.read.choice(node, "kind of task", TASKS)
}

/// A catalog that declares no meters may name any.
fn meters(cx: &Context, keys: &Keys) -> Vec<String> {
    let named = keys.texts("meter");
    for meter in &named {
        if cx.meters.is_empty() {
            cx.read.spelling(meter, "a meter", "._-");
        } else {
            cx.read.known(meter, "meter", &cx.meters);
        }
    }
    named.into_iter().map(|meter| meter.value).collect()
}

fn usual_cost(meters: &[String]) -> String {
    if meters.is_empty() {
        return Tool::NO_COST.into();
    }
    format!("Counts on {}.", choices(meters))
}
