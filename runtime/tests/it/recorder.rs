//! An upstream on loopback that keeps each request and answers as it is told.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    body::Body,
    http::{Request, Response},
};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
};
use tokio_rustls::TlsAcceptor;

use crate::harness::{Running, catalog, listen};

pub struct Recorder {
    pub url: String,
    /// Each body is text. Its exact `Bytes` are among the request's extensions.
    pub requests: mpsc::UnboundedReceiver<Request<String>>,
    script: Script,
}

#[derive(Clone)]
struct Script {
    replies: Arc<Mutex<VecDeque<Response<Body>>>>,
    requests: mpsc::UnboundedSender<Request<String>>,
}

impl Recorder {
    pub async fn start(tls: Option<TlsAcceptor>) -> Self {
        let ((listener, address), (sender, requests)) = (listen().await, mpsc::unbounded_channel());
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        let recorder =
            Self { url, requests, script: Script { replies: Arc::default(), requests: sender } };
        let script = recorder.script.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                match &tls {
                    Some(tls) => _ = tls.accept(socket).await.map(|socket| script.serve(socket)),
                    None => script.serve(socket),
                }
            }
        });
        recorder
    }

    /// A recorder, and a server whose product has it as its upstream, under `/v1`.
    pub async fn behind(product: &str) -> (Self, Running) {
        Self::behind_upstream("", product).await
    }

    /// The same, with more `keys` in the upstream.
    pub async fn behind_upstream(keys: &str, product: &str) -> (Self, Running) {
        let recorder = Self::start(None).await;
        let catalog =
            catalog("", &format!("upstream: {{ url: '{}/v1', {keys} }}\n{product}", recorder.url));
        (recorder, Running::start(catalog, |builder| builder).await)
    }

    /// Queues a reply. With none queued, the answer is an empty 200.
    pub fn reply(&self, status: u16, headers: &[(&str, &str)], body: impl Into<Body>) {
        let head = Response::builder().status(status);
        let head = headers.iter().fold(head, |head, (name, value)| head.header(*name, *value));
        self.script.replies.lock().unwrap().push_back(head.body(body.into()).unwrap());
    }

    pub fn reply_json(&self, status: u16, body: impl ToString) {
        self.reply(status, &[("content-type", "application/json")], body.to_string());
    }

    pub fn received(&mut self) -> Vec<Request<String>> {
        std::iter::from_fn(|| self.requests.try_recv().ok()).collect()
    }

    /// The one request since the last look.
    #[track_caller]
    pub fn only(&mut self) -> Request<String> {
        let [request] = self.received().try_into().unwrap();
        request
    }

    /// The method and target of each request since the last look.
    pub fn lines(&mut self) -> Vec<String> {
        self.received()
            .iter()
            .map(|request| format!("{} {}", request.method(), request.uri()))
            .collect()
    }
}

impl Script {
    fn serve(&self, socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let script = self.clone();
        let service = service_fn(move |request| script.clone().answer(request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }

    async fn answer(self, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
        let (mut head, body) = request.into_parts();
        let bytes = body.collect().await.unwrap().to_bytes();
        let body = String::from_utf8_lossy(&bytes).into();
        head.extensions.insert(bytes);
        _ = self.requests.send(Request::from_parts(head, body));
        Ok(self.replies.lock().unwrap().pop_front().unwrap_or_default())
    }
}
