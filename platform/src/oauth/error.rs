//! OAuth's error responses.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

#[derive(Debug)]
pub struct OauthError {
    pub status: StatusCode,
    pub code: &'static str,
    pub description: String,
    retry_after_secs: Option<i64>,
}

impl OauthError {
    pub fn new(code: &'static str, description: impl Into<String>) -> Self {
        let status = if code == "invalid_client" {
            StatusCode::UNAUTHORIZED
        } else {
            StatusCode::BAD_REQUEST
        };
        // RFC 6749 allows only these characters here.
        let allowed =
            |c: char| if matches!(c, ' '..='~') && !matches!(c, '"' | '\\') { c } else { '?' };
        Self {
            status,
            code,
            description: description.into().chars().take(400).map(allowed).collect(),
            retry_after_secs: None,
        }
    }

    pub fn request(description: impl Into<String>) -> Self {
        Self::new("invalid_request", description)
    }

    pub fn throttled(retry_after_secs: i64) -> Self {
        let error = Self::new(
            "temporarily_unavailable",
            format!("too many requests; try again in {retry_after_secs} s"),
        );
        Self {
            status: StatusCode::TOO_MANY_REQUESTS,
            retry_after_secs: Some(retry_after_secs),
            ..error
        }
    }

    pub fn unavailable() -> Self {
        let error = Self::new(
            "temporarily_unavailable",
            "the server cannot do this just now; try again shortly",
        );
        Self { status: StatusCode::SERVICE_UNAVAILABLE, retry_after_secs: Some(5), ..error }
    }
}

/// A fault of the server's own, such as its database. The cause is only logged.
impl From<anyhow::Error> for OauthError {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!(cause = format!("{error:#}"), "an OAuth request failed");
        Self::unavailable()
    }
}

impl IntoResponse for OauthError {
    fn into_response(self) -> Response {
        let mut response = (
            self.status,
            Json(json!({ "error": self.code, "error_description": self.description })),
        )
            .into_response();
        response
            .headers_mut()
            .extend(self.retry_after_secs.map(|secs| (header::RETRY_AFTER, secs.into())));
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(
                header::WWW_AUTHENTICATE,
                HeaderValue::from_static("Basic realm=\"oauth\""),
            );
        }
        response
    }
}

impl From<OauthError> for crate::web::PageError {
    fn from(error: OauthError) -> Self {
        let status = if error.status == StatusCode::UNAUTHORIZED {
            StatusCode::BAD_REQUEST
        } else {
            error.status
        };
        Self::new(status, "This connection cannot go ahead", error.description)
    }
}
