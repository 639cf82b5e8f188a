//! HTTP bindings: where each field goes in a request, and what becomes of the reply.

mod body;
mod expression;
mod parameter;
mod reply;
mod upstream;

use toolcast_manifest::{Binding, Content, Handler, Method, Parameter, Part, Template};

pub use body::is_media_type;
pub use reply::check_retries;
pub use upstream::{Shared, upstream};

use self::parameter::{Place, Written};
use crate::{
    diagnostic::{Diagnostic, Located, Span},
    lower::{Context, operation::Draft, product::Owner, read::Keys},
    yaml::Node,
};

const KEYS: &[&str] = &[
    "request",
    "path",
    "query",
    "headers",
    "cookies",
    "body",
    "content_type",
    "accept",
    "reply_headers",
    "next_page",
];
const METHODS: [(&str, Method); 7] = [
    ("GET", Method::Get),
    ("POST", Method::Post),
    ("PUT", Method::Put),
    ("PATCH", Method::Patch),
    ("DELETE", Method::Delete),
    ("HEAD", Method::Head),
    ("OPTIONS", Method::Options),
];

/// Makes the operation an HTTP binding if it has `http`.
pub fn apply(cx: &Context, owner: &Owner, keys: &Keys, draft: &mut Draft) {
    let Some(node) = keys.get("http") else {
        return keys.forbid(&["select", "max_result", "retries"], "needs `http`");
    };
    keys.forbid(&["rust_name", "progress"], "needs a typed handler, and this has `http`");
    if owner.keys.lacks("upstream") {
        let help = format!("add `upstream: {{ url: \"https://…\" }}` to `{}`", owner.product.name);
        let unbound = Diagnostic::error(node.span, "an HTTP binding needs an upstream");
        cx.read.push(unbound.help(help).once());
    }
    let long = match node.as_map() {
        Some(_) => cx.read.keys(node, KEYS),
        None => cx.read.no_keys(),
    };
    let request = request(cx, owner, node, &long, draft);
    let is_readable = request.is_some();
    let binding = reply::complete(cx, owner, [keys, &long], draft, request.unwrap_or_default());
    if is_readable {
        draft.operation.handler = Handler::Http(Box::new(binding));
    }
}

fn request(
    cx: &Context,
    owner: &Owner,
    node: &Node,
    long: &Keys,
    draft: &Draft,
) -> Option<Binding> {
    let written = |place: Place| {
        parameter::read_all(cx.read, long.entries(place.key()), place, Some((cx, draft)))
    };
    let [path, mut query, mut headers, cookies] =
        [Place::Path, Place::Query, Place::Header, Place::Cookie].map(written);
    let body = body::read(cx, long, draft);
    let line = match node.as_map() {
        Some(_) => long.required("request", "write `request: GET /orders`")?,
        None => node,
    };
    let line = cx.read.text(line)?;
    let (method, mut target) = request_line(cx, &line)?;
    let listed = std::mem::take(&mut target.query).into_iter().map(|name| line.variable(&name));
    let listed = Vec::from_iter(listed.filter(|name| !names(&query, &name.value)).map(|name| {
        draft.field(cx, &name, "query variable");
        Written { value: Parameter::of_field(&name.value), span: name.span }
    }));
    query.splice(..0, listed);
    parameter::inherit(cx.read, &mut query, &owner.shared.query, Place::Query);
    parameter::inherit(cx.read, &mut headers, &owner.shared.headers, Place::Header);

    let mut binding = Binding {
        method,
        path: path_values(cx, &target, &line, &path, draft),
        target,
        query: values(&query),
        headers: values(&headers),
        cookies: values(&cookies),
        accept: long.located("accept").and_then(|text| body::media_type(cx, text)),
        ..Binding::default()
    };
    binding.body = body.place(cx, &binding, draft);
    if let Some(Content::Members(_)) = binding.body.as_ref().map(|body| &body.content) {
        binding.sends_others = draft.operation.input_schema["additionalProperties"] != false;
    } else {
        // A raw schema is open unless it says otherwise, which is no reason to open the query.
        binding.sends_others = draft.operation.input_schema["additionalProperties"].is_object();
        query.extend(rest_of_query(cx, &binding, line.span, draft));
        binding.query = values(&query);
    }
    let credential = owner.product.upstream.as_ref().map(|upstream| &upstream.credential);
    for (place, parameters) in
        [(Place::Query, &query), (Place::Header, &headers), (Place::Cookie, &cookies)]
    {
        parameter::check_names(cx.read, parameters, place, credential);
    }
    body::check_files(cx, &binding, line.span, draft);
    Some(binding)
}

fn names(parameters: &[Written], name: &str) -> bool {
    parameters.iter().any(|it| it.value.name == name)
}

fn values(parameters: &[Written]) -> Vec<Parameter> {
    parameters.iter().map(|it| it.value.clone()).collect()
}

/// The fields that go nowhere else.
fn rest_of_query(cx: &Context, binding: &Binding, span: Span, draft: &Draft) -> Vec<Written> {
    let rest = draft.field_names().into_iter().filter(|field| !binding.places(field));
    Vec::from_iter(rest.map(|field| {
        if !field.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) {
            let message = format!("`{field}` is a name that clients refuse for an argument");
            let help = format!("rename the field, and add `query: {{ \"{field}\": NAME }}`");
            cx.read.error(span, message, help);
        }
        Written { value: Parameter::of_field(field), span }
    }))
}

/// The name in a path segment such as `:id`, which is how many routers write a variable.
pub fn colon_variable(segment: &str) -> Option<&str> {
    let name = segment.strip_prefix(':')?;
    let end = name.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    Some(&name[..end.unwrap_or(name.len())]).filter(|name| !name.is_empty())
}

fn request_line(cx: &Context, line: &Located<String>) -> Option<(Method, Template)> {
    let (word, path) = line.value.split_once(char::is_whitespace).unwrap_or_default();
    let path = path.trim_start();
    if !path.starts_with('/') {
        return cx.read.refuse(
            line.span,
            "expected a method and a path",
            "write it as `GET /orders/{id}{?limit}`; the host is the upstream's",
        );
    }
    cx.read.known(&line.part(word), "method", &METHODS.map(|(name, _)| name));
    let before_query = path.split('?').next().unwrap_or_default();
    if let Some((written, name)) =
        before_query.split('/').find_map(|it| Some((it, colon_variable(it)?)))
    {
        let help = format!("write `{{{name}}}`, or `%3A{name}` for a real colon");
        return cx.read.refuse(line.part(written).span, "this would be sent as it stands", help);
    }
    if path.contains("${") {
        let help = "write `{name}` alone, unless the API wants the `$`";
        cx.read.push(
            Diagnostic::warning(line.part("${").span, "this `$` is sent as it stands").help(help),
        );
    }
    let target: Template = cx.read.parse_text(&line.part(path))?;
    let mut from_query = target
        .path
        .iter()
        .skip_while(|part| !matches!(part, Part::Text(text) if text.contains('?')));
    if from_query.nth(1).is_some() {
        return cx.read.refuse(
            line.span,
            "a query variable is written `{?name}`",
            "write it as `GET /orders{?limit,cursor}`",
        );
    }
    METHODS.iter().find(|(name, _)| *name == word).map(|(_, method)| (*method, target))
}

/// What fills each variable of the path: its entry under `path`, or else the field of its name.
fn path_values(
    cx: &Context,
    target: &Template,
    line: &Located<String>,
    written: &[Written],
    draft: &Draft,
) -> Vec<Parameter> {
    let variables = Vec::from_iter(target.path_variables());
    for Written { value, span } in written {
        if !variables.contains(&value.name.as_str()) {
            let help = format!("add `{{{}}}` to the request's path, or remove this", value.name);
            cx.read.error(*span, format!("`{}` is not a variable of the path", value.name), help);
        }
    }
    Vec::from_iter(variables.into_iter().map(|name| {
        let variable = line.variable(name);
        let entry = written.iter().find(|it| it.value.name == name).map(|it| it.value.clone());
        let parameter = entry.unwrap_or_else(|| {
            draft.field(cx, &variable, "path variable");
            Parameter::of_field(name)
        });
        if parameter.field().is_some_and(|field| draft.has(field) && !draft.always_has(field)) {
            let message = format!("path variable `{name}` must always have a value");
            cx.read.error(variable.span, message, "make its field required, or give it a default");
        }
        parameter
    }))
}
