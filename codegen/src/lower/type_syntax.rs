//! The short and long forms of a type.

use std::collections::HashMap;

use toolcast_manifest::Duration;

use crate::{
    diagnostic::{Located, Names, choices, nearest},
    lower::{Context, bounds, fields, file_type, raw_schema, read::Keys},
    types::{Choice, Count, Kind, Object, TextFormat, Type},
    yaml::{self, Entry, Node},
};

pub const BUILT_IN: &[&str] = &[
    "string",
    "integer",
    "number",
    "boolean",
    "uuid",
    "url",
    "email",
    "date",
    "timestamp",
    "duration",
    "json",
    "file",
];
/// The keys that say what a long form is. It has exactly one.
pub const FORMS: &[&str] = &["type", "enum", "list", "map", "fields", "any_of", "schema"];
/// The keys that any long form may add.
pub const DETAILS: &[&str] = &[
    "description",
    "min",
    "max",
    "pattern",
    "values",
    "keys",
    "others",
    "rust_names",
    "exactly_one",
    "at_most_one",
];
/// The keys that a field's long form may add to those.
pub const OF_A_FIELD: &[&str] = &["nullable", "default", "fill", "mcp_header", "rust_name"];

/// A type that stands by itself, such as a list's item.
pub fn read(cx: &Context, node: &Node) -> Type {
    read_with(cx, node, &["nullable"]).0
}

/// A type whose long form may also hold the `extra` keys, which are left to the caller.
pub fn read_with<'a>(cx: &Context<'a>, node: &'a Node, extra: &[&str]) -> (Type, Option<Keys<'a>>) {
    let Some(entries) = node.as_map() else { return (Type::new(short(cx, node), node.span), None) };
    let invalid = (Type::new(Kind::Invalid, node.span), None);
    if raw_schema::is_misplaced(cx, node) {
        return invalid;
    }
    let forms: Vec<_> =
        entries.iter().filter(|entry| FORMS.contains(&entry.key.value.as_str())).collect();
    if forms.is_empty() && entries.iter().all(|entry| nearest(&entry.key.value, FORMS).is_none()) {
        let help = format!("give one of {}; an object's fields go under `fields`", choices(FORMS));
        cx.read.error(node.span, "this mapping does not say what type it is", help);
        return invalid;
    }
    let keys = cx.read.keys(node, &[FORMS, DETAILS, OF_A_FIELD].concat());
    let misplaced = Vec::from_iter(OF_A_FIELD.iter().copied().filter(|key| !extra.contains(key)));
    keys.misplaced(&misplaced, "on a field that has this type");
    let kind = match forms[..] {
        [form] => long(cx, &keys, &form.key.value, &form.value),
        [first, second, ..] => {
            let message =
                format!("a type cannot have both `{}` and `{}`", first.key.value, second.key.value);
            let extra = if first.key.value == "type" { first } else { second };
            cx.read.refuse(extra.key.span, message, format!("remove `{}`", extra.key.value))
        }
        [] => None,
    };
    let kind = kind.unwrap_or(Kind::Invalid);
    let ty = Type {
        values: bounds::values(cx, &keys, &kind),
        kind,
        description: keys.text("description"),
        nullable: extra.contains(&"nullable") && keys.flag("nullable"),
        span: node.span,
    };
    (ty, Some(keys))
}

fn short(cx: &Context, node: &Node) -> Kind {
    let kind = match &node.kind {
        yaml::Kind::Scalar(_, name) => by_name(cx, name, node),
        yaml::Kind::List(items) if items.len() == 1 => Some(list(cx, &items[0])),
        yaml::Kind::List(_) => {
            let help = "write `[string]` for a list, or `{ enum: [a, b] }` for a choice";
            cx.read.refuse(node.span, "a list type has exactly one item", help)
        }
        _ => cx.read.expected(node, "a type"),
    };
    kind.unwrap_or(Kind::Invalid)
}

fn by_name(cx: &Context, name: &str, node: &Node) -> Option<Kind> {
    Some(match name {
        "string" => text(TextFormat::Plain, cx.bounds.string),
        "url" => text(TextFormat::Url, Count::up_to(2048)),
        "email" => text(TextFormat::Email, Count::up_to(254)),
        "integer" => Kind::Integer { min: None, max: None },
        "number" => Kind::Number { min: None, max: None },
        "boolean" => Kind::Boolean,
        "uuid" => Kind::Uuid,
        "date" => Kind::Date,
        "timestamp" => Kind::Timestamp,
        "duration" => {
            Kind::Duration { min: Duration::from_secs(0), max: Duration::from_secs(365 * 86_400) }
        }
        "json" => Kind::Json,
        "file" => file_type::kind(node.span),
        _ if cx.type_names.contains(name) => Kind::Named(name.into()),
        _ => {
            report_unknown(cx, &Located { value: name.into(), span: node.span });
            return None;
        }
    })
}

fn report_unknown(cx: &Context, name: &Located<String>) {
    let help = match name.value.as_str() {
        "object" | "map" => "write `{ fields: { name: string } }` or `{ map: string }`",
        "array" | "list" => "write `[string]`, or `{ list: string, max: 10 }`",
        text if text.ends_with("[]") => "a list is written `[string]`",
        text if text.ends_with('?') => "the `?` goes after the field's name",
        text if text.contains(' ') => "a description goes beside a `type`, or beside `fields`",
        _ => return cx.read.unknown(name, "type", BUILT_IN.iter().chain(&cx.type_names)),
    };
    cx.read.error(name.span, format!("unknown type `{}`", name.value), help);
}

fn text(format: TextFormat, length: Count) -> Kind {
    Kind::Text { format, length, pattern: None }
}

fn list(cx: &Context, item: &Node) -> Kind {
    Kind::List { item: Box::new(read(cx, item)), count: cx.bounds.list }
}

fn long(cx: &Context, keys: &Keys, form: &str, value: &Node) -> Option<Kind> {
    if form != "map" {
        keys.misplaced(&["keys"], "beside `map`");
    }
    if form != "enum" {
        keys.misplaced(&["rust_names"], "beside `enum`");
    }
    if form != "fields" {
        keys.misplaced(&["exactly_one", "at_most_one", "others"], "beside `fields`");
    }
    let mut kind = match form {
        "enum" => enumeration(cx, value, keys.entries("rust_names"))?,
        "list" => list(cx, value),
        "map" => {
            let any_key = || Type::new(text(TextFormat::Plain, cx.bounds.key), value.span);
            let key = keys.get("keys").map_or_else(any_key, |node| read_with(cx, node, &[]).0);
            let count = cx.bounds.map;
            Kind::Map { key: Box::new(key), value: Box::new(read(cx, value)), count }
        }
        "fields" => {
            let others = keys.get("others").map(|node| (Box::new(read(cx, node)), cx.bounds.map));
            Kind::Object(Object {
                others,
                ..fields::object(cx, cx.read.entries(value), Some(keys))
            })
        }
        "any_of" => match &value.kind {
            yaml::Kind::List(items) if items.len() > 1 => {
                Kind::AnyOf(items.iter().map(|item| read(cx, item)).collect())
            }
            _ => cx.read.refuse(
                value.span,
                "`any_of` needs two types or more",
                "write `any_of: [integer, string]`",
            )?,
        },
        "schema" => raw_schema::read(cx, value)?,
        _ => short(cx, value),
    };
    bounds::apply(cx, keys, &mut kind)?;
    Some(kind)
}

fn enumeration(cx: &Context, node: &Node, rust_names: &[Entry]) -> Option<Kind> {
    let items = match &node.kind {
        yaml::Kind::List(items) if items.is_empty() => {
            return cx.read.refuse(node.span, "this enum has no values", "list one or more");
        }
        yaml::Kind::List(items) => items,
        _ => return cx.read.expected(node, "a list of values"),
    };
    let (mut seen, mut values) = (Names::default(), Vec::new());
    for item in items {
        let Some(value) = item.as_text() else {
            let help = "quote it; `nullable: true` allows null";
            return cx.read.refuse(item.span, "an enum's values are text", help);
        };
        let clash = || (format!("`{value}` is listed twice"), "remove one");
        if seen.claim(value, item.span, &cx.read, clash) {
            let text = Located { value: value.into(), span: item.span };
            values.push(Choice { text, rust_name: None });
        }
    }
    let texts = || items.iter().filter_map(Node::as_text);
    let mut renamed = HashMap::new();
    for Entry { key, value } in rust_names {
        if seen.has(&key.value) {
            renamed.extend(cx.read.text(value).map(|name| (&key.value, name.value)));
        } else {
            cx.read.unknown(key, "value", texts());
        }
    }
    values.iter_mut().for_each(|choice| choice.rust_name = renamed.remove(&choice.text.value));
    Some(Kind::Enum(values))
}
