//! What tools, resources and prompts share: scopes, input, output and a handler.

use serde_json::Value;
use toolcast_manifest::{Duration, Handler, Operation, Sentence};

use crate::{
    diagnostic::{Diagnostic, Located},
    ident,
    lower::{Context, fields, product::Owner, read::Keys, type_syntax},
    rust::{self, Returns},
    schema::{self, MAX_DEPTH, MAX_TYPES, View},
    types::{Kind, Type},
    yaml::Node,
};

/// The keys that every operation may have.
pub const KEYS: &[&str] =
    &["description", "title", "scope", "people_only", "input", "timeout", "rust_name"];

const TIMEOUT: Duration = Duration::from_secs(30);

/// An operation whose handler may still be replaced, with the types that it came from.
pub struct Draft {
    pub operation: Operation,
    key: Located<String>,
    input: Type,
    output: Option<Type>,
    /// Whether the input was read without error, so that checks against its fields mean something.
    input_is_known: bool,
}

pub fn read(cx: &Context, owner: &Owner, key: &Located<String>, keys: &Keys) -> Draft {
    let input = input(cx, keys);
    let output = keys.get("output").map(|node| value_type(cx, node, None));
    let input_schema = schema_of(cx, &input, View::Input);
    let checked_schema = schema_of(cx, &input, View::Checked);
    let operation = Operation {
        name: format!("{}{}", owner.product.prefix, key.value),
        product: owner.product.name.clone(),
        title: keys.text("title"),
        description: keys.required_text("description"),
        scopes: scopes(cx, keys)
            .or_else(|| owner.scopes.clone())
            .unwrap_or_else(|| unscoped(cx, keys)),
        people_only: keys.flag("people_only"),
        checked_schema: (checked_schema != input_schema).then_some(checked_schema),
        output_schema: output.as_ref().map(|ty| schema_of(cx, ty, View::Output)),
        input_schema,
        handler: Handler::Typed(ident::member(
            keys.text("rust_name").as_ref().unwrap_or(&key.value),
        )),
        timeout: keys.parse("timeout").unwrap_or(TIMEOUT),
        completes: false,
    };
    let input_is_known = !matches!(cx.types.resolve(&input), Kind::Invalid)
        && operation.input_schema["type"] == "object";
    Draft { operation, key: key.clone(), input, output, input_is_known }
}

/// The `scope` key, if it is written.
pub fn scopes(cx: &Context, keys: &Keys) -> Option<Vec<String>> {
    let named = cx.read.texts(keys.get("scope")?).into_iter();
    Some(
        named
            .filter(|scope| cx.read.known(scope, "scope", &cx.scopes))
            .map(|scope| scope.value)
            .collect(),
    )
}

/// Where a catalog has scopes, a forgotten one would open the operation to every token.
fn unscoped(cx: &Context, keys: &Keys) -> Vec<String> {
    if !cx.scopes.is_empty() && keys.lacks("scope") {
        let help = "add `scope` here or on the product; `scope: []` admits any valid token";
        cx.read.error::<()>(keys.span(), "no scope guards this", help);
    }
    Vec::new()
}

fn input(cx: &Context, keys: &Keys) -> Type {
    let Some(node) = keys.get("input") else {
        return Type::new(Kind::Object(fields::object(cx, &[], Some(keys))), keys.span());
    };
    let ty = value_type(cx, node, Some(keys));
    if !matches!(ty.kind, Kind::Object(_) | Kind::Invalid) {
        keys.forbid(&["exactly_one", "at_most_one"], "belongs beside the fields that it groups");
    }
    match cx.types.resolve(&ty) {
        Kind::Object(_) | Kind::Invalid => {}
        Kind::Raw(schema) if schema["type"] == "object" => warn_about_root(cx, schema, node),
        _ => {
            _ = cx.read.error::<()>(
                node.span,
                "an input is an object",
                "list its fields, or name a type that has fields",
            )
        }
    }
    ty
}

fn warn_about_root(cx: &Context, schema: &Value, node: &Node) {
    if let Some(keyword) =
        ["oneOf", "anyOf", "allOf"].into_iter().find(|keyword| schema.get(keyword).is_some())
    {
        let message = format!("some clients refuse a tool whose input has `{keyword}` at its root");
        let help =
            "list the fields and use `exactly_one` or `at_most_one`, which keep the schema flat";
        cx.read.push(Diagnostic::warning(node.span, message).help(help));
    }
}

/// What stands under `input` or `output`, where a mapping lists fields.
fn value_type(cx: &Context, node: &Node, groups: Option<&Keys>) -> Type {
    let raw = node.get("schema").filter(|schema| {
        let is_alone = node.as_map().is_some_and(|entries| entries.len() == 1);
        is_alone && matches!(schema.get("type").and_then(Node::as_text), Some("object" | "array"))
    });
    let ty = match (raw, node.as_map()) {
        (Some(schema), _) => {
            Type::new(type_syntax::raw(cx, schema).unwrap_or(Kind::Invalid), node.span)
        }
        (None, Some(entries)) => {
            Type::new(Kind::Object(fields::object(cx, entries, groups)), node.span)
        }
        (None, None) => type_syntax::read(cx, node),
    };
    fields::check_in_context(cx, &ty);
    ty
}

/// The schema of a whole input, output or form.
pub fn schema_of(cx: &Context, ty: &Type, view: View) -> Value {
    let Some(schema) = schema::of(ty, view, &cx.types) else {
        let message =
            format!("written out, this has over {MAX_TYPES} types or is over {MAX_DEPTH} deep");
        return cx.read.error(ty.span, message, "use `json` for part of it").unwrap_or_default();
    };
    // A raw schema's references were checked where it stood alone, and it may now be nested.
    if view != View::Checked
        && has_reference(&schema)
        && let Err(why) = schema::validator(&schema)
    {
        let help = "`$ref` starts at the whole input or output, so make all of it one `schema`";
        cx.read.error::<()>(ty.span, format!("invalid schema: {why}"), help);
    }
    schema
}

fn has_reference(schema: &Value) -> bool {
    match schema {
        Value::Object(members) => {
            members.contains_key("$ref") || members.values().any(has_reference)
        }
        Value::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}

impl Draft {
    pub fn field_names(&self) -> Vec<&str> {
        self.operation.fields().map(|(name, _)| name.as_str()).collect()
    }

    /// The input field that a template or a header refers to. Reports it if there is none.
    pub fn field(&self, cx: &Context, name: &Located<String>, role: &str) -> Option<&Value> {
        let found = self.operation.input_schema["properties"].get(&name.value);
        if found.is_none() && self.input_is_known {
            let message = format!("{role} `{}` has no input field", name.value);
            let names = self.field_names();
            match crate::diagnostic::nearest(&name.value, &names) {
                Some(near) => cx.read.push(Diagnostic::error(
                    name.span,
                    format!("{message}; did you mean `{near}`?"),
                )),
                None => {
                    _ = cx.read.error::<()>(
                        name.span,
                        message,
                        format!("add `{}: string` under `input`", name.value),
                    )
                }
            }
        }
        found
    }

    /// Whether the handler always finds this field: it is required, or its default is filled in.
    pub fn always_has(&self, field: &str) -> bool {
        let checked = self.operation.checked_schema.as_ref();
        self.operation.requires(field)
            || checked.is_some_and(|schema| {
                schema["properties"][field].get(toolcast_manifest::keyword::FILL).is_some()
            })
    }

    /// Text that may name this operation's arguments.
    pub fn sentence(&self, cx: &Context, node: &Node) -> Option<Sentence> {
        let sentence: Sentence = cx.read.parse(node)?;
        for name in sentence.variables() {
            self.field(cx, &Located { value: name.into(), span: node.span }, "placeholder");
        }
        Some(sentence)
    }

    /// The finished operation. One that still has a typed handler adds its method to `methods`.
    pub fn finish(self, without_output: Returns, methods: &mut Vec<rust::Method>) -> Operation {
        let Self { operation, key, input, output, .. } = self;
        if let Handler::Typed(name) = &operation.handler {
            methods.push(rust::Method {
                name: Located { value: name.clone(), span: key.span },
                wire_name: operation.name.clone(),
                description: operation.description.clone(),
                input,
                returns: output.map_or(without_output, Returns::Json),
                completes: operation.completes,
            });
        }
        operation
    }
}
