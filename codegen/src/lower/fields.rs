//! An object's fields, their defaults and their groups.

use crate::{
    diagnostic::{Diagnostic, Located, Names},
    lower::{Context, defaults, raw_schema, read::Keys, type_syntax},
    types::{Field, Group, Kind, Object, TextFormat, Type},
    yaml::{Entry, Node},
};

const MAX_GROUPS: usize = 16;

/// A type at a place where a mapping lists fields, and anything else is a short form.
pub fn or_short_form(cx: &Context, node: &Node, beside: Option<&Keys>) -> Type {
    match node.as_map() {
        Some(_) if raw_schema::is_misplaced(cx, node) => Type::new(Kind::Invalid, node.span),
        Some(entries) => Type::new(Kind::Object(object(cx, entries, beside)), node.span),
        None => type_syntax::read(cx, node),
    }
}

/// Reads fields, with the groups that `beside` declares over them.
pub fn object(cx: &Context, entries: &[Entry], beside: Option<&Keys>) -> Object {
    let mut names = Names::default();
    let fields = entries.iter().map(|entry| field(cx, entry)).filter(|Field { name, .. }| {
        let clash =
            || (format!("duplicate field `{}`", name.value), "remove or rename one of them");
        names.claim(&name.value, name.span, &cx.read, clash)
    });
    let mut object = Object { fields: fields.collect(), ..Object::default() };
    if let Some(keys) = beside {
        add_groups(cx, keys, &mut object);
    }
    object
}

fn field(cx: &Context, Entry { key, value }: &Entry) -> Field {
    let name = key.value.strip_suffix('?').unwrap_or(&key.value);
    if name.is_empty() {
        cx.read.error(
            key.span,
            "a field needs a name",
            "write `name`, or `name?` if it is optional",
        );
    }
    let (ty, keys) = type_syntax::read_with(cx, value, type_syntax::OF_A_FIELD);
    let keys = keys.as_ref();
    let default = keys.and_then(|keys| keys.get("default")).map(|node| {
        // `default: 2024` for an enum of years means the text, as the enum's own values do.
        let value = match (&ty.kind, node.as_text()) {
            (Kind::Enum(_) | Kind::Text { .. }, Some(text)) => text.into(),
            (Kind::Integer { .. } | Kind::Number { .. } | Kind::Boolean, _) => node.unquoted(),
            _ => node.to_json(),
        };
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
            if object.groups.len() == MAX_GROUPS {
                let message = format!("an object has at most {MAX_GROUPS} groups");
                return cx.read.error(list.span, message, "move some fields to an inner object");
            }
            let members = cx.read.texts(list);
            if members.len() < 2 {
                let help = format!("write `{key}: [a, b]`, or remove it");
                cx.read.error(list.span, format!("`{key}` needs two fields or more"), help);
            }
            for member in &members {
                let clash = || {
                    (format!("`{}` is grouped twice", member.value), "a field can be in one group")
                };
                if grouped.claim(&member.value, member.span, &cx.read, clash) {
                    check_member(cx, member, object);
                }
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
    for (position, ty) in ty.walk().enumerate() {
        match &ty.kind {
            Kind::Map { key, .. } => check_key(cx, key),
            Kind::Object(object) => {
                let mut headers = Names::default();
                for field in &object.fields {
                    defaults::check(cx, field);
                    check_header(cx, field, position == 0, &mut headers);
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
        cx.read.error(key.span, "a map's keys are text", "use `string`, `uuid` or an enum");
    }
}

fn check_header(cx: &Context, field: &Field, is_top_level: bool, headers: &mut Names) {
    let Some(header) = &field.mcp_header else { return };
    let is_compound = matches!(
        cx.types.resolve(&field.ty),
        Kind::Json
            | Kind::Raw(_)
            | Kind::List { .. }
            | Kind::Map { .. }
            | Kind::Object(_)
            | Kind::AnyOf(_)
    );
    let is_fraction = matches!(cx.types.resolve(&field.ty), Kind::Number { .. });
    if is_compound || is_fraction || field.ty.nullable || !is_top_level {
        let message = "only a top-level string, integer or boolean can be mirrored in a header";
        return cx.read.error(header.span, message, "remove `mcp_header`");
    }
    headers.claim(&header.value.to_lowercase(), header.span, &cx.read, || {
        let message = format!("two fields are mirrored in the header `{}`", header.value);
        (message, "rename one; case is ignored")
    });
}
