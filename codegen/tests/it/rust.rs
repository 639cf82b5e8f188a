//! Generated Rust as text. The `fixture` crate compiles and runs it.

use snapbox::{assert_data_eq, file};

use crate::compiled;

const GOLDEN: &str = include_str!("../golden/catalog.yaml");

#[test]
fn a_small_catalog_gives_the_recorded_code() {
    let files = compiled(GOLDEN).files(None);
    assert_data_eq!(&files["generated/orders.rs"], file!["../golden/orders.rs.txt"].raw());
    assert_data_eq!(&files["generated/types.rs"], file!["../golden/types.rs.txt"].raw());
}

#[test]
fn signatures_name_types_as_a_handlers_file_does() {
    let signatures = Vec::from_iter(compiled(GOLDEN).signatures().map(|signature| signature.text));
    let expected = [
        "async fn order_find(&self, call: &Call, input: orders::OrderFindInput) -> Result<Vec<types::Order>>",
        "async fn receipt(&self, call: &Call) -> Result<Content>",
        "async fn review(&self, call: &Call, input: orders::ReviewInput) -> Result<Messages>",
        "async fn review_complete(&self, call: &Call, input: Completion) -> Result<Vec<String>>",
    ];
    assert_eq!(signatures, expected);
}

#[test]
fn a_product_of_bindings_alone_gets_no_code() {
    let catalog = compiled(
        "{ catalog: 1, server: { name: shop }, types: { Page: { size: integer } }, products: { orders: {
           upstream: { url: 'https://api.example.com' },
           tools: { list: { description: List., http: GET /orders, input: Page } } } } }",
    );
    let code = Vec::from_iter(catalog.files(None).into_keys().filter(|path| path.ends_with(".rs")));
    assert_eq!(code, ["generated/embedded.rs", "generated/errors.rs", "generated/mod.rs"]);
}

#[test]
fn a_product_with_thousands_of_tools_builds() {
    let tools = (0..2000).map(|n| format!("t{n}: {{ description: A., effect: read }}"));
    let tools = tools.collect::<Vec<_>>().join(", ");
    let source = format!(
        "{{ catalog: 1, server: {{ name: a }}, products: {{ a: {{ tools: {{ {tools} }} }} }} }}"
    );
    assert_eq!(compiled(&source).files(None)["generated/a.rs"].matches("\n    fn t").count(), 2000);
}

#[test]
fn a_runtime_type_with_the_traits_name_is_spelt_in_full() {
    let cases = [
        ("content", "call: &Call) -> Result<toolcast_runtime::Content>"),
        ("call", "call: &toolcast_runtime::Call) -> Result<Content>"),
        ("result", "call: &Call) -> toolcast_runtime::Result<Content>"),
    ];
    for (product, end) in cases {
        let tools = "{ tools: { get: { description: A., effect: read } } }";
        let source =
            format!("{{ catalog: 1, server: {{ name: a }}, products: {{ {product}: {tools} }} }}");
        let signature = compiled(&source).signatures().next().unwrap();
        assert_eq!(signature.text, format!("async fn get(&self, {end}"));
    }
}
