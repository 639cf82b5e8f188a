//! What tools, resources and prompts share: scopes, input, output and a handler.

use serde_json::Value;
use toolcast_manifest::{Duration, Handler, Operation, Sentence};

use crate::{
    diagnostic::{Diagnostic, Located, nearest},
    ident,
    lower::{Context, fields, product::Owner, raw_schema, read::Keys, type_syntax::FORMS},
    rust::{self, Returns},
    schema::{self, Fault, MAX_DEPTH, MAX_TOTAL, MAX_TYPES, View},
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
        description: keys.required_text(
            "description",
            "say what it does and when to use it; a model chooses by this",
        ),
        scopes: scopes(cx, keys)
            .or_else(|| owner.scopes.clone())
            .unwrap_or_else(|| unscoped(cx, &owner.product.name, keys)),
        people_only: keys.flag("people_only"),
        checked_schema: (checked_schema != input_schema).then(|| checked_schema.into()),
        output_schema: output.as_ref().map(|ty| schema_of(cx, ty, View::Output).into()),
        input_schema: input_schema.into(),
        handler: Handler::Typed(ident::member(
            keys.text("rust_name").as_ref().unwrap_or(&key.value),
        )),
        timeout: keys.period("timeout").unwrap_or(TIMEOUT),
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
fn unscoped(cx: &Context, product: &str, keys: &Keys) -> Vec<String> {
    if !cx.scopes.is_empty() && keys.lacks("scope") {
        let help =
            format!("add `scope` here or on `{product}`; `scope: []` admits any valid token");
        cx.read.push(Diagnostic::error(keys.span(), "no scope guards this").help(help).once());
    }
    Vec::new()
}

fn input(cx: &Context, keys: &Keys) -> Type {
    let Some(node) = keys.get("input") else {
        return Type::new(Kind::Object(fields::object(cx, &[], Some(keys))), keys.span());
    };
    let ty = value_type(cx, node, Some(keys));
    if !matches!(ty.kind, Kind::Object(_) | Kind::Invalid) {
        keys.misplaced(&["exactly_one", "at_most_one"], "beside the fields that it groups");
    }
    match cx.types.resolve(&ty) {
        Kind::Object(_) | Kind::Invalid => {}
        Kind::Raw(schema) if schema["type"] == "object" => {
            raw_schema::warn_about_root(cx, schema, node.span);
        }
        Kind::Raw(_) => {
            cx.read.error(node.span, "an input is an object", "give the schema `type: object`");
        }
        _ => {
            let help = "list its fields, or name a type that has fields";
            cx.read.error(node.span, "an input is an object", help);
        }
    }
    ty
}

/// What stands under `input` or `output`, where a mapping lists fields.
fn value_type(cx: &Context, node: &Node, groups: Option<&Keys>) -> Type {
    let has_any = |node: &Node, keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
    // Neither of these could be a field of that name, since its value is not a type.
    let raw = node.get("schema").filter(|schema| {
        let is_alone = node.as_map().is_some_and(|entries| entries.len() == 1);
        let has_root_type =
            matches!(schema.get("type").and_then(Node::as_text), Some("object" | "array"));
        let has_keyword =
            has_any(schema, &["properties", "$ref"]) || has_any(schema, &raw_schema::COMBINATORS);
        is_alone && (has_root_type || has_keyword)
    });
    let wrapped = node.get("fields").filter(|it| it.as_map().is_some() && !has_any(it, FORMS));
    let kind = match (raw, wrapped) {
        (Some(schema), _) => raw_schema::read(cx, schema),
        (_, Some(wrapped)) => {
            let message = "an input or output lists its fields directly";
            cx.read.refuse(wrapped.span, message, "remove `fields`, and move them up")
        }
        _ => Some(fields::or_short_form(cx, node, groups).kind),
    };
    let ty = Type::new(kind.unwrap_or(Kind::Invalid), node.span);
    fields::check_in_context(cx, &ty);
    ty
}

/// The schema of a whole input, output or form.
pub fn schema_of(cx: &Context, ty: &Type, view: View) -> Value {
    schema::of(ty, view, &cx.types, &cx.schema_bytes).unwrap_or_else(|fault| {
        cx.read.push(match fault {
            Fault::TooLarge => {
                let message = format!(
                    "written out, this has over {MAX_TYPES} types or is over {MAX_DEPTH} deep"
                );
                Diagnostic::error(ty.span, message).help("use `json` for part of it")
            }
            Fault::CatalogTooLarge => {
                let message =
                    format!("written out, the schemas so far are over {} MiB", MAX_TOTAL >> 20);
                Diagnostic::error(ty.span, message).help("use `json` for the largest types").once()
            }
            Fault::NestedReference(span) => {
                Diagnostic::error(span, "a schema that refers to its own root cannot be nested")
                    .help("`#` would mean the whole input or output; make all of that one `schema`")
            }
        });
        Value::Null
    })
}

impl Draft {
    pub fn field_names(&self) -> Vec<&str> {
        self.operation.fields().map(|(name, _)| name.as_str()).collect()
    }

    /// Its key in its product.
    pub fn key(&self) -> &str {
        &self.key.value
    }

    pub fn has(&self, field: &str) -> bool {
        self.operation.input_schema["properties"].get(field).is_some()
    }

    /// The type of an input field, unless the input is a raw schema.
    pub fn field_type<'t>(&'t self, cx: &'t Context, name: &str) -> Option<&'t Type> {
        let Kind::Object(object) = cx.types.resolve(&self.input) else { return None };
        object.fields.iter().find(|field| field.name.value == name).map(|field| &field.ty)
    }

    /// The input field that a template or a header refers to. Reports it if there is none.
    pub fn field(&self, cx: &Context, name: &Located<String>, role: &str) -> Option<&Value> {
        let found = self.operation.input_schema["properties"].get(&name.value);
        if found.is_none() && self.input_is_known {
            let Located { value: name, span } = name;
            let absent = Diagnostic::error(*span, format!("{role} `{name}` has no input field"));
            cx.read.push(match nearest(name, &self.field_names()) {
                Some(near) => absent.suggest(near),
                None => absent.help(format!("add `{name}: string` under `input`")),
            });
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
        let text = cx.read.text(node)?;
        let sentence: Sentence = cx.read.parse_text(&text)?;
        for name in sentence.variables() {
            self.field(cx, &text.variable(name), "placeholder");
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
