//! Errors and warnings, to the letter. `SNAPSHOTS=overwrite cargo test` records them again.

use std::{fs, path::Path};

use snapbox::{Data, assert_data_eq};
use toolcast_codegen::{MAX_CATALOG_BYTES, compile};

/// Each `tests/diagnostics/NAME.yaml` must give `NAME.stderr`.
#[test]
fn each_fixture_gives_its_recorded_output() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnostics");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let catalogs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "yaml"));
    assert!(!catalogs.is_empty());
    for path in catalogs {
        let name = path.file_name().unwrap().to_str().unwrap();
        let outcome = compile(name, &fs::read_to_string(&path).unwrap());
        assert_eq!(outcome.is_ok(), name.ends_with("_warnings.yaml"), "{name}");
        let report = outcome.as_ref().map_or_else(|errors| errors, |catalog| catalog.warnings());
        let expected = Data::read_from(&path.with_extension("stderr"), None).raw();
        assert_data_eq!(report.to_string().trim_end().to_owned() + "\n", expected);
    }
}

#[test]
fn a_byte_order_mark_and_crlf_do_not_move_a_diagnostic() {
    let source = include_str!("../diagnostics/many_errors.yaml");
    let from_windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let report = |source| compile("catalog.yaml", source).unwrap_err().to_string();
    assert_eq!(report(&from_windows), report(source));
}

#[test]
fn a_clash_shows_both_places_however_far_apart() {
    let source =
        format!("catalog: 1\nserver: {{ name: a }}{}catalog: 1\nproducts:", "\n".repeat(500));
    let expected = "\
error: duplicate key `catalog`
   --> catalog.yaml:502:1
    |
502 | catalog: 1
    | ^^^^^^^
    |
   ::: catalog.yaml:1:1
    |
  1 | catalog: 1
    | ------- first written here
    |
    = help: remove or rename one of them

";
    assert_eq!(compile("catalog.yaml", &source).unwrap_err().to_string(), expected);
}

#[test]
fn a_catalog_over_the_size_limit_is_refused() {
    let report = compile("catalog.yaml", &"#".repeat(MAX_CATALOG_BYTES + 1)).unwrap_err();
    assert!(report.to_string().starts_with("error: the catalog is over the limit of 16 MiB\n"));
}

#[test]
fn schemas_that_would_fill_the_memory_are_refused_once() {
    let outputs =
        (0..200).map(|n| format!("t{n}: {{ description: A., effect: read, output: Big }}"));
    let source = format!(
        "catalog: 1\nserver: {{ name: a }}\ntypes: {{ Big: {{ enum: [{}] }} }}\n\
         products: {{ a: {{ tools: {{\n  {} }} }} }}",
        "a".repeat(1 << 20),
        outputs.collect::<Vec<_>>().join(",\n  ")
    );
    let report = compile("catalog.yaml", &source).unwrap_err();
    assert_eq!(report.errors(), 1);
    assert!(
        report.to_string().starts_with("error: written out, the schemas so far are over 128 MiB")
    );
}

#[test]
fn a_catalog_cut_short_anywhere_gives_a_report_and_no_panic() {
    let sources = [
        include_str!("../diagnostics/many_errors.yaml"),
        include_str!("../diagnostics/text_before_the_error.yaml"),
    ];
    for source in sources {
        for (end, _) in source.char_indices() {
            if let Err(report) = compile("catalog.yaml", &source[..end]) {
                assert!(report.to_string().starts_with("error: "), "{report}");
            }
        }
    }
}
