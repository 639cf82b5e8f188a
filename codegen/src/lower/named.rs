//! The `types` section.

use crate::{
    lower::{
        Context, fields,
        type_syntax::{self, BUILT_IN, DETAILS, FORMS},
    },
    types::{Kind, NamedTypes, Type},
    yaml::{self, Entry, Node},
};

pub fn read(cx: &Context, entries: &[Entry]) -> NamedTypes {
    let mut named = NamedTypes::default();
    for Entry { key, value } in entries {
        if key.value.starts_with(|c: char| c.is_ascii_uppercase()) {
            cx.read.spelling(key, "a type's name", "_");
        } else {
            let help = format!("write `{}`", crate::ident::type_name(&key.value));
            cx.read.error::<()>(key.span, "a type's name starts with a capital letter", help);
        }
        let ty = match value.as_map() {
            Some(entries) if !is_long_form(cx, entries) => {
                Type::new(Kind::Object(fields::object(cx, entries, None)), key.span)
            }
            _ => Type { span: key.span, ..type_syntax::read_with(cx, value, &[]).0 },
        };
        named.by_name.insert(key.value.clone(), ty);
    }
    for Entry { key, .. } in entries {
        let name = &key.value;
        if !named.reaches_itself(name, Type::children) {
            continue;
        }
        if named.reaches_itself(name, outside_objects) || named.reaches_itself(name, always_present)
        {
            let help =
                "a type may contain itself only through an object's optional field, list or map";
            cx.read.error::<()>(key.span, format!("`{name}` contains itself without end"), help);
            named.by_name.insert(name.clone(), Type::new(Kind::Invalid, key.span));
        } else {
            named.recursive.insert(name.clone());
        }
    }
    named
}

/// Tells `{ type: string, max: 9 }` from an object whose fields are called `type` and `max`.
fn is_long_form(cx: &Context, entries: &[Entry]) -> bool {
    let among = |keys: &[&str], entry: &Entry| keys.contains(&entry.key.value.as_str());
    let is_keyword = |entry| {
        among(FORMS, entry) || among(DETAILS, entry) || among(&["default", "nullable"], entry)
    };
    let could_be_fields = entries.iter().any(|entry| among(&["type"], entry))
        && entries.iter().all(|entry| looks_like_a_type(cx, &entry.value));
    entries.iter().any(|entry| among(FORMS, entry))
        && entries.iter().all(is_keyword)
        && !could_be_fields
}

fn looks_like_a_type(cx: &Context, node: &Node) -> bool {
    match &node.kind {
        yaml::Kind::Scalar(_, name) => {
            BUILT_IN.contains(&name.as_str()) || cx.type_names.contains(&name.as_str())
        }
        yaml::Kind::List(_) | yaml::Kind::Map(_) => true,
        yaml::Kind::Null => false,
    }
}

/// A cycle along these steps has no struct in it, so Rust cannot name it.
fn outside_objects(ty: &Type) -> Vec<&Type> {
    if matches!(ty.kind, Kind::Object(_)) { Vec::new() } else { ty.children() }
}

/// A cycle along these steps has no finite value, or none once defaults are filled in.
fn always_present(ty: &Type) -> Vec<&Type> {
    let Kind::Object(object) = &ty.kind else { return Vec::new() };
    let fields = object.fields.iter().filter(|field| !field.may_be_absent());
    fields
        .filter(|field| !field.ty.nullable || field.default.is_some())
        .map(|field| &field.ty)
        .collect()
}
