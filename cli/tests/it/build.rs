//! `toolcast build`, and which files it may touch.

use std::fs;

use crate::project::{EXAMPLE, Project, Run, TRACK};

#[test]
fn the_examples_committed_output_is_fresh() {
    let mut command = Project::new().command(env!("CARGO_BIN_EXE_toolcast"), "build --check");
    assert_eq!(Run::of(command.current_dir(EXAMPLE)).success(), "Up to date.\n");
}

#[test]
fn an_unchanged_build_rewrites_nothing() {
    let project = Project::built();
    // As a checkout on Windows may leave it.
    project.replace("generated/shipping.rs", "\n", "\r\n");
    let before = project.files();
    assert_eq!(project.toolcast("build").success(), "Up to date.\n");
    assert!(project.files() == before);
}

#[test]
fn a_change_rewrites_only_the_files_that_it_reaches() {
    let project = Project::built();
    project.replace("catalog.yaml", "GET /customers/", "GET /v2/customers/");
    assert_eq!(project.toolcast("build").success(), "Updated 1 file:\n  generated/manifest.json\n");
    assert!(project.read("generated/manifest.json").contains("/v2/customers/"));
}

#[test]
fn a_catalog_with_errors_changes_no_file() {
    let project = Project::built();
    project.append("catalog.yaml", &TRACK.replace("code: string", "code: strng"));
    let before = project.files();
    project.toolcast("build").failure(1);
    assert!(project.files() == before);
}

#[test]
fn a_file_that_cannot_be_written_leaves_the_others_unchanged() {
    let project = Project::built();
    project.append("catalog.yaml", TRACK);
    fs::remove_dir_all(project.path("site/docs")).unwrap();
    project.write("site/docs", "A file where a folder belongs.");
    let before = project.files();
    assert!(project.toolcast("build").failure(1).contains("site/docs/mcp.html"));
    assert!(project.files() == before);
}

#[test]
fn check_names_each_stale_file_and_writes_nothing() {
    let project = Project::built();
    project.append("generated/shipping.rs", "// An edit by hand.\n");
    fs::remove_file(project.path("site/llms.txt")).unwrap();
    let before = project.files();
    let expected = "error: 2 files out of date; run this command without --check\n  \
                    generated/shipping.rs\n  site/llms.txt\n";
    assert_eq!(project.toolcast("build --check").failure(1), expected);
    assert!(project.files() == before);

    project.toolcast("build").success();
    assert_eq!(project.toolcast("build --check").success(), "Up to date.\n");
}

#[test]
fn output_goes_beside_the_catalog_unless_out_names_a_folder() {
    let project = Project::new();
    project.write("api/tools.yaml", project.read("catalog.yaml"));
    project.toolcast("build api/tools.yaml").success();
    project.toolcast("build --out new/folder").success();
    for name in ["generated/mod.rs", "site/llms.txt"] {
        assert_eq!(
            project.read(&format!("api/{name}")),
            project.read(&format!("new/folder/{name}"))
        );
        assert!(!project.path(name).exists());
    }
}

#[test]
fn the_public_url_is_named_by_the_site_and_not_by_the_code() {
    let project = Project::built();
    let stdout = project.toolcast("build --public-url https://mcp.example.com").success();
    assert!(!stdout.contains("generated/"), "{stdout}");
    for name in
        [".well-known/shop-mcp.json", "docs/mcp.md", "docs/mcp.html", "llms.txt", "server.json"]
    {
        let text = project.read(&format!("site/{name}"));
        assert!(
            text.contains("https://mcp.example.com/mcp") && !text.contains("127.0.0.1:8080"),
            "{name}"
        );
    }
}

#[test]
fn its_own_stale_files_are_deleted_and_no_others() {
    let project = Project::built();
    let others = ["generated/Cargo.toml", "generated/extra.rs", "site/index.html"];
    others.iter().for_each(|name| project.write(name, "Mine."));
    project.replace("catalog.yaml", "\n  shipping:\n", "\n  parcels:\n");
    project.replace("catalog.yaml", "name: shop", "name: store");

    let stdout = project.toolcast("build").success();
    for name in ["generated/shipping.rs", "site/.well-known/shop-mcp.json"] {
        assert!(
            stdout.contains(&format!("{name} (removed)")) && !project.path(name).exists(),
            "{stdout}"
        );
    }
    assert!(project.path("generated/parcels.rs").exists());
    others.iter().for_each(|name| assert_eq!(project.read(name), "Mine."));
}

#[test]
fn someone_elses_file_in_the_way_stops_the_build() {
    for name in ["site/llms.txt", "generated/mod.rs", "generated/files.txt"] {
        let project = Project::new();
        project.write("site/index.html", "Mine.");
        project.write(name, "site/index.html\n");
        let before = project.files();
        let stderr = project.toolcast("build").failure(1);
        assert!(stderr.contains(&format!("{name} was not written by toolcast")), "{stderr}");
        assert!(project.files() == before);
    }
}

#[test]
fn an_edited_list_of_files_cannot_delete_outside_the_output() {
    let project = Project::built();
    let absolute = project.path("catalog.yaml");
    let lines = format!("src/main.rs\ngenerated/../src/shipping.rs\n{}\n", absolute.display());
    project.append("generated/files.txt", &lines);
    assert_eq!(project.toolcast("build").success(), "Updated 1 file:\n  generated/files.txt\n");
}

#[test]
fn a_method_to_paste_is_printed_only_when_its_handler_is_new() {
    let project = Project::new();
    assert!(project.toolcast("build").success().contains("async fn quote("));

    project.append("catalog.yaml", TRACK);
    let stdout = project.toolcast("build").success();
    let expected = "

Add to your `impl shipping::Shipping`:

    async fn track(&self, call: &Call, input: shipping::TrackInput) -> Result<shipping::TrackOutput> {
    }
";
    assert!(stdout.ends_with(expected), "{stdout}");

    project.replace("catalog.yaml", "Where a parcel is.", "Where a parcel is now.");
    assert!(!project.toolcast("build").success().contains("async fn"));

    project.write("generated/manifest.json", r#"{ "from": "another version" }"#);
    assert!(!project.toolcast("build").success().contains("async fn"));
}

#[test]
fn a_command_after_the_build_runs_only_if_it_succeeded() {
    let project = Project::new();
    let build_then_check = || {
        let toolcast = env!("CARGO_BIN_EXE_toolcast");
        Run::of(project.command(toolcast, "build --").args([toolcast, "check", "absent.yaml"]))
    };
    assert!(build_then_check().failure(2).contains("absent.yaml"));
    project.append("catalog.yaml", "colour: blue\n");
    assert!(!build_then_check().failure(1).contains("absent.yaml"));
}
