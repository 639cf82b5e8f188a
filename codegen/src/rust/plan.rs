//! Names and shapes for generated Rust.

use std::collections::BTreeSet;

use toolcast_manifest::{Handler, Manifest};

use super::{
    Answers, Crate, Function, Interface, Item, Member, Method, Module, Prelude, Presence, Question,
    QuestionFn, Returns, Shape,
};
use crate::{
    diagnostic::{Diagnostics, Located, Names, Span, choices},
    ident, markdown,
    types::{Choice, Field, Group, Kind, NamedTypes, Object, TextFormat, Type},
};

/// Plans the code for typed handlers. Types that only HTTP bindings use get none.
pub fn plan(
    interfaces: &[Interface],
    named: &NamedTypes,
    declared_codes: &[&Located<String>],
    manifest: &Manifest,
    diagnostics: &Diagnostics,
) -> Crate {
    let typed = || interfaces.iter().filter(|interface| !interface.methods.is_empty());
    let traits = typed().map(|interface| &interface.product.value);
    let prelude = Prelude {
        hidden: named.by_name.keys().chain(traits).map(|name| ident::type_name(name)).collect(),
    };
    let planner = |shared_path| Planner {
        named,
        prelude: &prelude,
        diagnostics,
        shared_path,
        used: BTreeSet::new(),
        names: Names::default(),
        items: Vec::new(),
    };

    let mut shared = planner("");
    let mut module_names = Names::default();
    let mut modules = Vec::new();
    for interface in typed() {
        let mut own = planner("types::");
        let module = own.module(interface);
        MODULE.claim(&mut module_names, &module.name, interface.product.span, diagnostics);
        shared.used.extend(own.used);
        modules.push(module);
    }
    let mut declared = BTreeSet::new();
    while let Some(name) = shared.used.pop_first() {
        if declared.insert(name) {
            shared.declare(name);
        }
    }
    shared.items.sort_by(|a, b| a.name.cmp(&b.name));

    let mut variant_names = Names::default();
    let error_variants =
        Vec::from_iter(manifest.errors.iter().enumerate().map(|(index, error)| {
            let (variant, span) =
                (ident::type_name(&error.code), declared_codes.get(index).map(|code| code.span));
            CODE.claim(&mut variant_names, &variant, span.unwrap_or_default(), diagnostics);
            variant
        }));
    Crate { shared: shared.items, modules, error_variants, prelude }
}

/// A kind of Rust name, and how to part two that are the same.
struct Namespace(&'static str, &'static str);

const MODULE: Namespace =
    Namespace("module", "rename the product; `prefix` keeps its tools' names");
const METHOD: Namespace = Namespace("method", "rename one of them, or give it a `rust_name`");
const QUESTION: Namespace = Namespace("function", "rename one of the questions");
const TYPE: Namespace = Namespace("type", "rename one of them, or give its field a `rust_name`");
const FIELD: Namespace = Namespace("field", "rename one of them, or give it a `rust_name`");
const MEMBER: Namespace = Namespace("variant", "rename one of them, or give it a `rust_name`");
const VALUE: Namespace = Namespace("variant", "add `rust_names: { value: Name }` beside `enum`");
const CODE: Namespace = Namespace("variant", "rename it; the runtime's own codes count too");

impl Namespace {
    fn claim(&self, names: &mut Names, name: &str, span: Span, diagnostics: &Diagnostics) -> bool {
        let Self(what, help) = self;
        let clash = || (format!("two names become the Rust {what} `{name}`"), *help);
        names.claim(name, span, diagnostics, clash)
    }
}

/// Plans one module. What is inside a name that clashes is skipped, as it would all clash too.
struct Planner<'p> {
    named: &'p NamedTypes,
    prelude: &'p Prelude,
    diagnostics: &'p Diagnostics,
    /// What comes before a named type in this module.
    shared_path: &'static str,
    /// The named types that this module refers to.
    used: BTreeSet<&'p str>,
    names: Names,
    items: Vec<Item>,
}

impl<'p> Planner<'p> {
    fn module(&mut self, interface: &'p Interface) -> Module {
        let trait_name = ident::type_name(&interface.product.value);
        TYPE.claim(&mut self.names, &trait_name, interface.product.span, self.diagnostics);
        let (mut function_names, mut functions) = (Names::default(), Vec::new());
        for method in &interface.methods {
            let Located { value: name, span } = &method.name;
            let completer = method.completes.then(|| Handler::completer(name));
            let mut names = [name].into_iter().chain(&completer);
            if names.all(|name| METHOD.claim(&mut function_names, name, *span, self.diagnostics)) {
                functions.extend(self.functions(method));
            }
        }
        let (mut question_names, mut questions) = (Names::default(), Vec::new());
        for question in &interface.questions {
            let (name, span) = (ident::member(&question.name.value), question.name.span);
            if QUESTION.claim(&mut question_names, &name, span, self.diagnostics) {
                questions.push(self.question(name, question));
            }
        }
        Module {
            name: ident::module(&interface.product.value),
            product: interface.product.value.clone(),
            title: markdown::escape(&interface.title),
            trait_name,
            functions,
            questions,
            items: std::mem::take(&mut self.items),
        }
    }

    fn functions(&mut self, method: &'p Method) -> Vec<Function> {
        let name = &method.name.value;
        let bare = name.trim_start_matches("r#");
        let (stem, wire) = (ident::type_name(bare), markdown::code(&method.wire_name));
        let takes_nothing = matches!(&method.input.kind, Kind::Object(object) if object.fields.is_empty() && object.others.is_none());
        let input = (!takes_nothing).then(|| {
            self.ty(&method.input, &ident::nested(&stem, "Input"), &format!("The input of {wire}."))
        });
        let output = match &method.returns {
            Returns::Json(ty) => {
                self.ty(ty, &ident::nested(&stem, "Output"), &format!("The result of {wire}."))
            }
            Returns::Content => "rt::Content".into(),
            Returns::Messages => "rt::Messages".into(),
        };
        let doc = vec![wire.clone(), String::new(), markdown::escape(&method.description)];
        let completer = method.completes.then(|| Function {
            name: Handler::completer(name),
            doc: vec![format!("Suggests values for an argument of {wire}.")],
            input: Some("rt::Completion".into()),
            output: format!(
                "{}<{}>",
                self.prelude.path("vec", "Vec"),
                self.prelude.path("string", "String")
            ),
        });
        [Function { name: name.clone(), doc, input, output }].into_iter().chain(completer).collect()
    }

    fn question(&mut self, name: String, question: &'p Question) -> QuestionFn {
        let wire_name = question.name.value.clone();
        let answer = match &question.answers {
            Answers::Person(form) => {
                let doc = format!("The form of the question {}.", markdown::code(&wire_name));
                format!(
                    "rt::Answer<{}>",
                    self.ty(form, &ident::nested(&ident::type_name(&wire_name), "Form"), &doc)
                )
            }
            Answers::Model => "rt::Sampled".into(),
            Answers::Roots => "rt::Roots".into(),
        };
        QuestionFn { name, doc: markdown::escape(&question.message), wire_name, answer }
    }

    fn declare(&mut self, catalog_name: &str) {
        let (ty, name) = (&self.named.by_name[catalog_name], ident::type_name(catalog_name));
        let doc = doc_of(ty, &format!("The catalog's {} type.", markdown::code(catalog_name)));
        if matches!(ty.kind, Kind::Object(_) | Kind::Enum(_)) {
            self.ty(ty, &name, &doc);
        } else {
            self.add(&name, ty.span, doc.clone(), |own| Shape::Alias(own.ty(ty, &name, &doc)));
        }
    }

    /// The Rust type for `ty`. An object or enum written in place is declared as `name`.
    fn ty(&mut self, ty: &'p Type, name: &str, usual_doc: &str) -> String {
        let string = self.prelude.path("string", "String");
        let plain = match &ty.kind {
            Kind::Text { format: TextFormat::Url, .. } => "rt::Url".into(),
            Kind::Text { .. } => string,
            Kind::Integer { min, max } => {
                match [min, max].map(|bound| bound.as_ref().and_then(|bound| bound.as_u64())) {
                    [Some(_), Some(max)] if u32::try_from(max).is_ok() => "u32".into(),
                    [Some(_), _] => "u64".into(),
                    [None, _] => "i64".into(),
                }
            }
            Kind::Number { .. } => "f64".into(),
            Kind::Boolean => "bool".into(),
            Kind::Uuid => "rt::Uuid".into(),
            Kind::Date => "rt::Date".into(),
            Kind::Timestamp => "rt::Timestamp".into(),
            Kind::Duration { .. } => "rt::Duration".into(),
            Kind::Json | Kind::Raw(_) | Kind::AnyOf(_) | Kind::Invalid => "rt::Value".into(),
            Kind::List { item, .. } => {
                let item = self.ty(item, &ident::nested(name, "Item"), usual_doc);
                format!("{}<{item}>", self.prelude.path("vec", "Vec"))
            }
            Kind::Map { value, .. } => self.map(value, &ident::nested(name, "Value"), usual_doc),
            Kind::Enum(values) => {
                self.add(name, ty.span, doc_of(ty, usual_doc), |own| own.enumeration(values))
            }
            Kind::Object(object) => {
                self.add(name, ty.span, doc_of(ty, usual_doc), |own| own.object(object, name))
            }
            Kind::Named(named) => {
                self.used.insert(named);
                format!("{}{}", self.shared_path, ident::type_name(named))
            }
        };
        if ty.nullable { self.optional(&plain) } else { plain }
    }

    fn map(&mut self, value: &'p Type, name: &str, usual_doc: &str) -> String {
        let string = self.prelude.path("string", "String");
        format!("std::collections::BTreeMap<{string}, {}>", self.ty(value, name, usual_doc))
    }

    fn enumeration(&self, values: &[Choice]) -> Shape {
        let mut names = Names::default();
        Shape::Enum(Vec::from_iter(values.iter().map(|Choice { text, rust_name }| {
            let name = ident::variant(rust_name.as_ref().unwrap_or(&text.value));
            VALUE.claim(&mut names, &name, text.span, self.diagnostics);
            let (wire_name, doc) = (text.value.clone(), markdown::code(&text.value));
            Member { name, wire_name, doc, ty: None, presence: Presence::Always }
        })))
    }

    fn object(&mut self, object: &'p Object, parent: &str) -> Shape {
        let (mut names, mut members) = (Names::default(), Vec::new());
        for field in &object.fields {
            let group = object.groups.iter().find(|it| it.members.contains(&field.name.value));
            let (name, span) = match group {
                None => (field.rust_name(), field.name.span),
                Some(Group { name, members, .. }) if members[0] == field.name.value => {
                    (name.value.as_str(), name.span)
                }
                Some(_) => continue,
            };
            if FIELD.claim(&mut names, &ident::member(name), span, self.diagnostics) {
                members.push(match group {
                    Some(group) => self.group(group, object, parent),
                    None => self.field(field, parent),
                });
            }
        }
        // It comes last, since it takes whatever the fields and groups have left.
        if let Some((others, _)) = &object.others {
            FIELD.claim(&mut names, "others", others.span, self.diagnostics);
            let (name, doc) = (String::from("others"), "The members that are not fields.");
            let ty = Some(self.map(others, &ident::nested(parent, "Other"), doc));
            let presence = Presence::Flattened;
            members.push(Member { wire_name: name.clone(), name, doc: doc.into(), ty, presence });
        }
        Shape::Struct(members)
    }

    fn field(&mut self, field: &'p Field, parent: &str) -> Member {
        let mut member = self.value_of(field, parent);
        if field.may_be_absent() {
            let takes_null = field.ty.nullable
                || matches!(
                    self.named.resolve(&field.ty),
                    Kind::Json | Kind::Raw(_) | Kind::AnyOf(_)
                );
            member.presence =
                if takes_null { Presence::OptionalOrNull } else { Presence::Optional };
            member.ty = member.ty.map(|ty| self.optional(&ty));
        }
        member
    }

    /// A field as it is when it is present.
    fn value_of(&mut self, field: &'p Field, parent: &str) -> Member {
        let wire_name = field.name.value.clone();
        let rust_name = field.rust_name();
        let usual_doc = format!("The {} field.", markdown::code(&wire_name));
        let type_doc = format!("The {} of [`{parent}`].", markdown::code(&wire_name));
        let mut ty = self.ty(&field.ty, &ident::nested(parent, rust_name), &type_doc);
        let mut doc = self.named.description(&field.ty).map_or(usual_doc, markdown::escape);
        let is_object = matches!(self.named.resolve(&field.ty), Kind::Object(_));
        let recursive = field.ty.name().filter(|name| self.named.recursive.contains(*name));
        if let Some(name) = recursive.filter(|_| is_object) {
            let boxed = self.prelude.path("boxed", "Box");
            let boxed = format!("{boxed}<{}{}>", self.shared_path, ident::type_name(name));
            ty = if field.ty.nullable { self.optional(&boxed) } else { boxed };
        }
        if let Some(default) = &field.default {
            doc += &format!(" Default: {}.", markdown::code(&default.value.to_string()));
        }
        Member {
            name: ident::member(rust_name),
            wire_name,
            doc,
            ty: Some(ty),
            presence: Presence::Always,
        }
    }

    fn group(&mut self, group: &'p Group, object: &'p Object, parent: &str) -> Member {
        let doc = format!("One of {}.", markdown::escape(&choices(&group.members)));
        let name = ident::nested(parent, &group.name.value);
        let ty = self.add(&name, group.name.span, doc.clone(), |own| {
            let (mut names, mut variants) = (Names::default(), Vec::new());
            for field in object.fields.iter().filter(|it| group.members.contains(&it.name.value)) {
                let name = ident::type_name(field.rust_name());
                if MEMBER.claim(&mut names, &name, field.name.span, own.diagnostics) {
                    variants.push(Member { name, ..own.value_of(field, parent) });
                }
            }
            Shape::Enum(variants)
        });
        let ty = if group.required { ty } else { self.optional(&ty) };
        let name = ident::member(&group.name.value);
        Member { wire_name: name.clone(), name, doc, ty: Some(ty), presence: Presence::Flattened }
    }

    fn optional(&self, ty: &str) -> String {
        format!("{}<{ty}>", self.prelude.path("option", "Option"))
    }

    /// Declares the item `name`, and returns that name.
    fn add(
        &mut self,
        name: &str,
        span: Span,
        doc: String,
        shape: impl FnOnce(&mut Self) -> Shape,
    ) -> String {
        if TYPE.claim(&mut self.names, name, span, self.diagnostics) {
            let shape = shape(self);
            self.items.push(Item { name: name.into(), doc, shape });
        }
        name.into()
    }
}

fn doc_of(ty: &Type, usual: &str) -> String {
    ty.description.as_deref().map_or_else(|| usual.into(), markdown::escape)
}
