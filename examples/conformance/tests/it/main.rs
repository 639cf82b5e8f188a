//! The example's binary, as the official Rust client sees it.

mod every_revision;
mod interaction;
mod session;
