//! An operation as a tool.

use super::{
    convert::{Converter, Direction},
    names,
    prose::without_links,
    request::Request,
    types::{Kind, Syntax, Type},
    yaml::{Yaml, entry},
};
use crate::{
    lower::is_media_type,
    openapi::{Content, Operation},
};

pub struct Tool<'a> {
    pub operation: &'a Operation,
    /// Always an object.
    pub input: Type,
    pub output: Option<Type>,
    description: String,
    http: Yaml,
}

impl<'a> Tool<'a> {
    /// Fails, with the cause, if no binding can send this operation.
    pub fn new(
        cx: &mut Converter,
        operation: &'a Operation,
        with_output: bool,
    ) -> Result<Self, &'static str> {
        cx.start(Direction::Request);
        let mut request = Request::new(cx, operation)?;
        let (summary, details) = (operation.summary.as_deref(), operation.description.as_deref());
        let mut description = match (summary, details) {
            (Some(summary), Some(details)) if !details.contains(summary.trim_end_matches('.')) => {
                let stop = if summary.ends_with(char::is_alphanumeric) { "." } else { "" };
                let gap = if details.starts_with(char::is_alphabetic) { " " } else { "\n\n" };
                format!("{summary}{stop}{gap}{details}")
            }
            _ => details.or(summary).map_or_else(|| undescribed(operation), String::from),
        };
        if operation.deprecated {
            description.insert_str(0, "Deprecated: ");
        }
        description.extend(request.rule.take().map(|rule| format!("\n\n{rule}")));
        let description = without_links(&description);
        let (input, http) = request.binding(operation.method, accept(operation));
        let output = with_output.then(|| output(cx, operation)).flatten();
        Ok(Self { operation, input: Kind::Object(input).into(), output, description, http })
    }

    pub fn reads(&self) -> bool {
        matches!(self.operation.method, "GET" | "HEAD" | "OPTIONS")
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        [&self.input].into_iter().chain(&self.output)
    }

    pub fn to_yaml(&self, syntax: Syntax, scope: &str) -> Yaml {
        let mut keys = vec![entry("description", self.description.as_str()), entry("scope", scope)];
        if self.reads() && self.operation.method != "GET" {
            keys.push(entry("effect", "read"));
        }
        keys.push(entry("http", self.http.clone()));
        if let Kind::Object(input) = &self.input.kind
            && !input.fields.is_empty()
        {
            keys.push(entry("input", Yaml::Map(syntax.fields(&input.fields))));
            keys.extend(input.group());
        }
        keys.extend(self.output.iter().map(|ty| match &ty.kind {
            Kind::Object(object) => entry("output", Yaml::Map(syntax.fields(&object.fields))),
            Kind::List(item, _) => entry("output", Yaml::List(vec![syntax.short(item)])),
            kind => entry("output", syntax.short(&kind.clone().into())),
        }));
        Yaml::Block(keys)
    }
}

/// `Create message: POST /messages`.
fn undescribed(operation: &Operation) -> String {
    let words = names::words(operation.id.as_deref().unwrap_or_default()).join(" ");
    match words.split_at_checked(1) {
        Some((first, rest)) => format!("{}{rest}: {}", first.to_uppercase(), operation.route()),
        None => operation.route(),
    }
}

/// The media type to ask for, where a success is not plain JSON.
fn accept(operation: &Operation) -> Option<&str> {
    let offered = Vec::from_iter(operation.successes().into_iter().flat_map(|it| &it.content));
    if offered.iter().any(|it| ["application/json", "*/*"].contains(&&*it.essence())) {
        return None;
    }
    let is_valid = |it: &&&Content| is_media_type(&it.media_type);
    let json = offered.iter().filter(is_valid).find(|it| it.is_json());
    let only = offered
        .first()
        .filter(is_valid)
        .filter(|first| offered.iter().all(|it| it.essence() == first.essence()));
    json.or(only).map(|it| it.media_type.as_str()).or((!offered.is_empty()).then_some("*/*"))
}

/// The type of every success, if they are all JSON of one type.
fn output(cx: &mut Converter, operation: &Operation) -> Option<Type> {
    cx.start(Direction::Reply);
    let mut types = operation.successes().into_iter().map(|response| {
        let json = response.content.iter().find(|it| it.is_json() || it.essence() == "*/*")?;
        Some(cx.convert(&[json.schema.filter(|_| response.status != "204")?]))
    });
    let first = types.next()??;
    let is_structured = matches!(first.kind, Kind::Named(_) | Kind::Object(_) | Kind::List(..));
    let is_only = types.all(|other| other.is_some_and(|it| it.kind == first.kind));
    (is_structured && is_only && !first.nullable && operation.method != "HEAD").then_some(first)
}
