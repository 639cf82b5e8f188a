//! Whatever imports also compiles, and an update from the same description changes nothing.

use std::io::ErrorKind;

use toolcast_codegen::{
    compile,
    import::{Options, import, update},
    openapi,
};

pub fn seeds() -> Vec<Vec<u8>> {
    let folders = ["codegen/tests/import", "cli/tests/it/import", "fuzz/seeds/import"];
    folders.map(|folder| crate::files(folder, |name| !name.contains(".catalog."))).concat()
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let options = Options { output_schemas: input.len().is_multiple_of(2), ..Options::default() };
    let no_files = &mut |_: &str| Err(ErrorKind::NotFound.into());
    let Ok(api) = openapi::read("api.yaml", &text, no_files) else { return false };
    let Ok(first) = import(&api, &options) else { return false };
    let catalog = compile("catalog.yaml", &first.catalog).unwrap();
    assert_eq!(catalog.manifest().tools.len(), first.imported);
    crate::catalog::check_loads(&catalog);

    let again = update(&api, &options, "catalog.yaml", &first.catalog).unwrap();
    assert_eq!([again.added, again.changed, again.vanished], [[], [], []]);
    assert_eq!(again.catalog, first.catalog);
    true
}
