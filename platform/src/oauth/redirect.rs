//! Redirect URIs: which may be registered, which match, and where they really lead.

use url::Url;

const MAX_LENGTH: usize = 2000;
/// Schemes that a browser acts on itself, or that lead off this device, unlike an app's own.
const BROWSER_SCHEMES: &[&str] = &[
    "javascript",
    "vbscript",
    "data",
    "file",
    "filesystem",
    "blob",
    "about",
    "view-source",
    "ftp",
    "ws",
    "wss",
    "intent",
    "jar",
    "mailto",
    "microsoft-edge",
    "googlechrome",
    "googlechromes",
    "x-safari-http",
    "x-safari-https",
];

/// Why `uri` cannot be registered, if it cannot.
pub fn check(uri: &str) -> Result<(), String> {
    let is_plain =
        uri.len() <= MAX_LENGTH && uri.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    let fault = match Url::parse(uri).ok().filter(|_| is_plain) {
        None => "is not an absolute URI",
        Some(url) if url.fragment().is_some() => "has a fragment",
        Some(url) if !url.username().is_empty() || url.password().is_some() => "has a user name",
        Some(url) if BROWSER_SCHEMES.contains(&url.scheme()) => "has a scheme that cannot be used",
        Some(url) if url.scheme() == "http" && !is_loopback(uri) => {
            "must use https, unless its host is localhost, 127.0.0.1 or [::1]"
        }
        // Other spellings lead elsewhere, or could be shown to a person as a program on their device.
        Some(url) if url.scheme() == "https" && !uri.starts_with("https://") => {
            "must start with https://"
        }
        Some(_) => return Ok(()),
    };
    Err(format!("the redirect URI {uri} {fault}"))
}

/// An exact match, except that a program on this machine may listen on any port.
pub fn matches(registered: &str, used: &str) -> bool {
    registered == used
        || without_port(registered).is_some_and(|registered| Some(registered) == without_port(used))
}

pub fn is_loopback(uri: &str) -> bool {
    without_port(uri).is_some()
}

/// The host, and what follows the port, of an `http` URI on this machine.
fn without_port(uri: &str) -> Option<(&str, &str)> {
    let authority = uri.strip_prefix("http://")?;
    let (host, rest) = ["localhost", "127.0.0.1", "[::1]"]
        .into_iter()
        .find_map(|host| Some((host, authority.strip_prefix(host)?)))?;
    let (port, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let is_port = |digits: &str| {
        digits.bytes().all(|byte| byte.is_ascii_digit()) && digits.parse::<u16>().is_ok()
    };
    (port.is_empty() || port.strip_prefix(':').is_some_and(is_port)).then_some((host, rest))
}

/// What a person is told about where the code goes: the host, or an app's scheme.
pub fn destination(uri: &str) -> String {
    match Url::parse(uri) {
        Ok(url) if url.scheme().starts_with("http") && url.is_special() => {
            url[url::Position::BeforeHost..url::Position::AfterPort].into()
        }
        Ok(url) => format!("{}:", url.scheme()),
        Err(_) => String::new(),
    }
}

/// `uri` with parameters added to whatever query it has.
pub fn with_params(uri: &str, params: &[(&str, Option<&str>)]) -> String {
    let present = params.iter().filter_map(|(name, value)| Some((name, (*value)?)));
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(present).finish();
    format!("{uri}{}{query}", if uri.contains('?') { '&' } else { '?' })
}
