//! Changes to tools, resources and prompts.

use std::collections::{HashMap, HashSet};

use toolcast_manifest::{
    Binding, Handler, Manifest, Operation, Prompt, Resource, TaskSupport, Tool,
};

use super::{
    Impact::{self, Breaking, Compatible, Description},
    Log, missing,
    schema::{self, Side},
};

pub(super) fn compare(log: &mut Log, old: &Manifest, new: &Manifest) {
    let of_tool = |it: &Tool| [vec![it.operation.name.clone()], it.aliases.clone()].concat();
    follow(log, "tool", [&old.tools, &new.tools], of_tool, tool);
    let of_resource =
        |it: &Resource| [&it.uri].into_iter().chain(&it.aliases).map(|it| it.to_string()).collect();
    follow(log, "resource", [&old.resources, &new.resources], of_resource, resource);
    let of_prompt = |it: &Prompt| vec![it.operation.name.clone()];
    follow(log, "prompt", [&old.prompts, &new.prompts], of_prompt, |log, old, new| {
        operation(log, &old.operation, &new.operation);
    });
}

/// Compares each old item with whatever now answers to its name. `names` puts the listed one first.
fn follow<T: PartialEq>(
    log: &mut Log,
    kind: &'static str,
    [old, new]: [&[T]; 2],
    names: fn(&T) -> Vec<String>,
    compare: fn(&mut Log, &T, &T),
) {
    let new_names = Vec::from_iter(new.iter().map(names));
    let places = new_names.iter().enumerate();
    let answers: HashMap<&String, usize> =
        places.flat_map(|(at, names)| names.iter().map(move |name| (name, at))).collect();
    let mut followed = HashSet::new();
    for item in old {
        let had = names(item);
        log.about(kind, &had[0]);
        let Some(&at) = answers.get(&had[0]) else {
            log.note(Breaking, "removed");
            continue;
        };
        followed.insert(at);
        let has = &new_names[at];
        if has[0] != had[0] {
            log.note(Compatible, format!("renamed to `{}`, and kept as an alias", has[0]));
        }
        for alias in missing(&had, has) {
            log.note(Breaking, format!("no longer answers to `{alias}`"));
        }
        for alias in missing(&has[1..], &had) {
            log.note(Compatible, format!("also answers to `{alias}`"));
        }
        if *item != new[at] {
            compare(log, item, &new[at]);
        }
    }
    for (_, names) in new_names.iter().enumerate().filter(|(at, _)| !followed.contains(at)) {
        log.about(kind, &names[0]).note(Compatible, "added");
    }
}

fn tool(log: &mut Log, old: &Tool, new: &Tool) {
    operation(log, &old.operation, &new.operation);
    if old.effect != new.effect {
        let message = format!("effect changed from {:?} to {:?}", old.effect, new.effect);
        log.note(Impact::breaking_if(new.effect as u8 > old.effect as u8), message.to_lowercase());
    }
    log.hazard("has a further effect when repeated", !old.idempotent, !new.idempotent);
    log.hazard("reaches the public Internet", old.open_world, new.open_world);
    log.hazard("asks for confirmation", old.confirm.is_some(), new.confirm.is_some());
    if let (Some(old), Some(new)) = (&old.confirm, &new.confirm) {
        log.differs(Description, "the confirmation's wording", old, new);
    }
    if old.task != new.task {
        // Only `optional` suits both the clients that ask for a task and those that do not.
        let is_breaking = new.task == TaskSupport::Forbidden
            || (new.task != TaskSupport::Optional && old.task != TaskSupport::Only);
        let message = format!("task support changed from {:?} to {:?}", old.task, new.task);
        log.note(Impact::breaking_if(is_breaking), message.to_lowercase());
    }
    log.differs(Compatible, "`progress`", old.progress, new.progress);
    log.demands("counts on", &old.meters, &new.meters);
    if old.meters == new.meters && old.cost != new.cost {
        log.note(Description, format!("cost changed from \"{}\" to \"{}\"", old.cost, new.cost));
    }
}

fn resource(log: &mut Log, old: &Resource, new: &Resource) {
    log.differs(Breaking, "media type", &old.mime_type, &new.mime_type);
    // What a tool's answer has in common with the tool is reported on the tool.
    if old.tool.is_none() || old.tool != new.tool {
        log.differs(Description, "name", &old.operation.name, &new.operation.name);
        operation(log, &old.operation, &new.operation);
    }
}

fn operation(log: &mut Log, old: &Operation, new: &Operation) {
    log.demands("needs the scope", &old.scopes, &new.scopes);
    log.hazard("for people only", old.people_only, new.people_only);
    if old.timeout != new.timeout {
        let impact = Impact::breaking_if(new.timeout.as_millis() < old.timeout.as_millis());
        log.note(impact, format!("timeout changed from {} to {}", old.timeout, new.timeout));
    }
    let [before, after] =
        [old, new].map(|it| it.checked_schema.as_ref().unwrap_or(&it.input_schema));
    schema::compare(log, Side::Enforced, before, after);
    schema::compare(log, Side::Published, &old.input_schema, &new.input_schema);
    match (&old.output_schema, &new.output_schema) {
        (Some(old), Some(new)) => schema::compare(log, Side::Output, old, new),
        (Some(_), None) => log.note(Breaking, "no longer declares its output"),
        (None, Some(_)) => log.note(Compatible, "now declares its output"),
        (None, None) => {}
    }
    match (&old.handler, &new.handler) {
        (Handler::Typed(_), Handler::Typed(_)) => {}
        (Handler::Http(was), Handler::Http(is)) => binding(log, [old, new], was, is),
        (was @ Handler::Text(_), is @ Handler::Text(_))
        | (was @ Handler::Sentence(_), is @ Handler::Sentence(_)) => {
            log.differs(Description, "text", was, is);
        }
        (was, is @ Handler::Typed(_)) => {
            log.differs(Impact::Breaking, "what answers it (now a Rust handler)", was, is);
        }
        (was, is) => log.differs(Compatible, "what answers it", was, is),
    }
    log.differs(Compatible, "`complete`", old.completes, new.completes);
    log.differs(Description, "title", &old.title, &new.title);
    log.differs(Description, "description", &old.description, &new.description);
}

fn binding(log: &mut Log, [old, new]: [&Operation; 2], was: &Binding, is: &Binding) {
    let noted = log.changes.len();
    // With no schema to hold it, the result's shape is whatever `select` makes.
    if old.output_schema.is_none() {
        log.differs(Breaking, "the shape that `select` gives", &was.select, &is.select);
    }
    let [wrapped, wraps] = [was, is]
        .map(|it| (it.always_wraps, it.next_page.is_some() || !it.reply_headers.is_empty()));
    log.differs(Breaking, "whether the reply stands under `result`", wrapped, wraps);
    let [had, has] =
        [was, is].map(|it| Vec::from_iter(it.reply_headers.iter().map(|(name, _)| name)));
    for member in missing(&had, &has) {
        log.note(Breaking, format!("the result no longer has `{member}`"));
    }
    // A binding names its fields, so a change to them would be reported twice.
    if log.changes.len() == noted && field_names(old) == field_names(new) {
        log.differs(Compatible, "its HTTP binding", was, is);
    }
}

fn field_names(operation: &Operation) -> HashSet<&String> {
    operation.fields().map(|(name, _)| name).collect()
}
