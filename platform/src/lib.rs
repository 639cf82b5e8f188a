//! What every toolcast server shares beyond the runtime: keys, tokens and the command line.
//!
//! ```no_run
//! # fn catalog() -> toolcast_runtime::Catalog { unreachable!() }
//! fn main() -> std::process::ExitCode {
//!     toolcast_platform::main(toolcast_runtime::Server::builder(catalog()))
//! }
//! ```

mod banner;
mod call_log;
pub mod cli;
mod data_folder;
mod serve;
mod token;
mod tokens;

pub use cli::main;
pub use serve::{ServeOptions, serve};
pub use token::{TokenOptions, token};
