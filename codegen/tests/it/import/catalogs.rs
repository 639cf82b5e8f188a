//! The catalog's text, its names, and the filters. `SNAPSHOTS=overwrite` records the goldens again.

use std::path::Path;

use serde_json::json;
use snapbox::{Data, assert_data_eq};
use toolcast_codegen::import::{self, Filter, Options};

use super::{LIBRARY, imported, imported_with, input, read, tool_names, with_body};

#[test]
fn each_description_gives_its_recorded_catalog() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import");
    for name in ["library.yaml", "notes.json"] {
        let outcome = imported(&std::fs::read_to_string(folder.join(name)).unwrap());
        assert_eq!(outcome.warnings, []);
        let golden = folder.join(name).with_extension("catalog.yaml");
        assert_data_eq!(outcome.catalog, Data::read_from(&golden, None).raw());
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_catalog() {
    let notes = include_str!("../../import/notes.json");
    let quoted = [
        ("200:", "'200':"),
        ("2020-01-31", "\"2020-01-31\""),
        ("1.10", "'1.10'"),
        ("1984", "'1984'"),
    ];
    let cases = [
        (LIBRARY, format!("\u{feff}{}", LIBRARY.replace('\n', "\r\n"))),
        (LIBRARY, format!("# Saved by hand\n---\n{LIBRARY}...\n")),
        (LIBRARY, quoted.iter().fold(LIBRARY.to_owned(), |text, (a, b)| text.replace(a, b))),
        (LIBRARY, LIBRARY.replace("required: true", "required: True")),
        (
            LIBRARY,
            LIBRARY.replace(
                "{ type: integer, readOnly: true }",
                "{ <<: { type: integer }, readOnly: true }",
            ),
        ),
        (notes, format!("\u{feff}{}", notes.replace('\n', "\r\n").replace("  ", "\t"))),
        (notes, notes.replace('\n', "").replace('/', "\\/")),
        (notes, notes.replace("\"version\": \"2\"", "\"version\": 2,")),
    ];
    for (clean, saved) in cases {
        assert_eq!(imported(&saved).catalog, imported(clean).catalog, "{saved}");
    }
}

#[test]
fn any_text_survives_as_a_description_a_value_and_a_name() {
    let long = "word ".repeat(40);
    let texts = [
        "true",
        "No",
        "null",
        "~",
        "1.10",
        "0x1f",
        "1e3",
        "2027-01-31",
        "- a",
        "a: b",
        "a #b",
        "a, b",
        "{a}",
        "[a]",
        "*a",
        "&a",
        "!a",
        "%a",
        "@a",
        "`a`",
        "|",
        "> a",
        "'a'",
        "\"a\"",
        "a\\d",
        "a:",
        "<<",
        "a\tb",
        "a\u{7}b",
        "a\u{85}b",
        "a\u{2028}b",
        "é 日本 🙂",
        "a\n  b\n\n\n# c \n---\nd",
        "type",
        &format!("{long}# a: b"),
        &format!("{long} a"),
        &format!("{long}a\n- b\n\n\n# {long}c"),
    ];
    for text in texts {
        let inner = json!({ "required": [text], "properties": { text: { "enum": [text] } } });
        let body = json!({ "properties": { "a": { "description": text }, "b": inner } });
        let schema = input(
            &imported(&with_body(&body.to_string().replace('\u{85}', "\\u0085"), "")).catalog,
        );
        assert_eq!(schema["properties"]["a"]["description"], text);
        assert_eq!(schema["properties"]["b"]["properties"][text]["enum"], json!([text]));
    }
}

#[test]
fn tool_names_are_readable_distinct_and_short() {
    let catalog = imported(
        "openapi: 3.0.0
info: { title: The Example Shop API v2 }
paths:
  /a: { get: { tags: [a], operationId: b.c }, put: { tags: [a.b], operationId: c } }
  /v1/orders/{id}: { get: {}, delete: { operationId: orders/delete } }
  /b: { get: { tags: [注文], operationId: 一覧 }, put: { tags: [Años], operationId: añadir } }
  /c: { get: { tags: [c], operationId: listAllOfTheThingsThatBelongToAnOrganisationOrToOneOfItsTeams } }",
    )
    .catalog;
    let names = tool_names(&catalog);
    let expected =
        ["a_b_c", "a_b_c_put", "orders_get_by_id", "orders_delete", "b_get", "anos_anadir"];
    assert_eq!(names[..6], expected);
    assert!(
        names[6].starts_with("c_list_all_things") && "example-shop".len() + names[6].len() <= 60
    );
    assert!(catalog.contains("name: example-shop\n"));
}

#[test]
fn a_tools_name_does_not_repeat_its_products() {
    for (tag, id, expected) in [
        ("channels", "deleteChannel", "channels_delete"),
        ("site", "listSites", "site_list"),
        ("Form Categories", "renameFormCategory", "form_categories_rename"),
        ("repository", "repoListBranches", "repository_list_branches"),
        ("issue", "issueListIssues", "issue_list"),
        ("events", "events_events_list", "events_list"),
        ("albums", "get-an-album", "albums_get"),
        ("snippet", "listSiteSnippets", "snippet_list_site_snippets"),
        ("posts", "postComment", "posts_post_comment"),
        ("listings", "listDrafts", "listings_list_drafts"),
        ("users", "listLists", "users_list_lists"),
    ] {
        let operation = format!("{{ tags: [{tag}], operationId: {id} }}");
        let text = format!("{{ openapi: 3.0.0, paths: {{ /a: {{ get: {operation} }} }} }}");
        assert_eq!(tool_names(&imported(&text).catalog), [expected]);
    }
}

fn filter(words: &str) -> Options {
    let values =
        |flag| words.split(' ').filter_map(move |it| Some(it.strip_prefix(flag)?.into())).collect();
    let [tags, paths, methods, operations] = ["tag=", "path=", "method=", "id="].map(values);
    Options { filter: Filter { tags, paths, methods, operations }, ..Options::default() }
}

#[test]
fn filters_of_one_kind_add_up_and_kinds_narrow_each_other() {
    let cases: [(_, &[_]); 6] = [
        ("tag=books", &["books_list", "books_create", "books_set_cover"]),
        ("tag=loans", &["loans_delete_by_loan_id"]),
        ("path=/*", &["books_list", "books_create"]),
        ("path=/books/**", &["books_set_cover"]),
        ("tag=Books method=get method=PUT", &["books_list", "books_set_cover"]),
        ("id=createBook", &["books_create"]),
    ];
    for (words, expected) in cases {
        assert_eq!(tool_names(&imported_with(&read(LIBRARY), &filter(words)).catalog), expected);
    }
}

#[test]
fn a_filter_that_matches_nothing_is_an_error() {
    for (words, expected) in [
        ("tag=Books tag=Boks", "--tag Boks matches no operation; did you mean `Books`?"),
        (
            "method=PATCH",
            "--method PATCH matches no operation; expected `DELETE`, `GET`, `POST` or `PUT`",
        ),
        ("path=/books method=DELETE", "no operation matches all the filters together"),
    ] {
        assert_eq!(
            import::import(&read(LIBRARY), &filter(words)).unwrap_err().to_string(),
            expected
        );
    }
}

#[test]
fn a_path_is_made_into_a_template_that_a_binding_takes() {
    for (path, expected) in [
        ("/a b/{user id}", "GET /a%20b/{user_id}"),
        ("/a/{id}{ext}", "GET /a/{id_ext}"),
        ("/a/{proxy+}", "GET /a/{+proxy}"),
        ("/a/{name=b/*}:run", "GET /a/{+name}:run"),
        ("a/{id}#twin", "GET /a/{id}"),
    ] {
        let catalog =
            imported(&format!("openapi: 3.0.0\npaths: {{ '{path}': {{ get: {{}} }} }}")).catalog;
        assert!(catalog.contains(&format!("http: {expected}\n")), "{catalog}");
    }
}

#[test]
fn output_schemas_are_opt_in_and_never_on_an_empty_reply() {
    let outputs = |output_schemas| {
        let options = Options { output_schemas, ..Options::default() };
        let catalog = crate::compiled(&imported_with(&read(LIBRARY), &options).catalog);
        Vec::from_iter(catalog.manifest().tools.iter().map(|it| it.operation.output_schema.clone()))
    };
    assert_eq!(outputs(false), [None, None, None, None]);
    let [Some(_), Some(book), None, None] = &outputs(true)[..] else { panic!() };
    assert_eq!(book["properties"]["id"]["type"], "integer");
    assert_eq!(book.get("required"), None);
}

#[test]
fn the_model_keeps_a_responses_example_and_schema() {
    let api = read(LIBRARY);
    let content = &api.operations[0].successes()[0].content[0];
    assert_eq!(
        content.example.as_ref().unwrap().to_json(),
        Some(json!([{ "id": 1, "title": "Kokoro" }]))
    );
    let book = api.shape(&api.shape(content.schema.as_slice()).items());
    assert_eq!(Vec::from_iter(book.required()), ["id", "title"]);
}

#[test]
fn a_key_in_the_query_keeps_its_name() {
    let outcome = imported(
        "openapi: 3.0.0
paths: { /a: { get: {} } }
components: { securitySchemes: { key: { type: apiKey, in: query, name: 'auth[key]' } } }",
    );
    assert!(outcome.catalog.contains("query: \"auth[key]\""), "{}", outcome.catalog);
}

#[test]
fn credentials_that_are_needed_together_are_all_sent() {
    let outcome = imported(
        "
openapi: 3.0.3
info: { title: Boards }
paths: { /cards: { get: { security: [{ key: [], member token: [] }] } } }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
    member token: { type: apiKey, in: query, name: token }",
    );
    assert_eq!(outcome.warnings, []);
    let catalog = crate::compiled(&outcome.catalog);
    let credential = json!(catalog.manifest().products[0].upstream.as_ref().unwrap().credential);
    let variables = credential["several"].as_array().unwrap().iter().map(|it| &it["secret"]["env"]);
    assert_eq!(Vec::from_iter(variables), ["BOARDS_API_KEY", "BOARDS_MEMBER_TOKEN"]);
}
