//! The embedded authorization server.

mod authorize;
mod client_auth;
mod document;
mod error;
mod metadata;
mod params;
mod peer;
mod redeem;
pub mod redirect;
mod register;
mod revoke;
mod service;
mod token;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use ipnet::IpNet;
use serde_json::{Value, json};

pub use params::Params;
pub use peer::Peer;

use crate::{
    access::{Access, Issuer},
    cache::{self, Cache},
    egress::Egress,
    store::Store,
    web,
};
use error::OauthError;

const METADATA_ROUTE: &str = "/.well-known/oauth-authorization-server";
const MAX_BODY_BYTES: usize = 64 << 10;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const CACHED_DOCUMENTS: usize = 1000;

/// What the endpoints and the pages share.
pub struct Authority {
    pub issuer: Issuer,
    pub store: Store,
    pub access: Arc<Access>,
    egress: Arc<Egress>,
    trusted_proxies: Vec<IpNet>,
    access_token_secs: i64,
    /// Clients' metadata documents and key sets by URL, each with the time until which it is kept.
    documents: Cache<(Arc<str>, i64)>,
}

pub type Shared = State<Arc<Authority>>;

impl Authority {
    pub fn new(
        issuer: Issuer,
        access: Arc<Access>,
        egress: Arc<Egress>,
        trusted_proxies: Vec<IpNet>,
        access_token_secs: i64,
    ) -> Self {
        let (store, documents) = (issuer.store.clone(), cache::new(CACHED_DOCUMENTS));
        Self { issuer, store, access, egress, trusted_proxies, access_token_secs, documents }
    }

    /// Every endpoint and page of the authorization server.
    pub fn routes(self) -> Router {
        let mut api = Router::new()
            .route(METADATA_ROUTE, get(describe))
            .route("/oauth/register", post(register::register))
            .route("/oauth/token", post(token::token))
            .route("/oauth/revoke", post(revoke::revoke));
        if !self.base_path().is_empty() {
            api = api.route(&format!("{METADATA_ROUTE}{}", self.base_path()), get(describe));
        }
        let pages = web::routes()
            .route("/oauth/authorize", get(authorize::ask).post(authorize::decide))
            .layer(middleware::map_response_with_state(
                self.issuer.deployment().title.clone(),
                web::show_error,
            ));
        api.layer(middleware::from_fn(open_to_pages))
            .merge(pages)
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn(within_time))
            .with_state(Arc::new(self))
    }

    /// The path of the public URL, under which a proxy serves this server.
    pub fn base_path(&self) -> &str {
        &self.issuer.url.as_str()[self.issuer.url.origin().len()..]
    }

    fn check_resource(&self, params: &Params) -> Result<(), OauthError> {
        if params.all("resource").all(|resource| self.is_this_server(resource)) {
            return Ok(());
        }
        Err(OauthError::new(
            "invalid_target",
            format!("the resource must be {}", self.issuer.url.endpoint()),
        ))
    }

    /// Whether `resource` means this server: its endpoint or its bare URL, however it is spelt.
    fn is_this_server(&self, resource: &str) -> bool {
        let url = &self.issuer.url;
        resource
            .parse::<toolcast_runtime::PublicUrl>()
            .is_ok_and(|given| given == *url || given.as_str() == url.endpoint())
    }
}

/// The signing keys. Upstreams check exchanged tokens with them, whoever issued the caller's.
pub fn key_routes(store: Store) -> Router {
    let keys = async move || Ok::<_, OauthError>(Json(store.public_keys().await?));
    Router::new().route("/oauth/jwks", get(keys)).layer(middleware::from_fn(open_to_pages))
}

/// RFC 8414.
async fn describe(State(authority): Shared) -> Json<Value> {
    let url = &authority.issuer.url;
    let methods = ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"];
    let algorithms =
        ["ES256", "ES384", "EdDSA", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512"];
    Json(json!({
        "issuer": url.as_str(),
        "authorization_endpoint": format!("{url}/oauth/authorize"),
        "token_endpoint": format!("{url}/oauth/token"),
        "registration_endpoint": format!("{url}/oauth/register"),
        "revocation_endpoint": format!("{url}/oauth/revoke"),
        "jwks_uri": format!("{url}/oauth/jwks"),
        "service_documentation": format!("{url}/docs/mcp"),
        "scopes_supported": authority.issuer.deployment().scope_names(),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": token::GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "token_endpoint_auth_signing_alg_values_supported": algorithms,
        "revocation_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_signing_alg_values_supported": algorithms,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
    }))
}

/// These endpoints use no cookie, so a client in any web page may call them.
async fn open_to_pages(request: Request, next: Next) -> Response {
    let response = match *request.method() {
        Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ => next.run(request).await,
    };
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, response).into_response()
}

async fn within_time(request: Request, next: Next) -> Response {
    let outcome = tokio::time::timeout(REQUEST_TIMEOUT, next.run(request)).await;
    outcome.unwrap_or_else(|_| StatusCode::REQUEST_TIMEOUT.into_response())
}
