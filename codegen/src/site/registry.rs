//! `server.json`: the server's listing in the MCP registry.

use serde::Serialize;
use toolcast_manifest::ServerInfo;

use super::{placeholder, url};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const MAX_TITLE: usize = 100;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing<'m> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    name: &'m str,
    /// The registry refuses a long title, but needs none.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'m str>,
    description: &'m str,
    version: &'m str,
    website_url: String,
    remotes: [Remote; 1],
}

#[derive(Serialize)]
struct Remote {
    r#type: &'static str,
    url: String,
}

impl<'m> Listing<'m> {
    pub fn of(server: &'m ServerInfo) -> Self {
        let title_fits = (1..=MAX_TITLE).contains(&server.title.chars().count());
        Self {
            schema: SCHEMA,
            name: &server.registry_name,
            title: title_fits.then_some(&server.title),
            description: &server.description,
            version: &server.version,
            website_url: server.website.clone().unwrap_or_else(|| url("docs/mcp.html")),
            remotes: [Remote { r#type: "streamable-http", url: placeholder().endpoint() }],
        }
    }
}
