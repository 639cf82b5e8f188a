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
    if plainly_fits(&cx.types, &field.ty, &default.value) {
        return;
    }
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

/// Spares the usual defaults the cost of building a validator. `false` means only "not sure".
fn plainly_fits(named: &NamedTypes, ty: &Type, value: &Value) -> bool {
    match (named.resolve(ty), value) {
        (_, Value::Null) => ty.nullable,
        (Kind::Boolean, Value::Bool(_)) => true,
        (Kind::Enum(values), Value::String(text)) => values.iter().any(|it| it.text.value == *text),
        (Kind::Text { format: TextFormat::Plain, length, pattern: None }, Value::String(text)) => {
            (length.min..=length.max).contains(&(text.chars().count() as u64))
        }
        (Kind::Integer { min, max } | Kind::Number { min, max }, Value::Number(number)) => {
            let values = &named.target(ty).values;
            let is_exact = number.as_i64().is_some_and(|it| i32::try_from(it).is_ok());
            is_exact
                && (values.is_empty() || values.contains(number))
                && min.as_ref().is_none_or(|min| min.as_f64() <= number.as_f64())
                && max.as_ref().is_none_or(|max| number.as_f64() <= max.as_f64())
        }
        (Kind::List { item, count }, Value::Array(items)) => {
            (count.min..=count.max).contains(&(items.len() as u64))
                && items.iter().all(|value| plainly_fits(named, item, value))
        }
        _ => false,
    }
}

fn against_schema(cx: &Context, ty: &Type, value: &Value) -> Option<String> {
    let schema = schema::of(ty, View::Checked, &cx.types, &cx.schema_bytes).ok()?;
    schema::validator(&schema).ok()?.validate(value).err().map(|error| error.to_string())
}

/// The rules that the runtime adds to a published schema. Breaking one would fail every call.
fn against_rules(named: &NamedTypes, ty: &Type, value: &Value) -> Option<String> {
    match (named.resolve(ty), value) {
        (Kind::Duration { min, max }, Value::String(text)) => {
            let fits = text.parse::<Duration>().is_ok_and(|given| (*min..=*max).contains(&given));
            (!fits).then(|| format!("{text} is not a duration from {min} to {max}"))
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
