//! JSON Schema as its author wrote it, with warnings about what clients are known to refuse.

use serde_json::Value;

use crate::{
    diagnostic::{Diagnostic, Span},
    lower::Context,
    schema,
    types::Kind,
    yaml::{self, Entry, Node},
};

pub const COMBINATORS: [&str; 3] = ["oneOf", "anyOf", "allOf"];
/// A validator takes a stack frame for each link in a chain of them.
const MAX_REFERENCES: usize = 500;
const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";
/// The formats of JSON Schema and of OpenAPI, between spaces.
const FORMATS: &str = "date-time date time duration email idn-email hostname idn-hostname ipv4 \
    ipv6 uri uri-reference iri iri-reference uri-template url uuid json-pointer \
    relative-json-pointer regex int32 int64 float double byte binary password";

pub fn read(cx: &Context, node: &Node) -> Option<Kind> {
    node.as_map().or_else(|| cx.read.expected(node, "a JSON Schema"))?;
    let schema = node.to_json();
    if references(&schema) > MAX_REFERENCES {
        let message = format!("a raw schema has at most {MAX_REFERENCES} references");
        return cx.read.refuse(node.span, message, "declare its parts under `types`");
    }
    if let Err(error) = schema::validator(&schema) {
        let span = span_at(node, error.instance_path().as_str());
        let help = "write JSON Schema 2020-12, with local references only";
        return cx.read.refuse(span, format!("invalid schema: {error}"), help);
    }
    warn(cx, node);
    Some(Kind::Raw(schema))
}

fn references(schema: &Value) -> usize {
    match schema {
        Value::Object(members) => {
            let own = ["$ref", "$dynamicRef"].iter().filter(|key| members.contains_key(**key));
            own.count() + members.values().map(references).sum::<usize>()
        }
        Value::Array(items) => items.iter().map(references).sum(),
        _ => 0,
    }
}

/// Whether `node` is JSON Schema where the type language is expected. Reports it if so.
pub fn is_misplaced(cx: &Context, node: &Node) -> bool {
    let keyword = match node.get("type").and_then(Node::as_text) {
        Some("object") => node.get("properties").map(|_| "list the fields, as `name: string`"),
        Some("array") => node.get("items").map(|_| "write `[string]`"),
        _ => None,
    };
    let report = |fix| {
        let help = format!("{fix}, or put all of it under `schema`");
        cx.read.error(node.span, "this is JSON Schema, not the catalog's type language", help);
    };
    keyword.map(report).is_some()
}

/// The warning for a schema that is a whole input.
pub fn warn_about_root(cx: &Context, schema: &Value, span: Span) {
    if let Some(keyword) = COMBINATORS.into_iter().find(|keyword| schema.get(keyword).is_some()) {
        let message = format!("Claude Code refuses a tool whose input has `{keyword}` at its root");
        let help =
            "list the fields and use `exactly_one` or `at_most_one`, which keep the schema flat";
        cx.read.push(Diagnostic::warning(span, message).help(help));
    }
}

/// The place that a JSON pointer leads to, or as near to it as was written.
fn span_at(mut node: &Node, pointer: &str) -> Span {
    for step in pointer.split('/').skip(1) {
        let inner = match &node.kind {
            yaml::Kind::List(items) => step.parse().ok().and_then(|at: usize| items.get(at)),
            _ => node.get(&step.replace("~1", "/").replace("~0", "~")),
        };
        let Some(inner) = inner else { break };
        node = inner;
    }
    node.span
}

fn warn(cx: &Context, schema: &Node) {
    for Entry { key, value } in schema.as_map().unwrap_or_default() {
        if let Some((message, help)) = trouble(schema, &key.value, value) {
            cx.read.push(Diagnostic::warning(value.span, message).help(help));
        }
        for inner in subschemas(&key.value, value) {
            if key.value == "properties" && inner.to_json().is_boolean() {
                let message = "Claude Code drops every tool of a server that has a boolean schema";
                let help = "write `{}` for any value, or remove a property that cannot be given";
                cx.read.push(Diagnostic::warning(inner.span, message).help(help));
            }
            warn(cx, inner);
        }
    }
}

/// What a client makes of one keyword, and the way round it.
fn trouble(schema: &Node, keyword: &str, value: &Node) -> Option<(&'static str, &'static str)> {
    Some(match (keyword, &value.kind) {
        ("type", yaml::Kind::Scalar(_, name))
            if name == "array" && schema.get("items").is_none() =>
        {
            ("VS Code refuses a tool whose input has an array with no `items`", "add `items`")
        }
        ("type", yaml::Kind::List(_)) => (
            "Gemini refuses a tool whose input has a list under `type`",
            "give one type, and leave the field out in place of null",
        ),
        ("enum", yaml::Kind::List(values)) if values.iter().any(|it| it.to_json().is_number()) => (
            "Gemini refuses a tool whose input has numbers under `enum`",
            "use text, or `minimum` and `maximum`",
        ),
        ("$schema", yaml::Kind::Scalar(_, uri)) if uri.trim_end_matches('#') != DIALECT => (
            "Claude Code refuses a tool whose output schema names a dialect other than 2020-12",
            "remove `$schema`, and write JSON Schema 2020-12",
        ),
        ("format", yaml::Kind::Scalar(_, name)) if FORMATS.split(' ').all(|it| it != name) => (
            "clients that validate with Ajv warn of this unknown format, and nothing enforces it",
            "use `minimum` and `maximum`, or a `pattern`",
        ),
        _ => return None,
    })
}

fn subschemas<'n>(keyword: &str, value: &'n Node) -> Vec<&'n Node> {
    match (keyword, &value.kind) {
        (
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions",
            yaml::Kind::Map(entries),
        ) => entries.iter().map(|entry| &entry.value).collect(),
        ("oneOf" | "anyOf" | "allOf" | "prefixItems" | "items", yaml::Kind::List(items)) => {
            items.iter().collect()
        }
        ("items" | "additionalProperties" | "propertyNames" | "contains", _)
        | ("unevaluatedItems" | "unevaluatedProperties" | "not" | "if" | "then" | "else", _) => {
            vec![value]
        }
        _ => Vec::new(),
    }
}
