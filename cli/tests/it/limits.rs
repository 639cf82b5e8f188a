//! Files far larger or more tangled than anyone writes, under a cap on memory and CPU time.
//!
//! Without its limit, each one takes minutes or gigabytes, or overflows the stack.

use serde_json::{Map, Value, json};

use crate::project::{Project, Run};

/// An unoptimised build needs a small part of each. Time that is spent waiting does not count.
const CAPS: &str = "ulimit -t 30 && ulimit -d 1500000";
const HEAD: &str = "catalog: 1\nserver: { name: a, tool_names: portable }\n";
const MANY: usize = 20_000;

fn capped(project: &Project, words: &str) -> Run {
    let mut shell = project.command("sh", "-c");
    shell.arg(format!("{CAPS} && exec \"$0\" {words}")).arg(env!("CARGO_BIN_EXE_toolcast"));
    Run::of(&mut shell)
}

/// `text` for each number below `count`, with `#` as that number and `@` as the next.
fn numbered(count: usize, text: &str) -> String {
    let each = |n: usize| text.replace('#', &n.to_string()).replace('@', &(n + 1).to_string());
    (0..count).map(each).collect()
}

/// A catalog of one tool with these keys, and then these types.
fn catalog(keys: &str, types: &str) -> String {
    let tool = format!("{{ description: T., http: POST /t, {keys} }}");
    let product =
        format!("{{ upstream: {{ url: 'http://127.0.0.1:1' }}, tools: {{ t: {tool} }} }}");
    format!("{HEAD}products: {{ a: {product} }}\ntypes:\n{types}")
}

fn with_catalog(text: &str) -> Project {
    let project = Project::empty();
    project.write("catalog.yaml", text);
    project
}

#[track_caller]
fn assert_refused(project: &Project, words: &str, cause: &str) -> String {
    let errors = capped(project, words).failure(1);
    assert!(errors.len() < 1 << 20, "{} bytes of errors", errors.len());
    assert!(errors.contains(cause), "{cause}: {errors}");
    errors
}

#[test]
fn a_catalog_that_multiplies_or_goes_on_is_refused() {
    let doubling = "x-0: &a0 [a, a]\n".to_owned() + &numbered(40, "x-@: &a@ [*a#, *a#]\n");
    let long_text = format!("x-a: &a {}\nx-b: [{}]", "a".repeat(1 << 17), "*a,".repeat(MANY));
    let sinking = "x-0: &a0 []\n".to_owned() + &numbered(100, "x-@: &a@ [*a#]\n");
    let input = |types: String| catalog("input: { a: T0 }", &types);
    let references = numbered(MANY, "d#: { $ref: '%/$defs/d@' }, ").replace('%', "#");
    let fields = numbered(MANY, "f#?: uuid, ");
    let tools = numbered(MANY, "t#: { description: T., effect: read }, ");
    let prefix = "a".repeat(1 << 20);
    let inheriting =
        format!("{HEAD}products: {{ a: {{ prefix: {prefix}, tools: {{ {tools} }} }} }}");
    for (text, cause) in [
        (inheriting, "what tools inherit comes to over 32 MiB"),
        (doubling, "too large once its aliases are expanded"),
        (long_text, "too large once its aliases are expanded"),
        (sinking, "nested over 64 deep"),
        ("[".repeat(1 << 20), "nested over 64 deep"),
        ("- ".repeat(1 << 19), "nested over 64 deep"),
        (input(numbered(MANY, "  T#: T@\n") + "  T20000: T0"), "`T0` contains itself without end"),
        (input(numbered(MANY, "  T#: T@\n") + "  T20000: uuid"), "over 128 steps away"),
        (input(numbered(30, "  T#: { any_of: [T@, T@] }\n") + "  T30: uuid"), "over 20000 types"),
        (input(numbered(40, "  T#: [T@]\n") + "  T40: uuid"), "over 32 deep"),
        (input(format!("  T0: {{ schema: {{ $defs: {{ {references} }} }} }}")), "500 references"),
        (catalog(&format!("select: '{}a'", "a.".repeat(MANY * 10)), ""), "over 256 operators"),
        (catalog(&format!("select: '{}'", "(".repeat(MANY * 10)), ""), "over 256 operators"),
        (catalog(&format!("select: '{}a'", "!".repeat(256)), ""), "nested over 64 deep"),
        (catalog(&format!("aliases: [{}]", numbered(MANY, "t#, ")), ""), "holds at most 64"),
        (
            catalog(
                &format!(
                    "input: {{ {fields} }}, exactly_one: {{ {} }}",
                    numbered(MANY, "g#: [f#, f@], ")
                ),
                "",
            ),
            "at most 16 groups",
        ),
    ] {
        assert_refused(&with_catalog(&text), "check", cause);
    }
}

#[test]
fn a_catalogs_files_share_its_limits() {
    let project = Project::empty();
    let refuses = |rest: &str, cause| {
        project.write("catalog.yaml", format!("{HEAD}products: {{}}\n{rest}"));
        assert_refused(&project, "check", cause);
    };
    let doubling = numbered(15, "x-@: &a@ [*a#, *a#]\n");
    project.write("small.yaml", format!("x-0: &a0 [a, a]\n{doubling}"));
    project.write("large.yaml", "#".repeat(1 << 20));
    project.write("large.md", "a".repeat(15 << 20));
    project.write("empty.yaml", "");
    let list = |name: &str, count| format!("[{}]", format!("{name}, ").repeat(count));
    refuses(&format!("include: {}", list("small.yaml", 1000)), "once its aliases are expanded");
    refuses(&format!("include: {}", list("large.yaml", 1000)), "over the limit of 16 MiB");
    refuses(&format!("include: {}", list("empty.yaml", 1001)), "holds at most 1000");
    refuses(&format!("site: {{ sections: {} }}", list("large.md", 64)), "files are over 16 MiB");
}

#[test]
fn a_long_list_of_errors_is_cut_short() {
    let misspelt = catalog("input: {}", &numbered(MANY, "  T#: { a: U# }\n"));
    let on_one_line = format!("{{ catalog: 1, {} }}", numbered(MANY, "k#: 1, "));
    for text in [misspelt, on_one_line] {
        let errors = assert_refused(&with_catalog(&text), "check", "only 200 errors");
        assert!(errors.ends_with("catalog.yaml has 200 errors\n"));
    }
    let [used, declared] = ["A", "B"].map(|letter| letter.repeat(1 << 18));
    let long_names =
        catalog(&format!("input: {{ a: {used} }}"), &format!("  ? {declared}\n  : uuid"));
    assert_refused(&with_catalog(&long_names), "check", "--> catalog.yaml:3:");
}

#[test]
fn a_file_that_never_ends_is_refused() {
    assert_refused(&Project::empty(), "check /dev/zero", "over the limit of 16 MiB");
    let errors = capped(&Project::empty(), "import /dev/zero").failure(2);
    assert!(errors.contains("over the limit of 128 MiB"), "{errors}");
}

fn reference(number: usize) -> Value {
    json!({ "$ref": format!("#/definitions/T{number}") })
}

/// A description whose operations each send the first of its schemas in a field.
fn description(operations: usize, schemas: impl IntoIterator<Item = Value>) -> Project {
    let schema = json!({ "properties": { "a": reference(0) } });
    let post =
        json!({ "post": { "parameters": [{ "in": "body", "name": "b", "schema": schema }] } });
    let paths = Map::from_iter((0..operations).map(|n| (format!("/p{n}"), post.clone())));
    let all = Map::from_iter(schemas.into_iter().zip(0..).map(|(it, n)| (format!("T{n}"), it)));
    with_description(&json!({ "swagger": "2.0", "paths": paths, "definitions": all }).to_string())
}

fn with_description(text: &str) -> Project {
    let project = Project::empty();
    project.write("api", text);
    project
}

#[test]
fn a_description_that_no_catalog_could_hold_is_refused() {
    let deep = format!("{{ \"openapi\": \"3.1.0\", \"x\": {}", "[".repeat(1 << 20));
    let wordy = json!({ "type": "string", "description": "word ".repeat(MANY) });
    let chain = (0..MANY + 1).map(|n| json!({ "properties": { "next": reference(n + 1) } }));
    for (project, cause) in [
        (with_description(&deep), "nested over 128 deep"),
        (with_description(&"- ".repeat(1 << 19)), "nested over 128 deep"),
        (description(MANY / 2, [wordy]), "choose fewer operations"),
        (description(1, chain), "choose fewer operations"),
    ] {
        assert_refused(&project, "import api", cause);
    }
}

#[test]
fn a_tangled_description_gives_a_catalog_that_passes_the_check() {
    let fanned = |n| json!({ "properties": { "a": reference(n), "b": reference(n) } });
    let variant =
        |n| json!({ "properties": { format!("p{n}"): {} }, "required": [format!("p{n}")] });
    let variants = |count| json!({ "oneOf": Vec::from_iter((0..count).map(variant)) });
    let doubling = numbered(40, "x-@: &a@ { properties: { a: *a#, b: *a# } }\n");
    let doubling = format!(
        "swagger: '2.0'\nx-0: &a0 {{}}\n{doubling}\
        paths: {{ /a: {{ post: {{ parameters: [{{ in: body, name: b, schema: *a40 }}] }} }} }}"
    );
    let flawed = json!({ "get": { "parameters": vec![1; MANY] } });
    let flawed =
        json!({ "openapi": "3.1.0", "paths": { "/".to_owned() + &"a".repeat(MANY * 5): flawed } });
    for (project, warning) in [
        (description(1, (1..40).map(fanned)), "this input is too large"),
        (description(1, (1..=MANY).map(|n| reference(n % MANY))), ""),
        (description(1, [variants(MANY)]), "over 1000 variants"),
        (description(1, [json!({ "properties": { "id": {} }, "allOf": [variants(65)] })]), ""),
        (with_description(&doubling), "too large to write out"),
        (with_description(&flawed.to_string()), "over 10000 flaws"),
    ] {
        let imported = capped(&project, "import api");
        assert!(imported.stderr.contains(warning), "{warning}: {imported:?}");
        imported.success();
        capped(&project, "check").success();
    }
}
