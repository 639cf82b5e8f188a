//! Rendering a page, with the headers that keep it from being framed, cached or scripted.

use std::sync::LazyLock;

use axum::{
    Extension,
    extract::State,
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use minijinja::Environment;
use serde_json::{Value, json};

use crate::secret;

const STYLE: &str = include_str!("templates/style.css");

/// Every name ends in `.html`, which is what makes minijinja escape each value.
static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    let sources = [
        ("layout.html", include_str!("templates/layout.html")),
        ("account.html", include_str!("templates/account.html")),
        ("consent.html", include_str!("templates/consent.html")),
        ("error.html", include_str!("templates/error.html")),
        ("organisation.html", include_str!("templates/organisation.html")),
        ("password.html", include_str!("templates/password.html")),
        ("sign_in.html", include_str!("templates/sign_in.html")),
    ];
    for (name, source) in sources {
        templates.add_template(name, source).expect("the templates are well formed");
    }
    templates.add_global("style", minijinja::Value::from_safe_string(STYLE.into()));
    templates
});

pub fn render(template: &str, mut facts: Value) -> anyhow::Result<Response> {
    let nonce = secret::random();
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    );
    facts["nonce"] = nonce.into();
    let html = TEMPLATES.get_template(template)?.render(minijinja::value::Serde(facts))?;
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, Html(html)).into_response())
}

/// A page that says why something cannot be done.
#[derive(Clone, Debug)]
pub struct PageError {
    status: StatusCode,
    heading: &'static str,
    detail: String,
}

impl PageError {
    pub fn new(status: StatusCode, heading: &'static str, detail: impl Into<String>) -> Self {
        Self { status, heading, detail: detail.into() }
    }
}

impl From<anyhow::Error> for PageError {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!(cause = format!("{error:#}"), "a page failed");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "Something went wrong",
            "The server cannot do this just now. Try again shortly.",
        )
    }
}

/// The page is written by [`show_error`], which knows the server's name.
impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}

pub async fn show_error(State(server): State<String>, mut response: Response) -> Response {
    let Some(PageError { status, heading, detail }) = response.extensions_mut().remove() else {
        return response;
    };
    match render("error.html", json!({ "server": server, "heading": heading, "detail": detail })) {
        Ok(page) => (status, page).into_response(),
        Err(_) => (status, detail).into_response(),
    }
}
