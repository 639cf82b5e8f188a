//! However the same catalog is written or saved, the build is the same.

use serde_json::json;

use crate::compiled;

const PLAIN: &str = "\
catalog: 1
server:
  name: shop
  title: Café 注文 🛒
  version: 1.10
products:
  orders:
    tools:
      list:
        description: |
          Größe first.
          Then the rest.
        effect: read
        input:
          limit: { type: integer, max: 100, default: 20 }
          year: { enum: [2026, 2027] }
      find:
        description: Find.
        effect: read
        input:
          limit: { type: integer, max: 50, default: 20 }
          year: { enum: [2026, 2027] }
";

const ANCHORED: &str = r#"
x-limit: &limit { type: integer, max: 100, default: &twenty 20 }
x-read: &read { effect: read }
x-version: &version 1.10
catalog: 1
server: { name: shop, title: Café 注文 🛒, version: *version }
products:
  orders:
    tools:
      list:
        <<: *read
        description: "Größe first.\nThen the rest."
        input:
          limit: *limit
          year: &year { enum: [&this 2026, !!str 2027] }
      find:
        <<: [*read, { description: Find. }]
        input:
          limit: { <<: *limit, max: 50, default: *twenty }
          year: { enum: [*this, '2027'] }
"#;

fn as_json() -> String {
    let tool = |description: &str, max: u32| {
        let limit = json!({ "type": "integer", "max": max, "default": 20 });
        let input = json!({ "limit": limit, "year": { "enum": ["2026", "2027"] } });
        json!({ "description": description, "effect": "read", "input": input })
    };
    let tools =
        json!({ "list": tool("Größe first.\nThen the rest.", 100), "find": tool("Find.", 50) });
    let server = json!({ "name": "shop", "title": "Café 注文 🛒", "version": "1.10" });
    json!({ "catalog": 1, "server": server, "products": { "orders": { "tools": tools } } })
        .to_string()
}

#[test]
fn every_spelling_builds_the_same_files() {
    let spellings = [
        ("a byte order mark", format!("\u{feff}{PLAIN}")),
        ("CRLF", PLAIN.replace('\n', "\r\n")),
        ("CR", PLAIN.replace('\n', "\r")),
        ("no last line end", PLAIN.trim_end().into()),
        ("document markers", format!("%YAML 1.2\n---\n{PLAIN}...\n")),
        ("comments", format!("# Ünïcödé 🛒\n{}", PLAIN.replace("read\n", "read # é\n\n"))),
        ("wider indentation", PLAIN.replace("  ", "    ")),
        ("quotes", PLAIN.replace("effect: read", "'effect': \"read\"").replace("1.10", "'1.10'")),
        ("quoted numbers", PLAIN.replace("max: 100, default: 20", "max: '100', default: \"20\"")),
        ("escapes", PLAIN.replace("Café 注文 🛒", r#""Caf\xe9 \u6ce8\u6587 \U0001F6D2""#)),
        ("anchors and merges", ANCHORED.into()),
        ("JSON", as_json()),
    ];
    let expected = compiled(PLAIN).files(None);
    for (name, source) in spellings {
        assert!(compiled(&source).files(None) == expected, "{name}");
    }
}

#[test]
fn merged_fields_stand_where_the_merge_does() {
    let catalog = compiled(
        "catalog: 1\nserver: { name: shop }
x-first: &first { b: uuid, c: uuid, e: uuid }
x-second: &second { <<: { c: date }, d: date }
products: { a: { tools: { b: { description: B., effect: read,
  input: { a: email, <<: [*first, *second], e: email, '<<': email } } } } }",
    );
    let fields = catalog.manifest().tools[0].operation.fields();
    let fields =
        fields.map(|(name, schema)| format!("{name}:{}", schema["format"].as_str().unwrap()));
    assert_eq!(
        Vec::from_iter(fields),
        ["a:email", "b:uuid", "c:uuid", "d:date", "e:email", "<<:email"]
    );
}

#[test]
fn text_reaches_the_manifest_unchanged() {
    let catalog = compiled(PLAIN);
    let manifest = catalog.manifest();
    assert_eq!((&*manifest.server.title, &*manifest.server.version), ("Café 注文 🛒", "1.10"));
    assert_eq!(manifest.tools[0].operation.description, "Größe first.\nThen the rest.");
}

#[test]
fn a_scalar_is_a_number_only_if_json_can_hold_it_and_it_cannot_be_an_id() {
    let catalog = compiled(
        "catalog: 1\nserver: { name: shop }
products: { a: { tools: { b: { description: B., effect: read, input: { c: { type: json, default:
  [0, -7, +7, 1_000, 0x1F, 0o17, .5, 1e3, 18446744073709551615, True, ~, !!int '7', !!str 7,
   007, 18446744073709551616, 1e999, .inf, nan, 1.2.3, 2027-01-02, 0x, yes, '7'] } } } } } }",
    );
    let default = &catalog.manifest().tools[0].operation.input_schema["properties"]["c"]["default"];
    let values = json!([0, -7, 7, 1000, 31, 15, 0.5, 1000.0, u64::MAX, true, null, 7, "7"]);
    let texts = "007 18446744073709551616 1e999 .inf nan 1.2.3 2027-01-02 0x yes 7".split(' ');
    let expected = values.as_array().unwrap().iter().cloned().chain(texts.map(Into::into));
    assert_eq!(*default, serde_json::Value::from_iter(expected));
}
