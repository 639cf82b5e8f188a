//! Why a capture failed.

use std::fmt::Display;

/// A failed capture. Every message can be shown to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("Chromium is not installed on this server")]
    NotInstalled,
    /// A fault of ours, whose cause is in the log.
    #[error("the browser is unavailable at the moment")]
    Unavailable,

    #[error("the viewport must be 1 to {max} pixels each way")]
    BadViewport { max: u32 },
    #[error("{0:?} is not a valid CSS selector")]
    BadSelector(String),
    #[error("only http and https pages can be loaded")]
    UnsupportedScheme,
    #[error("the page is at an address that this server may not connect to")]
    BlockedAddress,
    #[error("the page leads to {0}, which is out of bounds")]
    OutOfBounds(url::Url),

    #[error("the page could not be loaded: {0}")]
    Unreachable(&'static str),
    #[error("the page answered with HTTP status {0}")]
    HttpStatus(u16),
    #[error("the address gives a download or no content, not a page")]
    NotAPage,
    #[error("the page redirects too many times")]
    TooManyRedirects,
    #[error("the page did not finish in time")]
    Timeout,
    #[error("the page crashed the browser's tab")]
    PageCrashed,
    #[error("no visible element matches {0:?}")]
    SelectorNotFound(String),
    #[error("the PDF would have more than {max} pages")]
    PdfTooLong { max: usize },
    #[error("{what} is larger than {max} bytes")]
    TooLarge { what: &'static str, max: u64 },
}

impl Error {
    /// Whether the fault is ours and passing, so that the same request is worth another try.
    pub fn is_transient(&self) -> bool {
        *self == Self::Unavailable
    }

    pub(crate) fn ours(cause: impl Display) -> Self {
        tracing::warn!(%cause, "the browser failed");
        Self::Unavailable
    }

    /// Reads one of Chromium's `net::ERR_…` names.
    pub(crate) fn from_network(name: &str) -> Self {
        match name.trim_start_matches("net::ERR_") {
            "ABORTED" => Self::NotAPage,
            "TOO_MANY_REDIRECTS" => Self::TooManyRedirects,
            "UNSAFE_REDIRECT" | "UNKNOWN_URL_SCHEME" => Self::UnsupportedScheme,
            "UNSAFE_PORT" => Self::BlockedAddress,
            "INVALID_AUTH_CREDENTIALS" => Self::HttpStatus(401),
            "PROXY_CONNECTION_FAILED" | "NETWORK_CHANGED" | "INSUFFICIENT_RESOURCES" => {
                Self::ours(name)
            }
            name if name.starts_with("CERT_") => {
                Self::Unreachable("its certificate is not trusted")
            }
            name if name.starts_with("SSL_") => Self::Unreachable("the TLS handshake failed"),
            _ => Self::Unreachable("its server gave no usable answer"),
        }
    }
}
