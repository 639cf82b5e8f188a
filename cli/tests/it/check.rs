//! `toolcast check`, and what each exit status means.

use crate::project::Project;

#[test]
fn a_valid_catalog_is_counted_and_nothing_is_written() {
    let project = Project::new();
    let before = project.files();
    assert_eq!(project.toolcast("check").success(), "catalog.yaml is valid: 2 tools\n");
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
        (
            b"catalog: 1\n# Caf\xe9\n".to_vec(),
            "line 2 of catalog.yaml is not UTF-8; save the file as UTF-8",
        ),
        (vec![b'#'; (16 << 20) + 1], "catalog.yaml is over the limit of 16 MiB"),
    ];
    for (bytes, cause) in cases {
        let project = Project::new();
        project.write("catalog.yaml", bytes);
        assert_eq!(project.toolcast("check").failure(1), format!("error: {cause}\n"));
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
