//! A default must be a value that a caller could have given.

use serde_json::Value;
use toolcast_manifest::Duration;

use crate::{
    lower::Context,
    schema::{self, View},
    types::{Field, Kind, NamedTypes, TextFormat, Type},
};

pub fn check(cx: &Context, field: &Field) {
    let Some(default) = &field.default else { return };
    let Some(why) = against_schema(cx, &field.ty, &default.value)
        .or_else(|| against_rules(&cx.types, &field.ty, &default.value))
    else {
        return;
    };
    let wants_text = matches!(cx.types.resolve(&field.ty), Kind::Text { .. } | Kind::Enum(_));
    let help = match &default.value {
        Value::Null => "remove the default, or add `nullable: true`",
        Value::Number(_) | Value::Bool(_) if wants_text => "quote it",
        _ => "change the default, or widen the type",
    };
    let message = format!("the default of `{}` does not fit its type: {why}", field.name.value);
    cx.read.error(default.span, message, help);
}

fn against_schema(cx: &Context, ty: &Type, value: &Value) -> Option<String> {
    let schema = schema::of(ty, View::Input, &cx.types, &cx.schema_bytes).ok()?;
    schema::validator(&schema).ok()?.validate(value).err().map(|error| error.to_string())
}

/// The rules that the runtime adds to a published schema. Breaking one would fail every call.
fn against_rules(named: &NamedTypes, ty: &Type, value: &Value) -> Option<String> {
    match (named.resolve(ty), value) {
        (Kind::Duration { min, max }, Value::String(text)) => {
            let fits = text.parse::<Duration>().is_ok_and(|given| (*min..=*max).contains(&given));
            (!fits).then(|| format!("{text} is not from {min} to {max}"))
        }
        (Kind::Text { format: TextFormat::Url, .. }, Value::String(text)) => {
            let scheme = text.split("://").next()?.to_lowercase();
            (scheme != "http" && scheme != "https")
                .then(|| format!("{value} is not an http or https URL"))
        }
        (Kind::Integer { min, .. }, Value::Number(number)) => {
            let is_unsigned = min.as_ref().is_some_and(|min| min.is_u64());
            let fits = number.is_i64() || (is_unsigned && number.is_u64());
            (!fits).then(|| format!("{number} is not an integer within 64 bits"))
        }
        (Kind::List { item, .. }, Value::Array(items)) => {
            items.iter().find_map(|value| against_rules(named, item, value))
        }
        (Kind::Map { value: item, .. }, Value::Object(members)) => {
            members.values().find_map(|value| against_rules(named, item, value))
        }
        (Kind::Object(object), Value::Object(members)) => {
            let broken = object.groups.iter().find(|group| {
                let given = group.members.iter().filter(|name| members.contains_key(*name)).count();
                given > 1 || (group.required && given == 0)
            });
            broken.map(|group| format!("it must have {}", group.rule())).or_else(|| {
                let mut fields = object.fields.iter();
                fields.find_map(|it| against_rules(named, &it.ty, members.get(&it.name.value)?))
            })
        }
        _ => None,
    }
}
