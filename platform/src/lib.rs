//! What every toolcast server shares beyond the runtime: a store, an OAuth authorization server,
//! limits, the egress guard and the command line.
//!
//! ```no_run
//! # fn catalog() -> toolcast_runtime::Catalog { unreachable!() }
//! fn main() -> std::process::ExitCode {
//!     toolcast_platform::main(toolcast_runtime::Server::builder(catalog()))
//! }
//! ```

mod access;
mod admin;
mod banner;
mod cache;
pub mod cli;
mod egress;
mod jwt;
mod oauth;
mod options;
mod policy;
mod secret;
mod serve;
mod store;
mod token;
mod web;

pub use cli::{Command, main};
pub use egress::AddressPolicy;
pub use options::ServeOptions;
pub use serve::{Listening, serve};

fn system_clock() -> toolcast_runtime::Clock {
    std::sync::Arc::new(jiff::Timestamp::now)
}
