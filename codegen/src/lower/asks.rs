//! Questions for the client.

use serde_json::Value;
use toolcast_manifest::{Ask, AskKind};

use crate::{
    lower::{Context, fields, operation::schema_of},
    rust::{self, Answers},
    schema::View,
    types::{Kind, Type},
    yaml::{Entry, Node},
};

/// What the protocol lets a form's field say about itself.
const FORM_KEYWORDS: &[&str] = &[
    "type",
    "description",
    "enum",
    "default",
    "format",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "items",
    "minItems",
    "maxItems",
];

pub fn read(cx: &Context, Entry { key, value }: &Entry) -> Option<(Ask, rust::Question)> {
    cx.read.spelling(key, "a question's name", "_-");
    let keys = cx.read.keys(value, &["message", "form", "sample", "roots"]);
    let (kind, answers) = match (keys.get("form"), keys.get("sample"), keys.flag("roots")) {
        (Some(node), None, false) => form(cx, node)?,
        (None, Some(node), false) => {
            (AskKind::Sample { max_tokens: cx.read.count(node)? }, Answers::Model)
        }
        (None, None, true) => (AskKind::Roots, Answers::Roots),
        _ if value.as_text().is_some() => return None,
        _ => {
            return cx.read.refuse(
                key.span,
                "a question has one kind",
                "give one of `form`, `sample` or `roots: true`",
            );
        }
    };
    let message = match kind {
        AskKind::Roots => {
            keys.text("message").unwrap_or_else(|| "The client's root folders.".into())
        }
        _ => keys.required_text("message", "write the question"),
    };
    let question = rust::Question { name: key.clone(), message: message.clone(), answers };
    Some((Ask { name: key.value.clone(), message, kind }, question))
}

fn form(cx: &Context, node: &Node) -> Option<(AskKind, Answers)> {
    let ty = fields::or_short_form(cx, node, None);
    fields::check_in_context(cx, &ty);
    let object = match cx.types.resolve(&ty) {
        Kind::Object(object) => object,
        Kind::Invalid => return None,
        _ => return cx.read.expected(node, "fields, or a type that has fields"),
    };
    for field in object.fields.iter().filter(|field| !fits_a_form(cx, &field.ty)) {
        let help = "use a string, a number, a boolean, an enum or a list of an enum";
        cx.read.error(
            field.name.span,
            format!("clients cannot show `{}` in a form", field.name.value),
            help,
        );
    }
    let mut schema = schema_of(cx, &ty, View::Input);
    schema
        .as_object_mut()?
        .retain(|keyword, _| ["type", "properties", "required"].contains(&keyword.as_str()));
    for field in schema["properties"].as_object_mut()?.values_mut().filter_map(Value::as_object_mut)
    {
        field.retain(|keyword, value| {
            FORM_KEYWORDS.contains(&keyword.as_str()) && (keyword != "format" || value != "uuid")
        });
    }
    let checked_schema = schema_of(cx, &ty, View::Checked);
    Some((AskKind::Form { schema, checked_schema }, Answers::Person(ty)))
}

fn fits_a_form(cx: &Context, ty: &Type) -> bool {
    match cx.types.resolve(ty) {
        Kind::List { item, .. } => {
            matches!(cx.types.resolve(item), Kind::Enum(_) | Kind::Invalid)
                && !item.nullable
                && !ty.nullable
        }
        Kind::Map { .. } | Kind::Object(_) | Kind::AnyOf(_) | Kind::Json | Kind::Raw(_) => false,
        _ => !ty.nullable,
    }
}
