//! Generated Rust. [`plan`] gives everything its name and reports collisions; [`emit`] prints the plan.

mod emit;
mod plan;
mod print;

use std::collections::BTreeSet;

pub use emit::emit;
pub use plan::plan;

use crate::{diagnostic::Located, types::Type};

/// What a product needs from Rust, in the catalog's terms.
pub struct Interface {
    pub product: Located<String>,
    pub title: String,
    pub methods: Vec<Method>,
    pub questions: Vec<Question>,
}

/// An operation with a typed handler.
pub struct Method {
    pub name: Located<String>,
    pub wire_name: String,
    pub description: String,
    pub input: Type,
    pub returns: Returns,
    pub completes: bool,
}

pub enum Returns {
    Json(Type),
    Content,
    Messages,
}

pub struct Question {
    pub name: Located<String>,
    pub message: String,
    pub answers: Answers,
}

/// Who answers a question.
pub enum Answers {
    Person(Type),
    Model,
    Roots,
}

/// All generated code, in Rust's terms. Types are held as their source text.
#[derive(Debug, Default)]
pub struct Crate {
    shared: Vec<Item>,
    modules: Vec<Module>,
    /// Each error code's variant, in the order of the manifest's errors.
    error_variants: Vec<String>,
    prelude: Prelude,
}

#[derive(Debug)]
struct Module {
    name: String,
    product: String,
    title: String,
    trait_name: String,
    functions: Vec<Function>,
    questions: Vec<QuestionFn>,
    items: Vec<Item>,
}

#[derive(Debug)]
struct Function {
    name: String,
    doc: Vec<String>,
    input: Option<String>,
    output: String,
}

#[derive(Debug)]
struct QuestionFn {
    name: String,
    wire_name: String,
    doc: String,
    answer: String,
}

#[derive(Debug)]
struct Item {
    name: String,
    doc: String,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    Struct(Vec<Member>),
    Enum(Vec<Member>),
    Alias(String),
}

/// A struct's field or an enum's variant.
#[derive(Debug)]
struct Member {
    name: String,
    wire_name: String,
    doc: String,
    /// Absent for a variant that holds nothing.
    ty: Option<String>,
    presence: Presence,
}

#[derive(Debug, PartialEq)]
enum Presence {
    Always,
    /// Left out when `None`.
    Optional,
    /// Left out when `None`, and `null` is a value of its own.
    OptionalOrNull,
    /// An enum whose variant is one of the parent's fields, or a map of its other members.
    Flattened,
}

/// The names of the standard prelude that the catalog's own types or traits hide.
#[derive(Debug, Default)]
struct Prelude {
    hidden: BTreeSet<String>,
}

impl Prelude {
    /// How generated code spells `module::name` from the standard library.
    fn path(&self, module: &str, name: &str) -> String {
        if self.hidden.contains(name) { format!("std::{module}::{name}") } else { name.into() }
    }
}

/// A trait method that a typed handler must provide.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The product's key in the catalog.
    pub product: String,
    /// The generated trait, from the generated root.
    pub trait_path: String,
    /// The method's name.
    pub method: String,
    /// The method as an implementation writes it, up to its body. It expects the generated
    /// modules, and the runtime's types, to be imported by name.
    pub text: String,
}

impl Crate {
    pub fn signatures(&self) -> impl Iterator<Item = Signature> {
        self.modules.iter().flat_map(Module::signatures)
    }
}

/// What can follow a name in a type.
const MARKS: [char; 4] = ['<', '>', ',', ' '];

impl Module {
    fn signatures(&self) -> impl Iterator<Item = Signature> {
        let own: BTreeSet<&str> = self.items.iter().map(|item| item.name.as_str()).collect();
        let from_outside = move |ty: &str| {
            String::from_iter(ty.split_inclusive(MARKS).map(|path| {
                if own.contains(path.trim_end_matches(MARKS)) {
                    format!("{}::{path}", self.name)
                } else {
                    path.strip_prefix("rt::").map_or(path.into(), |path| self.imported(path))
                }
            }))
        };
        self.functions.iter().map(move |Function { name, input, output, .. }| {
            let input = input.as_ref().map(|ty| format!(", input: {}", from_outside(ty)));
            let (input, output) = (input.unwrap_or_default(), from_outside(output));
            let (call, result) = (self.imported("Call"), self.imported("Result"));
            Signature {
                product: self.product.clone(),
                trait_path: format!("{}::{}", self.name, self.trait_name),
                method: name.clone(),
                text: format!("async fn {name}(&self, call: &{call}{input}) -> {result}<{output}>"),
            }
        })
    }

    /// A runtime's type as a handler spells it: in full, where the trait has the same name.
    fn imported(&self, path: &str) -> String {
        let clashes = path.trim_end_matches(MARKS) == self.trait_name;
        if clashes { format!("toolcast_runtime::{path}") } else { path.into() }
    }
}
