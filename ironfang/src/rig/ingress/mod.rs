//! What the application under test sends, from the socket to the timeline.

mod admission;
pub mod http;
mod lines;
mod links;
mod mail;
mod reply;
mod requests;
pub mod smtp;

pub(super) use lines::Lines;
pub use reply::Reply;

pub const MAX_HEAD_BYTES: usize = 32 << 10;
pub const MAX_BODY_BYTES: usize = 1 << 20;
