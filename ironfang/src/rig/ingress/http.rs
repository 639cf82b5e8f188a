//! A connection to the listener for callbacks, mocks and connectors.

use std::{io, sync::OnceLock, time::Duration};

use axum::http::{Method, Request, Response};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{
    body::{Bytes, Incoming},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use ironfang_generated::types::ResourceType;
use tokio::{net::TcpStream, time::timeout};
use toolcast_runtime::Impatient;

use super::{MAX_BODY_BYTES, MAX_HEAD_BYTES, Reply};
use crate::rig::{
    Rig,
    connector::gateway,
    not_found,
    payload::{Payload, header_text},
};

const PATIENCE: Duration = Duration::from_secs(30);
pub(in crate::rig) const BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";

/// What is done with the socket once hyper has been made to let go of it.
enum Takeover {
    Reply { reply: Reply, is_head: bool },
    Gateway { key: Vec<u8> },
}

pub(in crate::rig) async fn converse(rig: Rig, mut stream: TcpStream) -> io::Result<()> {
    let takeover = OnceLock::new();
    let service = service_fn(|request| respond(&rig, request, &takeover));
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD_BYTES);
    // A sender that does not wait for the reply has still sent its request.
    let socket = TokioIo::new(Impatient::new(&mut stream));
    _ = builder.half_close(true).serve_connection(socket, service).await;
    match takeover.into_inner() {
        Some(Takeover::Reply { reply, is_head }) => {
            timeout(2 * PATIENCE, reply.write(stream, is_head)).await?
        }
        Some(Takeover::Gateway { key }) => gateway::accept(&rig, stream, &key).await,
        None => Ok(()),
    }
}

/// On an error hyper writes nothing more, and leaves the socket open.
async fn respond(
    rig: &Rig,
    request: Request<Incoming>,
    takeover: &OnceLock<Takeover>,
) -> io::Result<Response<Full<Bytes>>> {
    let is_head = request.method() == Method::HEAD;
    let key = request
        .headers()
        .get("sec-websocket-key")
        .filter(|_| request.uri().path() == gateway::PATH);
    let next = match key.map(|key| key.as_bytes().to_vec()) {
        Some(key) => Takeover::Gateway { key },
        None => {
            let reply = reply(rig, request).await.unwrap_or_else(Reply::refusal);
            if !reply.delay.is_zero() {
                tokio::time::sleep(reply.delay).await;
            }
            if !reply.needs_socket() {
                return reply.into_response();
            }
            Takeover::Reply { reply, is_head }
        }
    };
    _ = takeover.set(next);
    Err(io::ErrorKind::Interrupted.into())
}

async fn reply(rig: &Rig, request: Request<Incoming>) -> toolcast_runtime::Result<Reply> {
    let (head, body) = request.into_parts();
    let (r#type, rest) = match head.uri.path().split_at_checked("/hooks/".len()) {
        Some(("/hooks/", rest)) => (ResourceType::Callback, rest),
        Some(("/mocks/", rest)) => (ResourceType::MockHttp, rest),
        _ => return Err(not_found("address")),
    };
    let (address, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let resource = rig.addressed(r#type, address).await?;
    let body = match timeout(PATIENCE, read(body)).await {
        Ok(Ok(body)) => body,
        Ok(Err(refusal)) => return Ok(*refusal),
        Err(_) => return Ok(Reply::error(408, "timeout", "The body took too long to arrive.")),
    };
    let headers =
        head.headers.iter().map(|(name, it)| (name.to_string(), header_text(it.as_bytes())));
    let request = Payload {
        method: head.method.to_string(),
        path: path.into(),
        query: head.uri.query().unwrap_or_default().into(),
        headers: headers.collect(),
        body,
    };
    rig.take_request(resource, request).await
}

async fn read(body: Incoming) -> Result<Vec<u8>, Box<Reply>> {
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await;
    body.map(|body| body.to_bytes().into()).map_err(|error| {
        Box::new(match error.is::<LengthLimitError>() {
            true => Reply::error(413, "body_too_large", "A body may be 1 MiB at most."),
            false => Reply::error(400, "bad_request", "The body did not arrive whole."),
        })
    })
}
