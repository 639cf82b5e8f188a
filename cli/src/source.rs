//! Reading and compiling a catalog file.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use toolcast_codegen::{Catalog, MAX_CATALOG_BYTES, Report};
use toolcast_platform::cli::Usage;

use crate::print;

/// Opens each file that a compile reads.
pub type Open<'a> = &'a dyn Fn(&Path) -> std::io::Result<File>;

#[derive(Args, Clone)]
pub struct Source {
    /// The catalog file
    #[arg(default_value = "catalog.yaml")]
    pub catalog: PathBuf,
}

impl Source {
    /// Compiles the catalog, and prints its diagnostics.
    pub fn compile(&self) -> Result<Catalog> {
        self.compile_through(&|path| File::open(path))
    }

    /// The same, for a caller that must know which files are read.
    pub fn compile_through(&self, open: Open) -> Result<Catalog> {
        let outcome = self.read(open)?;
        print::report(outcome.as_ref().map_or_else(|errors| errors, Catalog::warnings));
        outcome.map_err(|report| self.failure(&report))
    }

    /// Compiles the catalog in silence. The outer error is a file that cannot be read as text.
    pub fn read(&self, open: Open) -> Result<Result<Catalog, Report>> {
        let path = self.catalog.display().to_string();
        let mut bytes = Vec::new();
        open(&self.catalog)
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
            let file = open(&self.catalog.with_file_name("").join(name))?;
            std::io::read_to_string(file.take(MAX_CATALOG_BYTES as u64 + 1))
        };
        Ok(toolcast_codegen::compile_with(&path, text, &beside))
    }

    /// The error that ends a command, once `report` has been shown.
    pub fn failure(&self, report: &Report) -> anyhow::Error {
        anyhow!("{} has {}", self.catalog.display(), print::counted(report.errors(), "error"))
    }
}
