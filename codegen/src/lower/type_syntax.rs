//! The short and long forms of a type.

use serde_json::{Number, json};
use toolcast_manifest::Duration;

use crate::{
    diagnostic::{Diagnostic, Located, Names, choices},
    lower::{Context, fields, read::Keys},
    schema,
    types::{Count, Kind, TextFormat, Type},
    yaml::{self, Node},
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
];
/// The keys that say what a long form is. It has exactly one.
pub const FORMS: &[&str] = &["type", "enum", "list", "map", "fields", "schema"];
/// The keys that any long form may add.
pub const DETAILS: &[&str] =
    &["description", "min", "max", "pattern", "keys", "exactly_one", "at_most_one"];

const MAX_ITEMS: u64 = 100;

/// A type that stands by itself, such as a list's item.
pub fn read(cx: &Context, node: &Node) -> Type {
    read_with(cx, node, &["nullable"]).0
}

/// A type whose long form may also hold the `extra` keys, which are left to the caller.
pub fn read_with<'a>(cx: &Context<'a>, node: &'a Node, extra: &[&str]) -> (Type, Option<Keys<'a>>) {
    let Some(entries) = node.as_map() else { return (Type::new(short(cx, node), node.span), None) };
    let forms: Vec<_> =
        entries.iter().filter(|entry| FORMS.contains(&entry.key.value.as_str())).collect();
    let allowed = [FORMS, DETAILS, extra].concat();
    if forms.is_empty() && entries.iter().all(|entry| !allowed.contains(&entry.key.value.as_str()))
    {
        let help = format!("give one of {}; an object's fields go under `fields`", choices(FORMS));
        cx.read.error::<()>(node.span, "this mapping does not say what type it is", help);
        return (Type::new(Kind::Invalid, node.span), None);
    }
    let keys = cx.read.keys(node, &allowed);
    let kind = match forms[..] {
        [form] => long(cx, &keys, &form.key.value, &form.value),
        [first, second, ..] => {
            let message =
                format!("a type cannot have both `{}` and `{}`", first.key.value, second.key.value);
            cx.read.error(
                second.key.span,
                message,
                "keep one; an object's fields go under `fields`",
            )
        }
        [] => keys.required("type").and(None),
    };
    let ty = Type {
        kind: kind.unwrap_or(Kind::Invalid),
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
            cx.read.error(node.span, "a list type has exactly one item", help)
        }
        _ => cx.read.expected(node, "a type"),
    };
    kind.unwrap_or(Kind::Invalid)
}

fn by_name(cx: &Context, name: &str, node: &Node) -> Option<Kind> {
    Some(match name {
        "string" => text(TextFormat::Plain, 4096),
        "url" => text(TextFormat::Url, 2048),
        "email" => text(TextFormat::Email, 254),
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
        _ if cx.type_names.contains(&name) => Kind::Named(name.into()),
        _ => {
            let unknown =
                Diagnostic::unknown(node.span, "type", name, &[BUILT_IN, &cx.type_names].concat());
            cx.read.push(match name {
                "object" => {
                    unknown.help("write `{ fields: { name: string } }` or `{ map: string }`")
                }
                "array" => unknown.help("write `[string]`, or `{ list: string, max: 10 }`"),
                _ if name.ends_with('?') => unknown.help("the `?` goes after the field's name"),
                _ => unknown,
            });
            return None;
        }
    })
}

fn text(format: TextFormat, max: u64) -> Kind {
    Kind::Text { format, length: Count { min: 0, max }, pattern: None }
}

fn list(cx: &Context, item: &Node) -> Kind {
    Kind::List { item: Box::new(read(cx, item)), count: Count { min: 0, max: MAX_ITEMS } }
}

fn long(cx: &Context, keys: &Keys, form: &str, value: &Node) -> Option<Kind> {
    if form != "map" {
        keys.forbid(&["keys"], "belongs to a `map`");
    }
    if form != "fields" {
        keys.forbid(&["exactly_one", "at_most_one"], "belongs beside `fields`");
    }
    let mut kind = match form {
        "enum" => enumeration(cx, value)?,
        "list" => list(cx, value),
        "map" => {
            let any_key = || Type::new(text(TextFormat::Plain, 256), value.span);
            let key = keys.get("keys").map_or_else(any_key, |node| read_with(cx, node, &[]).0);
            let count = Count { min: 0, max: MAX_ITEMS };
            Kind::Map { key: Box::new(key), value: Box::new(read(cx, value)), count }
        }
        "fields" => Kind::Object(fields::object(cx, cx.read.entries(value), Some(keys))),
        "schema" => raw(cx, value)?,
        _ => short(cx, value),
    };
    constrain(cx, keys, &mut kind)?;
    Some(kind)
}

/// A JSON Schema, as written.
pub fn raw(cx: &Context, node: &Node) -> Option<Kind> {
    node.as_map().or_else(|| cx.read.expected(node, "a JSON Schema"))?;
    let schema = node.to_json();
    match schema::validator(&schema) {
        Ok(_) => Some(Kind::Raw(schema)),
        Err(why) => cx.read.error(
            node.span,
            format!("invalid schema: {why}"),
            "write JSON Schema 2020-12, with local references only",
        ),
    }
}

fn enumeration(cx: &Context, node: &Node) -> Option<Kind> {
    let items = match &node.kind {
        yaml::Kind::List(items) if !items.is_empty() => items,
        _ => return cx.read.expected(node, "a list of one value or more"),
    };
    let mut seen = Names::default();
    let mut values = Vec::new();
    for item in items {
        let Some(value) = item.as_text() else {
            return cx.read.error(
                item.span,
                "an enum's values are text",
                "quote it; `nullable: true` allows null",
            );
        };
        seen.claim(value, item.span, &cx.read, || {
            (format!("`{value}` is listed twice"), "remove one")
        });
        if values.iter().all(|earlier: &Located<String>| earlier.value != value) {
            values.push(Located { value: value.into(), span: item.span });
        }
    }
    Some(Kind::Enum(values))
}

/// Applies `min`, `max` and `pattern`.
fn constrain(cx: &Context, keys: &Keys, kind: &mut Kind) -> Option<()> {
    match kind {
        Kind::Text { pattern, .. } => {
            *pattern = keys.get("pattern").and_then(|node| regex(cx, node))
        }
        Kind::Invalid => return None,
        _ => keys.forbid(&["pattern"], "applies only to `string`, `url` and `email`"),
    }
    let (low, high) = (keys.get("min"), keys.get("max"));
    let ordered = match kind {
        Kind::Text { length: count, .. } | Kind::List { count, .. } | Kind::Map { count, .. } => {
            count.min = low.and_then(|node| cx.read.count(node)).unwrap_or(count.min);
            count.max = high.and_then(|node| cx.read.count(node)).unwrap_or(count.max);
            count.min <= count.max
        }
        Kind::Integer { min, max } => {
            (*min, *max) = (whole(cx, low), whole(cx, high));
            max.is_none()
                || min.as_ref().and_then(Number::as_i128) <= max.as_ref().and_then(Number::as_i128)
        }
        Kind::Number { min, max } => {
            (*min, *max) = (number(cx, low), number(cx, high));
            max.is_none()
                || min.as_ref().and_then(Number::as_f64) <= max.as_ref().and_then(Number::as_f64)
        }
        Kind::Duration { min, max } => {
            *min = keys.parse("min").unwrap_or(*min);
            *max = keys.parse("max").unwrap_or(*max);
            min <= max
        }
        Kind::Named(name) => {
            keys.forbid(&["min", "max"], &format!("belongs where `{name}` is declared"));
            true
        }
        _ => {
            keys.forbid(&["min", "max"], "does not apply to this type");
            true
        }
    };
    match (ordered, high) {
        (true, _) => Some(()),
        (false, Some(_)) => cx.read.error(
            low?.span,
            "`min` is above `max`",
            "no value could fit; change one of them",
        ),
        (false, None) => {
            cx.read.error(low?.span, "`min` is above this type's default `max`", "add a `max`")
        }
    }
}

fn number(cx: &Context, node: Option<&Node>) -> Option<Number> {
    let node = node?;
    node.to_json().as_number().cloned().or_else(|| cx.read.expected(node, "a number"))
}

fn whole(cx: &Context, node: Option<&Node>) -> Option<Number> {
    let number = number(cx, node)?;
    if number.is_f64() { cx.read.expected(node?, "a whole number") } else { Some(number) }
}

fn regex(cx: &Context, node: &Node) -> Option<String> {
    let pattern =
        node.as_text().or_else(|| cx.read.expected(node, "a regular expression in quotes"))?;
    match schema::validator(&json!({ "pattern": pattern })) {
        Ok(_) => Some(pattern.into()),
        Err(_) => cx.read.error(
            node.span,
            "invalid pattern",
            "write a regular expression with no look-around or back-references",
        ),
    }
}
