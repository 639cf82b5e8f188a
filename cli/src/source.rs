//! Reading and compiling a catalog file.

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use clap::Args;
use toolcast_codegen::{Catalog, MAX_CATALOG_BYTES, Report, Served};
use toolcast_platform::cli::Usage;

use crate::print;

/// Opens each file that a compile reads.
pub type Open<'a> = &'a dyn Fn(&Path) -> io::Result<File>;
type Compile<T> = fn(&str, &str, &dyn Fn(&str) -> io::Result<String>) -> T;

#[derive(Args, Clone)]
pub struct Source {
    /// The catalog file
    #[arg(default_value = "catalog.yaml")]
    pub catalog: PathBuf,
}

impl Source {
    /// Compiles the catalog, and prints its diagnostics.
    pub fn compile(&self) -> Result<Catalog> {
        self.reported(self.read()?, Catalog::warnings)
    }

    /// The same for a server, which may need to know which files are read.
    pub fn compile_to_serve(&self, open: Open) -> Result<Served> {
        self.reported(self.feed(open, toolcast_codegen::compile_to_serve)?, Served::warnings)
    }

    /// Compiles the catalog in silence. The outer error is a file that cannot be read as text.
    pub fn read(&self) -> Result<Result<Catalog, Report>> {
        self.feed(&|path| File::open(path), toolcast_codegen::compile_with)
    }

    fn reported<T>(&self, outcome: Result<T, Report>, warnings: fn(&T) -> &Report) -> Result<T> {
        print::report(outcome.as_ref().map_or_else(|errors| errors, warnings));
        outcome.map_err(|report| self.failure(&report))
    }

    fn feed<T>(&self, open: Open, compile: Compile<T>) -> Result<T> {
        let path = self.catalog.display().to_string();
        let text = read_text(open(&self.catalog), MAX_CATALOG_BYTES).map_err(|error| {
            let message = format!("cannot read {path}: {error}");
            match error.kind() {
                ErrorKind::FileTooLarge | ErrorKind::InvalidData => anyhow!(message),
                _ => Usage(message).into(),
            }
        })?;
        let beside = |name: &str| {
            read_text(open(&self.catalog.with_file_name("").join(name)), MAX_CATALOG_BYTES)
        };
        Ok(compile(&path, &text, &beside))
    }

    /// The error that ends a command, once `report` has been shown.
    pub fn failure(&self, report: &Report) -> anyhow::Error {
        anyhow!("{} has {}", self.catalog.display(), print::counted(report.errors(), "error"))
    }
}

/// A file's text. No more than `most` bytes are held, even of one that never ends.
pub fn read_text(file: io::Result<File>, most: usize) -> io::Result<String> {
    let file = file?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most as u64) as usize + 1);
    file.take(most as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > most {
        let message = format!("it is over the limit of {} MiB", most >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        let message = format!("line {line} is not UTF-8; save the file as UTF-8");
        io::Error::new(ErrorKind::InvalidData, message)
    })
}
