//! An operation's parameters, as a tool's arguments and the binding that sends them.

use std::collections::HashMap;

use super::{
    convert::Converter,
    names::{self, Taken},
    prose::without_links,
    target::{self, Piece},
    types::{Field, Object, STRING},
    yaml::{Entries, Yaml, entry},
};
use crate::openapi::{
    Credential, Encoding, JsonType, Location, Operation, Parameter, SchemaId, Style,
};

/// Headers that carry credentials or frame the message, which the server sets itself.
const RESERVED_HEADERS: [&str; 14] = [
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "expect",
    "host",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// A tool's input and binding, as they are put together.
#[derive(Default)]
pub struct Request {
    pub input: Object,
    /// What the input's schema cannot say, for the tool's description.
    pub rule: Option<String>,
    pub arguments: Taken,
    pub query: Entries,
    pub body: Option<Yaml>,
    pub content_type: Option<String>,
    path: Entries,
    headers: Entries,
    cookies: Entries,
    template: String,
}

impl Request {
    /// Fails, with the cause, if no binding can send this operation.
    pub fn new(cx: &mut Converter, operation: &Operation) -> Result<Self, &'static str> {
        if operation.method == "TRACE" {
            return Err("TRACE would show the API's credential to the caller");
        }
        let target = target::parse(&operation.path)?;
        let mut request = Self::default();
        request.add_path(cx, operation, &target.pieces);
        for (name, value) in &target.constants {
            if request.query.iter().all(|(other, _)| other != name)
                && !is_secret(cx, Location::Query, name)
            {
                request.query.push(entry(name, Yaml::Map(vec![entry("value", value.as_str())])));
            }
        }
        for parameter in &operation.parameters {
            let is_fixed = parameter.location == Location::Query
                && target.constants.iter().any(|(name, _)| *name == parameter.name);
            if !is_fixed && !is_secret(cx, parameter.location, &parameter.name) {
                request.add_parameter(cx, parameter);
            }
        }
        request.add_body(cx, operation);
        Ok(request)
    }

    fn add_path(&mut self, cx: &mut Converter, operation: &Operation, pieces: &[Piece]) {
        let mut arguments = HashMap::new();
        for piece in pieces {
            let (name, has_slashes) = match piece {
                Piece::Variable(name, has_slashes) => (*name, *has_slashes),
                Piece::Text(text) => {
                    self.template.push_str(text);
                    continue;
                }
            };
            let declared = operation.parameters.iter().find(|it| {
                it.location == Location::Path && it.name.trim_matches(['+', '*']) == name
            });
            let argument = arguments.entry(name).or_insert_with(|| {
                let argument = self.arguments.argument(name, "path");
                let mut field = match declared {
                    Some(parameter) => field(cx, parameter, &argument),
                    None => {
                        cx.warn(
                            operation.place,
                            format!("no parameter describes `{{{name}}}`, so it is a string"),
                        );
                        Field {
                            name: argument.clone(),
                            ty: STRING.into(),
                            required: true,
                            default: None,
                        }
                    }
                };
                field.ty.nullable = false;
                self.input.fields.push(field);
                let style = declared.map(|it| style(cx, it.location, it.encoding, &[it.schema]));
                self.path.extend(
                    style
                        .filter(|it| !it.is_empty())
                        .map(|it| entry(&argument, source(&argument, it))),
                );
                argument
            });
            let has_slashes = has_slashes || declared.is_some_and(|it| it.has_slashes);
            self.template.extend([if has_slashes { "{+" } else { "{" }, argument, "}"]);
        }
    }

    fn add_parameter(&mut self, cx: &mut Converter, parameter: &Parameter) {
        let Parameter { name, location, .. } = parameter;
        let is_token = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let (part, entries) = match location {
            Location::Path => return,
            Location::Query => ("query", &mut self.query),
            Location::Header if RESERVED_HEADERS.contains(&&*name.to_lowercase()) => return,
            Location::Header if is_token => ("header", &mut self.headers),
            Location::Cookie if is_token => ("cookie", &mut self.cookies),
            Location::Header | Location::Cookie => {
                return cx.warn(
                    parameter.place,
                    format!("a binding cannot send `{name}`, so it is left out"),
                );
            }
        };
        let argument = self.arguments.argument(name, part);
        let style = style(cx, *location, parameter.encoding, &[parameter.schema]);
        entries.push(entry(name, source(&argument, style)));
        self.input.fields.push(field(cx, parameter, &argument));
    }

    /// What stands under `http`.
    pub fn binding(self, method: &str, accept: Option<&str>) -> (Object, Yaml) {
        let is_plain = |(wire, source): &(String, Yaml)| {
            names::is_argument(wire) && matches!(source, Yaml::Text(field) if field == wire)
        };
        let (plain, query): (Entries, Entries) = self.query.into_iter().partition(is_plain);
        let mut line = format!("{method} {}", self.template);
        // Without a body, a field that goes nowhere else is a query parameter anyway.
        if !plain.is_empty() && (self.body.is_some() || sends_a_body(method)) {
            line += &format!(
                "{{?{}}}",
                Vec::from_iter(plain.into_iter().map(|(name, _)| name)).join(",")
            );
        }
        let parts = [
            ("path", self.path),
            ("query", query),
            ("headers", self.headers),
            ("cookies", self.cookies),
        ];
        let parts = parts.into_iter().filter(|(_, entries)| !entries.is_empty());
        let mut keys = Vec::from_iter(parts.map(|(key, entries)| entry(key, Yaml::Map(entries))));
        keys.extend(self.body.map(|body| entry("body", body)));
        keys.extend(self.content_type.as_deref().map(|it| entry("content_type", it)));
        keys.extend(accept.map(|it| entry("accept", it)));
        if keys.is_empty() {
            return (self.input, Yaml::Text(line));
        }
        keys.insert(0, entry("request", Yaml::Text(line)));
        (self.input, Yaml::Block(keys))
    }
}

/// Whether the fields that go nowhere else make up a body.
pub fn sends_a_body(method: &str) -> bool {
    matches!(method, "POST" | "PUT" | "PATCH")
}

/// Whether a security scheme's secret goes in this parameter.
pub fn is_secret(cx: &Converter, location: Location, name: &str) -> bool {
    cx.api.security_schemes.iter().any(|scheme| match &scheme.credential {
        Credential::Key(Location::Header, key) => {
            location == Location::Header && key.eq_ignore_ascii_case(name)
        }
        Credential::Key(place, key) => *place == location && key == name,
        _ => false,
    })
}

fn field(cx: &mut Converter, parameter: &Parameter, argument: &str) -> Field {
    let mut field = cx.field(argument, &[vec![parameter.schema]], parameter.required);
    // In Swagger the schema is the parameter, so its description is there already.
    let is_there =
        |text: &&String| field.ty.description.as_ref().is_some_and(|it| it.contains(*text));
    if let Some(description) = parameter.description.as_ref().filter(|text| !is_there(text)) {
        field.ty.description = Some(description.clone());
    }
    field.ty.description = field.ty.description.as_deref().map(without_links);
    field
}

/// A field's name, or a mapping if it has a style.
pub fn source(argument: &str, style: Entries) -> Yaml {
    match style.is_empty() {
        true => argument.into(),
        false => Yaml::Map([vec![entry("field", argument)], style].concat()),
    }
}

/// The keys that make a value go as `encoding` says. None if that is the default, or cannot matter.
pub fn style(
    cx: &Converter,
    location: Location,
    encoding: Encoding,
    schemas: &[SchemaId],
) -> Entries {
    let shape = cx.api.shape(schemas);
    let types = shape.types();
    let is_scalar = !types.is_empty()
        && !types.iter().any(|it| matches!(it, JsonType::Array | JsonType::Object));
    let is_list = types == [JsonType::Array];
    let Encoding { style, explode } = encoding;
    let (word, explode) = match (style, location) {
        (Style::Json, Location::Path) => return Vec::new(),
        (Style::Json, _) => ("json", false),
        (Style::Label, _) => ("label", explode && !is_scalar),
        (Style::Matrix, _) => ("matrix", explode && !is_scalar),
        _ if is_scalar => return Vec::new(),
        (Style::Simple, _) if explode && !is_list => ("simple", true),
        (Style::Simple, _) => return Vec::new(),
        (Style::Deep, _) => ("deep", false),
        (_, Location::Query | Location::Cookie) if explode => return Vec::new(),
        (Style::Form, _) => ("comma", false),
        (Style::Space, _) => ("space", false),
        (Style::Pipe, _) => ("pipe", false),
        (Style::Tab, _) => ("tab", false),
    };
    [entry("style", word)].into_iter().chain(explode.then(|| entry("explode", true))).collect()
}
