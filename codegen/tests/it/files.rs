//! Catalogs that name other files.

use std::io::ErrorKind;

use toolcast_codegen::{Catalog, Report, compile_with};

use crate::compiled;

const ROOT: &str = "catalog: 1\nserver: { name: shop }\n";
const TYPES: &str = "scopes: { read: Read. }\ntypes:\n  Order: { id: uuid }\n";
const ORDERS: &str = "products:\n  orders:\n    tools:\n      get: { description: Get., scope: read, effect: read, output: Order }\n";

fn compile(rest: &str, files: &[(&str, &str)]) -> Result<Catalog, Report> {
    let read = |path: &str| {
        let found = files.iter().find(|(name, _)| *name == path);
        found.map(|(_, text)| text.to_string()).ok_or_else(|| ErrorKind::NotFound.into())
    };
    compile_with("api/catalog.yaml", &format!("{ROOT}{rest}"), &read)
}

#[test]
fn included_files_give_the_same_output_as_one_file() {
    let saved_on_windows = format!("\u{feff}{}", TYPES.trim_end().replace('\n', "\r\n"));
    let files = [("types.yaml", saved_on_windows.as_str()), ("products/orders.yaml", ORDERS)];
    let split = compile("include: [types.yaml, products/orders.yaml]", &files).unwrap();
    assert_eq!(split.files(None), compiled(&format!("{ROOT}{TYPES}{ORDERS}")).files(None));
}

#[test]
fn an_error_is_located_in_its_own_file() {
    let misspelt = ORDERS.replace("scope: read", "scope: reed");
    let files = [("types.yaml", TYPES), ("orders.yaml", misspelt.as_str())];
    let report =
        compile("include: [types.yaml, orders.yaml]\ntypes: { Order: uuid }", &files).unwrap_err();
    let text = report.to_string();
    assert_eq!(report.errors(), 2, "{text}");
    for part in [
        "`Order` is declared in two files",
        "api/types.yaml:3:3",
        "api/catalog.yaml:4:10",
        "did you mean `read`?",
        "api/orders.yaml:4:40",
    ] {
        assert!(text.contains(part), "{part}\n{text}");
    }
}

#[test]
fn a_file_that_cannot_be_used_is_one_error() {
    let files = [
        ("orders.yaml", ORDERS),
        ("broken.yaml", "types: {\n"),
        ("server.yaml", &format!("{TYPES}server: {{}}")),
    ];
    for (name, says) in [
        ("missing.yaml", "cannot read `missing.yaml`"),
        ("../secrets.yaml", "cannot be used as a path"),
        ("/etc/hosts", "cannot be used as a path"),
        ("broken.yaml", "api/broken.yaml:1"),
        ("server.yaml", "unknown key `server`"),
    ] {
        let report = compile(&format!("include: [{name}, orders.yaml]"), &files).unwrap_err();
        assert_eq!(report.errors(), 1, "{report}");
        assert!(report.to_string().contains(says), "{report}");
    }
}

#[test]
fn a_catalog_adds_sections_and_style_and_extends_a_template() {
    let files = [
        ("help.md", "## Getting help\n\nAsk **us** about {{ anything }}.\n"),
        ("brand.css", "h1 > a { color: teal; }"),
        (
            "llms.j2",
            "{% include 'builtin/llms.txt.j2' %}\n- [{{ server.name }} status](https://example.com): Uptime\n",
        ),
    ];
    let site =
        "site: { sections: [help.md], style: brand.css, templates: { llms.txt.j2: llms.j2 } }";
    let built = compile(&format!("{TYPES}{ORDERS}{site}"), &files).unwrap().files(None);
    assert!(built["site/docs/mcp.md"].contains(files[0].1));
    for part in [
        "href=\"#getting-help\"",
        "id=\"getting-help\"",
        "<strong>us</strong> about {{ anything }}",
        files[1].1,
    ] {
        assert!(built["site/docs/mcp.html"].contains(part), "{part}");
    }
    assert!(built["site/llms.txt"].starts_with("# shop"));
    assert!(built["site/llms.txt"].ends_with("- [shop status](https://example.com): Uptime\n"));
}

#[test]
fn a_template_that_fails_is_an_error_of_the_check() {
    for (name, source, says) in [
        ("llms.txt.j2", "{{ sever.name }}", "undefined value"),
        ("llms.txt.j2", "{% if %}", "syntax error"),
        ("reference.md.j2", "No heading.", "must start with a heading"),
        ("lms.txt.j2", "", "did you mean `llms.txt.j2`?"),
    ] {
        let site = format!("{TYPES}{ORDERS}site: {{ templates: {{ {name}: own.j2 }} }}");
        let report = compile(&site, &[("own.j2", source)]).unwrap_err().to_string();
        assert!(report.contains(says), "{report}");
    }
}
