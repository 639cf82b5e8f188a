//! Pads the catalog to each size that is measured, and compiles it into `OUT_DIR`.

use std::{env, error::Error, fs, path::PathBuf};

const MARK: &str = "      # build.rs repeats it here\n";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalog.yaml");
    let source = fs::read_to_string("catalog.yaml")?.replace("\r\n", "\n");
    let written = toolcast_codegen::compile("catalog.yaml", &source)?.manifest().tools.len();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (name, tools) in [("usual", 50), ("wide", 1234)] {
        let copies: String =
            (written..tools).map(|number| format!("      update_{number}: *record\n")).collect();
        let catalog = toolcast_codegen::compile("catalog.yaml", &source.replace(MARK, &copies))?;
        assert_eq!(catalog.manifest().tools.len(), tools, "catalog.yaml needs the line {MARK:?}");
        for (path, text) in catalog.files(None) {
            let path = out.join(name).join(path);
            fs::create_dir_all(path.parent().unwrap_or(&out))?;
            fs::write(path, text)?;
        }
    }
    Ok(())
}
