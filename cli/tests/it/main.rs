//! The `toolcast` binary, run as a user runs it.

mod build;
mod check;
mod import;
mod new_tool;
mod project;
mod serve;
mod server;
