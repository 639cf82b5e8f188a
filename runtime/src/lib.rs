//! Serves a compiled toolcast catalog as an MCP server, over HTTP or stdio.
//!
//! The runtime stores nothing, so any replica answers any request. A deployment plugs in through
//! two seams: an [`Authenticator`] says who is calling, and a [`Gate`] admits and records calls.
//!
//! ```
//! # use toolcast_runtime::{Catalog, Server};
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let source = "{ catalog: 1, server: { name: shop }, products: {} }";
//! # let compiled = toolcast_codegen::compile("catalog.yaml", source)?;
//! # let catalog = Catalog::new(compiled.manifest().clone(), compiled.documents());
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let url = format!("http://{}", listener.local_addr()?).parse()?;
//! let server = Server::builder(catalog).public_url(url).without_authentication().build()?;
//! # let stop = async {};
//! server.serve(listener, axum::Router::new(), stop).await;
//! # Ok(()) }
//! ```

mod access;
mod arguments;
mod call;
mod content;
mod documents;
mod error;
mod json;
mod loaded;
mod product;
mod protocol;
mod question;
mod route;
mod seal;
mod search;
mod server;
mod trace;
mod transport;
mod upstream;

pub use access::{
    Authenticator, Caller, Denial, Entry, Gate, Organisation, Outcome, Record, Repeat,
};
pub use call::Call;
pub use content::{Block, Content, Message, Messages, Payload, Role};
pub use documents::Documents;
pub use error::{Error, Result};
pub use futures_util::future::BoxFuture;
pub use jiff::{Timestamp, civil::Date};
pub use product::{Completion, NoInput, Product, Routes, present};
pub use question::{Answer, Question, Root, Roots, Sampled};
pub use serde_json::Value;
pub use server::{Builder, Catalog, Clock, MAX_CONNECTIONS, Server, SetupError};
pub use toolcast_manifest::{self as manifest, Document, Duration, PublicUrl};
pub use trace::{Arrival, Trace, TraceContext};
pub use transport::Impatient;
pub use url::Url;
pub use uuid::Uuid;
