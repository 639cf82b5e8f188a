//! The examples in the manual are catalogs that build.

use crate::compiled;

const PAGES: [&str; 3] = [
    include_str!("../../../docs/catalog.md"),
    include_str!("../../../docs/bindings.md"),
    include_str!("../../../docs/handlers.md"),
];

/// An example with what it leaves out around it.
fn completed(example: &str) -> String {
    let head = "catalog: 1\nserver: { name: shop }\n";
    match example.split_once(':').unwrap().0 {
        "catalog" => example.into(),
        "products" => format!("{head}scopes: {{ \"orders:write\": Change orders. }}\n{example}"),
        "resources" => {
            format!("{head}products:\n  export:\n    {}", example.replace('\n', "\n    "))
        }
        _ => format!("{head}products: {{}}\n{example}"),
    }
}

/// Every example, as a whole catalog.
pub fn examples() -> impl Iterator<Item = String> {
    PAGES.into_iter().flat_map(|page| {
        assert!(page.contains("```yaml\n"));
        page.split("```yaml\n").skip(1).map(|block| completed(block.split_once("```").unwrap().0))
    })
}

#[test]
fn every_yaml_example_builds_without_a_warning() {
    for example in examples() {
        let catalog = compiled(&example);
        assert_eq!(catalog.warnings().to_string(), "");
        assert!(catalog.files(None).contains_key("generated/mod.rs"));
    }
}
