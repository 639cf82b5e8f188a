//! Flawed and oversized descriptions.

use std::io::ErrorKind;

use toolcast_codegen::{import::Options, openapi};

use super::{imported, imported_with, input, tool_names, with_body};

#[test]
fn a_flaw_is_repaired_in_its_place_with_a_warning_that_locates_it() {
    for (schema, key, message) in [
        ("{ type: string, enum: [] }", "enum", "lists no values"),
        ("{ type: array, items: false }", "items", "allows no item"),
        ("{ type: string, required: true }", "required", "belongs in the object's list"),
        ("{ description: { $ref: secret.md } }", "description", "is not text"),
        ("{ $ref: missing.yaml }", "$ref", "cannot read missing.yaml"),
        ("{ $ref: '#/nowhere' }", "$ref", "points to nothing"),
        ("{ type: string, pattern: '^(?!a)' }", "pattern", "cannot run this pattern"),
        ("{ type: string, pattern: date, example: 2027-01-31 }", "pattern", "its own example"),
        ("{ type: text }", "type", "`text` is not a type"),
    ] {
        let body = "{ $ref: '#/components/schemas/A' }";
        let components =
            format!("A: {{ properties: {{ fine: {{ type: boolean }},\n  a/b: {schema} }} }}");
        let outcome = imported(&with_body(body, &components));
        let [warning] = &outcome.warnings[..] else { panic!("{:?}", outcome.warnings) };
        assert!(warning.message.contains(message), "{warning}");
        let pointer = format!("/components/schemas/A/properties/a~1b/{key}");
        assert_eq!((&*warning.file, warning.line, &warning.pointer), ("api.yaml", 4, &pointer));
        assert_eq!(input(&outcome.catalog)["properties"]["fine"]["type"], "boolean");
    }
}

#[test]
fn an_operation_that_cannot_be_sent_costs_only_itself() {
    let outcome = imported(
        r#"{ "openapi": "3.0.0", "paths": {
  "/a/{b": { "get": {} },
  "/d": { "get": "soon", "trace": {},
          "put": { "parameters": [{ "$ref": "other.json" }] } } } }"#,
    );
    assert_eq!((tool_names(&outcome.catalog), outcome.skipped), (vec!["d_put".into()], 3));
    let places = Vec::from_iter(outcome.warnings.iter().map(|it| (it.line, it.pointer.as_str())));
    let expected = [
        (2, "/paths/~1a~1{b/get"),
        (3, "/paths/~1d/get"),
        (3, "/paths/~1d/trace"),
        (4, "/paths/~1d/put/parameters/0/$ref"),
    ];
    assert_eq!(places, expected);
}

#[test]
fn only_relative_files_are_asked_for_and_each_only_once() {
    let body = "{ properties: {
  a: { $ref: 'parts/pet.yaml' }, b: { $ref: './parts/../parts/pet.yaml#/properties/age' },
  c: { $ref: 'https://example.com/c.yaml' }, d: { $ref: '//example.com/d' }, e: { $ref: /e.yaml } } }";
    let mut asked = Vec::new();
    let api = openapi::read("spec/api.yaml", &with_body(body, ""), &mut |path| {
        asked.push(path.to_owned());
        match path {
            "spec/parts/pet.yaml" => Ok("properties: { age: { $ref: '../all.json#/Age' } }".into()),
            "spec/all.json" => Ok("{\n\"Age\": { \"type\": \"integer\", \"enum\": [] } }".into()),
            _ => Err(ErrorKind::NotFound.into()),
        }
    });
    let outcome = imported_with(&api.unwrap(), &Options::default());
    assert_eq!(asked, ["spec/parts/pet.yaml", "spec/all.json"]);
    assert_eq!(input(&outcome.catalog)["properties"]["a"]["properties"]["age"]["type"], "integer");
    assert!(outcome.catalog.contains("a?: Pet"), "{}", outcome.catalog);
    assert!(outcome.warnings[0].to_string().ends_with("--> spec/all.json:2 #/Age/enum"));
    assert_eq!(outcome.warnings.len(), 4);
}

#[test]
fn what_is_not_a_description_is_refused_with_the_cause() {
    let deep = format!("openapi: 3.0.0\na: {}{}", "[".repeat(200), "]".repeat(200));
    let paths = String::from_iter((0..2000).map(|number| format!("/{number}: {{ get: *get }}, ")));
    let shared = format!(
        "openapi: 3.0.0\nx: &get {{ summary: {} }}\npaths: {{ {paths} }}",
        "a".repeat(1 << 20)
    );
    for (text, expected) in [
        (&*shared, "api.yaml is over 512 MiB once its aliases and references are followed"),
        ("", "api.yaml:1: the file is empty"),
        ("<html>", "api.yaml is not an OpenAPI description"),
        ("swagger: '1.2'", "api.yaml is of version 1.2"),
        ("{\n\"openapi\": \"3.0.0\"\n\"paths\": {} }", "api.yaml:3: invalid JSON"),
        ("openapi: 3.0.0\npaths: a: b", "api.yaml:2: invalid YAML"),
        (&deep, "api.yaml:2: values are nested over 128 deep"),
    ] {
        let error = openapi::read("api.yaml", text, &mut |_| unreachable!()).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn types_that_multiply_or_go_on_are_cut_short_with_a_warning() {
    let reference = |level| format!("{{ $ref: '#/components/schemas/T{level}' }}");
    let doubling = |level, next: String| {
        format!("T{level}: &t{level} {{ properties: {{ a: {next}, b: {next} }} }}")
    };
    let by_reference = Vec::from_iter((0..40).map(|level| doubling(level, reference(level + 1))));
    let by_alias =
        Vec::from_iter((0..40).rev().map(|level| doubling(level, format!("*t{}", level + 1))));
    for levels in [by_reference, by_alias] {
        let components = format!("T40: &t40 {{ type: string }}, {}", levels.join(", "));
        let outcome = imported(&with_body(&reference(0), &components));
        assert!(outcome.warnings.iter().any(|it| it.message.contains("too large")));
        assert!(input(&outcome.catalog)["properties"]["a"]["properties"]["a"].is_object());
    }
}

#[test]
fn a_variable_written_as_a_router_writes_it_is_a_variable() {
    let outcome = imported(
        r#"{ "openapi": "3.0.0", "paths": { "/orders/:id/lines/:n.json:send": { "delete": { "parameters": [
  { "name": "id", "in": "path", "schema": { "type": "integer" } }, { "name": "n", "in": "path" }] } } } }"#,
    );
    assert!(
        outcome.catalog.contains("DELETE /orders/{id}/lines/{n}.json:send"),
        "{}",
        outcome.catalog
    );
    assert_eq!(input(&outcome.catalog)["properties"]["id"]["type"], "integer");
}
