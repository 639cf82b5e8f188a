//! The benchmark's parts: what is asked, of which servers, under what load, and how it is reported.

pub mod case;
pub mod client;
mod data;
pub mod editing;
pub mod lab;
pub mod load;
pub mod machine;
mod process;
pub mod startup;
pub mod table;

pub use process::listen;
