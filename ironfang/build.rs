//! Refuses to build against generated code that no longer matches the catalog. It writes nothing.

use std::{fs, path::Path};

fn main() {
    let root = Path::new("..");
    println!("cargo::rerun-if-changed=../catalog.yaml");
    println!("cargo::rerun-if-changed=../generated");
    let source = fs::read_to_string(root.join("catalog.yaml")).unwrap_or_default();
    let Ok(catalog) = toolcast_codegen::compile("catalog.yaml", &source) else {
        return println!("cargo::error=catalog.yaml has errors; run `cargo gen` to see them");
    };
    let is_stale = |(path, text): &(String, String)| {
        path.starts_with("generated/")
            && fs::read_to_string(root.join(path)).ok().as_ref() != Some(text)
    };
    if let Some((path, _)) = catalog.files(None).into_iter().find(is_stale) {
        println!("cargo::error={path} does not match catalog.yaml; run `cargo gen`");
    }
}
