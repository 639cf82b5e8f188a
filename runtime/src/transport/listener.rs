//! Accepting connections, and sending each request to the endpoint, a document or the extra routes.

use std::{convert::Infallible, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, extract::ConnectInfo, response::Response};
use hyper::{
    Request, body::Incoming, header::HeaderValue, server::conn::http1, service::service_fn,
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tower_service::Service;
use uuid::Uuid;

use super::{Impatient, endpoint};
use crate::Server;

/// How long a connection may be idle, or take to send a request's headers.
const HEADER_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// This many connections past the limit get one prompt answer, so that clients learn to wait and
/// a health check still passes. Any more are closed.
const MAX_SURPLUS: usize = 256;
const SURPLUS_HEADER_TIMEOUT: Duration = Duration::from_secs(2);
/// How long calls under way have to finish when the server stops.
const DRAIN: Duration = Duration::from_secs(30);
/// How long a stopping server waits for a new connection's first request.
const FIRST_REQUEST: Duration = Duration::from_millis(250);
/// More than a listener's queue holds.
const MAX_QUEUED: usize = 4096;
/// The pause after a failed accept, such as for want of file descriptors.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

impl Server {
    /// Serves `/mcp`, the discovery documents and `routes` until `stop`, then lets calls under way finish.
    pub async fn serve(
        &self,
        listener: TcpListener,
        routes: Router,
        stop: impl Future<Output = ()>,
    ) {
        let (mut door, mut stop) = (Door::new(self.clone(), routes), pin!(stop));
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = &mut stop => break,
            };
            match accepted {
                Ok((socket, peer)) => door.admit(socket, peer),
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
        door.admit_queued(listener);
        self.close();
        let drained = async {
            // Shutting down closes a connection whose first request has not been read yet.
            tokio::time::sleep_until(door.quiet_at).await;
            door.connections.shutdown().await;
            // Calls whose clients have gone.
            self.0.changes.closed().await;
        };
        _ = tokio::time::timeout(DRAIN, drained).await;
    }
}

/// Nothing here is generic, so the path of a call is compiled once, and not in each server's crate.
struct Door {
    server: Server,
    routes: Router,
    places: Arc<Semaphore>,
    connections: GracefulShutdown,
    /// When the newest connection has had time to send its first request.
    quiet_at: Instant,
}

struct Connection {
    server: Server,
    routes: Router,
    peer: SocketAddr,
    is_surplus: bool,
    _place: OwnedSemaphorePermit,
}

impl Door {
    fn new(server: Server, routes: Router) -> Self {
        let limit = server.0.settings.max_connections.saturating_add(MAX_SURPLUS);
        let places = Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS)));
        Self {
            server,
            routes,
            places,
            connections: GracefulShutdown::new(),
            quiet_at: Instant::now(),
        }
    }

    fn admit(&mut self, socket: TcpStream, peer: SocketAddr) {
        let Ok(_place) = self.places.clone().try_acquire_owned() else { return };
        let is_surplus = self.places.available_permits() < MAX_SURPLUS;
        self.quiet_at = Instant::now() + FIRST_REQUEST;
        _ = socket.set_nodelay(true);
        // One count for each connection, so that its requests do not contend with others' for it.
        let (server, routes) = (self.server.clone(), self.routes.clone());
        let connection = Arc::new(Connection { server, routes, peer, is_surplus, _place });
        let service = service_fn(move |request| answer(connection.clone(), request));
        let serving = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(if is_surplus { SURPLUS_HEADER_TIMEOUT } else { HEADER_TIMEOUT })
            .max_header_size(MAX_HEADER_BYTES)
            .keep_alive(!is_surplus)
            .serve_connection(TokioIo::new(Impatient::new(socket)), service);
        tokio::spawn(self.connections.watch(serving));
    }

    /// Closes the listener, which would reset the connections that wait in its queue.
    fn admit_queued(&mut self, listener: TcpListener) {
        let Ok(listener) = listener.into_std() else { return };
        for (socket, peer) in std::iter::from_fn(|| listener.accept().ok()).take(MAX_QUEUED) {
            if let Ok(socket) =
                socket.set_nonblocking(true).and_then(|()| TcpStream::from_std(socket))
            {
                self.admit(socket, peer);
            }
        }
    }
}

async fn answer(
    connection: Arc<Connection>,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    let Connection { server, routes, peer, is_surplus, .. } = &*connection;
    let (loaded, request_id) = (server.0.loaded.load_full(), Uuid::now_v7());
    // The endpoint is matched here, because a router would be a fifth of a small call's cost.
    let mut response = if matches!(request.uri().path(), "/mcp" | "/mcp/") {
        let response = match is_surplus {
            true => endpoint::shed(request),
            false => endpoint::answer(server, &loaded, request_id, request).await,
        };
        server.note_refusal(response.status());
        response
    } else if let Some(document) = loaded.published.answer(&request) {
        document
    } else {
        request.extensions_mut().insert(ConnectInfo(*peer));
        Box::pin(routes.clone().call(request)).await?
    };
    if let Ok(id) =
        HeaderValue::from_str(request_id.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    {
        response.headers_mut().insert(&loaded.published.request_id_header, id);
    }
    Ok(response)
}
