//! What every toolcast server shares beyond the runtime: a store, an OAuth authorization server,
//! limits, usage, jobs, files, the egress guard and the command line.
//!
//! ```no_run
//! # fn catalog() -> toolcast_runtime::Catalog { unreachable!() }
//! fn main() -> std::process::ExitCode {
//!     let server = toolcast_runtime::Server::builder(catalog());
//!     toolcast_platform::main(server, toolcast_platform::commit!())
//! }
//! ```

mod access;
pub mod admin;
mod banner;
#[cfg(feature = "files")]
mod blobs;
mod cache;
pub mod cli;
mod egress;
pub mod jobs;
mod jwt;
mod monitor;
mod oauth;
mod open_files;
mod options;
pub mod outage;
mod platform;
mod policy;
mod reload;
mod repeats;
mod secret;
mod serve;
mod settings;
mod setup;
mod shutdown;
mod store;
mod token;
pub mod usage;
mod web;

#[cfg(feature = "files")]
pub use blobs::{BlobOptions, Blobs};
pub use cli::{Command, main};
pub use egress::{AddressPolicy, Egress};
pub use options::ServeOptions;
pub use platform::Platform;
pub use reload::Reloader;
pub use serve::{Listening, serve, serve_with};
pub use setup::Setup;
pub use shutdown::Shutdown;
pub use store::{Part, Store, StoreOptions, Transaction, Vault};
pub use token::{TokenOptions, token};
pub use toolcast_commit::commit;

/// The clock of a real server or command.
pub fn system_clock() -> toolcast_runtime::Clock {
    std::sync::Arc::new(jiff::Timestamp::now)
}
