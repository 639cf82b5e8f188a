//! Another party's server on loopback, which answers as it is told and keeps each request.

use std::{
    collections::HashMap,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{Request, Response, request::Parts},
    serve::Listener,
};
use rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer};
use tempfile::NamedTempFile;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

/// `/hang` never answers, and any other path that has not been given an answer is an empty 200.
pub struct Site {
    origin: String,
    answers: Arc<Mutex<HashMap<String, Response<Bytes>>>>,
    requests: Arc<Mutex<Vec<Request<Bytes>>>>,
}

impl Site {
    pub async fn http() -> Self {
        Self::at("127.0.0.1").await
    }

    pub async fn at(address: &str) -> Self {
        Self::start("http", TcpListener::bind((address, 0)).await.unwrap())
    }

    /// A site, and a file with its certificate.
    pub async fn https() -> (Self, NamedTempFile) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let certificate = NamedTempFile::new().unwrap();
        std::fs::write(&certificate, identity.cert.pem()).unwrap();
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .and_then(|it| {
                it.with_no_client_auth().with_single_cert(vec![identity.cert.into()], key)
            });
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        (Self::start("https", Tls(socket, Arc::new(config.unwrap()).into())), certificate)
    }

    fn start(scheme: &str, listener: impl Listener<Addr = SocketAddr>) -> Self {
        let origin = format!("{scheme}://{}", listener.local_addr().unwrap());
        let site = Self { origin, answers: Arc::default(), requests: Arc::default() };
        let (answers, requests) = (site.answers.clone(), site.requests.clone());
        let answer = async move |head: Parts, body: Bytes| {
            let hangs = head.uri.path() == "/hang";
            let known = answers.lock().unwrap().get(head.uri.path()).cloned();
            requests.lock().unwrap().push(Request::from_parts(head, body));
            if hangs {
                std::future::pending::<()>().await;
            }
            known.unwrap_or_default().map(Body::from)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Serves a page, and gives its URL.
    pub fn page(&self, path: &str, html: &str) -> String {
        self.answer(path, 200, ("content-type", "text/html; charset=utf-8"), html.into())
    }

    pub fn answer(&self, path: &str, status: u16, header: (&str, &str), body: Vec<u8>) -> String {
        let response = Response::builder().status(status).header(header.0, header.1);
        self.answers.lock().unwrap().insert(path.into(), response.body(body.into()).unwrap());
        self.url(path)
    }

    /// The requests so far whose path starts with `prefix`.
    pub fn received(&self, prefix: &str) -> Vec<Request<Bytes>> {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .filter(|request| request.uri().path().starts_with(prefix))
            .cloned()
            .collect()
    }

    /// The request with this index among those, once it has come.
    pub async fn request(&self, prefix: &str, index: usize) -> Request<Bytes> {
        crate::harness::eventually(async || self.received(prefix).into_iter().nth(index)).await
    }
}

struct Tls(TcpListener, TlsAcceptor);

impl Listener for Tls {
    type Addr = SocketAddr;
    type Io = TlsStream<TcpStream>;

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (plain, peer) = Listener::accept(&mut self.0).await;
            if let Ok(secure) = self.1.accept(plain).await {
                return (secure, peer);
            }
        }
    }
}
