//! Reading and compiling a catalog file.

use std::{
    fs::File,
    io::{IsTerminal, Read, Write},
    path::PathBuf,
};

use anyhow::{Result, anyhow, bail};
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
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
            anyhow!("line {line} of {path} is not UTF-8; save the file as UTF-8")
        })?;
        let beside = |name: &str| {
            let file = File::open(self.catalog.with_file_name("").join(name))?;
            std::io::read_to_string(file.take(MAX_CATALOG_BYTES as u64 + 1))
        };
        let outcome = toolcast_codegen::compile_with(&path, text, &beside);
        let report = outcome.as_ref().map_or_else(|errors| errors, Catalog::warnings);
        let mut stderr = std::io::stderr();
        let colour = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
        // A pipe such as `| head` may close early, and the exit status still tells.
        _ = stderr.write_all(report.render(colour).as_bytes());
        outcome.map_err(|report| anyhow!("{path} has {}", crate::counted(report.errors(), "error")))
    }
}
