//! Tests of the `ironfang` binary, through its command line and the official Rust MCP client.

#[cfg(unix)]
mod archives;
mod audit;
mod catalog;
mod connection;
mod database;
mod explanations;
mod files;
mod finance;
mod harness;
mod outages;
mod render;
mod revisions;
mod rig;
mod rule_files;
mod scale;
mod settings;
mod site;
