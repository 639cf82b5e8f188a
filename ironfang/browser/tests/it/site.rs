//! The browser and the servers under test.

use axum::{
    Router,
    response::Html,
    routing::{MethodRouter, get},
};
use ironfang_browser::{Browser, Request, Settings, Source};
use tokio::net::TcpListener;
use toolcast_platform::AddressPolicy;
use url::Url;

/// Of all private addresses, only 127.0.0.1 is open.
pub fn settings() -> Settings {
    let policy = AddressPolicy::new(vec!["127.0.0.1/32".parse().unwrap()]);
    Settings { policy, ..Settings::default() }
}

pub fn browser() -> Browser {
    Browser::new(settings())
}

pub async fn serve(router: Router) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
    url
}

pub fn page(html: impl Into<String>) -> MethodRouter {
    get(Html(html.into()))
}

/// The same server under another host name.
pub fn by_name(site: &Url) -> Url {
    site.as_str().replace("127.0.0.1", "localhost").parse().unwrap()
}

pub fn visit(site: &Url, path: &str) -> Request {
    Request::new(Source::Url(site.join(path).unwrap()))
}

pub fn document(html: &str) -> Request {
    Request::new(Source::Html(format!("<!doctype html>{html}")))
}

pub async fn text(browser: &Browser, request: Request) -> String {
    let request = Request { text: true, ..request };
    let capture = browser.capture(&request).await;
    capture.unwrap_or_else(|error| panic!("{error}: {:?}", request.source)).text.unwrap().value
}
