//! What a page load gives back. All of it is the page's word, and untrusted.

use std::{collections::BTreeMap, net::IpAddr};

use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

/// The outputs that a [`Request`](crate::Request) asked for.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Capture {
    /// How the page was served. `None` for [`Source::Html`](crate::Source), unless it navigated.
    #[serde(skip)]
    pub response: Option<Response>,
    /// The image file.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
    /// The PDF file.
    #[serde(skip)]
    pub pdf: Option<Vec<u8>>,
    /// The document as its scripts left it.
    pub html: Option<Text>,
    /// The visible text.
    pub text: Option<Text>,
    /// The visible content, with absolute links.
    pub markdown: Option<Text>,
    /// What the document says about itself.
    pub metadata: Option<Metadata>,
    /// The first 10,000 links, of any scheme, in document order.
    #[serde(deserialize_with = "well_formed")]
    pub links: Vec<Link>,
    /// One entry for each of the request's `selectors`, in order.
    pub matches: Vec<Matches>,
    /// The version of Chromium that loaded the page.
    #[serde(skip)]
    pub browser_version: String,
}

/// Text that stops at about four million characters.
#[derive(Clone, Debug, Deserialize)]
pub struct Text {
    /// The text.
    pub value: String,
    /// Whether there was more.
    pub truncated: bool,
}

/// The answer that carried the main document.
#[derive(Clone, Debug)]
pub struct Response {
    /// The final URL.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The headers, by lower-case name. A repeated one has its values on separate lines.
    pub headers: BTreeMap<String, String>,
    /// The address that was connected to.
    pub remote_address: Option<IpAddr>,
    /// The steps before `url`. One that a script or a refresh left has the status it was served with.
    pub redirects: Vec<Redirect>,
}

/// A URL that led on to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect {
    /// What was requested.
    pub url: Url,
    /// What it answered.
    pub status: u16,
}

/// What a document says about itself. A blank value is `None`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Metadata {
    /// The title.
    pub title: Option<String>,
    /// The `description` meta tag.
    pub description: Option<String>,
    /// The canonical link, made absolute.
    pub canonical_url: Option<String>,
    /// The root element's `lang`.
    pub language: Option<String>,
    /// The media type that the browser read it as.
    pub content_type: String,
    /// The first 100 meta tags, by lower-case `name` or `property`, such as `og:image`.
    pub meta: BTreeMap<String, String>,
}

/// A link in the page.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Link {
    /// Its absolute target.
    pub url: Url,
    /// The start of its text.
    pub text: String,
    /// Its `rel` attribute, or nothing.
    pub rel: String,
}

/// A page may hold links that are not URLs, which lead nowhere and are left out.
fn well_formed<'d, D: Deserializer<'d>>(links: D) -> Result<Vec<Link>, D::Error> {
    let links = Vec::<serde_json::Value>::deserialize(links)?;
    Ok(links.into_iter().filter_map(|link| serde_json::from_value(link).ok()).collect())
}

/// What one selector matched.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Matches {
    /// How many elements.
    pub count: u32,
    /// The start of the HTML of the first five.
    pub excerpts: Vec<String>,
}
