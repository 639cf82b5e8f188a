//! `toolcast init`. The tutorial's test serves and calls the project that it makes without Rust.

use std::path::Path;

use serde_json::json;

use crate::{
    new_tool::compile,
    project::{Project, Run},
    server::Server,
};

#[test]
fn any_folder_name_gives_a_catalog_with_no_warning_that_points_at_its_schema() {
    let project = Project::empty();
    let long = "a".repeat(50);
    let names = [
        ("My_Shop.v2", "my-shop-v2"),
        ("9", "mcp-9"),
        ("店", "mcp"),
        ("null", "null"),
        (&long, &long[..32]),
    ];
    for (folder, name) in names {
        assert!(project.toolcast(&format!("init {folder}")).success().contains("toolcast serve"));
        project.toolcast(&format!("check {folder}/catalog.yaml --deny-warnings")).success();
        let catalog = project.read(&format!("{folder}/catalog.yaml"));
        assert!(catalog.contains(&format!("name: \"{name}\"")), "{catalog}");
        assert!(catalog.starts_with("# yaml-language-server: $schema=./catalog.schema.json\n"));
    }
    assert_eq!(project.read("9/catalog.schema.json"), project.toolcast("schema").success());
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new();
    let before = project.files();
    let stderr = project.toolcast("init . --rust").failure(1);
    assert_eq!(stderr, "error: . already has catalog.yaml, src/main.rs, so nothing was written\n");
    assert!(project.files() == before);

    project.write("repository/.gitignore", "mine\n");
    assert!(project.toolcast("init repository").success().contains("Add /.toolcast/ to your"));
    assert_eq!(project.read("repository/.gitignore"), "mine\n");
}

#[tokio::test]
async fn a_rust_project_compiles_and_answers() {
    let project = Project::empty();
    project.toolcast("init . --rust").success();
    project.toolcast("build --check").success();
    let metadata = "metadata --no-deps --offline --format-version 1";
    let metadata = Run::of(&mut project.command(env!("CARGO"), metadata)).success();
    let package = metadata.parse::<serde_json::Value>().unwrap()["packages"][0].take();
    for library in &package["dependencies"].as_array().unwrap()[1..] {
        let manifest = Path::new(library["path"].as_str().unwrap()).join("Cargo.toml");
        assert!(
            project
                .read(manifest.to_str().unwrap())
                .contains(&format!("name = {}", library["name"]))
        );
    }

    assert_eq!(compile(&project).stderr, "");
    let server = Server::start(project.command(project.path("shop"), "serve --no-auth"));
    let answer = server.call("", "greetings_greet", json!({ "name": "Ada" })).await;
    assert_eq!(answer, json!({ "greeting": "Hello, Ada!" }));
}

#[test]
fn the_libraries_can_come_from_elsewhere() {
    let project = Project::empty();
    project.toolcast("init a --rust --toolcast-source https://example.com/toolcast.git").success();
    let line = "toolcast-runtime = { git = \"https://example.com/toolcast.git\" }\n";
    assert!(project.read("a/Cargo.toml").ends_with(line));

    let stderr = project.toolcast("init b --rust --toolcast-source a").failure(2);
    assert!(stderr.starts_with("error: a is not a toolcast checkout"), "{stderr}");
    assert!(!project.path("b").exists());
}
