//! What anyone may read without a token: the discovery documents and the resource metadata.

use std::sync::OnceLock;

use aws_lc_rs::digest;
use axum::response::{IntoResponse, Redirect, Response};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use foldhash::HashMap;
use hyper::{
    Method, Request, StatusCode,
    header::{self, HeaderName, HeaderValue},
};
use serde_json::json;
use toolcast_manifest::{Document, PublicUrl};

use super::guard;
use crate::{Catalog, Documents, SetupError, server::Settings};

const METADATA_ROUTE: &str = "/.well-known/oauth-protected-resource";

pub struct Published {
    pub request_id_header: HeaderName,
    /// The response headers that a web page may read.
    pub exposed_headers: HeaderValue,
    reference_url: String,
    metadata: Shelf,
    documents: Shelf,
}

/// Documents that are made ready when the first of them is asked for.
struct Shelf {
    documents: Documents,
    url: PublicUrl,
    by_route: OnceLock<HashMap<String, Served>>,
}

struct Served {
    media_type: String,
    etag: String,
    body: Bytes,
}

impl Published {
    pub fn new(catalog: &Catalog, settings: &Settings) -> Result<Self, SetupError> {
        let reference_url = format!("{}/docs/mcp", settings.url);
        let metadata = resource_metadata(catalog, settings, &reference_url);
        let shelf =
            |documents| Shelf { documents, url: settings.url.clone(), by_route: OnceLock::new() };
        let name = catalog.manifest.server.request_id_header();
        let invalid = || SetupError(format!("`{name}` cannot be a header's name"));
        Ok(Self {
            request_id_header: name.parse().map_err(|_| invalid())?,
            exposed_headers: format!("WWW-Authenticate, Retry-After, {name}")
                .parse()
                .map_err(|_| invalid())?,
            metadata: shelf(metadata.into()),
            documents: shelf(catalog.documents.clone()),
            reference_url,
        })
    }

    /// The response, if `request` is for a document.
    pub fn answer<B>(&self, request: &Request<B>) -> Option<Response> {
        if request.uri().path() == "/" {
            return Some(Redirect::temporary(&self.reference_url).into_response());
        }
        let route = request.uri().path();
        let served = self.metadata.get(route).or_else(|| self.documents.get(route))?;
        let known = request
            .headers()
            .get_all(header::IF_NONE_MATCH)
            .into_iter()
            .filter_map(|tags| tags.to_str().ok());
        let mut known =
            known.flat_map(|tags| tags.split(',')).map(|tag| tag.trim().trim_start_matches("W/"));
        let response = match *request.method() {
            Method::OPTIONS => guard::preflight(request.headers(), "GET"),
            Method::GET | Method::HEAD if known.any(|tag| tag == served.etag || tag == "*") => {
                StatusCode::NOT_MODIFIED.into_response()
            }
            Method::GET | Method::HEAD => {
                ([(header::CONTENT_TYPE, &served.media_type)], served.body.clone()).into_response()
            }
            _ => {
                return Some(
                    (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD, OPTIONS")])
                        .into_response(),
                );
            }
        };
        let headers = [
            (header::ETAG, served.etag.as_str()),
            (header::CACHE_CONTROL, "public, no-cache"),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        Some((headers, response).into_response())
    }
}

impl Shelf {
    fn get(&self, route: &str) -> Option<&Served> {
        let prepare = |document: Document| {
            let text = self.url.fill(&document.text);
            let hash = digest::digest(&digest::SHA256, text.as_bytes());
            let etag = format!("\"{}\"", BASE64_URL_SAFE_NO_PAD.encode(&hash.as_ref()[..16]));
            (document.route, Served { media_type: document.media_type, etag, body: text.into() })
        };
        let prepare_all = || (self.documents.render)().into_iter().map(prepare).collect();
        let is_here = self.documents.routes.iter().any(|known| known == route);
        is_here.then(|| self.by_route.get_or_init(prepare_all).get(route))?
    }
}

/// RFC 9728 metadata, at each address that clients try. A server without authentication has none.
fn resource_metadata(catalog: &Catalog, settings: &Settings, reference_url: &str) -> Vec<Document> {
    let Some(authenticator) = &settings.authenticator else { return Vec::new() };
    let metadata = json!({
        "resource": settings.url.endpoint(),
        "resource_name": catalog.manifest.server.title,
        "resource_documentation": reference_url,
        "authorization_servers": [authenticator.issuer()],
        "bearer_methods_supported": ["header"],
        "scopes_supported": catalog.manifest.first_scopes().collect::<Vec<_>>(),
    });
    let at = |route: &str| Document::new(route, "application/json", &metadata.to_string());
    let base_path = &settings.url.as_str()[settings.url.origin().len()..];
    ["", "/mcp", &format!("{base_path}/mcp")]
        .map(|path| at(&format!("{METADATA_ROUTE}{path}")))
        .into()
}
