//! Findings as data.

use serde::Serialize;

/// An error or a warning, for a program to read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Whether it stops a build.
    pub severity: Severity,
    /// The rule that was broken.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The file, as it was named to the compiler.
    pub file: String,
    /// The line, from 1, unless it is about the whole file.
    pub line: Option<usize>,
    /// The column, in characters from 1.
    pub column: Option<usize>,
}

/// How grave a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The catalog cannot be used.
    Error,
    /// It can, but is likely to cause trouble.
    Warning,
}

impl Finding {
    /// An error about a whole file.
    pub fn about_file(file: &str, message: String) -> Self {
        let (severity, file) = (Severity::Error, file.into());
        Self { severity, message, help: None, file, line: None, column: None }
    }
}
