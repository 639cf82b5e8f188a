//! A website on loopback, whose pages a test can change.

use std::{
    collections::HashMap,
    io::Write,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::Request,
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};
use flate2::{Compression, write::GzEncoder};
use tokio::net::TcpListener;

#[derive(Clone)]
pub enum Reply {
    Page(String),
    File(&'static str, String),
    Gzipped(String),
    Redirect(String),
    Status(u16),
    /// A page for a visitor who has the cookie, and for any other the cookie and a redirect to it.
    BehindCookie,
    /// No answer ever comes.
    Stall,
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Reply>,
    requests: Vec<String>,
}

pub struct Website {
    pub url: String,
    state: Arc<Mutex<State>>,
}

/// A page that passes the starter rules, unless `body` breaks one.
pub fn page(body: &str) -> Reply {
    Reply::Page(format!(
        "<!doctype html><title>Shop</title><meta name=description content=Tools>{body}"
    ))
}

/// One that links to each of these words.
pub fn linking(targets: &str) -> Reply {
    page(&String::from_iter(targets.split(' ').flat_map(|it| ["<a href='", it, "'>more</a>"])))
}

/// Serves `router` on a free port, and gives its origin.
pub async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

impl Website {
    pub async fn start(replies: impl IntoIterator<Item = (&str, Reply)>) -> Self {
        let replies = replies.into_iter().map(|(path, reply)| (path.to_owned(), reply)).collect();
        let state = Arc::new(Mutex::new(State { replies, ..State::default() }));
        let shared = state.clone();
        let url =
            serve(Router::new().fallback(move |request| answer(shared.clone(), request))).await;
        Self { url, state }
    }

    pub fn set(&self, path: &str, reply: Reply) {
        self.state.lock().unwrap().replies.insert(path.into(), reply);
    }

    /// How many requests began with `line`, such as `GET /a`.
    pub fn hits(&self, line: &str) -> usize {
        self.state.lock().unwrap().requests.iter().filter(|it| it.starts_with(line)).count()
    }
}

async fn answer(state: Arc<Mutex<State>>, request: Request) -> Response {
    let reply = {
        let mut state = state.lock().unwrap();
        state.requests.push(format!("{} {}", request.method(), request.uri()));
        state.replies.get(request.uri().path()).cloned()
    };
    match reply.unwrap_or(Reply::Status(404)) {
        Reply::Page(html) => ([("x-frame-options", "DENY")], Html(html)).into_response(),
        Reply::File(kind, text) => ([("content-type", kind)], text).into_response(),
        Reply::Gzipped(text) => {
            let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
            packer.write_all(text.as_bytes()).unwrap();
            packer.finish().unwrap().into_response()
        }
        Reply::Redirect(to) => Redirect::temporary(&to).into_response(),
        Reply::Status(status) => {
            (StatusCode::from_u16(status).unwrap(), Html("No")).into_response()
        }
        Reply::BehindCookie if request.headers().contains_key("cookie") => {
            Html("In").into_response()
        }
        Reply::BehindCookie => {
            let again = Redirect::temporary(request.uri().path());
            ([("set-cookie", "session=1; Path=/")], again).into_response()
        }
        Reply::Stall => std::future::pending().await,
    }
}
