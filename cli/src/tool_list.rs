//! The size of a catalog's tool list, measured on a server's own answer.

use std::{cmp::Reverse, fmt};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};
use toolcast_runtime::{Catalog, PublicUrl, Server, manifest::Credential};

use crate::print::counted;

/// The revision whose list is measured. Others differ by a few bytes a tool.
const REVISION: &str = "2025-11-25";
const LARGEST: usize = 5;

#[derive(Serialize)]
pub struct ToolList {
    listed: usize,
    /// The length of the JSON array.
    bytes: usize,
    largest: Vec<Size>,
}

#[derive(Serialize, Deserialize)]
struct Size {
    name: String,
    #[serde(default)]
    bytes: usize,
}

#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    result: Page<'a>,
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(borrow)]
    tools: &'a RawValue,
}

impl ToolList {
    pub async fn of(catalog: &toolcast_codegen::Catalog) -> Result<Self> {
        let replies = ask(catalog).await?;
        let reply = replies.lines().find_map(|line| serde_json::from_str::<Reply>(line).ok());
        let array = reply.context("the server did not list its tools")?.result.tools.get();
        let tools: Vec<&RawValue> = serde_json::from_str(array)?;
        let size = |tool: &&RawValue| {
            Ok(Size { bytes: tool.get().len(), ..serde_json::from_str(tool.get())? })
        };
        let mut largest = tools.iter().map(size).collect::<Result<Vec<_>>>()?;
        largest.sort_by_key(|size| Reverse(size.bytes));
        largest.truncate(LARGEST);
        Ok(Self { listed: tools.len(), bytes: array.len(), largest })
    }
}

/// Asks a server in memory for the whole list. No tool is called, so it needs no real upstream.
async fn ask(catalog: &toolcast_codegen::Catalog) -> Result<String> {
    let mut manifest = catalog.manifest().clone();
    manifest.server.page_size = u32::MAX as usize;
    for upstream in manifest.products.iter_mut().filter_map(|it| it.upstream.as_mut()) {
        upstream.credential = Credential::None;
    }
    let builder = Server::builder(Catalog::new(manifest, Vec::new()));
    let server = builder.upstream_url(&PublicUrl::default()).without_authentication().build()?;
    let client = json!({ "name": "toolcast", "version": env!("CARGO_PKG_VERSION") });
    let hello = json!({ "protocolVersion": REVISION, "capabilities": {}, "clientInfo": client });
    let requests = [("initialize", hello), ("tools/list", json!({}))].map(|(method, params)| {
        json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }).to_string()
    });
    let mut replies = Vec::new();
    server.serve_stdio((requests.join("\n") + "\n").as_bytes(), &mut replies).await?;
    Ok(String::from_utf8(replies)?)
}

/// Each fact on a new line.
impl fmt::Display for ToolList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.listed == 0 {
            return Ok(());
        }
        let (size, tools) = (readable(self.bytes), counted(self.listed, "tool"));
        write!(f, "\nThe tool list is {size}, for {tools}. The largest:")?;
        self.largest
            .iter()
            .try_for_each(|it| write!(f, "\n{:>10}  {}", readable(it.bytes), it.name))
    }
}

fn readable(bytes: usize) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
