//! Reading descriptions, and the catalogs that they become.

mod catalogs;
mod flaws;
mod schemas;
mod update;

use std::io::ErrorKind;

use serde_json::Value;
use toolcast_codegen::{
    import::{self, Options, Outcome},
    openapi::{self, Api},
};

const LIBRARY: &str = include_str!("../../import/library.yaml");

/// A description that refers to no other file.
fn read(text: &str) -> Api {
    openapi::read("api.yaml", text, &mut |_| Err(ErrorKind::NotFound.into())).unwrap()
}

/// Imports a description, and holds the catalog to passing `check` without a warning.
fn imported_with(api: &Api, options: &Options) -> Outcome {
    let outcome = import::import(api, options).unwrap();
    assert_eq!(crate::compiled(&outcome.catalog).warnings().to_string(), "");
    outcome
}

fn imported(text: &str) -> Outcome {
    imported_with(&read(text), &Options::default())
}

/// A description of one operation, whose JSON body has this schema.
fn with_body(schema: &str, components: &str) -> String {
    format!(
        "openapi: 3.1.0
paths: {{ /a: {{ post: {{ requestBody: {{ content: {{ application/json: {{ schema: {schema} }} }} }} }} }} }}
components: {{ schemas: {{ {components} }} }}"
    )
}

fn tool_names(catalog: &str) -> Vec<String> {
    crate::compiled(catalog).manifest().tools.iter().map(|it| it.operation.name.clone()).collect()
}

/// The published input schema of the first tool.
fn input(catalog: &str) -> Value {
    Value::clone(&crate::compiled(catalog).manifest().tools[0].operation.input_schema)
}
