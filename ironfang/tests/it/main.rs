//! Tests of the `ironfang` binary, through its command line and the official Rust MCP client.

mod connection;
mod explanations;
mod finance;
mod harness;
mod revisions;
mod rule_files;
