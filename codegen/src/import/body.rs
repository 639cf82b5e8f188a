//! An operation's body, as a tool's arguments.

use std::collections::HashSet;

use super::{
    convert::Converter,
    request::{Request, is_secret, sends_a_body, source, style},
    types::{Field, Kind, STRING, Type},
    yaml::{Entries, Yaml, entry},
};
use crate::{
    lower::is_media_type,
    openapi::{Api, Body, Content, JsonType, Location, Operation, Others, SchemaId, Style},
};

const JSON: &str = "application/json";
const FILE: Kind = Kind::Word("file");

/// How a body is sent, in the order of preference.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Format {
    /// Multipart, with a file that the operation needs.
    Upload,
    Json,
    OtherJson,
    Form,
    Multipart,
    Raw,
}

impl Request {
    pub fn add_body(&mut self, cx: &mut Converter, operation: &Operation) {
        let Some(body) = &operation.body else { return };
        let formats = body.content.iter().map(|content| (format(cx.api, body, content), content));
        let Some((format, content)) = formats.min_by_key(|(format, _)| *format) else { return };
        let schemas = content.schema.as_slice();
        let shape = cx.api.shape(schemas);
        let has_fields = cx.is_object(schemas);
        let is_empty = !has_fields && shape.others() == Others::Refused;
        let is_json = matches!(format, Format::Json | Format::OtherJson);

        if matches!(operation.method, "GET" | "HEAD") {
            if has_fields && matches!(format, Format::Form | Format::Multipart) {
                let sent = self.query.iter().map(|(name, _)| name.clone()).collect();
                let members = self.add_members(cx, body, content, Format::Form, &sent);
                self.query.extend(members);
            } else if !is_empty {
                cx.warn(
                    body.place,
                    format!("a {} request has no body, so this is left out", operation.method),
                );
            }
            return;
        }
        let takes_others = is_json && has_fields && cx.members(schemas).others.is_some();
        if format == Format::Raw {
            self.add_raw(cx, body, content);
        } else if (has_fields && !takes_others) || is_empty {
            let count = self.input.fields.len();
            let mut members = self.add_members(cx, body, content, format, &HashSet::new());
            members.retain(|(wire, source)| !matches!(source, Yaml::Text(field) if field == wire));
            let has_arguments = self.input.fields.len() > count;
            if !has_arguments && !is_json {
                return;
            }
            let goes_unsaid = members.is_empty() && has_arguments && sends_a_body(operation.method);
            self.body = (!goes_unsaid).then_some(Yaml::Map(members));
        } else {
            let ty = match shape.types()[..] {
                _ if is_json => cx.convert(schemas),
                [JsonType::Object] => cx.object(schemas),
                _ => cx.object(&[]),
            };
            self.add_whole(body, ty);
        }
        let is_exact = |essence: &str| is_media_type(essence) && !essence.contains('*');
        self.content_type = match content.essence() {
            essence
                if is_json && (essence == JSON || !content.is_json() || !is_exact(&essence)) =>
            {
                None
            }
            essence if !is_exact(&essence) => Some("application/octet-stream".into()),
            _ if format == Format::OtherJson && is_media_type(&content.media_type) => {
                Some(content.media_type.clone())
            }
            essence => Some(essence),
        };
    }

    /// Adds an object's fields as arguments, unless they are `sent` already. Returns each one's source.
    fn add_members(
        &mut self,
        cx: &mut Converter,
        body: &Body,
        content: &Content,
        format: Format,
        sent: &HashSet<String>,
    ) -> Entries {
        let members = cx.members(content.schema.as_slice());
        let mut fields = cx.fields(&members);
        fields
            .retain(|field| format != Format::Form || !is_secret(cx, Location::Query, &field.name));
        fields.retain(|field| !sent.contains(&field.name));
        let (mut group, rule) = members.rule(&fields);
        let is_optional = body.required == Some(false);
        if is_optional {
            group.clear();
        }
        self.rule = rule;
        // Names that need no change go first, so that a renamed field never takes another's.
        let is_kept = Vec::from_iter(fields.iter().map(|field| self.arguments.keep(&field.name)));
        let (mut sources, mut alternatives) = (Vec::new(), members.all.iter());
        for (mut field, is_kept) in fields.into_iter().zip(is_kept) {
            let wire = field.name.clone();
            let schemas =
                alternatives.find(|(name, _)| *name == wire).map_or(&[][..], |(_, all)| &all[0]);
            if !is_kept {
                field.name = self.arguments.argument(&wire, "body");
            }
            if matches!(format, Format::Upload | Format::Multipart)
                && let Some(kind) = files(cx.api, schemas)
            {
                let description = cx.api.shape(schemas).description().map(String::from);
                field = Field { ty: Type { description, ..kind.into() }, default: None, ..field };
            }
            let encoding =
                content.encodings.iter().find(|(name, _)| *name == wire).map(|(_, it)| *it);
            let is_object = cx.api.shape(schemas).types() == [JsonType::Object];
            let is_file = files(cx.api, schemas).is_some();
            let style = match encoding {
                _ if is_file || matches!(format, Format::Json | Format::OtherJson) => Vec::new(),
                Some(it) if is_object && format == Format::Form && it.style == Style::Deep => {
                    Vec::new()
                }
                Some(it) if is_object && it.style == Style::Form && it.explode => {
                    vec![entry("style", "repeat")]
                }
                Some(it) => style(cx, Location::Query, it, schemas),
                None => Vec::new(),
            };
            self.input.exactly_one.extend(group.contains(&wire).then(|| field.name.clone()));
            sources.push(entry(wire, source(&field.name, style)));
            self.input.fields.push(Field { required: field.required && !is_optional, ..field });
        }
        sources
    }

    fn add_raw(&mut self, cx: &mut Converter, body: &Body, content: &Content) {
        let shape = cx.api.shape(content.schema.as_slice());
        let essence = content.essence();
        let is_text = essence.starts_with("text/")
            || ["xml", "yaml", "json", "graphql", "sql"].iter().any(|it| essence.ends_with(it));
        if cx.is_object(content.schema.as_slice()) {
            cx.warn(
                body.place,
                format!("a binding cannot build {essence}, so the caller writes the whole body"),
            );
        }
        let kind = match shape.format() {
            Some("byte" | "base64") => STRING,
            format if is_text && format != Some("binary") => STRING,
            _ => FILE,
        };
        let mut ty = Type {
            description: shape.description().or(body.description.as_deref()).map(String::from),
            ..kind.into()
        };
        if ty.kind == STRING {
            ty.note(&format!("Sent as {essence}."));
        }
        self.add_whole(body, ty);
    }

    fn add_whole(&mut self, body: &Body, mut ty: Type) {
        let name = self.arguments.argument("body", "request");
        ty.description = ty.description.or_else(|| body.description.clone());
        self.body = Some(name.as_str().into());
        self.input.fields.push(Field {
            name,
            ty,
            required: body.required == Some(true),
            default: None,
        });
    }
}

fn format(api: &Api, body: &Body, content: &Content) -> Format {
    let shape = api.shape(content.schema.as_slice());
    let is_structured = shape.format() != Some("binary");
    // Where a JSON twin has the same file, only multipart can really carry it.
    let needs_a_file = || {
        let has_twin = body.content.iter().any(|it| it.is_json() && has_file(api, it, |_| true));
        has_file(api, content, |name| has_twin || shape.required().any(|it| it == name))
    };
    match &*content.essence() {
        JSON => Format::Json,
        _ if content.is_json() => Format::OtherJson,
        "*/*" | "application/*" | "text/json" if is_structured => Format::OtherJson,
        "application/x-www-form-urlencoded" => Format::Form,
        "multipart/form-data" if needs_a_file() => Format::Upload,
        "multipart/form-data" => Format::Multipart,
        _ => Format::Raw,
    }
}

fn has_file(api: &Api, content: &Content, counts: impl Fn(&str) -> bool) -> bool {
    let properties = api.shape(content.schema.as_slice()).properties();
    properties.iter().any(|(name, schemas)| counts(name) && files(api, schemas).is_some())
}

/// The type of a part that is a file, or a list of files.
fn files(api: &Api, schemas: &[SchemaId]) -> Option<Kind> {
    let shape = api.shape(schemas);
    let variants = shape.choices(api).into_iter().flat_map(|choice| &choice.variants);
    [shape].into_iter().chain(variants.map(|id| api.shape(&[*id]))).find_map(|shape| {
        if api.shape(&shape.items()).format() == Some("binary") {
            return Some(Kind::List(Box::new(FILE.into()), Default::default()));
        }
        (shape.format() == Some("binary")).then_some(FILE)
    })
}
