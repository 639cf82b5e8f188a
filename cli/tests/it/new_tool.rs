//! The whole loop: a tool is added to a catalog, generated, compiled, called and published.

use std::{env, fs, path::PathBuf};

use serde_json::json;

use crate::{
    project::{Project, Run, TRACK},
    server::Server,
};

#[tokio::test]
async fn a_new_tool_needs_a_handler_and_is_then_served_and_published() {
    let project = Project::built();
    project.append("catalog.yaml", TRACK);
    let printed = project.toolcast("build").success();
    let errors = compile(&project).failure(1);
    assert!(errors.contains("not all trait items implemented, missing: `track`"), "{errors}");

    let (_, method) = printed.split_once("Add to your `impl shipping::Shipping`:").unwrap();
    let body = r#"{ Ok(shipping::TrackOutput { depot: input.code.to_uppercase() })"#;
    let heading = "impl shipping::Shipping for Tariff {";
    project.replace("src/shipping.rs", heading, &format!("{heading}{}", method.replace('{', body)));
    compile(&project).success();

    let program = project.path("shop");
    let server = Server::start(project.command(&program, "serve"));
    let token = Run::of(&mut project.command(&program, "token")).success();
    let answer = server.call(&token, "shipping.track", json!({ "code": "leeds" })).await;
    assert_eq!(answer, json!({ "depot": "LEEDS" }));

    let listing = server.post(&token, "tools/list", json!({})).await.text().await.unwrap();
    assert!(listing.contains("shipping.track"));
    // The fifth document, the registry's `server.json`, has no place for tools.
    for path in ["/.well-known/shop-mcp.json", "/docs/mcp.md", "/docs/mcp.html", "/llms.txt"] {
        for text in [project.read(&format!("site{path}")), server.get(path).await] {
            assert!(
                text.contains("shipping.track") && text.contains("Where a parcel is."),
                "{path}"
            );
        }
    }

    // The example's own handler is still there.
    let bulky = json!({ "zone": "europe", "weight_g": 1200, "size_cm": [40, 30, 20] });
    let quote = server.call(&token, "shipping.quote", bulky).await;
    assert_eq!(quote, json!({ "chargeable_kg": 5, "price_pence": 1550 }));
    let refusal = server.call(&token, "shipping.quote", json!({ "weight_g": 30_001 })).await;
    assert_eq!((&refusal["error"], &refusal["max_kg"]), (&json!("parcel_too_heavy"), &json!(30)));
}

/// Compiles the project against the libraries that Cargo has already built for this test.
///
/// Cargo itself would choose other features for a crate outside the workspace, and build them all again.
pub fn compile(project: &Project) -> Run {
    let platform =
        libraries("toolcast_platform").max_by_key(|it| it.metadata().unwrap().modified().unwrap());
    let platform = platform.unwrap();
    // There may be several builds of a library. A crate's metadata holds the suffix of each that it uses.
    let metadata = fs::read(platform.with_extension("rmeta")).unwrap();
    let is_used = |library: &PathBuf| {
        let (_, suffix) = library.file_stem().unwrap().to_str().unwrap().rsplit_once('-').unwrap();
        metadata.windows(suffix.len()).any(|bytes| bytes == suffix.as_bytes())
    };
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let mut command = project.command(rustc, "--edition 2024 src/main.rs -o shop");
    command.arg(format!("-Ldependency={}", platform.parent().unwrap().display()));
    command.arg(format!("--extern=toolcast_platform={}", platform.display()));
    for name in ["toolcast_runtime", "serde"] {
        command
            .arg(format!("--extern={name}={}", libraries(name).find(is_used).unwrap().display()));
    }
    Run::of(&mut command)
}

/// Each build of the library `name` that stands beside this test's executable.
fn libraries(name: &str) -> impl Iterator<Item = PathBuf> {
    let prefix = format!("lib{name}-");
    let entries = env::current_exe().unwrap().parent().unwrap().read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(move |path| {
        let file = path.file_name().unwrap().to_string_lossy();
        file.starts_with(&prefix) && file.ends_with(".rlib")
    })
}
