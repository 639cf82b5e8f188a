//! The runtime as a client meets it: over loopback HTTP and stdio, serving catalogs compiled here.

mod access;
mod arguments;
mod bad_input;
mod bindings;
mod bodies;
mod client;
mod credentials;
mod framing;
mod harness;
mod lifetime;
mod lists;
mod overload;
mod paging;
mod parameters;
mod prompts;
mod questions;
mod recorder;
mod repeats;
mod replies;
mod resources;
mod results;
mod revisions;
mod search;
mod stdio;
mod tasks;
mod web;
