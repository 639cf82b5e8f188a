//! Redirects. Only the upstream's own origin is ever fetched, so no credential can leave it and
//! no reply can steer the server to another host.

use hyper::{Method, StatusCode, header, http::response::Parts};
use serde_json::json;
use toolcast_manifest::RuntimeCode;
use url::{Position, Url};

use super::{exchange::Exchange, failure::CAUTION, request::Outgoing};
use crate::{Error, Result, json::Json, product::Output};

const MAX_REDIRECTS: usize = 5;

/// The redirects that one call has followed.
#[derive(Default)]
pub struct Redirects {
    count: usize,
    url: Option<String>,
    /// Set once a write has been answered with 303: it is done, and this is where to see it.
    done_at: Option<Url>,
}

pub enum Step {
    Follow,
    End(Result<Output>),
}

impl Redirects {
    /// Points a fresh request at where the redirects so far have led.
    pub fn apply(&self, request: &mut Outgoing) {
        if let Some(url) = &self.url {
            request.url.clone_from(url);
        }
        if self.done_at.is_some() {
            (request.method, request.body) = (Method::GET, Default::default());
            request.headers.remove(header::CONTENT_TYPE);
            request.headers.remove(header::CONTENT_LENGTH);
        }
    }

    /// What to do about the reply to `request`, if it is a redirect.
    pub fn step(&mut self, exchange: &Exchange, request: &Outgoing, head: &Parts) -> Option<Step> {
        let status = Some(head.status).filter(|it| matches!(it.as_u16(), 301..=303 | 307 | 308))?;
        let from = Url::parse(&request.url).ok()?;
        let location = str::from_utf8(head.headers.get(header::LOCATION)?.as_bytes()).ok()?;
        let to = from.join(location).ok().filter(|to| matches!(to.scheme(), "http" | "https"))?;
        let refuse = |why: &str| {
            let message = format!("The API answered {status}, {why}");
            let error = Error::of(RuntimeCode::UpstreamRejected, message);
            let location = exchange.redacted(location);
            Some(Step::End(Err(error.with("status", status.as_u16()).with("location", location))))
        };
        let is_done = !request.method.is_safe() && status == StatusCode::SEE_OTHER;
        let is_read = request.method.is_safe() || is_done;
        match status.as_u16() {
            _ if to.origin() != from.origin() && is_read => {
                let note = "The content is at `location`, on another host, and was not fetched.";
                return Some(link(exchange, status, to.as_str(), note));
            }
            _ if to.origin() != from.origin() => return refuse("pointing to another host."),
            // These do not say whether the write was made, or should be made again elsewhere.
            301 | 302 if !is_read => return refuse(&format!("which was not followed.{CAUTION}")),
            _ if self.count == MAX_REDIRECTS => {
                return self.confirmation(exchange).or_else(|| refuse("after too many redirects."));
            }
            _ => {}
        }
        self.count += 1;
        let target = &to[Position::BeforePath..Position::AfterQuery];
        self.url = Some(from.origin().ascii_serialization() + target);
        if is_done {
            self.done_at = Some(to);
        }
        Some(Step::Follow)
    }

    /// The success of a write that is done, for when its result cannot be read.
    pub fn confirmation(&self, exchange: &Exchange) -> Option<Step> {
        let path = &self.done_at.as_ref()?[Position::BeforePath..];
        let note = "The API accepted the request. Its result, at `location`, could not be read.";
        Some(link(exchange, StatusCode::SEE_OTHER, path, note))
    }
}

fn link(exchange: &Exchange, status: StatusCode, location: &str, note: &str) -> Step {
    let location = exchange.redacted(location);
    let result = json!({ "status": status.as_u16(), "location": location, "note": note });
    Step::End(Ok(Output::Json(Json::from(&result))))
}
