//! Which hosts and web origins may reach the endpoint.

use std::net::IpAddr;

use hyper::{
    HeaderMap, StatusCode,
    header::{self, HeaderName, HeaderValue},
};
use toolcast_manifest::PublicUrl;

use crate::{protocol::RpcError, server::Settings};

/// Refuses what a DNS rebinding attack or a foreign page would send.
pub fn check(headers: &HeaderMap, settings: &Settings) -> Result<(), RpcError> {
    let text = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let refuse = |message: String| Err(RpcError::refused(StatusCode::FORBIDDEN, message));
    if !text(header::HOST).is_some_and(|host| is_our_host(host, &settings.url)) {
        return refuse(format!(
            "This server answers at {}; its operator can change that with --public-url",
            settings.url
        ));
    }
    if !text(header::ORIGIN).is_none_or(|origin| is_allowed_origin(origin, settings)) {
        return refuse(
            "This origin is not allowed; the server's operator can allow it with --allow-origin"
                .into(),
        );
    }
    Ok(())
}

/// Rebinding needs a name of the attacker's, so an address is safe, and a proxy often sends one.
fn is_our_host(authority: &str, url: &PublicUrl) -> bool {
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| !port.ends_with(']'))
        .map_or(authority, |(host, _)| host);
    host.eq_ignore_ascii_case(url.host())
        || host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

/// A server on this machine also admits pages on this machine, such as an inspector's.
fn is_allowed_origin(origin: &str, settings: &Settings) -> bool {
    origin.parse::<PublicUrl>().is_ok_and(|page| {
        page.as_str() == settings.url.origin()
            || settings.origins.iter().any(|allowed| allowed == page.as_str())
            || (page.is_loopback() && settings.url.is_loopback())
    })
}

/// Lets the page that sent `request`, which has passed [`check`], read the response and its challenge.
pub fn allow_page(request: &HeaderMap, response: &mut HeaderMap, exposed: &HeaderValue) {
    let Some(origin) = request.get(header::ORIGIN) else { return };
    response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    response.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed.clone());
    response.insert(header::VARY, HeaderValue::from_static("origin"));
}

/// The answer to a preflight. Any header may be sent, since `Mcp-Param-*` names vary by tool.
pub fn preflight(request: &HeaderMap, methods: &'static str) -> axum::response::Response {
    let mut response = axum::response::Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static(methods));
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("7200"));
    if let Some(asked) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
    }
    response
}
