//! Another party's server on loopback, which answers as it is told and keeps each request.

use std::{
    collections::HashMap,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Body,
    http::{Request, Response, request::Parts},
    serve::Listener,
};
use rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer};
use serde_json::Value;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};

use super::Fields;

pub struct Mock {
    pub url: String,
    answers: Arc<Mutex<HashMap<String, Response<String>>>>,
    requests: tokio::sync::Mutex<mpsc::UnboundedReceiver<Request<String>>>,
}

impl Mock {
    pub async fn http() -> Self {
        Self::start("http", TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    /// A mock, and its certificate as PEM.
    pub async fn https() -> (Self, String) {
        let made =
            rcgen::generate_simple_self_signed(["127.0.0.1".into(), "localhost".into()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let tls = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = tls.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        let listener = Tls(TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(tls).into());
        (Self::start("https", listener), made.cert.pem())
    }

    fn start(scheme: &str, listener: impl Listener<Addr = SocketAddr>) -> Self {
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::unbounded_channel();
        let mock = Self { url, answers: Arc::default(), requests: requests.into() };
        let answers = mock.answers.clone();
        let answer = async move |head: Parts, body: String| {
            let known = answers.lock().unwrap().get(head.uri.path()).cloned();
            _ = sender.send(Request::from_parts(head, body));
            known.map(|answer| answer.map(Body::from)).ok_or(axum::http::StatusCode::NOT_FOUND)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        mock
    }

    pub fn serve(&self, path: &str, json: &Value) {
        self.answer(path, 200, &[], json);
    }

    pub fn answer(&self, path: &str, status: u16, headers: Fields<'_>, json: &Value) {
        let head = Response::builder().status(status).header("content-type", "application/json");
        let head = headers.iter().fold(head, |head, (name, value)| head.header(*name, *value));
        self.answers.lock().unwrap().insert(path.into(), head.body(json.to_string()).unwrap());
    }

    /// The requests since the last look.
    pub fn received(&self) -> Vec<Request<String>> {
        let mut requests = self.requests.try_lock().unwrap();
        std::iter::from_fn(|| requests.try_recv().ok()).collect()
    }

    pub fn paths(&self) -> Vec<String> {
        self.received().iter().map(|request| request.uri().path().into()).collect()
    }

    pub async fn next_request(&self) -> Request<String> {
        self.requests.lock().await.recv().await.unwrap()
    }
}

struct Tls(TcpListener, TlsAcceptor);

impl Listener for Tls {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (socket, peer) = Listener::accept(&mut self.0).await;
            if let Ok(stream) = self.1.accept(socket).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
