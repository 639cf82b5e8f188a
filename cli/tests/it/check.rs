//! `toolcast check`, and what each exit status means.

use serde_json::{Value, json};

use crate::{project::Project, server::Server};

#[test]
fn a_valid_catalog_is_counted_and_nothing_is_written() {
    let project = Project::new();
    let before = project.files();
    let printed = project.toolcast("check").success();
    assert!(printed.starts_with("catalog.yaml is valid: 2 tools\nThe tool list is "), "{printed}");
    assert!(project.files() == before);
}

#[test]
fn errors_are_shown_and_counted_with_status_1() {
    let project = Project::new();
    project.replace("catalog.yaml", "scope: orders:read", "scope: order:read");
    project.replace("catalog.yaml", "customer_id: uuid", "customer_id: uiud");
    for command in ["check", "build", "serve --listen 127.0.0.1:0"] {
        let stderr = project.toolcast(command).failure(1);
        let opening =
            "error: unknown scope `order:read`; did you mean `orders:read`?\n  --> catalog.yaml:";
        assert!(stderr.starts_with(opening), "{stderr}");
        assert!(stderr.ends_with("\n\nerror: catalog.yaml has 2 errors\n"), "{stderr}");
    }
}

#[test]
fn a_warning_is_shown_and_the_status_stays_0() {
    let project = Project::new();
    project.append("catalog.yaml", "          legs: { schema: { type: array } }\n");
    let run = project.toolcast("check");
    assert!(run.stderr.starts_with("warning: VS Code refuses"), "{run:?}");
    assert_eq!(run.status, 0);
}

#[test]
fn a_file_that_cannot_be_a_catalog_is_refused_with_its_cause() {
    let cases = [
        (b"catalog: 1\n# Caf\xe9\n".to_vec(), "line 2 is not UTF-8; save the file as UTF-8"),
        (vec![b'#'; (16 << 20) + 1], "it is over the limit of 16 MiB"),
    ];
    for (bytes, cause) in cases {
        let project = Project::new();
        project.write("catalog.yaml", bytes);
        assert_eq!(
            project.toolcast("check").failure(1),
            format!("error: cannot read catalog.yaml: {cause}\n")
        );
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let cases = [
        ("", "Usage: toolcast"),
        ("check --quick", "unexpected argument '--quick'"),
        ("check absent.yaml", "cannot read absent.yaml"),
        ("check src", "cannot read src"),
        ("build --public-url example.com", "expected a URL that starts with http:// or https://"),
    ];
    let project = Project::new();
    for (words, cause) in cases {
        let stderr = project.toolcast(words).failure(2);
        assert!(stderr.contains(cause), "{words}: {stderr}");
    }
}

#[test]
fn what_clients_refuse_is_a_warning_that_ci_can_deny() {
    let project = Project::new();
    project.replace("catalog.yaml", "  tool_names: dotted\n", "");
    let run = project.toolcast("check");
    assert_eq!((run.status, run.stderr.matches("warning: Claude Desktop").count()), (0, 1));
    let stderr = project.toolcast("check --deny-warnings").failure(1);
    assert!(stderr.ends_with("error: catalog.yaml has 1 warning\n"), "{stderr}");
}

#[test]
fn json_has_each_finding_with_its_file_line_and_column() {
    let project = Project::empty();
    let unknown = "unknown key `nmae`; did you mean `name`?";
    let unreadable = "cannot read catalog.yaml: line 1 is not UTF-8; save the file as UTF-8";
    let cases: [(&[u8], _, _); 2] = [
        (
            "catalog: 1\nproducts:\nserver: { title: Café, nmae: a }".as_bytes(),
            unknown,
            json!([3, 24]),
        ),
        (b"# Caf\xe9", unreadable, json!([null, null])),
    ];
    for (text, message, place) in cases {
        project.write("catalog.yaml", text);
        let run = project.toolcast("check --format json");
        let finding = json!({
            "severity": "error", "message": message, "help": null,
            "file": "catalog.yaml", "line": place[0], "column": place[1],
        });
        assert_eq!(
            run.stdout.parse::<Value>().unwrap(),
            json!({ "valid": false, "findings": [finding] })
        );
        assert_eq!(run.status, 1);
    }
}

#[tokio::test]
async fn the_reported_sizes_are_those_that_a_client_receives() {
    let project = Project::new();
    let report: Value = project.toolcast("check --format json").success().parse().unwrap();
    let server = Server::start(project.command(env!("CARGO_BIN_EXE_toolcast"), "serve --no-auth"));
    let reply: Value = server.post("", "tools/list", json!({})).await.json().await.unwrap();
    let tools = &reply["result"]["tools"];
    let size = |tool: &Value| json!({ "name": tool["name"], "bytes": tool.to_string().len() });
    let largest = [size(&tools[1]), size(&tools[0])];
    let list = json!({ "listed": 2, "bytes": tools.to_string().len(), "largest": largest });
    assert_eq!(report["tool_list"], list);
}

#[test]
fn a_finding_in_an_included_file_has_that_files_place() {
    let project = Project::new();
    project.append("catalog.yaml", "include: [more/types.yaml]\n");
    project.write("more/types.yaml", "types:\n  Id: uiud\n");
    let report: Value = project.toolcast("check --format json").stdout.parse().unwrap();
    let place = ["file", "line", "column"].map(|key| &report["findings"][0][key]);
    assert_eq!(json!(place), json!(["more/types.yaml", 2, 7]));
}

#[test]
fn an_endpoint_is_refused_as_a_servers_url() {
    let project = Project::new();
    let doubled = "the endpoint would be https://example.com/mcp/mcp";
    for command in ["build", "serve"] {
        let run = project.toolcast(&format!("{command} --public-url https://example.com/mcp/"));
        assert!(run.stderr.contains(doubled), "{}", run.stderr);
    }
    project.write(
        "catalog.yaml",
        "catalog: 1\nserver: { name: a, url: 'https://example.com/mcp' }\nproducts: {}\n",
    );
    assert!(project.toolcast("check --format json").stdout.contains(doubled));
}
