//! What an imported tool accepts and refuses.

use serde_json::{Value, json};

use super::{imported, input, with_body};

/// Checks values of a body field of this schema against the tool's published schema.
#[track_caller]
fn check(schema: &str, components: &str, accepted: Value, refused: Value) {
    let body = format!("{{ required: [a], properties: {{ a: {schema} }} }}");
    let published = input(&imported(&with_body(&body, components)).catalog);
    let validator = jsonschema::options().should_validate_formats(true).build(&published).unwrap();
    for (values, expected) in [(accepted, true), (refused, false)] {
        for value in values.as_array().unwrap() {
            assert_eq!(
                validator.is_valid(&json!({ "a": value })),
                expected,
                "{value} in {published}"
            );
        }
    }
}

const A: &str = "{ $ref: '#/components/schemas/A' }";
const B: &str = "{ $ref: '#/components/schemas/B' }";

#[test]
fn chains_of_references_are_followed() {
    check(A, &format!("A: {B}, B: {{ type: integer }}"), json!([1]), json!(["1"]));
}

#[test]
fn a_type_may_contain_itself() {
    let tree = format!("A: {{ properties: {{ n: {{ type: integer }}, all: {{ items: {A} }} }} }}");
    let deep = |n| json!([{ "all": [{ "all": [{ "n": n }] }] }]);
    check(A, &tree, deep(json!(1)), deep(json!("x")));
}

#[test]
fn cycles_with_no_end_are_cut() {
    let required = format!(
        "A: {{ required: [b], properties: {{ b: {B} }} }}, B: {{ required: [a], properties: {{ a: {A} }} }}"
    );
    check(A, &required, json!([{ "b": {} }]), json!([{}]));
    let nested = format!("A: {{ anyOf: [{{ type: string }}, {{ type: array, items: {A} }}] }}");
    check(A, &nested, json!(["x", [["x"]]]), json!([1]));
    check(A, &format!("A: {B}, B: {A}"), json!([1, "x"]), json!([]));
    let extended = format!(
        "A: {{ properties: {{ next: {{ allOf: [{A}, {{ properties: {{ n: {{ type: integer }} }} }}] }} }} }}"
    );
    check(A, &extended, json!([{ "next": { "next": { "n": 1 } } }]), json!([{ "n": 1 }]));
}

#[test]
fn all_of_is_merged_with_its_required_fields() {
    let child = format!(
        "{{ allOf: [{A}, {{ required: [y], properties: {{ y: {{ type: integer }}, x: {{ maxLength: 1 }} }} }}] }}"
    );
    let parent = "A: { type: object, required: [x], properties: { x: { type: string } } }";
    let refused = json!([{ "x": "a" }, { "y": 1 }, { "x": "ab", "y": 1 }, "text"]);
    check(&child, parent, json!([{ "x": "a", "y": 1 }]), refused);
}

#[test]
fn null_is_allowed_in_every_versions_words() {
    for schema in [
        "{ type: string, enum: [gold], nullable: true }",
        "{ type: string, enum: [gold], x-nullable: true }",
        "{ type: [string, 'null'], enum: [gold, null] }",
        "{ oneOf: [{ type: 'null' }, { const: gold }] }",
    ] {
        check(schema, "", json!(["gold", null]), json!(["lead"]));
    }
    check("{ type: string, enum: [gold], nullable: false }", "", json!(["gold"]), json!([null]));
}

#[test]
fn a_variant_may_extend_the_schema_that_lists_it() {
    let pets = format!(
        "A: {{ required: [kind], properties: {{ kind: {{ type: string }} }}, oneOf: [{B}] }},
         B: {{ allOf: [{A}, {{ properties: {{ lives: {{ type: integer }} }} }}] }}"
    );
    check(
        A,
        &pets,
        json!([{ "kind": "cat", "lives": 9 }]),
        json!([{ "lives": 9 }, { "kind": "cat", "lives": "9" }]),
    );
}

#[test]
fn scalars_keep_their_bounds_and_refuse_nothing_that_the_api_takes() {
    for (schema, accepted, refused) in [
        ("{ type: integer, exclusiveMinimum: 0, maximum: 2.5 }", json!([1, 2]), json!([0, 3])),
        (
            "{ type: integer, minimum: 0, exclusiveMinimum: true, maximum: 1e30 }",
            json!([1]),
            json!([0]),
        ),
        ("{ type: string, format: uri }", json!(["mailto:a@example.com"]), json!([1])),
        ("{ type: string, format: email }", json!(["A <a@example.com>"]), json!([1])),
        ("{ type: string, format: date-time }", json!(["2027-01-31T10:00:00Z"]), json!(["soon"])),
        (
            "{ type: string, format: date-time, example: 2027-01-31T10:00:00 }",
            json!(["2027-01-31T10:00:00"]),
            json!([1]),
        ),
        (
            "{ type: string, enum: [1.10, true, 007] }",
            json!(["1.10", "true", "007"]),
            json!(["1.1"]),
        ),
        ("{ type: [string, integer] }", json!(["a", 1]), json!([true])),
        ("{ type: array }", json!([[1, "a"]]), json!([1])),
        (
            "{ type: array, prefixItems: [{ type: string }, { type: integer }] }",
            json!([["a", 1]]),
            json!([[true]]),
        ),
        ("{ type: object }", json!([{ "any": [] }]), json!([1])),
        (
            "{ properties: { x: {} }, additionalProperties: { type: integer } }",
            json!([{ "y": 1 }]),
            json!([{ "y": "a" }]),
        ),
        (
            "{ properties: { x: {} }, unevaluatedProperties: false }",
            json!([{ "x": 1 }]),
            json!([{ "y": 1 }]),
        ),
        ("true", json!([1, null]), json!([])),
    ] {
        check(schema, "", accepted, refused);
    }
}

#[test]
fn variants_at_a_bodys_root_become_one_flat_object() {
    let variant = |name| {
        format!(
            "{{ required: [kind, {name}], properties: {{ kind: {{ const: {name} }}, {name}: {{ type: string }} }} }}"
        )
    };
    let catalog = imported(&with_body(
        &format!("{{ oneOf: [{}, {}] }}", variant("url"), variant("html")),
        "",
    ))
    .catalog;
    let schema = input(&catalog);
    assert_eq!(schema["properties"]["kind"]["enum"], json!(["url", "html"]));
    assert_eq!(schema["required"], json!(["kind"]));
    assert!(catalog.contains("exactly_one: [url, html]\n"), "{catalog}");

    let loose = "{ properties: { url: {} }, anyOf: [{ required: [url] }, { required: [html] }] }";
    let catalog = imported(&with_body(loose, "")).catalog;
    assert!(
        catalog.contains("Give `url`, or `html`.") && !catalog.contains("exactly_one"),
        "{catalog}"
    );
}

#[test]
fn a_default_is_respelt_to_fit_and_never_makes_a_field_optional() {
    let body = "{ required: [c], properties: { a: { type: integer, default: '5' }, b: { type: string, default: 5 }, c: { type: integer, default: 1 } } }";
    let schema = input(&imported(&with_body(body, "")).catalog);
    assert_eq!(schema["properties"]["a"]["default"], 5);
    assert_eq!(schema["properties"]["b"]["default"], "5");
    assert_eq!(schema["required"], json!(["c"]));
}
