//! Resources and their URIs.

use base64::{Engine, prelude::BASE64_STANDARD};
use toolcast_manifest::{Handler, Operation, Part, Resource, Template};

use crate::{
    diagnostic::{Located, Span},
    lower::{
        Context, binding,
        operation::{self, Draft},
        product::Owner,
        read::Keys,
    },
    rust::{self, Returns},
    yaml::{Entry, Node},
};

const KEYS: &[&str] =
    &["uri", "mime_type", "output", "text", "base64", "http", "select", "complete"];

/// An entry under `resources`.
pub fn read(
    cx: &Context,
    owner: &Owner,
    entry: &Entry,
    methods: &mut Vec<rust::Method>,
) -> Option<Resource> {
    cx.read.spelling(&entry.key, "a resource's name", "_-.");
    let keys = cx.read.keys(&entry.value, &[operation::KEYS, KEYS].concat());
    let mut draft = operation::read(cx, owner, &entry.key, &keys);
    binding::apply(cx, owner, &keys, &mut draft);
    if let Some(contents) = fixed_contents(cx, &keys) {
        keys.forbid(
            &["input", "output", "http", "rust_name"],
            "does not apply to a static resource",
        );
        draft.operation.handler = contents;
    }
    match draft.operation.handler {
        Handler::Typed(_) => draft.operation.completes = keys.flag("complete"),
        _ => keys.forbid(&["complete"], "needs a typed handler"),
    }
    let uris = keys
        .required("uri", "write `uri: shop://orders/{id}`")
        .and_then(|node| uris(cx, owner, node, &draft));
    let operation = draft.finish(Returns::Content, methods);
    let (uri, aliases) = uris?;
    let mime_type = keys.text("mime_type").or_else(|| usual_mime_type(&operation));
    Some(Resource { operation, uri, aliases, mime_type, tool: None })
}

/// The resource that a tool's `resource` key declares.
pub fn of_tool(cx: &Context, owner: &Owner, node: &Node, tool: &Draft) -> Option<Resource> {
    let (uri, aliases) = uris(cx, owner, node, tool)?;
    let operation = tool.operation.clone();
    let (mime_type, tool) = (usual_mime_type(&operation), Some(operation.name.clone()));
    Some(Resource { operation, uri, aliases, mime_type, tool })
}

fn usual_mime_type(operation: &Operation) -> Option<String> {
    match operation.handler {
        Handler::Text(_) => Some("text/plain".into()),
        Handler::Base64(_) => Some("application/octet-stream".into()),
        _ => operation.output_schema.is_some().then(|| "application/json".into()),
    }
}

fn fixed_contents(cx: &Context, keys: &Keys) -> Option<Handler> {
    if let Some(node) = keys.get("text") {
        keys.forbid(&["base64"], "cannot stand beside `text`");
        return node
            .as_text()
            .map(|text| Handler::Text(text.into()))
            .or_else(|| cx.read.expected(node, "text"));
    }
    let text = keys.located("base64")?;
    let packed: String = text.value.split_whitespace().collect();
    if let Err(why) = BASE64_STANDARD.decode(&packed) {
        cx.read.error(
            text.span,
            format!("invalid base64: {why}"),
            "use the standard alphabet, with padding",
        );
    }
    Some(Handler::Base64(packed))
}

/// A resource's URI, and the same under each of the product's former names.
fn uris(
    cx: &Context,
    owner: &Owner,
    node: &Node,
    draft: &Draft,
) -> Option<(Template, Vec<Template>)> {
    let written = cx.read.text(node)?;
    let uri: Template = cx.read.parse_text(&written)?;
    if !matches!(uri.path.first(), Some(Part::Text(text)) if text.contains(':') && !text.contains('?'))
    {
        return cx.read.refuse(
            node.span,
            "a resource's URI starts with a scheme",
            "write it as `shop://orders/{id}{?page}`",
        );
    }
    // A misspelt variable is also why its field seems to be left out.
    if check_variables(cx, &uri, &written, draft) {
        let left_out = |field: &&str| uri.variables().all(|name| name != *field);
        let required = draft.field_names().into_iter().filter(|it| draft.operation.requires(it));
        for field in required.filter(left_out) {
            let message = format!("the required field `{field}` is not in this URI");
            let help = format!("add `{{{field}}}` to the URI, or make the field optional");
            cx.read.error(node.span, message, help);
        }
    }
    let authority = |prefix: &str| format!("://{}/", prefix.trim_end_matches(['.', '_']));
    let (text, current) = (uri.to_string(), authority(&owner.product.prefix));
    let renamed =
        owner.product.aliases.iter().map(|alias| text.replacen(&current, &authority(alias), 1));
    let aliases: Vec<Template> = renamed
        .filter(|alias| *alias != text)
        .filter_map(|value| cx.read.parse_text(&Located { value, span: node.span }))
        .collect();
    [&uri].into_iter().chain(&aliases).for_each(|uri| claim(cx, uri, node.span));
    Some((uri, aliases))
}

/// Checks that each variable is a field, and that those in the path can be read back from a URI.
/// Returns whether every variable was found.
fn check_variables(cx: &Context, uri: &Template, text: &Located<String>, draft: &Draft) -> bool {
    if uri.path.windows(2).any(|pair| pair.iter().all(|part| !matches!(part, Part::Text(_)))) {
        cx.read.error(text.span, "two variables need text between them", "add a `/`");
    }
    let mut all_found = true;
    for name in &uri.query {
        all_found &= draft.field(cx, &text.variable(name), "query variable").is_some();
    }
    for name in uri.path_variables().map(|name| text.variable(name)) {
        let Some(schema) = draft.field(cx, &name, "path variable") else {
            all_found = false;
            continue;
        };
        let is_single = !matches!(schema["type"].as_str(), Some("array" | "object"))
            && ["anyOf", "$ref"].iter().all(|keyword| schema.get(keyword).is_none());
        if !draft.always_has(&name.value) || !is_single {
            let message = format!("path variable `{}` must always have one value", name.value);
            let help = "make its field a required string, number or boolean";
            cx.read.error(name.span, message, help);
        }
    }
    all_found
}

/// Two templates that differ only in their variables' names match the same URIs.
fn claim(cx: &Context, uri: &Template, span: Span) {
    let shape: String =
        uri.path.iter().map(|part| if let Part::Text(text) = part { text } else { "{}" }).collect();
    let clash = || (format!("two resources answer to `{uri}`"), "change one of the URIs");
    cx.uris.borrow_mut().claim(&shape, span, &cx.read, clash);
}
