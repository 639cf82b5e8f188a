//! Reading and compiling a catalog file.

use std::{
    fs::File,
    io::{IsTerminal, Read},
    path::PathBuf,
};

use anyhow::{Result, bail};
use clap::Args;
use toolcast_codegen::{Catalog, MAX_CATALOG_BYTES};
use toolcast_platform::cli::Usage;

#[derive(Args)]
pub struct Source {
    /// The catalog file
    #[arg(default_value = "catalog.yaml")]
    pub catalog: PathBuf,
}

impl Source {
    /// Compiles the catalog, and prints its diagnostics.
    pub fn compile(&self) -> Result<Catalog> {
        let path = self.catalog.display().to_string();
        let mut bytes = Vec::new();
        File::open(&self.catalog)
            .and_then(|file| file.take(MAX_CATALOG_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Usage(format!("cannot read {path}: {error}")))?;
        if bytes.len() > MAX_CATALOG_BYTES {
            bail!("{path} is over the limit of {} MiB", MAX_CATALOG_BYTES >> 20);
        }
        let Ok(text) = String::from_utf8(bytes) else {
            bail!("{path} is not UTF-8; save it as UTF-8")
        };
        let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        match toolcast_codegen::compile(&path, &text) {
            Ok(catalog) => {
                eprint!("{}", catalog.warnings().render(colour));
                Ok(catalog)
            }
            Err(report) => {
                eprint!("{}", report.render(colour));
                bail!("{path} has {}", crate::counted(report.errors(), "error"))
            }
        }
    }
}
