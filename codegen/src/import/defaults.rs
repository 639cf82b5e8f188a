//! A default is published only if a caller could have given it.

use serde_json::{Number, Value};

use super::{
    scalar::{FORMATS, as_number, as_text, fits},
    types::{Kind, Named, Type},
};
use crate::openapi::{Place, Range};

/// Respells each default within `ty` to fit its field. Removes, and returns, those that cannot.
pub fn settle(ty: &mut Type, named: &[Named]) -> Vec<Place> {
    let mut misfits =
        Vec::from_iter(ty.children_mut().into_iter().flat_map(|it| settle(it, named)));
    if let Kind::Object(object) = &mut ty.kind {
        for field in &mut object.fields {
            let Some((value, place)) = field.default.take() else { continue };
            field.default = fitted(&field.ty, &value, named).map(|value| (value, place));
            // An empty value often stands for no default at all.
            let is_empty = value == "" || value.as_object().is_some_and(|it| it.is_empty());
            misfits.extend((field.default.is_none() && !is_empty).then_some(place));
        }
    }
    misfits
}

fn fitted(ty: &Type, value: &Value, named: &[Named]) -> Option<Value> {
    let within = |range: &Range, count: usize| {
        (range.min.unwrap_or(0)..=range.max.unwrap_or(u64::MAX)).contains(&(count as u64))
    };
    let text = || (!value.is_array() && !value.is_object()).then(|| as_text(value));
    match &ty.kind {
        _ if value.is_null() => ty.nullable.then_some(Value::Null),
        Kind::Named(position) => fitted(&named[*position].ty, value, named),
        Kind::Word("json") => Some(value.clone()),
        Kind::Word("boolean") => text()?.to_lowercase().parse::<bool>().ok().map(Value::from),
        Kind::Word(word) => {
            let (format, _) = FORMATS.iter().find(|(_, short)| short == word)?;
            text().filter(|text| fits("format", format, text)).map(Value::from)
        }
        Kind::Text { length, pattern } => text()
            .filter(|text| within(length, text.chars().count()))
            .filter(|text| pattern.iter().all(|pattern| fits("pattern", pattern, text)))
            .map(Value::from),
        Kind::Enum(values) => text().filter(|text| values.contains(text)).map(Value::from),
        Kind::Number { whole, min, max, values } => {
            let number = as_number(value, *whole).filter(|it| !whole || it.is_i64())?;
            let bounds = [min.as_ref(), Some(&number), max.as_ref()];
            let is_within = bounds.into_iter().flatten().map(Number::as_f64).is_sorted();
            (is_within && (values.is_empty() || values.contains(&number))).then(|| number.into())
        }
        Kind::List(item, count) => {
            let items = value.as_array().filter(|items| within(count, items.len()))?;
            items.iter().map(|value| fitted(item, value, named)).collect()
        }
        Kind::Map(values) => (value.as_object()?.iter())
            .map(|(key, value)| Some((key.clone(), fitted(values, value, named)?)))
            .collect(),
        Kind::Object(object) => {
            let members = value.as_object()?;
            let grouped = object.exactly_one.iter().filter(|name| members.contains_key(*name));
            let is_complete = (object.exactly_one.is_empty() || grouped.count() == 1)
                && object.fields.iter().all(|it| !it.required || members.contains_key(&it.name));
            let member = |(key, value): (&String, _)| {
                let field = object.fields.iter().find(|field| field.name == *key);
                Some((
                    key.clone(),
                    fitted(field.map(|it| &it.ty).or(object.others.as_deref())?, value, named)?,
                ))
            };
            is_complete.then(|| members.iter().map(member).collect())?
        }
        Kind::AnyOf(variants) => {
            let all = Vec::from_iter(variants.iter().filter_map(|it| fitted(it, value, named)));
            all.iter().find(|fitted| *fitted == value).or(all.first()).cloned()
        }
    }
}
