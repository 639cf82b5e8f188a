//! What carries messages: HTTP and stdio.

mod endpoint;
mod guard;
mod listener;
mod published;
mod stdio;

pub use published::Published;
