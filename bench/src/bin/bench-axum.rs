//! Bare axum with one fixed reply: both the floor and the upstream.

use std::path::PathBuf;

use axum::{Router, http::header::CONTENT_TYPE, routing::any, serve::ListenerExt};
use bytes::Bytes;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// The one path that answers
    path: String,
    /// The file of JSON to answer with
    reply: PathBuf,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let reply = Bytes::from(std::fs::read(options.reply)?);
    let answer = |_request: Bytes| async { ([(CONTENT_TYPE, "application/json")], reply) };
    let listener = toolcast_bench::listen().await?.tap_io(|socket| _ = socket.set_nodelay(true));
    Ok(axum::serve(listener, Router::new().route(&options.path, any(answer))).await?)
}
