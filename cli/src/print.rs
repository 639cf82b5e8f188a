//! Writing to the terminal. A reader such as `head` may close its pipe early, which is no failure:
//! the exit status still tells how the command ended.

use std::{
    fmt::Display,
    io::{IsTerminal, Write, stderr, stdout},
};

use clap::ValueEnum;
use serde_json::Value;
use toolcast_codegen::Report;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object on standard output
    Json,
}

/// Prints a command's result.
pub fn line(text: impl Display) {
    _ = writeln!(stdout(), "{text}");
}

pub fn json(value: &Value) {
    line(format_args!("{value:#}"));
}

/// Prints to standard error, which stays free while standard output carries the protocol.
pub fn aside(text: impl Display) {
    _ = writeln!(stderr(), "{text}");
}

pub fn report(report: &Report) {
    let colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    _ = stderr().write_all(report.render(colour).as_bytes());
}

/// "1 tool", "2 tools".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
