//! A binding's `body` and `content_type`.

use std::collections::HashMap;

use toolcast_manifest::{Binding, Body, Content, Encoding, Method, Parameter};

use super::parameter::{self, Place, Written};
use crate::{
    diagnostic::{Located, Span},
    lower::{Context, operation::Draft, read::Keys},
    types::{Kind, Type},
};

const JSON: &str = "application/json";

/// What a binding says of its body, before the rest of the request is known.
pub struct Declared {
    /// Where `body`, or else `content_type`, stands.
    span: Option<Span>,
    media_type: String,
    encoding: Encoding,
    whole: Option<String>,
    /// Present if `body` is a mapping, even an empty one.
    members: Option<Vec<Written>>,
}

pub fn read(cx: &Context, keys: &Keys, draft: &Draft) -> Declared {
    let declared = keys.located("content_type").and_then(|text| media_type(cx, text));
    let media_type = declared.unwrap_or_else(|| JSON.into());
    let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let (encoding, place) = match essence.as_str() {
        "application/x-www-form-urlencoded" => (Encoding::Form, Place::Form),
        "multipart/form-data" => (Encoding::Multipart { files: Vec::new() }, Place::Form),
        it if it.ends_with("/json") || it.ends_with("+json") => (Encoding::Json, Place::Json),
        _ => (Encoding::Raw, Place::Form),
    };
    let node = keys.get("body");
    let whole = node.filter(|node| node.as_map().is_none()).and_then(|node| cx.read.text(node));
    whole.iter().for_each(|field| _ = draft.field(cx, field, "the body"));
    let members = node.and_then(|node| node.as_map());
    Declared {
        span: node.or(keys.get("content_type")).map(|node| node.span),
        // A request has one type, where a document may name a range such as `application/*+json`.
        media_type: if place == Place::Json && essence.contains('*') {
            JSON.into()
        } else {
            media_type
        },
        encoding,
        whole: whole.map(|field| field.value),
        members: members.map(|it| parameter::read_all(cx.read, it, place, Some((cx, draft)))),
    }
}

pub fn media_type(cx: &Context, text: Located<String>) -> Option<String> {
    if is_media_type(&text.value) {
        return Some(text.value);
    }
    cx.read.refuse(text.span, "this is not a media type", "write one such as `application/json`")
}

pub fn is_media_type(text: &str) -> bool {
    text.contains('/') && text.chars().all(|c| c == ' ' || c.is_ascii_graphic())
}

impl Declared {
    /// The body of `binding`, which has every other part of its request.
    pub fn place(mut self, cx: &Context, binding: &Binding, draft: &Draft) -> Option<Body> {
        if let (Some(span), Method::Get | Method::Head) = (self.span, binding.method) {
            let help = "remove `body` and `content_type`";
            return cx.read.refuse(span, "a GET or HEAD request has no body", help);
        }
        let content = match self.whole.take() {
            Some(field) => self.of_field(cx, field, draft),
            None => self.of_members(cx, binding, draft)?,
        };
        if let Encoding::Multipart { files } = &mut self.encoding {
            *files = file_members(cx, &content, draft);
        }
        Some(Body { media_type: self.media_type, encoding: self.encoding, content })
    }

    fn of_field(&mut self, cx: &Context, field: String, draft: &Draft) -> Content {
        let kind = draft.field_type(cx, &field).map(|ty| cx.types.resolve(ty));
        let is_file = kind.is_some_and(Kind::is_file);
        let fault = match (&self.encoding, kind) {
            (Encoding::Json | Encoding::Raw, _) if is_file => {
                self.encoding = Encoding::Raw;
                None
            }
            (Encoding::Json, _) | (_, None | Some(Kind::Invalid)) => None,
            (Encoding::Raw, Some(Kind::Text { .. } | Kind::Enum(_))) => None,
            (Encoding::Raw, _) => Some("a `file` or a string"),
            (_, Some(Kind::Object(_) | Kind::Map { .. })) if !is_file => None,
            (_, Some(Kind::Json | Kind::Raw(_) | Kind::AnyOf(_))) => None,
            _ => Some("an object"),
        };
        if let (Some(needed), Some(span)) = (fault, self.span) {
            let message = format!("a body of `{}` is made from {needed}", self.media_type);
            cx.read.error(
                span,
                message,
                format!("change the type of `{field}`, or `content_type`"),
            );
        }
        Content::Field(field)
    }

    fn of_members(&mut self, cx: &Context, binding: &Binding, draft: &Draft) -> Option<Content> {
        let is_forced = self.members.is_some();
        let mut members = self.members.take().unwrap_or_default();
        let is_member = |field: &str| members.iter().any(|it| it.value.field() == Some(field));
        let rest = draft.field_names().into_iter();
        let rest = Vec::from_iter(rest.filter(|field| !binding.places(field) && !is_member(field)));
        let is_open = draft.operation.input_schema["additionalProperties"] != false;
        let may_have = binding.method.expects_body() || self.span.is_some();
        if !is_forced && !(may_have && (is_open || !rest.is_empty())) {
            return None;
        }
        let span = self.span.unwrap_or_default();
        if self.encoding == Encoding::Raw {
            let message = format!("a body of `{}` is one field", self.media_type);
            cx.read.error(span, message, "write `body: FIELD`, naming a `file` or a string");
        }
        members
            .extend(rest.iter().map(|field| Written { value: Parameter::of_field(field), span }));
        parameter::check_names(cx.read, &members, Place::Json, None);
        // Upload services often need a form's fields before its file, so the input's order is kept.
        let order: HashMap<&str, usize> = draft.field_names().into_iter().zip(0..).collect();
        members.sort_by_cached_key(|it| it.value.field().and_then(|name| order.get(name)));
        Some(Content::Members(members.into_iter().map(|member| member.value).collect()))
    }
}

fn holds_files(cx: &Context, ty: &Type) -> bool {
    match cx.types.resolve(ty) {
        Kind::List { item, .. } => cx.types.resolve(item).is_file(),
        kind => kind.is_file(),
    }
}

fn takes_files(cx: &Context, parameter: &Parameter, draft: &Draft) -> bool {
    let ty = parameter.field().and_then(|field| draft.field_type(cx, field));
    ty.is_some_and(|ty| holds_files(cx, ty))
}

fn file_members(cx: &Context, content: &Content, draft: &Draft) -> Vec<String> {
    match content {
        Content::Members(members) => {
            let files = members.iter().filter(|member| takes_files(cx, member, draft));
            files.map(|member| member.name.clone()).collect()
        }
        Content::Field(field) => match draft.field_type(cx, field).map(|ty| cx.types.resolve(ty)) {
            Some(Kind::Object(object)) => {
                let files = object.fields.iter().filter(|field| holds_files(cx, &field.ty));
                files.map(|field| field.name.value.clone()).collect()
            }
            _ => Vec::new(),
        },
    }
}

/// Checks that no `file` goes where it would be sent as an object of text.
pub fn check_files(cx: &Context, binding: &Binding, span: Span, draft: &Draft) {
    let is_multipart = |body: &Body| matches!(body.encoding, Encoding::Multipart { .. });
    let members = binding.members().filter(|_| !binding.body.as_ref().is_some_and(is_multipart));
    let places = [&binding.path, &binding.query, &binding.headers, &binding.cookies];
    let parameters = places.into_iter().flatten().chain(members.unwrap_or_default());
    for field in parameters.filter(|it| takes_files(cx, it, draft)).filter_map(Parameter::field) {
        let help = format!("add `content_type: multipart/form-data`, or `body: {field}`");
        cx.read.error(span, format!("the file `{field}` needs a multipart or raw body"), help);
    }
}
