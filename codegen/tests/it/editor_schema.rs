//! `catalog.schema.json` says what the parser does. A new key goes in both.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use toolcast_codegen::{CATALOG_SCHEMA, Finding, compile};

use crate::documentation;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A catalog with one of every mapping whose keys are fixed.
const CATALOG: &str = "
catalog: 1
server: { name: shop }
scopes: { read: { description: A. } }
meters: { calls: { description: A. } }
errors: { gone: { meaning: A., fix: B. } }
bounds: { list: 5 }
site: { sections: [] }
products:
  a:
    scope: read
    upstream: { url: 'https://api.example.com', auth: { env: KEY }, next_page: { header: Next, field: id } }
    jobs: { get: t, status: { completed: done } }
    asks: { q: { roots: true } }
    tools:
      t:
        description: A.
        http: { request: GET /jobs, query: { job: { field: id } } }
        input: { id: { type: string } }
    resources: { r: { description: A., uri: 'shop://r', text: A. } }
    prompts: { p: { description: A., text: A. } }
";

/// Each such mapping in the schema, and in the catalog above.
const MAPPINGS: &[(&str, &str)] = &[
    ("", ""),
    ("/definitions/server", "/server"),
    ("/definitions/scope", "/scopes/read"),
    ("/definitions/meter", "/meters/calls"),
    ("/definitions/error", "/errors/gone"),
    ("/definitions/bounds", "/bounds"),
    ("/definitions/site", "/site"),
    ("/definitions/product", "/products/a"),
    ("/definitions/upstream", "/products/a/upstream"),
    ("/definitions/auth", "/products/a/upstream/auth"),
    ("/definitions/next_page", "/products/a/upstream/next_page"),
    ("/definitions/jobs", "/products/a/jobs"),
    ("/definitions/status", "/products/a/jobs/status"),
    ("/definitions/ask", "/products/a/asks/q"),
    ("/definitions/tool", "/products/a/tools/t"),
    ("/definitions/http", "/products/a/tools/t/http"),
    ("/definitions/source", "/products/a/tools/t/http/query/job"),
    ("/definitions/long_type", "/products/a/tools/t/input/id"),
    ("/definitions/resource", "/products/a/resources/r"),
    ("/definitions/prompt", "/products/a/prompts/p"),
];

fn schema() -> Value {
    CATALOG_SCHEMA.parse().unwrap()
}

fn with_key(place: &str, key: &str) -> Value {
    let mut catalog: Value = serde_saphyr::from_str(CATALOG).unwrap();
    catalog.pointer_mut(place).unwrap()[key] = json!("x");
    catalog
}

/// What the parser says if it does not know `key` at `place`.
fn refusal(place: &str, key: &str) -> Option<Finding> {
    let report = compile("catalog.yaml", &with_key(place, key).to_string()).err()?;
    report.findings().into_iter().find(|it| it.message.starts_with(&format!("unknown key `{key}`")))
}

fn files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if !entry.file_type().unwrap().is_dir() {
            found.push(entry.path());
        } else if !name.starts_with('.') && !["target", "node_modules"].contains(&name.as_str()) {
            files(&entry.path(), found);
        }
    }
}

#[test]
fn the_schema_and_the_parser_take_the_same_keys_and_refuse_others() {
    let schema = schema();
    let validator = jsonschema::validator_for(&schema).unwrap();
    for (definition, place) in MAPPINGS {
        let properties = schema.pointer(definition).unwrap()["properties"].as_object().unwrap();
        for (key, property) in properties {
            assert_eq!(refusal(place, key), None, "{definition} has a key too many");
            assert!(property["description"].is_string(), "{definition}: {key} is not described");
        }
        // The help lists the keys, and counts those that it has no room for.
        let help = refusal(place, "qqqqqq").expect(place).help.unwrap();
        let unlisted =
            help.strip_suffix(" more").and_then(|it| it.rsplit(' ').next()?.parse().ok());
        let count = help.matches('`').count() / 2 + unlisted.unwrap_or(0);
        assert_eq!(properties.len(), count, "{definition} lacks a key; the parser {help}");
        assert!(!validator.is_valid(&with_key(place, "qqqqqq")), "{definition} is open");
    }
}

#[test]
fn every_list_of_keys_in_the_parser_is_compared() {
    let mut sources = Vec::new();
    files(&Path::new(ROOT).join("codegen/src/lower"), &mut sources);
    let code = String::from_iter(sources.iter().map(|path| fs::read_to_string(path).unwrap()));
    let code = String::from_iter(code.split_whitespace());
    let lists = code.matches("read.keys(").count() + code.matches("read.root(").count();
    assert_eq!(lists, MAPPINGS.len(), "add the new mapping to MAPPINGS and to the schema");
}

#[test]
fn every_catalog_in_the_repository_and_the_manual_is_valid() {
    let mut paths = Vec::new();
    files(Path::new(ROOT), &mut paths);
    paths.retain(|path| path.extension().is_some_and(|it| it == "yaml"));
    let texts = paths.iter().filter_map(|path| fs::read_to_string(path).ok());
    let catalogs = texts.filter(|text| text.contains("catalog: 1") && compile("", text).is_ok());
    let mut catalogs = Vec::from_iter(catalogs);
    assert!(catalogs.len() > 5);
    compile("", CATALOG).unwrap();
    catalogs.extend(documentation::examples().chain([CATALOG.into()]));
    let validator = jsonschema::validator_for(&schema()).unwrap();
    for text in catalogs {
        // As in YAML 1.2, `yes` and `off` are text.
        let options = serde_saphyr::options! { strict_booleans: true };
        let catalog: Value = serde_saphyr::from_str_with_options(&text, options).unwrap();
        if let Err(error) = validator.validate(&catalog) {
            panic!("{}: {}: {error}", catalog["server"]["name"], error.instance_path());
        }
    }
}
