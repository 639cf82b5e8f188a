//! What a catalog publishes: schemas, meters and tool names.

use serde_json::{Value, json};
use toolcast_codegen::manifest::Operation;

use crate::compiled;

/// The one tool of a catalog, from the inside of its `types` mapping and of its own.
fn tool(types: &str, keys: &str) -> Operation {
    let source = format!(
        "catalog: 1\nserver: {{ name: shop }}\ntypes: {{ {types} }}\n\
         products: {{ a: {{ tools: {{ b: {{ description: B., effect: read, {keys} }} }} }} }}"
    );
    compiled(&source).manifest().tools[0].operation.clone()
}

fn field(types: &str, ty: &str) -> Value {
    tool(types, &format!("input: {{ it: {ty} }}")).input_schema["properties"]["it"].clone()
}

#[test]
fn each_type_has_its_schema_with_a_bound() {
    let flag = json!({ "type": "boolean" });
    let cases = [
        ("string", json!({ "type": "string", "maxLength": 4096 })),
        ("integer", json!({ "type": "integer" })),
        ("number", json!({ "type": "number" })),
        ("boolean", flag.clone()),
        ("uuid", json!({ "type": "string", "format": "uuid" })),
        ("url", json!({ "type": "string", "format": "uri", "maxLength": 2048 })),
        ("email", json!({ "type": "string", "format": "email", "maxLength": 254 })),
        ("date", json!({ "type": "string", "format": "date" })),
        ("timestamp", json!({ "type": "string", "format": "date-time" })),
        (
            "duration",
            json!({
                "type": "string",
                "maxLength": 16,
                "pattern": "^[0-9]+(ms|s|m|h|d)$",
                "description": "A duration from 0s to 365d, in ms, s, m, h or d.",
            }),
        ),
        ("json", json!({})),
        ("[boolean]", json!({ "type": "array", "items": flag, "maxItems": 100 })),
        (
            "{ list: boolean, min: 1, max: 3 }",
            json!({ "type": "array", "items": flag, "minItems": 1, "maxItems": 3 }),
        ),
        (
            "{ map: boolean, keys: uuid }",
            json!({
                "type": "object",
                "propertyNames": { "type": "string", "format": "uuid" },
                "additionalProperties": flag,
                "maxProperties": 100,
            }),
        ),
        (
            "{ fields: { a: boolean, b?: boolean } }",
            json!({
                "type": "object",
                "properties": { "a": flag, "b": flag },
                "required": ["a"],
                "additionalProperties": false,
            }),
        ),
        (
            "{ type: string, min: 2, max: 9, pattern: '^a', description: A code. }",
            json!({ "type": "string", "minLength": 2, "maxLength": 9, "pattern": "^a", "description": "A code." }),
        ),
        (
            "{ type: integer, min: -9007199254741001, max: 18446744073709551615 }",
            json!({ "type": "integer", "minimum": -9_007_199_254_741_001_i64, "maximum": u64::MAX }),
        ),
        ("{ type: boolean, nullable: true }", json!({ "anyOf": [flag, { "type": "null" }] })),
        ("{ type: boolean, nullable: false }", flag.clone()),
        ("{ type: boolean, mcp_header: Dry }", json!({ "type": "boolean", "x-mcp-header": "Dry" })),
    ];
    for (ty, schema) in cases {
        assert_eq!(field("", ty), schema, "{ty}");
    }
}

#[test]
fn an_enums_values_are_text_as_written() {
    let schema = field(
        "",
        "{ enum: [1.10, 007, no, true, 1e999, 0x1F, 99999999999999999999], default: 1.10 }",
    );
    let values = ["1.10", "007", "no", "true", "1e999", "0x1F", "99999999999999999999"];
    assert_eq!(schema, json!({ "type": "string", "enum": values, "default": "1.10" }));
}

#[test]
fn a_field_is_required_unless_it_is_marked_or_has_a_default() {
    let fields =
        "a: uuid, b?: uuid, c: { type: integer, default: 1 }, d: { type: uuid, nullable: true }";
    assert_eq!(
        tool("", &format!("input: {{ {fields} }}")).input_schema["required"],
        json!(["a", "d"])
    );
}

#[test]
fn an_output_is_open_and_has_no_bounds() {
    let tool = tool("", "output: { names: { list: { type: string, max: 3 }, max: 2 } }");
    let names = json!({ "type": "array", "items": { "type": "string" } });
    let expected =
        json!({ "type": "object", "properties": { "names": names }, "required": ["names"] });
    assert_eq!(tool.output_schema, Some(expected.into()));
}

#[test]
fn a_group_is_described_and_leaves_the_root_flat() {
    let tool = tool("", "input: { a?: boolean, b?: boolean }, exactly_one: [a, b]");
    let expected = json!({
        "type": "object",
        "description": "Give exactly one of `a` or `b`.",
        "properties": { "a": { "type": "boolean" }, "b": { "type": "boolean" } },
        "additionalProperties": false,
    });
    assert_eq!(*tool.input_schema, expected);
    assert_eq!(
        tool.checked_schema.unwrap()["x-toolcast-rules"],
        json!([{ "exactly_one": ["a", "b"] }])
    );
}

#[test]
fn a_named_type_is_a_long_form_or_a_list_of_fields() {
    let cases = [
        ("{ type: string }", "string"),
        ("{ type: string, max: 9 }", "string"),
        ("{ type: string, description: Some words. }", "string"),
        ("{ type: string, description: string }", "object"),
        ("{ type: string, at: timestamp }", "object"),
        ("{ min: integer, max: integer }", "object"),
        ("{ fields: { type: string } }", "object"),
        ("[string]", "array"),
    ];
    for (declaration, kind) in cases {
        assert_eq!(field(&format!("It: {declaration}"), "It")["type"], kind, "{declaration}");
    }
}

#[test]
fn a_field_takes_its_types_description_unless_it_has_its_own() {
    let types = "Id: { type: uuid, description: An id. }, Key: Id";
    assert_eq!(field(types, "Key")["description"], "An id.");
    assert_eq!(field(types, "{ type: Key, nullable: true }")["description"], "An id.");
    assert_eq!(field(types, "{ type: Key, description: A key. }")["description"], "A key.");
}

#[test]
fn another_name_for_an_input_publishes_the_same_schema() {
    let types = "Tree: { zone: { type: string, mcp_header: Zone }, left?: Tree }, Shrub: Tree";
    let schema = tool(types, "input: Shrub").input_schema;
    assert_eq!(schema["properties"]["zone"]["x-mcp-header"], "Zone");
    assert_eq!(schema, tool(types, "input: Tree").input_schema);
}

#[test]
fn types_that_contain_themselves_leave_no_reference_dangling() {
    let types = "Folder: { entries: [Entry], owner: Person }, Entry: { folder?: Folder }, \
                 Person: { boss: { type: Person, nullable: true, default: null } }, Unused: { next?: Unused }";
    let tool = tool(types, "input: Folder, output: [Entry]");
    let valid = json!({ "entries": [{ "folder": { "entries": [], "owner": {} } }], "owner": { "boss": {} } });
    let invalid = json!({ "entries": [{ "folder": { "entries": [], "owner": { "boss": 1 } } }], "owner": {} });
    let validator = jsonschema::validator_for(&tool.input_schema).unwrap();
    assert_eq!((validator.is_valid(&valid), validator.is_valid(&invalid)), (true, false));
    for schema in [tool.input_schema, tool.checked_schema.unwrap(), tool.output_schema.unwrap()] {
        let mut defined = Vec::from_iter(schema["$defs"].as_object().unwrap().keys());
        defined.sort();
        assert_eq!(defined, ["Entry", "Folder", "Person"]);
        jsonschema::validator_for(&schema).unwrap();
    }
}

#[test]
fn a_raw_schema_is_published_as_written() {
    let schema = json!({
        "type": "object",
        "$defs": { "id": { "type": "integer", "maximum": 9_007_199_254_741_001_u64 } },
        "properties": { "z": { "$ref": "#/$defs/id" }, "a": { "const": null } },
        "oneOf": [{ "required": ["z"] }, { "required": ["a"] }],
    });
    let tool = tool("", &format!("input: {{ schema: {schema} }}, output: {{ schema: {schema} }}"));
    assert_eq!(tool.input_schema.to_string(), schema.to_string());
    assert_eq!((tool.checked_schema, tool.output_schema), (None, Some(schema.into())));
}

#[test]
fn a_catalog_with_no_meters_gets_those_that_its_tools_name() {
    let catalog = compiled(
        "{ catalog: 1, server: { name: shop }, products: { export: { tools: {
           pdf: &tool { description: Export., effect: write, meter: export.report }, csv: *tool } } } }",
    );
    let description = "A call of `export.pdf` or `export.csv`.";
    let expected = json!([{ "name": "export.report", "unit": "call", "description": description }]);
    assert_eq!(json!(catalog.manifest().meters), expected);
}

#[test]
fn portable_names_have_underscores_and_fit_beside_the_servers_name() {
    let long = "purchase.agreement.attachment.revision.history";
    let keys = ["order.get".into(), format!("{long}.list"), format!("{long}.search")];
    let tools = keys.map(|key| format!("{key}: {{ description: A., effect: read }}")).join(", ");
    let catalog = compiled(&format!(
        "catalog: 1\nserver: {{ name: shop, tool_names: portable }}\n\
         products: {{ orders: {{ tools: {{ {tools} }} }} }}"
    ));
    let names = Vec::from_iter(catalog.manifest().tools.iter().map(|it| &it.operation.name));
    // Clients store these, so they must never change.
    let expected = [
        "orders_order_get",
        "orders_purchase_agreement_attachment_revision_h_fbd43d5e",
        "orders_purchase_agreement_attachment_revision_h_34ac864a",
    ];
    assert_eq!(names, expected);
    assert_eq!("shop".len() + names[1].len(), 60);
}

#[test]
fn alternatives_open_objects_and_listed_numbers_stay_plain_for_clients() {
    let [flag, whole] = ["boolean", "integer"].map(|name| json!({ "type": name }));
    for (ty, schema) in [
        ("{ any_of: [boolean, integer] }", json!({ "anyOf": [flag, whole] })),
        (
            "{ any_of: [boolean, integer], nullable: true }",
            json!({ "anyOf": [flag, whole, { "type": "null" }] }),
        ),
        (
            "{ fields: { a?: boolean }, others: integer }",
            json!({ "type": "object", "properties": { "a": flag }, "additionalProperties": whole }),
        ),
        (
            "{ type: integer, values: [1, 3], description: Level. }",
            json!({ "type": "integer", "description": "Level. One of 1, 3." }),
        ),
    ] {
        assert_eq!(field("", ty), schema);
    }
}

#[test]
fn a_catalogs_own_bounds_are_enforced_and_not_published() {
    let source = "
catalog: 1
server: { name: shop }
bounds: { string: 7, list: 8, map: 9 }
products:
  a:
    tools:
      b: { description: B., effect: read, input: { it: { map: [string] }, own: { type: string, max: 3 } } }";
    let tool = compiled(source).manifest().tools[0].operation.clone();
    let list = json!({ "type": "array", "items": { "type": "string" } });
    let published = json!({
        "it": { "type": "object", "additionalProperties": list },
        "own": { "type": "string", "maxLength": 3 },
    });
    assert_eq!(tool.input_schema["properties"], published);
    let text = json!({ "type": "string", "maxLength": 7 });
    let list = json!({ "type": "array", "items": text, "maxItems": 8 });
    assert_eq!(
        tool.checked_schema.unwrap()["properties"]["it"],
        json!({ "type": "object", "additionalProperties": list, "maxProperties": 9, "propertyNames": text })
    );
}

#[test]
fn only_a_large_type_that_is_used_again_is_defined_once() {
    let fields = Vec::from_iter((0..100).map(|n| format!("f{n}: boolean"))).join(", ");
    let types = format!("Large: {{ {fields} }}, Small: {{ a: boolean }}");
    let once = tool(&types, "input: { a: Large, b: Small, c: Small }").input_schema;
    assert!(!once.to_string().contains("$ref"));
    let twice = tool(&types, "input: { a: Large, b: [Large] }").input_schema;
    assert_eq!(twice["properties"]["a"], json!({ "$ref": "#/$defs/Large" }));
    assert_eq!(twice["properties"]["b"]["items"], twice["properties"]["a"]);
    assert_eq!(twice["$defs"]["Large"], once["properties"]["a"]);
}
