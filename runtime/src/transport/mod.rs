//! What carries messages: HTTP and stdio.

mod body;
mod endpoint;
mod guard;
mod impatient;
mod listener;
mod published;
mod stdio;

pub use body::{Room, Share};
pub use impatient::Impatient;
pub use published::Published;
