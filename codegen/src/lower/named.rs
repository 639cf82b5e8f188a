//! The `types` section.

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
        let endless = Graph::new(&named.by_name, step).cyclic();
        for Entry { key, .. } in entries.iter().filter(|it| endless.contains(&it.key.value)) {
            // Each one that is reported breaks its cycle, which leaves the others in it sound.
            let name = &key.value;
            if named.reaches_itself(name, step) {
                let help = "it must come back through an object, in a field that is optional, a list or a map";
                cx.read.error(key.span, format!("`{name}` contains itself without end"), help);
                named.by_name.insert(name.clone(), Type::new(Kind::Invalid, key.span));
            }
        }
    }
    named.recursive = Graph::new(&named.by_name, Type::children).cyclic();
    named.sizes = schema::sizes(&named);
    for ty in named.recursive.iter().flat_map(|name| named.by_name[name].walk()) {
        if let Kind::Object(object) = &ty.kind {
            object.fields.iter().for_each(|field| check_filling(cx, &named, field));
        }
    }
    named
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
