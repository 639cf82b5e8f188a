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
use tokio::net::TcpListener;
use tower_service::Service;
use uuid::Uuid;

use super::endpoint;
use crate::Server;

/// How long a connection may be idle, or take to send a request's headers.
const HEADER_TIMEOUT: Duration = Duration::from_secs(60);
/// How long calls under way have to finish when the server stops.
const DRAIN: Duration = Duration::from_secs(30);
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
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        let (connections, mut stop) = (GracefulShutdown::new(), pin!(stop));
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = &mut stop => break,
            };
            let Ok((socket, peer)) =
                accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
            else {
                tokio::time::sleep(ACCEPT_BACKOFF).await;
                continue;
            };
            _ = socket.set_nodelay(true);
            // One count for each connection, so that its requests do not contend with others' for it.
            let shared = Arc::new((self.clone(), routes.clone(), peer));
            let service = service_fn(move |request| answer(shared.clone(), request));
            tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(socket), service)));
        }
        drop(listener);
        self.close();
        let drained = async {
            connections.shutdown().await;
            // Calls whose clients have gone.
            self.0.changes.closed().await;
        };
        _ = tokio::time::timeout(DRAIN, drained).await;
    }
}

async fn answer(
    shared: Arc<(Server, Router, SocketAddr)>,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    let (server, routes, peer) = &*shared;
    let (loaded, request_id) = (server.0.loaded.load_full(), Uuid::now_v7());
    // The endpoint is matched here, because a router would be a fifth of a small call's cost.
    let mut response = if matches!(request.uri().path(), "/mcp" | "/mcp/") {
        let response = endpoint::answer(server, &loaded, request_id, request).await;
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
