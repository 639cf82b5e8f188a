//! What the gateway and a connector say to each other: one JSON object in each WebSocket message.

use std::{io, time::Duration};

use futures_util::{SinkExt, StreamExt};
use ironfang_generated::types::ConnectorClient;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        protocol::{Role, WebSocketConfig},
    },
};
use toolcast_runtime::Uuid;

use crate::rig::payload::Payload;

pub const HEARTBEAT: Duration = Duration::from_secs(10);
/// How long a target has to answer.
pub const FORWARD_TIMEOUT: Duration = Duration::from_secs(30);
/// A peer that says nothing for this long is gone. A connector is silent while it forwards.
pub const SILENCE: Duration = Duration::from_secs(45);

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromConnector {
    Hello { token: String, routes: Vec<String>, client: ConnectorClient },
    Answer { delivery_id: Uuid, outcome: Outcome },
    Pong,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromGateway {
    /// `session` is the token to come back with.
    Welcome {
        session: String,
        routes: Vec<String>,
    },
    Refused {
        message: String,
    },
    Deliver {
        delivery_id: Uuid,
        route: String,
        request: Payload,
    },
    Ping,
    RunEnded,
}

/// The target's status, or why there is none.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Option<u16>,
    pub error: Option<String>,
    pub duration_ms: u64,
}

pub struct Socket<S>(WebSocketStream<S>);

impl<S: AsyncRead + AsyncWrite + Unpin> Socket<S> {
    /// Wraps a stream on which the handshake is done.
    pub async fn new(stream: S, role: Role) -> Self {
        let most = Some(if role == Role::Server { 16 << 10 } else { 8 << 20 });
        let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        Self(WebSocketStream::from_raw_socket(stream, role, Some(config)).await)
    }

    pub async fn send(&mut self, frame: impl Serialize) -> io::Result<()> {
        let message = Message::text(serde_json::to_string(&frame)?);
        timeout(SILENCE, self.0.send(message)).await?.map_err(io::Error::other)
    }

    /// Nothing is lost if this is cancelled.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            let message =
                timeout(SILENCE, self.0.next()).await?.ok_or(io::ErrorKind::UnexpectedEof)?;
            if let Message::Text(text) = message.map_err(io::Error::other)? {
                return Ok(serde_json::from_str(&text)?);
            }
        }
    }
}
