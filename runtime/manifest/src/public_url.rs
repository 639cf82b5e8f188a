//! The one URL from which everything advertised is derived.

use std::{fmt, net::IpAddr, str::FromStr};

/// A base URL that is safe to place, unescaped, in JSON, Markdown, HTML and headers.
///
/// ```
/// let url: toolcast_manifest::PublicUrl = "HTTPS://MCP.Example.com:443/".parse()?;
/// assert_eq!(url.endpoint(), "https://mcp.example.com/mcp");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl {
    text: String,
    host: String,
    origin_len: usize,
}

impl PublicUrl {
    /// Stands for the URL in a document until a server or a build names the real one.
    pub const PLACEHOLDER: &str = "https://public-url.toolcast.invalid";

    /// The URL, with no trailing slash.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// `document` with this URL in place of each placeholder.
    pub fn fill(&self, document: &str) -> String {
        document.replace(Self::PLACEHOLDER, &self.text)
    }

    /// The scheme, host and port.
    pub fn origin(&self) -> &str {
        &self.text[..self.origin_len]
    }

    /// The host, in brackets if it is an IPv6 address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The host as an address, if it is one.
    pub fn address(&self) -> Option<IpAddr> {
        self.host.trim_matches(['[', ']']).parse().ok()
    }

    /// Whether it can only mean this machine.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.address().is_some_and(|address| address.is_loopback())
    }

    /// The MCP endpoint, which is also the audience of access tokens.
    pub fn endpoint(&self) -> String {
        format!("{self}/mcp")
    }

    /// Where the endpoint's RFC 9728 metadata is.
    pub fn resource_metadata(&self) -> String {
        format!("{self}/.well-known/oauth-protected-resource/mcp")
    }
}

impl Default for PublicUrl {
    fn default() -> Self {
        "http://127.0.0.1:8080".parse().expect("the default URL is well formed")
    }
}

impl PublicUrl {
    /// Reads a server's own URL, which people often confuse with its endpoint.
    pub fn of_server(text: &str) -> Result<Self, String> {
        let url: Self = text.parse()?;
        match url.text[url.origin_len..].ends_with("/mcp") {
            true => Err(format!("leave out /mcp, or the endpoint would be {}", url.endpoint())),
            false => Ok(url),
        }
    }
}

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        let usual_port = match scheme.as_str() {
            "http" => 80,
            "https" => 443,
            _ => return Err("expected a URL that starts with http:// or https://".into()),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => {
                (host, port.parse::<u16>().map_err(|_| format!("`{port}` is not a port"))?)
            }
            _ => (authority, usual_port),
        };
        let only = |text: &str, more: &str| {
            text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
        };
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let is_v6 = bracketed.is_some_and(|host| host.parse::<std::net::Ipv6Addr>().is_ok());
        if host.is_empty() || !(is_v6 || only(host, "-._")) || !only(path, "/-._~%") {
            return Err("expected a host, a port and a plain path, with no user or query".into());
        }
        let host = host.to_ascii_lowercase();
        let port = if port == usual_port { String::new() } else { format!(":{port}") };
        let origin = format!("{scheme}://{host}{port}");
        Ok(Self { origin_len: origin.len(), text: origin + path.trim_end_matches('/'), host })
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
