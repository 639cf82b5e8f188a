//! The compiler, through its public interface.

mod clients;
mod diagnostics;
mod diff;
mod documentation;
mod editor_schema;
mod files;
mod import;
mod rust;
mod schemas;
mod site;
mod spellings;

use toolcast_codegen::Catalog;

/// A catalog that is expected to have no errors.
fn compiled(source: &str) -> Catalog {
    toolcast_codegen::compile("catalog.yaml", source).unwrap()
}
