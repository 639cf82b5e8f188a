//! Warnings about what clients refuse in a tool list.

use crate::compiled;

/// The review of a catalog with these tools, each on its own line from the third.
fn review(server: &str, tools: &[String]) -> Vec<(usize, String)> {
    let tools = tools.join(",\n");
    let source = format!(
        "{{ catalog: 1, server: {{ name: shop{server} }},\nproducts: {{ a: {{ tools: {{\n{tools} }} }} }} }}"
    );
    let findings = compiled(&source).review().findings().into_iter();
    findings.map(|it| (it.line.unwrap(), it.message)).collect()
}

fn tool(name: &str, input: &str) -> String {
    format!("{name}: {{ description: A., effect: read, input: {{ {input} }} }}")
}

#[test]
fn dotted_names_get_one_warning_unless_they_were_chosen() {
    let tools = ["x", "y", "z"].map(|name| tool(name, ""));
    let warning =
        "Claude Desktop refuses a server with a dot in a tool's name: `a.x`, and 2 more tools";
    assert_eq!(review("", &tools), [(3, warning.into())]);
    assert_eq!(review(", tool_names: dotted", &tools), []);
    assert_eq!(review(", tool_names: portable", &tools), []);
}

#[test]
fn a_name_is_too_long_from_61_characters_with_the_servers() {
    let (fits, over) = ("x".repeat(54), "x".repeat(55));
    let tools = [tool(&fits, ""), tool(&over, "")];
    let warning = format!(
        "Cursor hides a tool whose name and its server's are over 60 characters: `a.{over}`"
    );
    assert_eq!(review(", tool_names: dotted", &tools), [(4, warning)]);
    assert_eq!(review(", tool_names: portable", &tools), []);
}

#[test]
fn an_argument_outside_the_portable_characters_is_named() {
    let tools = [tool("x", "a.b-c_1: string"), tool("y", "'where[city]': string")];
    let warning =
        "Claude Code refuses a server with an argument named like this: `where[city]` of `a_y`";
    assert_eq!(review(", tool_names: portable", &tools), [(4, warning.into())]);
}

#[test]
fn the_129th_tool_is_too_many() {
    let tools = Vec::from_iter((0..129).map(|n| tool(&format!("t{n}"), "")));
    let warning = "VS Code sends at most 128 tools in a request, and this catalog lists 129";
    assert_eq!(review(", tool_names: portable", &tools), [(131, warning.into())]);
    assert_eq!(review(", tool_names: portable", &tools[..128]), []);
    assert_eq!(review(", search: true", &tools), []);
}
