//! What is asked, and what the right answer is.

use std::net::SocketAddr;

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::data;

/// One kind of request.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Case {
    /// tools/list
    List,
    /// A small typed call
    Small,
    /// An HTTP binding with a 1 KB reply
    Binding,
    /// 256 KB in and out
    Large,
}

/// A revision of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Revision {
    /// Each request carries `_meta`, and repeats its method and name in headers
    #[value(name = "2026-07-28")]
    Latest,
    /// The last revision with a handshake, which a stateless server does not require
    #[value(name = "2025-11-25")]
    Previous,
}

impl Revision {
    /// Its name on the wire.
    pub fn date(self) -> &'static str {
        match self {
            Self::Latest => "2026-07-28",
            Self::Previous => "2025-11-25",
        }
    }
}

struct ToolCall {
    name: &'static str,
    arguments: Value,
    output: Value,
}

impl Case {
    /// Its name in the table.
    pub fn title(self) -> &'static str {
        match self {
            Self::List => "tools/list, 50 tools",
            Self::Small => "Small typed call",
            Self::Binding => "HTTP binding, 1 KB reply",
            Self::Large => "256 KB in and out",
        }
    }

    fn call(self) -> Option<ToolCall> {
        let (name, arguments, output) = match self {
            Self::List => return None,
            Self::Small => (
                "shop.quote",
                json!({ "sku": "BOLT-M8-ZINC", "quantity": 12, "unit_pence": 350 }),
                json!({ "sku": "BOLT-M8-ZINC", "total_pence": 4200 }),
            ),
            Self::Binding => ("shop.order", json!({ "order_id": data::ORDER_ID }), data::order()),
            Self::Large => {
                let text = json!({ "text": data::text() });
                ("shop.echo", text.clone(), text)
            }
        };
        Some(ToolCall { name, arguments, output })
    }

    /// The whole HTTP request.
    pub fn request(self, revision: Revision, host: SocketAddr, token: Option<&str>) -> Vec<u8> {
        let (method, mut params) = self.call().map_or(("tools/list", json!({})), |call| {
            ("tools/call", json!({ "name": call.name, "arguments": call.arguments }))
        });
        let mut head = vec![
            "POST /mcp HTTP/1.1".to_owned(),
            format!("Host: {host}"),
            "Content-Type: application/json".into(),
            "Accept: application/json, text/event-stream".into(),
            format!("MCP-Protocol-Version: {}", revision.date()),
        ];
        head.extend(token.map(|token| format!("Authorization: Bearer {token}")));
        if revision == Revision::Latest {
            head.push(format!("Mcp-Method: {method}"));
            head.extend(params["name"].as_str().map(|name| format!("Mcp-Name: {name}")));
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": revision.date(),
                "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1.0.0" },
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        format!("{}\r\nContent-Length: {}\r\n\r\n{body}", head.join("\r\n"), body.len()).into()
    }

    /// The members that the result must have, from a server whose definitions are `tools`.
    pub fn result(self, tools: &Value) -> Value {
        match self.call() {
            None => json!({ "tools": tools }),
            Some(ToolCall { output, .. }) => json!({
                "content": [{ "type": "text", "text": output.to_string() }],
                "structuredContent": output,
            }),
        }
    }
}
