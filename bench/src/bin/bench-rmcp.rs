//! The peer: the same tools on rmcp, with every saving that its interface allows.

use std::{borrow::Cow, convert::Infallible, path::PathBuf, sync::Arc};

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use clap::Parser;
use http_body_util::{BodyExt, Empty};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioIo},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value};
use uuid::Uuid;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    /// A JSON list of tool definitions
    tools: PathBuf,
    /// The upstream's base URL
    upstream: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    // What is leaked is shared between requests with no copy and no reference count.
    let shop = Shop(Box::leak(Box::new(State::new(Options::parse())?)));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = &*Box::leak(Box::new(StreamableHttpService::new(move || Ok(shop), sessions, config)));
    // Straight on hyper, as toolcast's endpoint is: no router, and no clone of the service.
    let service =
        service_fn(move |request| async move { Ok::<_, Infallible>(mcp.handle(request).await) });
    let listener = toolcast_bench::listen().await?;
    loop {
        let (socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

#[derive(Clone, Copy)]
struct Shop(&'static State);

impl ServerHandler for Shop {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let outcome = self.0.call(&request.name, arguments).await;
        outcome.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

struct State {
    tools: Vec<Tool>,
    client: Client<HttpConnector, Empty<Bytes>>,
    upstream: String,
}

#[derive(Deserialize)]
struct QuoteInput {
    sku: String,
    quantity: u32,
    unit_pence: u32,
}

#[derive(Serialize)]
struct QuoteOutput {
    sku: String,
    total_pence: u64,
}

#[derive(Deserialize)]
struct OrderInput {
    order_id: Uuid,
}

#[derive(Deserialize, Serialize)]
struct Echo {
    text: String,
}

impl State {
    fn new(options: Options) -> Result<Self> {
        let mut tools: Vec<Tool> = serde_json::from_slice(&std::fs::read(options.tools)?)?;
        // As in tools from rmcp's macros, cloning the list copies no name or description.
        let borrowed = |text: &str| Cow::Borrowed(&*text.to_owned().leak());
        for tool in &mut tools {
            tool.name = borrowed(&tool.name);
            tool.description = tool.description.as_deref().map(borrowed);
        }
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new()).build(tcp);
        Ok(Self { tools, client, upstream: options.upstream })
    }

    async fn call(&self, name: &str, arguments: Value) -> Result<CallToolResult> {
        match name {
            "shop.quote" => {
                let QuoteInput { sku, quantity, unit_pence } = from_value(arguments)?;
                typed(QuoteOutput { sku, total_pence: u64::from(quantity) * u64::from(unit_pence) })
            }
            "shop.order" => self.order(from_value(arguments)?).await,
            "shop.echo" => typed(from_value::<Echo>(arguments)?),
            _ => bail!("{name} is listed only"),
        }
    }

    async fn order(&self, input: OrderInput) -> Result<CallToolResult> {
        let url = format!("{}/orders/{}", self.upstream, input.order_id);
        let response = self.client.get(url.try_into()?).await?;
        ensure!(response.status().is_success(), "the upstream answered {}", response.status());
        let text = String::from_utf8(response.into_body().collect().await?.to_bytes().into())?;
        Ok(result(serde_json::from_str(&text)?, text))
    }
}

/// Quicker than `CallToolResult::structured`, which writes its text through `Display`.
fn typed(output: impl Serialize) -> Result<CallToolResult> {
    Ok(result(serde_json::to_value(&output)?, serde_json::to_string(&output)?))
}

fn result(structured: Value, text: String) -> CallToolResult {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(structured);
    result
}
