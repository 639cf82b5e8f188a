//! The `types` section.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    diagnostic::nearest,
    graph::Graph,
    ident,
    lower::{
        Context, fields,
        type_syntax::{self, BUILT_IN, DETAILS, FORMS, OF_A_FIELD},
    },
    schema,
    types::{Field, Kind, NamedTypes, Type},
    yaml::{self, Entry, Node},
};

const MAX_CHAIN: usize = 128;

pub fn read(cx: &Context, entries: &[Entry]) -> NamedTypes {
    let mut named = NamedTypes::default();
    for Entry { key, value } in entries {
        if key.value.starts_with(|c: char| c.is_ascii_uppercase()) {
            cx.read.spelling(key, "a type's name", "_");
        } else {
            let help = format!("write `{}`", ident::type_name(&key.value));
            cx.read.error(key.span, "a type's name starts with a capital letter", help);
        }
        let ty = match value.as_map() {
            Some(entries) if is_long_form(cx, entries) => type_syntax::read_with(cx, value, &[]).0,
            _ => fields::or_short_form(cx, value, None),
        };
        named.by_name.insert(key.value.clone(), Type { span: key.span, ..ty });
    }
    for step in [outside_objects, always_present, same_value] {
        refuse_cycles(cx, &mut named, step);
    }
    refuse_long_ways(cx, &mut named);
    named.recursive = Graph::new(&named.by_name, Type::children).cyclic();
    named.sizes = schema::sizes(&named);
    for ty in named.recursive.iter().flat_map(|name| named.by_name[name].walk()) {
        if let Kind::Object(object) = &ty.kind {
            object.fields.iter().for_each(|field| check_filling(cx, &named, field));
        }
    }
    named
}

/// Reports the first type of each cycle along `step`.
fn refuse_cycles(cx: &Context, named: &mut NamedTypes, step: fn(&Type) -> Vec<&Type>) {
    let mut endless = Vec::new();
    for cycle in Graph::new(&named.by_name, step).cycles() {
        if let Some((span, name)) = cycle.iter().map(|name| (named.by_name[*name].span, name)).min()
        {
            let help =
                "it must come back through an object, in a field that is optional, a list or a map";
            cx.read.error(span, format!("`{name}` contains itself without end"), help);
        }
        endless.extend(cycle.into_iter().map(String::from));
    }
    endless.iter().for_each(|name| named.invalidate(name));
}

/// A validator tries every way through names and `any_of` on one value, shared or not.
fn refuse_long_ways(cx: &Context, named: &mut NamedTypes) {
    let graph = Graph::new(&named.by_name, same_value);
    let mut known = HashMap::new();
    for name in Vec::from_iter(graph.leaves_first().map(String::from)) {
        let ty = &named.by_name[&name];
        let (mut count, mut depth) = ways(ty, &known);
        if count > schema::MAX_TYPES || depth > MAX_CHAIN {
            let message = format!(
                "`{name}` stands for over {} types, or for one over {MAX_CHAIN} steps away",
                schema::MAX_TYPES
            );
            cx.read.error(ty.span, message, "list each alternative once, in one `any_of`");
            named.invalidate(&name);
            (count, depth) = (1, 0);
        }
        known.insert(name, (count, depth));
    }
}

/// How many types one value of `ty` may be checked against, and the most steps to one of them.
fn ways(ty: &Type, known: &HashMap<String, (usize, usize)>) -> (usize, usize) {
    let inner = same_value(ty).into_iter().map(|branch| ways(branch, known));
    let all = inner.chain(ty.name().map(|name| known[name]));
    all.reduce(|a, b| (a.0 + b.0, a.1.max(b.1))).map_or((1, 0), |(count, depth)| (count, depth + 1))
}

/// Tells `{ type: string, max: 9 }` from an object whose fields are called `type` and `max`.
fn is_long_form(cx: &Context, entries: &[Entry]) -> bool {
    let keywords = [FORMS, DETAILS, OF_A_FIELD].concat();
    let has = |keys: &[&str]| entries.iter().any(|it| keys.contains(&it.key.value.as_str()));
    // A misspelt keyword counts, so that it is reported as one and not as a field of unknown type.
    let is_keyword = |Entry { key, value }: &Entry| {
        keywords.contains(&key.value.as_str())
            || (!could_be_a_type(cx, value) && nearest(&key.value, &keywords).is_some())
    };
    let could_be_fields = entries.len() > 1
        && has(&["type"])
        && entries.iter().all(|entry| could_be_a_type(cx, &entry.value));
    has(FORMS) && entries.iter().all(is_keyword) && !could_be_fields
}

fn could_be_a_type(cx: &Context, node: &Node) -> bool {
    match &node.kind {
        yaml::Kind::List(items) => matches!(&items[..], [it] if could_be_a_type(cx, it)),
        yaml::Kind::Map(_) => true,
        _ => node.as_text().is_some_and(|it| BUILT_IN.contains(&it) || cx.type_names.contains(it)),
    }
}

/// Defaults are filled in inside defaults too, which in a recursive type might never stop.
fn check_filling(cx: &Context, named: &NamedTypes, field: &Field) {
    let Some(default) = field.filling() else { return };
    let is_empty = match (&default.value, named.resolve(&field.ty)) {
        (Value::Array(items), _) => items.is_empty(),
        (Value::Object(members), kind) => members.is_empty() && matches!(kind, Kind::Map { .. }),
        _ => true,
    };
    let mut names = field.ty.walk().filter_map(Type::name);
    if let Some(name) = names.find(|name| !is_empty && named.recursive.contains(*name)) {
        let message = format!("this default would be filled in inside `{name}` without end");
        cx.read.error(default.span, message, "make it empty, or add `fill: false`");
    }
}

/// A cycle along these steps has no struct in it, so Rust cannot name it. `any_of` is a `Value`.
fn outside_objects(ty: &Type) -> Vec<&Type> {
    if matches!(ty.kind, Kind::Object(_) | Kind::AnyOf(_)) { Vec::new() } else { ty.children() }
}

/// A cycle along these steps would have a validator check one value for ever.
fn same_value(ty: &Type) -> Vec<&Type> {
    if matches!(ty.kind, Kind::AnyOf(_)) { ty.children() } else { Vec::new() }
}

/// A cycle along these steps has no finite value.
fn always_present(ty: &Type) -> Vec<&Type> {
    let Kind::Object(object) = &ty.kind else { return Vec::new() };
    let fields = object.fields.iter().filter(|field| !field.optional && !field.ty.nullable);
    fields.map(|field| &field.ty).collect()
}
