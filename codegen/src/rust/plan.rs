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
    types::{Field, Group, Kind, NamedTypes, Object, TextFormat, Type},
};

/// Modules that the generated root already has, or refers to.
const RESERVED_MODULES: [&str; 4] = ["types", "errors", "embedded", "toolcast_runtime"];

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
    RESERVED_MODULES
        .iter()
        .for_each(|name| shared.claim_in(&mut module_names, "module", name, Span::default()));
    let mut modules = Vec::new();
    for interface in typed() {
        let mut own = planner("types::");
        let module = own.module(interface);
        own.claim_in(&mut module_names, "module", &module.name, interface.product.span);
        shared.used.append(&mut own.used);
        modules.push(module);
    }
    let mut declared = BTreeSet::new();
    while let Some(&name) = shared.used.difference(&declared).next() {
        declared.insert(name);
        shared.declare(name);
    }
    shared.items.sort_by(|a, b| a.name.cmp(&b.name));

    let mut variant_names = Names::default();
    let error_variants =
        Vec::from_iter(manifest.errors.iter().enumerate().map(|(index, error)| {
            let (variant, span) =
                (ident::type_name(&error.code), declared_codes.get(index).map(|code| code.span));
            shared.claim_in(&mut variant_names, "variant", &variant, span.unwrap_or_default());
            variant
        }));
    Crate { shared: shared.items, modules, error_variants, prelude }
}

/// Plans one module.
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
        self.claim(&trait_name, interface.product.span);
        let (mut function_names, mut functions) = (Names::default(), Vec::new());
        for method in &interface.methods {
            for function in self.functions(method) {
                self.claim_in(&mut function_names, "method", &function.name, method.name.span);
                functions.push(function);
            }
        }
        let mut question_names = Names::default();
        let questions = Vec::from_iter(interface.questions.iter().map(|question| {
            let function = self.question(question);
            self.claim_in(&mut question_names, "function", &function.name, question.name.span);
            function
        }));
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
        let takes_nothing =
            matches!(&method.input.kind, Kind::Object(object) if object.fields.is_empty());
        // Its types clash only if the method's own name does, which is reported once, for the method.
        let is_repeat = self.items.iter().any(|item| {
            item.name.strip_prefix(&stem).is_some_and(|s| s == "Input" || s == "Output")
        });
        let stem = if is_repeat { format!("{stem}{}", self.items.len()) } else { stem };
        let input = (!takes_nothing).then(|| {
            self.ty(&method.input, &format!("{stem}Input"), &format!("The input of {wire}."))
        });
        let output = match &method.returns {
            Returns::Json(ty) => {
                self.ty(ty, &format!("{stem}Output"), &format!("The result of {wire}."))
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

    fn question(&mut self, question: &'p Question) -> QuestionFn {
        let wire_name = question.name.value.clone();
        let answer = match &question.answers {
            Answers::Person(form) => {
                let doc = format!("The form of the question {}.", markdown::code(&wire_name));
                format!(
                    "rt::Answer<{}>",
                    self.ty(form, &format!("{}Form", ident::type_name(&wire_name)), &doc)
                )
            }
            Answers::Model => "rt::Sampled".into(),
            Answers::Roots => "rt::Roots".into(),
        };
        QuestionFn {
            name: ident::member(&wire_name),
            doc: markdown::escape(&question.message),
            wire_name,
            answer,
        }
    }

    fn declare(&mut self, catalog_name: &str) {
        let (ty, name) = (&self.named.by_name[catalog_name], ident::type_name(catalog_name));
        let doc = doc_of(ty, &format!("The catalog's {} type.", markdown::code(catalog_name)));
        let target = self.ty(ty, &name, &doc);
        if !matches!(ty.kind, Kind::Object(_) | Kind::Enum(_)) {
            self.add(&name, ty.span, doc, Shape::Alias(target));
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
            Kind::Json | Kind::Raw(_) | Kind::Invalid => "rt::Value".into(),
            Kind::List { item, .. } => {
                let item = self.ty(item, &format!("{name}Item"), usual_doc);
                format!("{}<{item}>", self.prelude.path("vec", "Vec"))
            }
            Kind::Map { value, .. } => {
                format!(
                    "std::collections::BTreeMap<{string}, {}>",
                    self.ty(value, &format!("{name}Value"), usual_doc)
                )
            }
            Kind::Enum(values) => {
                let shape = self.enumeration(values);
                self.add(name, ty.span, doc_of(ty, usual_doc), shape)
            }
            Kind::Object(object) => {
                let shape = self.object(object, name);
                self.add(name, ty.span, doc_of(ty, usual_doc), shape)
            }
            Kind::Named(named) => {
                self.used.insert(named);
                format!("{}{}", self.shared_path, ident::type_name(named))
            }
        };
        if ty.nullable { self.optional(&plain) } else { plain }
    }

    fn enumeration(&self, values: &[Located<String>]) -> Shape {
        let mut names = Names::default();
        Shape::Enum(Vec::from_iter(values.iter().map(|Located { value, span }| {
            let name = ident::variant(value);
            self.claim_in(&mut names, "variant", &name, *span);
            Member {
                name,
                wire_name: value.clone(),
                doc: markdown::code(value),
                ty: None,
                presence: Presence::Always,
            }
        })))
    }

    fn object(&mut self, object: &'p Object, parent: &str) -> Shape {
        let (mut names, mut members) = (Names::default(), Vec::new());
        for field in &object.fields {
            let (member, span) = match object
                .groups
                .iter()
                .find(|group| group.members.contains(&field.name.value))
            {
                None => (self.field(field, parent), field.name.span),
                Some(group) if group.members[0] == field.name.value => {
                    (self.group(group, object, parent), group.name.span)
                }
                Some(_) => continue,
            };
            self.claim_in(&mut names, "field", &member.name, span);
            members.push(member);
        }
        Shape::Struct(members)
    }

    fn field(&mut self, field: &'p Field, parent: &str) -> Member {
        let mut member = self.value_of(field, parent);
        if field.may_be_absent() {
            let takes_null = field.ty.nullable
                || matches!(self.named.resolve(&field.ty), Kind::Json | Kind::Raw(_));
            member.presence =
                if takes_null { Presence::OptionalOrNull } else { Presence::Optional };
            member.ty = member.ty.map(|ty| self.optional(&ty));
        }
        member
    }

    /// A field as it is when it is present.
    fn value_of(&mut self, field: &'p Field, parent: &str) -> Member {
        let wire_name = field.name.value.clone();
        let rust_name = field.rust_name.as_ref().unwrap_or(&wire_name);
        let usual_doc = format!("The {} field.", markdown::code(&wire_name));
        let type_doc = format!("The {} of [`{parent}`].", markdown::code(&wire_name));
        let mut ty =
            self.ty(&field.ty, &format!("{parent}{}", ident::type_name(rust_name)), &type_doc);
        let mut doc = doc_of(&field.ty, &usual_doc);
        if let Kind::Named(named) = &field.ty.kind {
            doc = doc_of(&field.ty, &doc_of(&self.named.by_name[named], &usual_doc));
            if self.named.recursive.contains(named)
                && matches!(self.named.resolve(&field.ty), Kind::Object(_))
            {
                let boxed = format!(
                    "{}<{}{}>",
                    self.prelude.path("boxed", "Box"),
                    self.shared_path,
                    ident::type_name(named)
                );
                ty = if field.ty.nullable { self.optional(&boxed) } else { boxed };
            }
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
        let mut names = Names::default();
        let fields = object.fields.iter().filter(|field| group.members.contains(&field.name.value));
        let variants = Vec::from_iter(fields.map(|field| {
            let member = self.value_of(field, parent);
            let name = ident::type_name(member.name.trim_start_matches("r#"));
            self.claim_in(&mut names, "variant", &name, field.name.span);
            Member { name, ..member }
        }));
        let doc = format!("One of {}.", markdown::escape(&choices(&group.members)));
        let name = format!("{parent}{}", ident::type_name(&group.name.value));
        let ty = self.add(&name, group.name.span, doc.clone(), Shape::Enum(variants));
        let ty = if group.required { ty } else { self.optional(&ty) };
        let name = ident::member(&group.name.value);
        Member { wire_name: name.clone(), name, doc, ty: Some(ty), presence: Presence::Flattened }
    }

    fn optional(&self, ty: &str) -> String {
        format!("{}<{ty}>", self.prelude.path("option", "Option"))
    }

    fn add(&mut self, name: &str, span: Span, doc: String, shape: Shape) -> String {
        self.claim(name, span);
        self.items.push(Item { name: name.into(), doc, shape });
        name.into()
    }

    fn claim(&mut self, name: &str, span: Span) {
        let mut names = std::mem::take(&mut self.names);
        self.claim_in(&mut names, "type", name, span);
        self.names = names;
    }

    fn claim_in(&self, names: &mut Names, what: &str, name: &str, span: Span) {
        let help = match what {
            "field" | "method" => "rename one of them, or give it a `rust_name`",
            "module" => "rename the product; `prefix` keeps its tools' names",
            _ => "rename one of them",
        };
        names.claim(name, span, self.diagnostics, || {
            (format!("two names become the Rust {what} `{name}`"), help)
        });
    }
}

fn doc_of(ty: &Type, usual: &str) -> String {
    ty.description.as_deref().map_or_else(|| usual.into(), markdown::escape)
}
