//! Updating a catalog that a person has edited.

use toolcast_codegen::import::{self, Change, Filter, Options, Outcome};

use super::{LIBRARY, imported, imported_with, read, tool_names};

const NEW_PATHS: &str = "
  /books/{id}/shelf:
    put:
      tags: [Books]
      operationId: moveBook
      parameters: [{ name: id, in: path, schema: { type: integer } }]
      requestBody:
        content:
          application/json:
            schema: { properties: { to: { $ref: '#/components/schemas/shelf' } } }
  /members:
    post:
      requestBody:
        content:
          application/json:
            schema: { properties: { card: { $ref: '#/x-card' } } }
x-card: { properties: { number: { type: string } } }
components:";

fn grown() -> String {
    LIBRARY.replace("\ncomponents:", NEW_PATHS)
}

fn updated(description: &str, catalog: &str) -> Outcome {
    let outcome =
        import::update(&read(description), &Options::default(), "catalog.yaml", catalog).unwrap();
    crate::compiled(&outcome.catalog);
    outcome
}

fn tools(changes: &[Change]) -> Vec<&str> {
    changes.iter().map(|change| change.tool.as_str()).collect()
}

#[track_caller]
fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no `{from}` in {text}");
    text.replace(from, to)
}

/// The library's catalog with a renamed product, tool and variable, a comment and a deleted tool.
fn edited() -> String {
    let mut catalog = imported(LIBRARY).catalog;
    let deleted = catalog.find("      create:").unwrap()..catalog.find("  books_uploads:").unwrap();
    catalog.replace_range(deleted, "      # Adding books is for staff only.\n\n");
    [
        ("  books:\n", "  stock: # ours\n"),
        ("      list:\n", "      browse:\n"),
        ("max: 100,", "max: 50,"),
        ("{loan-id}\n", "{loan}\n"),
        ("{ loan-id:", "{ loan:"),
    ]
    .iter()
    .fold(catalog, |text, (from, to)| replaced(&text, from, to))
}

#[test]
fn edits_and_deletions_are_not_changes_and_do_not_come_back() {
    let outcome = updated(LIBRARY, &edited());
    assert_eq!(outcome.catalog, edited());
    assert_eq!([outcome.added, outcome.changed, outcome.vanished], [[], [], []]);
}

#[test]
fn new_operations_are_added_around_every_line_that_was_there() {
    let wide = edited().replace("\n    ", "\n      ");
    let from_windows = format!("\u{feff}{}", edited().trim_end().replace('\n', "\r\n"));
    for catalog in [edited(), wide, from_windows] {
        let outcome = updated(&grown(), &catalog);
        assert_eq!(tools(&outcome.added), ["stock_move_book", "members_post"]);
        assert_eq!(tool_names(&outcome.catalog).len(), 5);
        let mut lines = outcome.catalog.split_inclusive('\n');
        for old in catalog.split("x-imported:").next().unwrap().split_inclusive('\n') {
            assert!(lines.any(|line| line.starts_with(old)), "{old:?} in {}", outcome.catalog);
        }
        assert_eq!(outcome.catalog.contains("\r\n"), !outcome.catalog.contains(":\n"));
        assert!(outcome.catalog.contains("to?: Shelf }") && outcome.catalog.contains("  XCard: {"));
        assert_eq!(updated(&grown(), &outcome.catalog).catalog, outcome.catalog);
    }
}

#[test]
fn changed_and_vanished_operations_are_reported_under_their_present_names() {
    let description =
        replaced(&replaced(LIBRARY, "poetry", "verse"), "    delete:", "    x-delete:");
    let outcome = updated(&replaced(&description, "{id}/cover", "{book}/cover"), &edited());
    assert_eq!(tools(&outcome.changed), ["stock_browse", "books_set_cover"]);
    assert_eq!(tools(&outcome.vanished), ["loans_delete_by_loan_id"]);
    assert_eq!(outcome.added, []);
    let before_record = |catalog: &str| catalog.split("x-imported:").next().map(String::from);
    assert_eq!(before_record(&outcome.catalog), before_record(&edited()));
}

#[test]
fn a_new_tool_never_takes_a_type_that_the_api_has_since_changed() {
    let outcome = updated(&replaced(&grown(), "within:", "inside:"), &edited());
    assert!(
        outcome.catalog.contains("to?: Shelf2 }") && outcome.catalog.contains("inside?: Shelf2")
    );
    assert!(outcome.catalog.contains("within?: Shelf }"));
}

#[test]
fn the_first_imports_filters_hold_until_others_are_given() {
    let only = |method: &str| Options {
        filter: Filter { methods: vec![method.into()], ..Filter::default() },
        ..Options::default()
    };
    let catalog = imported_with(&read(LIBRARY), &only("DELETE")).catalog;
    assert_eq!(updated(&grown(), &catalog).added, []);

    let outcome = import::update(&read(LIBRARY), &only("GET"), "catalog.yaml", &catalog).unwrap();
    assert_eq!(tool_names(&outcome.catalog), ["loans_delete_by_loan_id", "books_list"]);
    assert!(
        outcome.catalog.contains("  lending-library:read: ")
            && outcome.catalog.contains("  Genre: ")
    );
}

#[test]
fn a_catalog_written_by_hand_keeps_its_tools_and_gains_the_others() {
    let catalog = "catalog: 1
server: { name: mine }
scopes: { own: Mine. }
products:
  shelf:
    upstream: { url: 'https://example.com' }
    tools:
      all: { description: Every book., scope: own, http: GET /books }";
    let names = tool_names(&updated(LIBRARY, catalog).catalog);
    assert_eq!(
        names,
        ["shelf.all", "shelf.create_book", "books.set_cover", "loans.delete_by_loan_id"]
    );
}

#[test]
fn a_move_of_the_api_is_reported_once() {
    let moved = replaced(LIBRARY, "example.com/v1", "example.com/v2");
    let outcome = updated(&moved, &imported(LIBRARY).catalog);
    assert_eq!(tools(&outcome.changed), ["upstream &api"]);
    assert_eq!(updated(&moved, &outcome.catalog).changed, []);
}
