//! The discovery documents.

use std::collections::{BTreeMap, HashSet};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};
use toolcast_codegen::{Catalog, compile, manifest::PublicUrl};

const URL: &str = "https://mcp.example.com/shop";

const SHOP: &str = r#"
catalog: 1
server: { name: shop, title: Example Shop, version: 1.2.3, registry_name: com.example/shop, about: All of it. }
scopes:
  orders:read: { description: Read orders., first: true, permission: orders.read }
  export:run: Start and follow exports.
meters:
  export.report: { unit: report, description: One finished report. }
errors:
  out_of_stock: { meaning: The item has sold out., fix: Choose another., retryable: true }
types:
  Job: { job_id: uuid, status: { enum: [queued, completed] }, note: { type: string, nullable: true } }
  Section: { heading: string, parts: [Section] }
products:
  account:
    title: Account
    core: true
    scope: []
    tools:
      whoami: { description: Who you are., effect: read }
  orders:
    title: Orders
    scope: orders:read
    aliases: [sales]
    upstream: { url: "https://internal.example.net", auth: { env: SHOP_SECRET, header: X-Private-Key } }
    tools:
      list:
        description: A customer's orders. The newest come first.
        http: GET /private-path/{customer_id}{?limit}
        select: private_selection
        aliases: [list_orders]
        input: { customer_id: uuid, limit: { type: integer, min: 1, max: 100, default: 20 } }
    resources:
      terms: { uri: "shop://terms", description: Terms of sale., text: private text }
    prompts:
      review: { description: Review an order., input: { id: uuid }, text: "Private wording {id}." }
  export:
    title: Export
    scope: export:run
    jobs: { get: job.get, id: job_id }
    tools:
      job.get:
        description: The state of an export.
        effect: read
        input: { job_id: uuid }
        output: Job
        resource: shop://export/jobs/{job_id}
      report.create:
        description: Build a report.
        effect: write
        task: only
        meter: export.report
        input:
          url?: url
          html?: string
          wait: { type: duration, min: 5s, max: 1m }
          pages:
            list: { fields: { width: { type: integer, min: 320, max: 4096, description: In pixels. } } }
            min: 2
            max: 5
          labels?: { map: { type: string, max: 40 }, keys: { type: string, max: 8 }, max: 3 }
          outline: Section
        exactly_one: [url, html]
        output: Job
"#;

#[test]
fn five_documents_are_written_and_served_with_the_servers_url() {
    let served = catalog(SHOP).documents();
    let routes: Vec<&str> = served.iter().map(|document| document.route.as_str()).collect();
    let capabilities = "/.well-known/shop-mcp.json";
    assert_eq!(
        routes,
        [capabilities, "/docs/mcp.md", "/docs/mcp", "/docs/mcp.html", "/llms.txt", "/server.json"]
    );

    let site = Site::of(SHOP);
    assert_eq!(site.files.len(), 5);
    assert_eq!(site.files, Site::of(SHOP).files);
    for (path, text) in &site.files {
        assert!(text.contains(&format!("{URL}/mcp")), "{path} does not name the endpoint");
        assert!(!text.contains("toolcast.invalid"), "{path} has an escaped placeholder");
    }
}

#[test]
fn the_capability_catalog_describes_the_server_and_each_tool() {
    let document = Site::of(SHOP).json(".well-known/shop-mcp.json");
    assert_eq!(document["schema"], "shop/mcp-capabilities/v1");
    assert_eq!(document["mcp_endpoint"], format!("{URL}/mcp"));
    assert_eq!(document["anonymous_execution"], false);
    assert_eq!(document["authentication"]["first_connection_scopes"], json!(["orders:read"]));
    assert_eq!(document["resources"][1]["uri"], "shop://export/jobs/{job_id}");
    assert_eq!(document["prompts"][0]["name"], "orders.review");

    let (list, report) = (&document["tools"][1], &document["tools"][3]);
    assert_eq!(list["task_support"], "forbidden");
    assert_eq!(list["annotations"]["readOnlyHint"], true);
    assert_eq!(list["input_schema"]["properties"]["limit"]["maximum"], 100);
    assert_eq!(report["task_support"], "required");
    assert_eq!(report["task_only"], true);
    assert_eq!(report["scopes"], json!(["export:run"]));
    assert_eq!(report["meters"], json!(["export.report"]));
}

#[test]
fn nothing_private_is_published() {
    for (path, text) in Site::of(SHOP).files {
        for secret in ["internal.example.net", "shop_secret", "private", "x-toolcast"] {
            assert!(!text.to_lowercase().contains(secret), "{path} has {secret}");
        }
    }
}

#[test]
fn server_json_is_a_registry_listing() {
    let expected = json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": "com.example/shop",
        "title": "Example Shop",
        "description": "The Example Shop MCP server.",
        "version": "1.2.3",
        "websiteUrl": format!("{URL}/docs/mcp.html"),
        "remotes": [{ "type": "streamable-http", "url": format!("{URL}/mcp") }],
    });
    assert_eq!(Site::of(SHOP).json("server.json"), expected);
}

#[test]
fn llms_txt_is_a_title_a_summary_prose_and_lists_of_links() {
    let site = Site::of(SHOP);
    let (opening, sections) = site.files["llms.txt"].split_once("\n## ").unwrap();
    assert!(opening.starts_with("# Example Shop\n\n> The Example Shop MCP server.\n\nAll of it."));
    assert!(!opening.contains("\n#"));
    for line in sections.split("\n## ").flat_map(|section| section.lines().skip(2)) {
        assert!(line.starts_with("- [") && line.contains("](https://") && line.contains("): "));
    }
    let tool =
        format!("[orders.list]({URL}/docs/mcp.html#tool-orders.list): A customer's orders.\n");
    assert!(sections.contains(&tool));
}

#[test]
fn the_reference_has_only_the_sections_that_say_something() {
    let sections = |source| {
        let site = Site::of(source);
        Vec::from_iter(site.markdown().lines().filter_map(|line| line.strip_prefix("## ")))
            .join(", ")
    };
    assert_eq!(
        sections(SHOP),
        "Endpoint, Connect a client, Products, Authentication, Scopes by product, Meters, \
         Long-running work, Tools, Resources, Prompts, Names and compatibility, Errors, Troubleshooting"
    );
    assert_eq!(
        sections("{ catalog: 1, server: { name: shop }, products: { own: { core: true } } }"),
        "Endpoint, Connect a client, Authentication, Errors, Troubleshooting"
    );
}

#[test]
fn the_reference_lists_products_former_names_and_errors() {
    let site = Site::of(SHOP);
    site.has_row(["Export", "Available", "2 tools", "export.*", ""]);
    assert!(site.rows().iter().all(|row| row[0] != "Account"), "a core product has a row");
    site.has_row(["out_of_stock", "The item has sold out. Retryable.", "Choose another."]);
    let aliases = "\n\n- `sales.*` is now `orders.*`\n- `list_orders` is now `orders.list`\n\n";
    assert!(site.markdown().contains(aliases));
}

#[test]
fn the_reference_connects_by_url_alone_whoever_issues_the_tokens() {
    let site = Site::of(SHOP);
    let (applications, _curl) = site.markdown().split_once("**curl**").unwrap();
    assert!(applications.contains(&format!("--transport http shop '{URL}/mcp'\n")));
    assert!(!applications.contains("Bearer"), "an application is asked for a token");

    let (any_issuer, built_in) =
        site.markdown().split_once("### The built-in authorization server").unwrap();
    for fact in ["/.well-known/oauth-protected-resource", "`authorization_servers`", "PKCE"] {
        assert!(any_issuer.contains(fact), "{fact} is missing");
    }
    for fact in [
        &format!("`{URL}/.well-known/oauth-authorization-server`"),
        &format!("`{URL}/account`"),
        "Client ID Metadata Document",
        "RFC 7591",
        "RFC 7009",
    ] {
        assert!(built_in.contains(fact), "{fact} is missing");
        assert!(!any_issuer.contains(fact), "{fact} is promised of an outside issuer");
    }
}

#[test]
fn the_documents_say_who_may_see_and_call_a_tool() {
    let open = Site::of(SHOP);
    assert!(
        open.markdown().contains("A tool is listed even if the token lacks its scopes. A call")
    );
    assert!(!open.markdown().contains("reserved for people, so"));

    let source = SHOP.replace("about:", "listing: granted, about:");
    let guarded = Site::of(&source.replace("Who you are.,", "Who you are., people_only: true,"));
    assert!(guarded.markdown().contains("Lists show only what the token may use."));
    assert!(guarded.markdown().contains("reserved for people, so"));
    assert_eq!(guarded.json(".well-known/shop-mcp.json")["tools"][0]["people_only"], true);
}

#[test]
fn field_tables_show_nested_fields_with_their_bounds() {
    let site = Site::of(SHOP);
    site.has_row(["limit", "integer, optional", "From 1 to 100. Default: 20."]);
    site.has_row(["pages", "array of object, required", "From 2 to 5 items."]);
    site.has_row(["pages[].width", "integer, required", "In pixels. From 320 to 4096."]);
    let labels = "At most 3 entries. Keys: At most 8 characters.";
    site.has_row(["labels", "map of string, optional", labels]);
    site.has_row(["labels.*", "string", "At most 40 characters."]);
    site.has_row(["note", "string or null, required", ""]);
    site.has_row(["outline.parts[]", "object", "Shaped like outline."]);
    assert!(site.markdown().contains("Give exactly one of `url` or `html`."));
}

#[test]
fn a_result_that_tools_share_is_shown_once() {
    let site = Site::of(SHOP);
    assert_eq!(site.rows().iter().filter(|row| row[0] == "status").count(), 1);
    assert!(site.markdown().contains("The same fields as [`export.job.get`](#exportjobget)"));
}

#[test]
fn raw_schemas_are_read_through_their_combinators() {
    let site = Site::of(&with_input(json!({
        "type": "object",
        "allOf": [{ "required": ["pet"] }, { "$ref": "#/$defs/more" }],
        "properties": {
            "pet": { "oneOf": [{ "type": "string" }, { "properties": { "legs": { "const": 4 } } }] },
            "again": { "$ref": "#" },
            "anything": true,
        },
        "$defs": { "more": { "properties": { "age": { "type": ["null", "integer"] } } } },
    })));
    site.has_row(["pet", "one of 2 forms, required", ""]);
    site.has_row(["pet", "form 1: string", ""]);
    site.has_row(["pet.legs", "any, optional", "Always 4."]);
    site.has_row(["again", "object, optional", "Shaped like the whole value."]);
    site.has_row(["anything", "any, optional", ""]);
    site.has_row(["age", "integer or null, optional", ""]);
}

#[test]
fn references_that_fan_out_do_not_multiply_the_page() {
    let level = |depth: usize| {
        let next = json!({ "$ref": format!("#/$defs/{}", (depth + 1) % 40) });
        json!({ "type": "object", "required": ["a", "b"], "properties": { "a": next, "b": next } })
    };
    let levels = Value::from_iter((0..40).map(|depth| (depth.to_string(), level(depth))));
    let site =
        Site::of(&with_input(json!({ "type": "object", "$ref": "#/$defs/0", "$defs": levels })));
    assert!(site.markdown().len() < 50_000, "{} bytes", site.markdown().len());
}

#[test]
fn each_example_call_fits_its_tools_schema() {
    let site = Site::of(SHOP);
    let blocks = site.markdown().split("**Example call**\n\n```json").skip(1);
    let examples: Vec<Value> =
        blocks.map(|rest| rest.split("```").next().unwrap().parse().unwrap()).collect();
    let catalog = catalog(SHOP);
    assert_eq!(examples.len(), catalog.manifest().tools.len());
    for (example, tool) in examples.iter().zip(&catalog.manifest().tools) {
        assert_eq!(example["name"], tool.operation.name);
        assert!(
            jsonschema::is_valid(&tool.operation.input_schema, &example["arguments"]),
            "{example}"
        );
    }
    let report = &examples[3]["arguments"];
    assert_eq!((&report["url"], report.get("html")), (&json!("https://example.com/"), None));
    assert_eq!(report["wait"], "5s");
}

#[test]
fn the_web_page_needs_nothing_outside_and_its_links_lead_somewhere() {
    let site = Site::of(SHOP);
    let page = &site.files["docs/mcp.html"];
    for request in ["src=", "url(", "@import", "stylesheet"] {
        assert!(!page.contains(request), "the page has {request}");
    }
    let ids: HashSet<&str> = attributes(page, " id=\"").collect();
    assert_eq!(ids.len(), attributes(page, " id=\"").count(), "an id repeats");
    assert!(ids.contains("tool-export.report.create") && ids.contains("troubleshooting"));
    for link in attributes(page, " href=\"").filter(|link| *link != "data:,") {
        let exists = match (link.strip_prefix('#'), link.strip_prefix("../")) {
            (Some(id), _) => ids.contains(id),
            (_, Some(path)) => site.files.contains_key(path),
            _ => site.files.contains_key(&format!("docs/{link}")),
        };
        assert!(exists, "{link} leads nowhere");
    }
}

#[test]
fn catalog_text_is_shown_as_written_and_never_becomes_markup() {
    let plain = Site::of(&with_text_everywhere("plain"));
    for text in [
        "<script>alert(1)</script>",
        "</title></details><!-- x",
        "a | b \\| c || d",
        "[x](y) ![x](y) <http://x.y>",
        "{{ 1 }} {% x %} {#id}",
        "x ` y ``` z `` w",
        "```",
        "**a** _b_ ~~c~~ &amp; \"d\" \\",
        "# a #",
        "- a",
        "1. a",
        "---",
        "Größe 日本語 🦀",
    ] {
        let site = Site::of(&with_text_everywhere(text));
        for path in ["docs/mcp.md", "llms.txt"] {
            let (markup, shown) = read(&site.files[path]);
            let (plain_markup, plain_shown) = read(&plain.files[path]);
            assert_eq!(markup, plain_markup, "{text} in {path}");
            assert_eq!(shown, plain_shown.replace("plain", text), "{text} in {path}");
        }
        assert_eq!(site.tags(), plain.tags(), "{text}");
        let heading = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let page = site.files["docs/mcp.html"].replace("&quot;", "\"");
        assert!(page.contains(&format!("\">{heading}</a></h3>")), "{text}");
    }
}

#[test]
fn line_breaks_and_hidden_characters_start_no_block() {
    let plain = Site::of(&with_text_everywhere("plain"));
    for text in ["a\n\n# b\n| c |\n```\n<hr>", "\u{1} - a", "\u{1} \u{1} \u{1} \u{1} a"] {
        let site = Site::of(&with_text_everywhere(text));
        assert_eq!(read(site.markdown()).0, read(plain.markdown()).0, "{text:?}");
        assert_eq!(site.tags(), plain.tags(), "{text:?}");
    }
    // In a value, white space has a meaning.
    let spaced = Site::of(&with_input(
        json!({ "type": "object", "properties": { "a\nb": { "const": "c  d" } } }),
    ));
    spaced.has_row([r#""a\nb""#, "any, optional", r#"Always "c \u0020d"."#]);
}

struct Site {
    /// By path under `site/`.
    files: BTreeMap<String, String>,
}

impl Site {
    fn of(source: &str) -> Self {
        let url: PublicUrl = URL.parse().unwrap();
        let files = catalog(source).files(Some(&url)).into_iter();
        let files =
            files.filter_map(|(path, text)| Some((path.strip_prefix("site/")?.into(), text)));
        Self { files: files.collect() }
    }

    fn json(&self, path: &str) -> Value {
        self.files[path].parse().unwrap()
    }

    fn markdown(&self) -> &str {
        &self.files["docs/mcp.md"]
    }

    /// The text of each table cell in the reference, by row.
    fn rows(&self) -> Vec<Vec<String>> {
        let (mut rows, mut row, mut cell) = (Vec::new(), Vec::new(), String::new());
        for event in Parser::new_ext(self.markdown(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::TableRow) => row.clear(),
                Event::Start(Tag::TableCell) => cell.clear(),
                Event::Text(text) | Event::Code(text) => cell += &text,
                Event::End(TagEnd::TableCell) => row.push(cell.clone()),
                Event::End(TagEnd::TableRow) => rows.push(row.clone()),
                _ => {}
            }
        }
        rows
    }

    #[track_caller]
    fn has_row<const N: usize>(&self, cells: [&str; N]) {
        let similar = Vec::from_iter(self.rows().into_iter().filter(|row| row[0] == cells[0]));
        assert!(similar.iter().any(|row| *row == cells), "{cells:?} is not among {similar:?}");
    }

    /// The name of each tag in the web page.
    fn tags(&self) -> Vec<&str> {
        let tags = self.files["docs/mcp.html"].split('<');
        tags.filter_map(|tag| tag.split([' ', '>']).next()).collect()
    }
}

fn catalog(source: &str) -> Catalog {
    compile("catalog.yaml", source).unwrap_or_else(|report| panic!("{report}"))
}

fn with_input(schema: Value) -> String {
    let tool = json!({ "description": "A tool.", "effect": "read", "input": { "schema": schema } });
    let products = json!({ "p": { "tools": { "t": tool } } });
    json!({ "catalog": 1, "server": { "name": "shop" }, "products": products }).to_string()
}

fn with_text_everywhere(text: &str) -> String {
    let field =
        json!({ "enum": [text], "default": text, "description": text, "rust_name": "field" });
    let operation = json!({ "title": text, "description": text, "cost": text, "effect": "read", "input": { text: field } });
    json!({
        "catalog": 1,
        "server": { "name": "shop", "title": text, "version": text, "description": text, "about": text },
        "scopes": { "s": { "description": text, "permission": text } },
        "meters": { "m": { "unit": text, "description": text } },
        "errors": { "e": { "meaning": text, "fix": text } },
        "products": { "p": {
            "title": text, "description": text, "support": text, "scope": "s",
            "tools": { "t": operation },
            "resources": { "r": { "uri": "shop://r", "description": text, "mime_type": text, "text": "" } },
            "prompts": { "q": { "description": text } },
        } },
    })
    .to_string()
}

/// A Markdown document's markup, and the text that a reader sees.
fn read(markdown: &str) -> (Vec<Event<'_>>, String) {
    let (mut markup, mut shown) = (Vec::new(), String::new());
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            other => markup.push(other),
        }
    }
    (markup, shown)
}

fn attributes<'a>(html: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    html.split(opening).skip(1).filter_map(|rest| rest.split('"').next())
}
