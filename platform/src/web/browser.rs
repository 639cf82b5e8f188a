//! A browser's cookie: who is signed in, and whether a form really came from one of our pages.

use std::sync::Arc;

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use serde_json::{Value, json};

use super::{PageError, page};
use crate::{
    oauth::{Authority, Params},
    secret,
    store::Person,
};

/// A visitor. One who has not signed in has a cookie too, to which their sign-in form is tied.
pub struct Browser {
    pub person: Option<Person>,
    pub(super) cookie: String,
    authority: Arc<Authority>,
}

/// A form that this browser sent from one of our pages.
pub struct Submitted {
    pub browser: Browser,
    pub form: Params,
}

impl Browser {
    /// A page, with what every page shows.
    pub fn page(&self, template: &str, mut facts: Value) -> Result<Response, PageError> {
        facts["server"] = json!(self.authority.issuer.deployment().title);
        facts["base"] = json!(self.authority.base_path());
        facts["login"] = json!(self.person.as_ref().map(|person| &person.login));
        facts["csrf"] = json!(secret::hash(&self.csrf_source()));
        Ok(self.with_cookie(&self.cookie, page::render(template, facts)?))
    }

    /// The sign-in form, which leads on to `next`.
    pub fn sign_in_page(&self, next: &str, client: Option<&str>) -> Result<Response, PageError> {
        self.page("sign_in.html", json!({ "next": next, "client": client }))
    }

    /// Goes on to `next` under a new cookie. Only our own two pages are ever gone to.
    pub(super) fn go_on(&self, cookie: &str, next: &str) -> Response {
        let is_ours =
            next.starts_with("/oauth/authorize?") && next.chars().all(|c| c.is_ascii_graphic());
        let target =
            format!("{}{}", self.authority.base_path(), if is_ours { next } else { "/account" });
        self.with_cookie(cookie, Redirect::to(&target).into_response())
    }

    fn with_cookie(&self, value: &str, response: Response) -> Response {
        let name = cookie_name(&self.authority);
        let secure = if name.starts_with("__Host-") { "; Secure" } else { "" };
        (
            [(
                header::SET_COOKIE,
                format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}"),
            )],
            response,
        )
            .into_response()
    }

    fn csrf_source(&self) -> String {
        format!("csrf {}", self.cookie)
    }
}

/// Cookies ignore ports and paths, so the name tells apart servers that share a host.
fn cookie_name(authority: &Authority) -> String {
    let url = authority.issuer.url.as_str();
    format!(
        "{}session-{}",
        if url.starts_with("https:") { "__Host-" } else { "" },
        &secret::hash(url)[..8]
    )
}

impl FromRequestParts<Arc<Authority>> for Browser {
    type Rejection = PageError;

    async fn from_request_parts(
        parts: &mut Parts,
        authority: &Arc<Authority>,
    ) -> Result<Self, PageError> {
        let (name, fresh) = (cookie_name(authority), secret::random());
        let headers = parts
            .headers
            .get_all(header::COOKIE)
            .into_iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        let all = headers.collect::<Vec<_>>().join(";");
        let is_ours = |value: &&str| {
            value.len() == fresh.len()
                && value.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
        };
        let sent = all
            .split(';')
            .filter_map(|pair| pair.trim().strip_prefix(&name)?.strip_prefix('='))
            .find(is_ours);
        let cookie = sent.map_or(fresh, String::from);
        Ok(Self {
            person: authority.store.session(&cookie).await?,
            cookie,
            authority: authority.clone(),
        })
    }
}

impl FromRequest<Arc<Authority>> for Submitted {
    type Rejection = PageError;

    async fn from_request(request: Request, authority: &Arc<Authority>) -> Result<Self, PageError> {
        let (mut parts, body) = request.into_parts();
        let browser = Browser::from_request_parts(&mut parts, authority).await?;
        let is_foreign = parts
            .headers
            .get("sec-fetch-site")
            .is_some_and(|site| site != "same-origin" && site != "none");
        let body = Bytes::from_request(Request::from_parts(parts, body), authority).await;
        let form = Params::parse(&body.map_err(|why| {
            PageError::new(why.status(), "The form could not be read", why.body_text())
        })?);
        if is_foreign || !secret::has_hash(&browser.csrf_source(), form.field("csrf")) {
            let detail =
                "Go back, reload the page and try again. Cookies must be allowed for this site.";
            return Err(PageError::new(StatusCode::FORBIDDEN, "This form has expired", detail));
        }
        Ok(Self { browser, form })
    }
}
