//! What each kind of edit means for existing clients.

use toolcast_codegen::diff::{self, Impact};

use crate::compiled;

const OLD: &str = "
catalog: 1
server: { name: shop, instructions: Hello. }
scopes: { read: Read., write: Write. }
meters: { calls: Calls., pages: Pages. }
types:
  Tree: { label: string, 'children?': [Tree] }
products:
  a:
    scope: read
    jobs: { get: job }
    tools:
      find:
        description: Find.
        effect: read
        meter: calls
        aliases: [a.search]
        input:
          q: { type: string, max: 50 }
          limit: { type: integer, min: 1, default: 20 }
          hint: { type: integer, default: 1, fill: false }
          sort?: { enum: [new, old] }
          lines?: [{ fields: { sku: string } }]
          wait?: { type: duration, max: 1m }
          tree?: Tree
          url?: url
          html?: string
        exactly_one: [url, html]
        output: { id: string, state: { enum: [open, shut] }, 'note?': string }
      job: { description: Job., effect: read, input: { id: uuid }, output: { id: uuid, status: string } }
    resources:
      terms: { description: Terms., uri: 'shop://terms', text: Be kind. }
    prompts:
      review: { description: Review., input: { tone: string }, text: Review it. }
";

/// The text to replace, its replacement, and the changes: `!` breaking, `+` compatible, `~` description.
#[rustfmt::skip]
const EDITS: &[(&str, &str, &[&str])] = &[
    ("Find.", "Find.  # a comment", &[]),
    ("[new, old]", "[old, new]", &[]),
    ("Find.", "Look.", &["~ tool a.find: description changed"]),
    ("max: 50", "max: 50, description: Words.", &["~ tool a.find: input.q: description changed"]),
    ("max: 50", "max: 40", &["! tool a.find: input.q: `maxLength` changed from 50 to 40"]),
    ("max: 50", "max: 60", &["+ tool a.find: input.q: `maxLength` changed from 50 to 60"]),
    ("max: 50", "max: 50, pattern: a", &["! tool a.find: input.q: `pattern` is now \"a\""]),
    ("max: 50", "max: 50, nullable: true", &["+ tool a.find: input.q: can now be null"]),
    ("min: 1,", "min: 2,", &["! tool a.find: input.limit: `minimum` changed from 1 to 2"]),
    ("integer, min: 1", "number, min: 1", &["+ tool a.find: input.limit: type changed from integer to number"]),
    ("default: 20", "default: 30", &["! tool a.find: input.limit: default changed from 20 to 30"]),
    ("default: 1,", "default: 2,", &["~ tool a.find: input.hint: default changed from 1 to 2"]),
    (" q:", " q?:", &["+ tool a.find: input.q: now optional"]),
    ("sort?:", "sort:", &["! tool a.find: input.sort: now required"]),
    ("sort?:", "order?:", &["! tool a.find: input.sort: removed", "+ tool a.find: input.order: added"]),
    ("[new, old]", "[new, top]", &["! tool a.find: input.sort: can no longer be \"old\"", "+ tool a.find: input.sort: can now be \"top\""]),
    ("sku: string", "sku: string, n: integer", &["! tool a.find: input.lines[].n: added, and required"]),
    ("sku: string", "sku: json", &["+ tool a.find: input.lines[].sku: type changed from string to anything"]),
    ("label: string", "label: string, n: integer", &["! tool a.find: input.tree.n: added, and required"]),
    ("max: 1m", "max: 5s", &["! tool a.find: input.wait: now takes a duration from 0s to 5s", "+ tool a.find: input.wait: no longer takes a duration from 0s to 1m", "~ tool a.find: input.wait: description changed"]),
    ("exactly_one", "at_most_one", &["+ tool a.find: input: now takes at most one of `html` or `url`", "+ tool a.find: input: no longer takes exactly one of `html` or `url`", "~ tool a.find: input: description changed"]),
    ("html]", "html]\n        at_most_one: [sort, tree]", &["! tool a.find: input: now takes at most one of `sort` or `tree`", "~ tool a.find: input: description changed"]),
    ("id: string", "id: integer", &["! tool a.find: output.id: type changed from string to integer"]),
    ("id: string", "'id?': string", &["! tool a.find: output.id: now optional"]),
    ("id: string", "id: { type: string, nullable: true }", &["! tool a.find: output.id: can now be null"]),
    ("'note?'", "more", &["! tool a.find: output.note: removed", "+ tool a.find: output.more: added, and required"]),
    ("open, shut", "open, lost", &["! tool a.find: output.state: can now be \"lost\"", "+ tool a.find: output.state: can no longer be \"shut\""]),
    ("meter: calls", "meter: pages", &["! tool a.find: now counts on `pages`", "+ tool a.find: no longer counts on `calls`"]),
    ("meter: calls", "meter: calls\n        scope: write", &["! tool a.find: now needs the scope `write`", "+ tool a.find: no longer needs the scope `read`"]),
    ("meter: calls", "meter: calls\n        timeout: 5s", &["! tool a.find: timeout changed from 30s to 5s"]),
    ("meter: calls", "meter: calls\n        task: optional", &["+ tool a.find: task support changed from forbidden to optional"]),
    ("meter: calls", "meter: calls\n        task: only", &["! tool a.find: task support changed from forbidden to only"]),
    ("effect: read\n", "effect: write\n", &["! tool a.find: effect changed from read to write", "! tool a.find: now has a further effect when repeated"]),
    ("[a.search]", "[]", &["! tool a.find: no longer answers to `a.search`"]),
    ("  find:", "  seek:", &["! tool a.find: removed", "+ tool a.seek: added"]),
    ("shop://terms", "shop://rules", &["! resource shop://terms: removed", "+ resource shop://rules: added"]),
    ("Be kind.", "Be fair.", &["~ resource shop://terms: text changed"]),
    ("tone: string", "tone: string, 'mood?': string", &["+ prompt a.review: input.mood: added"]),
    ("Hello.", "Hello., search: true", &["! server shop: now lists only the search tools", "+ tool search_tools: added", "+ tool describe_tool: added", "+ tool call_read_tool: added", "~ server shop: instructions changed"]),
    ("write: Write.", "admin: Admin.", &["! scope write: removed", "+ scope admin: added"]),
];

fn changes(old: &str, new: &str) -> Vec<String> {
    let changes = diff::changes(compiled(old).manifest(), compiled(new).manifest());
    Vec::from_iter(changes.iter().map(|change| match change.impact {
        Impact::Breaking => format!("! {change}"),
        Impact::Compatible => format!("+ {change}"),
        Impact::Description => format!("~ {change}"),
    }))
}

#[test]
fn each_edit_gives_its_changes_and_no_others() {
    let wrong = EDITS.iter().filter_map(|(from, to, expected)| {
        assert_eq!(OLD.matches(from).count(), 1, "{from}");
        let found = changes(OLD, &OLD.replace(from, to));
        (found != *expected).then(|| format!("{to}: {found:#?}\n"))
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn an_alias_keeps_a_rename_compatible_and_the_tool_is_still_compared() {
    let renamed = OLD.replace("  find:", "  seek:").replace("[a.search]", "[a.search, a.find]");
    let rename = "+ tool a.find: renamed to `a.seek`, and kept as an alias";
    assert_eq!(changes(OLD, &renamed), [rename]);
    let required = "! tool a.find: input.sort: now required";
    assert_eq!(changes(OLD, &renamed.replace("sort?", "sort")), [required, rename]);
}

#[test]
fn raw_schemas_are_compared_through_their_references() {
    let old = "{ catalog: 1, server: { name: a }, products: { a: { tools: { t: { description: A., effect: read,
        input: { schema: { type: object, properties: { n: { $ref: '#/$defs/n' }, next: { $ref: '#' } },
                           $defs: { n: { type: integer, multipleOf: 2 } } } } } } } } }";
    let inlined = old.replace("{ $ref: '#/$defs/n' }", "{ type: integer, multipleOf: 2 }");
    assert_eq!(changes(old, &inlined), [""; 0]);
    let found = changes(old, &old.replace("multipleOf: 2", "multipleOf: 3"));
    assert_eq!(found, ["! tool a.t: input.n: `multipleOf` changed from 2 to 3"]);
}

/// A catalog whose one tool has these keys.
fn with_tool(keys: &str) -> String {
    format!(
        "{{ catalog: 1, server: {{ name: a }}, products: {{ a: {{ upstream: {{ url: 'https://api.example.com' }},
           tools: {{ t: {{ description: A., {keys} }} }} }} }} }}"
    )
}

#[test]
fn a_definition_is_compared_even_behind_a_rule_that_is_not() {
    let old = with_tool(
        "effect: read, input: { schema: { type: object, $defs: { n: { maximum: 9 } },
           properties: { n: { oneOf: [{ $ref: '#/$defs/n' }] } } } }",
    );
    let found = changes(&old, &old.replace("maximum: 9", "maximum: 5"));
    assert_eq!(found, ["! tool a.t: input.n: `maximum` changed from 9 to 5"]);
}

#[test]
fn recursion_that_is_out_of_step_still_ends() {
    let nested = |inner: &str| format!("{{ type: object, properties: {{ a: {inner} }} }}");
    let [old, new] = ["{ anyOf: [{ $ref: '#' }] }", "{ anyOf: [{ $ref: '#/properties/a' }] }"];
    let [old, new] = [nested(&nested(old)), nested(&nested(&nested(new)))]
        .map(|schema| with_tool(&format!("effect: read, input: {{ schema: {schema} }}")));
    assert_eq!(changes(&old, &new), [""; 0]);
}

#[test]
fn a_binding_breaks_only_if_the_results_shape_changes() {
    let cases = [
        ("http: GET /b", "+ tool a.t: its HTTP binding changed"),
        ("http: GET /a, select: items", "! tool a.t: the shape that `select` gives changed"),
        (
            "http: { request: GET /a, next_page: link }",
            "! tool a.t: whether the reply stands under `result` changed",
        ),
    ];
    for (keys, change) in cases {
        assert_eq!(changes(&with_tool("http: GET /a"), &with_tool(keys)), [change]);
    }
}
