//! Upstreams and HTTP bindings.

use toolcast_manifest::{
    Binding, Body, Credential, Handler, Method, Part, PublicUrl, Template, Upstream,
};

use crate::{
    diagnostic::{Diagnostic, Located},
    lower::{
        Context,
        operation::Draft,
        product::Owner,
        read::{Keys, Reader},
    },
    yaml::{Entry, Node},
};

const METHODS: [(&str, Method); 5] = [
    ("GET", Method::Get),
    ("POST", Method::Post),
    ("PUT", Method::Put),
    ("PATCH", Method::Patch),
    ("DELETE", Method::Delete),
];
/// Headers that a model's arguments must never set.
const RESERVED_HEADERS: &[&str] = &[
    "authorization",
    "proxy-authorization",
    "cookie",
    "host",
    "connection",
    "content-length",
    "content-type",
    "transfer-encoding",
    "accept-encoding",
    "upgrade",
    "te",
    "trailer",
    "expect",
];

pub fn upstream(read: Reader, node: &Node) -> Option<Upstream> {
    let keys = read.keys(node, &["url", "auth"]);
    let credential = keys.get("auth").map_or(Some(Credential::None), |node| credential(read, node));
    let url: PublicUrl = read.parse(keys.required("url", "give the API's base URL")?)?;
    Some(Upstream { url: url.to_string(), credential: credential? })
}

fn credential(read: Reader, node: &Node) -> Option<Credential> {
    match node.as_text() {
        Some("none") => return Some(Credential::None),
        Some("token-exchange") => return Some(Credential::TokenExchange),
        Some(_) => {
            let help = "write `none`, `token-exchange` or `{ env: NAME }`; a secret never goes in the catalog";
            return read.refuse(node.span, "unknown kind of `auth`", help);
        }
        None => {}
    }
    let keys = read.keys(node, &["env", "header", "token_url", "client_id", "scope"]);
    let header =
        keys.located("header").inspect(|header| read.spelling(header, "a header's name", "-_"));
    let env =
        read.text(keys.required("env", "name the environment variable that holds the secret")?)?;
    read.spelling(&env, "an environment variable", "_");
    if keys.lacks("token_url") {
        keys.forbid(&["client_id", "scope"], "needs a `token_url`");
        return Some(Credential::Secret {
            env: env.value,
            header: header.map(|header| header.value),
        });
    }
    keys.forbid(&["header"], "cannot stand beside `token_url`");
    let (client_id, scope) = (
        keys.required_text("client_id", "give the id that the token endpoint knows"),
        keys.text("scope"),
    );
    keys.parse::<PublicUrl>("token_url")?;
    // As written, since a trailing slash matters to some servers.
    Some(Credential::Client {
        token_url: keys.text("token_url")?,
        client_id,
        env: env.value,
        scope,
    })
}

/// Makes the operation an HTTP binding if it has `http`.
pub fn apply(cx: &Context, owner: &Owner, keys: &Keys, draft: &mut Draft) {
    let Some(node) = keys.get("http") else {
        return keys.forbid(&["select"], "needs `http`");
    };
    keys.forbid(&["rust_name", "progress"], "needs a typed handler, and this has `http`");
    if owner.keys.lacks("upstream") {
        let help = format!("add `upstream: {{ url: \"https://…\" }}` to `{}`", owner.product.name);
        let unbound = Diagnostic::error(node.span, "an HTTP binding needs an upstream");
        cx.read.push(unbound.help(help).once());
    }
    let select = keys.located("select").and_then(|text| match jmespath::compile(&text.value) {
        Ok(_) => Some(text.value),
        Err(error) => cx.read.refuse(
            text.span,
            format!("invalid `select`: {}", error.reason),
            "write a JMESPath expression",
        ),
    });
    if let Some(binding) = binding(cx, owner, node, draft) {
        draft.operation.handler = Handler::Http(Binding { select, ..binding });
    }
}

fn binding(cx: &Context, owner: &Owner, node: &Node, draft: &Draft) -> Option<Binding> {
    let long = node.as_map().map(|_| cx.read.keys(node, &["request", "headers", "body"]));
    let line = long
        .as_ref()
        .map_or(Some(node), |keys| keys.required("request", "write `request: GET /orders`"))?;
    let headers = long.iter().flat_map(|keys| keys.entries("headers"));
    let headers: Vec<_> = headers.filter_map(|entry| header(cx, owner, entry, draft)).collect();
    let body = long.as_ref().and_then(|keys| keys.located("body"));
    body.iter().for_each(|field| _ = draft.field(cx, field, "the body"));
    let line = cx.read.text(line)?;
    let (method, mut target) = request_line(cx, &line)?;
    check_variables(cx, &target, &line, draft);

    let is_placed = |field: &str| {
        target.variables().any(|name| name == field)
            || headers.iter().any(|(_, name)| name == field)
            || body.as_ref().is_some_and(|name| name.value == field)
    };
    let rest: Vec<String> =
        draft.field_names().into_iter().filter(|f| !is_placed(f)).map(String::from).collect();
    let is_open = draft.operation.input_schema["additionalProperties"] != false;
    let body = match (body, method) {
        (Some(field), Method::Get) => {
            return cx.read.refuse(field.span, "a GET request has no body", "remove `body`");
        }
        (Some(field), _) => Body::Field(field.value),
        (None, Method::Post | Method::Put | Method::Patch) if is_open || !rest.is_empty() => {
            Body::Rest
        }
        (None, _) => Body::None,
    };
    if body != Body::Rest {
        // The manifest holds the template as text, so it must read back.
        let is_variable = |field: &&String| {
            let query = format!("{{?{field}}}").parse::<Template>();
            query.is_ok_and(|template| template.query == [field.as_str()])
        };
        for field in rest.iter().filter(|field| !is_variable(field)) {
            let help = "a name in the query holds only letters, digits and any of `_.-`";
            cx.read.error(line.span, format!("`{field}` cannot be a query parameter"), help);
        }
        target.query.extend(rest);
    }
    Some(Binding { method, target, headers, body, select: None })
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

fn header(
    cx: &Context,
    owner: &Owner,
    Entry { key, value }: &Entry,
    draft: &Draft,
) -> Option<(String, String)> {
    cx.read.spelling(key, "a header's name", "-_");
    let field = cx.read.text(value)?;
    draft.field(cx, &field, "header value");
    let credential = match &owner.product.upstream {
        Some(Upstream { credential: Credential::Secret { header, .. }, .. }) => header.as_deref(),
        _ => None,
    };
    if RESERVED_HEADERS
        .iter()
        .copied()
        .chain(credential)
        .any(|name| name.eq_ignore_ascii_case(&key.value))
    {
        let message = format!("an argument cannot set the `{}` header", key.value);
        return cx.read.refuse(key.span, message, "credentials go under the upstream's `auth`");
    }
    Some((key.value.clone(), field.value))
}

/// Checks that each variable of a template is a field, and that those in the path always have one
/// value. Returns whether every variable was found.
pub fn check_variables(
    cx: &Context,
    template: &Template,
    text: &Located<String>,
    draft: &Draft,
) -> bool {
    let mut all_found = true;
    for name in &template.query {
        all_found &= draft.field(cx, &text.variable(name), "query variable").is_some();
    }
    for name in template.path_variables().map(|name| text.variable(name)) {
        let Some(schema) = draft.field(cx, &name, "path variable") else {
            all_found = false;
            continue;
        };
        let is_single = !matches!(schema["type"].as_str(), Some("array" | "object"))
            && ["anyOf", "$ref"].iter().all(|keyword| schema.get(keyword).is_none());
        if !draft.always_has(&name.value) || !is_single {
            let message = format!("path variable `{}` must always have one value", name.value);
            cx.read.error(
                name.span,
                message,
                "make its field a required string, number or boolean",
            );
        }
    }
    all_found
}
