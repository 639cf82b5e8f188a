//! The `min`, `max` and `pattern` of a type.

use serde_json::{Number, json};

use crate::{
    lower::{
        Context,
        read::{Keys, Reader},
    },
    schema,
    types::{Count, Kind},
    yaml::{self, Node},
};

/// The bounds of types that have none written.
pub struct Usual {
    pub string: Count,
    pub key: Count,
    pub list: Count,
    pub map: Count,
}

/// The catalog's `bounds`. They would stand on nearly every field, so they are not published.
pub fn usual(read: Reader, node: Option<&Node>) -> Usual {
    let keys = node.map_or(read.no_keys(), |node| read.keys(node, &["string", "list", "map"]));
    let bound = |key: &str, built_in| {
        let declared = keys.get(key).and_then(|node| read.count(node));
        declared.map_or(Count::up_to(built_in), Count::unpublished)
    };
    Usual {
        string: bound("string", 4096),
        key: bound("string", 256),
        list: bound("list", 100),
        map: bound("map", 100),
    }
}

/// The `values` of a number.
pub fn values(cx: &Context, keys: &Keys, kind: &Kind) -> Vec<Number> {
    let Some(node) = keys.get("values") else { return Vec::new() };
    let read = match kind {
        Kind::Integer { .. } => whole,
        Kind::Number { .. } => number,
        Kind::Invalid => return Vec::new(),
        _ => {
            keys.forbid(&["values"], "applies only to `integer` and `number`; text has `enum`");
            return Vec::new();
        }
    };
    match &node.kind {
        yaml::Kind::List(items) if !items.is_empty() => {
            items.iter().filter_map(|item| read(cx, Some(item))).collect()
        }
        _ => cx
            .read
            .refuse(node.span, "`values` needs one number or more", "write `values: [1, 2]`")
            .unwrap_or_default(),
    }
}

/// Narrows `kind`. Returns `None` if no value is left.
pub fn apply(cx: &Context, keys: &Keys, kind: &mut Kind) -> Option<()> {
    match kind {
        Kind::Text { pattern, .. } => {
            *pattern = keys.get("pattern").and_then(|node| regex(cx, node))
        }
        Kind::Invalid => return None,
        Kind::Named(name) => {
            keys.misplaced(&["min", "max", "pattern"], &format!("where `{name}` is declared"));
            return Some(());
        }
        _ => keys.forbid(&["pattern"], "applies only to `string`, `url` and `email`"),
    }
    let (low, high) = (keys.get("min"), keys.get("max"));
    let ordered = match kind {
        Kind::Text { length: count, .. } | Kind::List { count, .. } | Kind::Map { count, .. } => {
            count.min = low.and_then(|node| cx.read.count(node)).unwrap_or(count.min);
            count.max = high.map_or(Some(count.max), |node| cx.read.count(node))?;
            count.is_published |= high.is_some();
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
            *max = high.map_or(Some(*max), |node| cx.read.parse(node))?;
            min <= max
        }
        _ => {
            keys.forbid(&["min", "max"], "does not apply to this type");
            true
        }
    };
    match (ordered, high) {
        (true, _) => Some(()),
        (false, Some(_)) => cx.read.refuse(
            low?.span,
            "`min` is above `max`",
            "no value could fit; change one of them",
        ),
        (false, None) => {
            cx.read.refuse(low?.span, "`min` is above this type's default `max`", "add a `max`")
        }
    }
}

fn number(cx: &Context, node: Option<&Node>) -> Option<Number> {
    let node = node?;
    node.unquoted().as_number().cloned().or_else(|| cx.read.expected(node, "a number"))
}

fn whole(cx: &Context, node: Option<&Node>) -> Option<Number> {
    let node = node?;
    let whole = node.unquoted().as_number().filter(|number| !number.is_f64()).cloned();
    whole.or_else(|| cx.read.expected(node, "a whole number within 64 bits"))
}

fn regex(cx: &Context, node: &Node) -> Option<String> {
    let pattern =
        node.as_text().or_else(|| cx.read.expected(node, "a regular expression in quotes"))?;
    match schema::validator(&json!({ "pattern": pattern })) {
        Ok(_) => Some(pattern.into()),
        Err(_) => cx.read.refuse(
            node.span,
            "invalid pattern",
            "write a regular expression with no look-around or back-references",
        ),
    }
}
