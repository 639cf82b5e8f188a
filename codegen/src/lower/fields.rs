//! An object's fields, their defaults and their groups.

use serde_json::Value;
use toolcast_manifest::Duration;

use crate::{
    diagnostic::{Diagnostic, Located, Names},
    lower::{Context, read::Keys, type_syntax},
    schema::{self, View},
    types::{Field, Group, Kind, Object, TextFormat, Type},
    yaml::Entry,
};

/// Reads fields, with the groups that `beside` declares over them.
pub fn object(cx: &Context, entries: &[Entry], beside: Option<&Keys>) -> Object {
    let mut names = Names::default();
    let mut object = Object::default();
    for entry in entries {
        let field = field(cx, entry);
        let Located { value: name, span } = &field.name;
        names.claim(name, *span, &cx.read, || {
            (format!("duplicate field `{name}`"), "remove or rename one of them")
        });
        if object.fields.iter().all(|earlier| earlier.name.value != *name) {
            object.fields.push(field);
        }
    }
    if let Some(keys) = beside {
        add_groups(cx, keys, &mut object);
    }
    object
}

fn field(cx: &Context, Entry { key, value }: &Entry) -> Field {
    let name = key.value.strip_suffix('?').unwrap_or(&key.value);
    if name.is_empty() {
        cx.read.push(Diagnostic::error(key.span, "a field needs a name"));
    }
    let (ty, keys) = type_syntax::read_with(
        cx,
        value,
        &["nullable", "default", "fill", "mcp_header", "rust_name"],
    );
    let keys = keys.as_ref();
    let default = keys.and_then(|keys| keys.get("default")).map(|node| {
        // `default: 2024` for an enum of years means the text, as the enum's own values do.
        let wants_text = matches!(ty.kind, Kind::Enum(_) | Kind::Text { .. });
        let value =
            node.as_text().filter(|_| wants_text).map_or_else(|| node.to_json(), Value::from);
        Located { value, span: node.span }
    });
    if let (Some(keys), None) = (keys, &default) {
        keys.forbid(&["fill"], "needs a `default`");
    }
    let mcp_header = keys.and_then(|keys| keys.located("mcp_header"));
    mcp_header.iter().for_each(|header| cx.read.spelling(header, "a header's name", "-_"));
    Field {
        name: Located { value: name.into(), span: key.span },
        rust_name: keys.and_then(|keys| keys.text("rust_name")),
        optional: name != key.value || default.is_some(),
        fill: keys.and_then(|keys| keys.boolean("fill")).unwrap_or(true),
        ty,
        default,
        mcp_header,
    }
}

fn add_groups(cx: &Context, keys: &Keys, object: &mut Object) {
    let mut grouped = Names::default();
    for (key, required) in [("exactly_one", true), ("at_most_one", false)] {
        let Some(node) = keys.get(key) else { continue };
        let lists = match node.as_map() {
            Some(named) => named.iter().map(|entry| (Some(&entry.key), &entry.value)).collect(),
            None => vec![(None, node)],
        };
        for (name, list) in lists {
            let members = cx.read.texts(list);
            if members.len() < 2 {
                cx.read.push(Diagnostic::error(
                    list.span,
                    format!("`{key}` needs two fields or more"),
                ));
            }
            for member in &members {
                let clash = || {
                    (format!("`{}` is grouped twice", member.value), "a field can be in one group")
                };
                grouped.claim(&member.value, member.span, &cx.read, clash);
                check_member(cx, member, object);
            }
            let members: Vec<String> = members.into_iter().map(|member| member.value).collect();
            let name = name
                .cloned()
                .unwrap_or_else(|| Located { value: members.join("_or_"), span: list.span });
            object.groups.push(Group { name, members, required });
        }
    }
}

fn check_member(cx: &Context, member: &Located<String>, object: &Object) {
    let names: Vec<&str> = object.fields.iter().map(|field| field.name.value.as_str()).collect();
    cx.read.known(member, "field", &names);
    let field = object.fields.iter().find(|field| field.name.value == member.value);
    if let Some(field) = field.filter(|field| !field.may_be_absent() || field.ty.nullable) {
        let name = &member.value;
        cx.read.push(
            Diagnostic::error(
                member.span,
                format!("`{name}` cannot be in a group unless it can be absent"),
            )
            .related(field.name.span, "declared here")
            .help(format!("write `{name}?`, without `nullable` or a default that is filled in")),
        );
    }
}

/// The checks on `ty` that must wait until every named type is known.
pub fn check_in_context(cx: &Context, ty: &Type) {
    for ty in ty.walk() {
        match &ty.kind {
            Kind::Map { key, .. } => check_key(cx, key),
            Kind::Object(object) => {
                let mut headers = Names::default();
                for field in &object.fields {
                    check_default(cx, field);
                    check_header(cx, field, &mut headers);
                }
            }
            _ => {}
        }
    }
}

fn check_key(cx: &Context, key: &Type) {
    let kind = cx.types.resolve(key);
    if !matches!(
        kind,
        Kind::Text { format: TextFormat::Plain, .. } | Kind::Enum(_) | Kind::Uuid | Kind::Invalid
    ) {
        cx.read.error::<()>(key.span, "a map's keys are text", "use `string`, `uuid` or an enum");
    }
}

fn check_default(cx: &Context, field: &Field) -> Option<()> {
    let default = field.default.as_ref()?;
    let validator = schema::validator(&schema::of(&field.ty, View::Input, &cx.types)?).ok()?;
    let duration = default.value.as_str().and_then(|text| text.parse::<Duration>().ok());
    let why = match (validator.validate(&default.value), cx.types.resolve(&field.ty), duration) {
        (Err(error), ..) => error.to_string(),
        (_, Kind::Duration { min, max }, Some(given)) if given < *min || given > *max => {
            format!("{given} is not from {min} to {max}")
        }
        _ => return None,
    };
    let message = format!("the default of `{}` does not fit its type: {why}", field.name.value);
    cx.read.error(default.span, message, "change the default, or widen the type")
}

fn check_header(cx: &Context, field: &Field, headers: &mut Names) -> Option<()> {
    let header = field.mcp_header.as_ref()?;
    let clash = || {
        (
            format!("two fields are mirrored in the header `{}`", header.value),
            "rename one; case is ignored",
        )
    };
    headers.claim(&header.value.to_lowercase(), header.span, &cx.read, clash);
    match cx.types.resolve(&field.ty) {
        Kind::Number { .. }
        | Kind::Json
        | Kind::Raw(_)
        | Kind::List { .. }
        | Kind::Map { .. }
        | Kind::Object(_) => {}
        _ if field.ty.nullable => {}
        _ => return None,
    }
    cx.read.error(
        header.span,
        "only a string, an integer or a boolean can be mirrored in a header",
        "remove `mcp_header`",
    )
}
