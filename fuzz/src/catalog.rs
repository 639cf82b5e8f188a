//! A catalog is refused with a located error, or else everything made from it works.

use toolcast_codegen::{Catalog, Report, compile, diff};
use toolcast_manifest::{Credential, Manifest, PublicUrl};
use toolcast_runtime::Server;

pub fn seeds() -> Vec<Vec<u8>> {
    let folders = ["codegen/tests/diagnostics", "codegen/tests/golden", "codegen/fixture"];
    let examples = ["examples/shop", "examples/conformance", "cli/templates", "bench"];
    let written = folders.into_iter().chain(examples);
    let written = written.flat_map(|folder| crate::files(folder, |name| name.ends_with(".yaml")));
    let imported = crate::files("codegen/tests/import", |name| name.ends_with(".catalog.yaml"));
    written.chain(imported).collect()
}

pub fn check(input: &[u8]) -> bool {
    let source = String::from_utf8_lossy(input);
    match compile("catalog.yaml", &source) {
        Ok(catalog) => {
            check_report(&catalog.review(), &source);
            check_loads(&catalog);
            let files = catalog.files(None);
            let saved: Manifest = serde_json::from_str(&files["generated/manifest.json"]).unwrap();
            let changes = diff::changes(catalog.manifest(), &saved);
            assert!(changes.is_empty(), "saving the manifest changed it: {}", changes[0]);
            true
        }
        Err(report) => {
            assert!(report.errors() > 0, "it was refused without an error");
            check_report(&report, &source);
            false
        }
    }
}

fn check_report(report: &Report, source: &str) {
    let lines = source.split('\n').count();
    for finding in report.findings() {
        assert!(finding.line.is_none_or(|line| (1..=lines).contains(&line)), "{finding:?}");
    }
    let text = report.to_string();
    assert!(!text.contains('\u{1b}'), "the catalog could steer a terminal: {text:?}");
}

/// A server starts on it, and no call would meet a schema that cannot be compiled.
pub fn check_loads(catalog: &Catalog) {
    let mut manifest = catalog.manifest().clone();
    for operation in manifest.operations() {
        let others = operation.checked_schema.iter().chain(&operation.output_schema);
        for schema in others.chain([&operation.input_schema]) {
            let options = jsonschema::options().should_validate_formats(true);
            let options = options.with_pattern_options(jsonschema::PatternOptions::regex());
            if let Err(error) = options.build(schema) {
                panic!("{}: {error} in {schema}", operation.name);
            }
        }
    }
    for upstream in manifest.products.iter_mut().filter_map(|it| it.upstream.as_mut()) {
        upstream.credential = Credential::None;
    }
    let builder = Server::builder(toolcast_runtime::Catalog::new(manifest, Vec::new()));
    builder.upstream_url(&PublicUrl::default()).without_authentication().build().unwrap();
}
