//! The `toolcast` binary, run as a user runs it.

mod build;
mod check;
mod diff;
mod import;
mod init;
#[cfg(unix)]
mod limits;
mod monitoring;
mod new_tool;
mod project;
mod serve;
mod server;
mod settings;
mod shell;
mod tutorial;
mod watch;
