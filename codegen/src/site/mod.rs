//! The discovery documents.
//!
//! The reference is written once, as Markdown templates, and the web page is made from that.

mod capabilities;
mod constraints;
mod example;
mod fields;
mod html;
mod reference;
mod registry;
mod shape;
mod templates;

use serde::Serialize;
use toolcast_manifest::{Document, Manifest, PublicUrl};

use self::{
    capabilities::Capabilities, reference::Reference, registry::Listing, templates::Templates,
};

pub use templates::template_names;

const REFERENCE: &str = "docs/mcp.md";
const WEB_PAGE: &str = "docs/mcp.html";
const LLMS_TXT: &str = "llms.txt";
const LISTING: &str = "server.json";

const JSON: &str = "application/json";
const HTML: &str = "text/html; charset=utf-8";
const MARKDOWN: &str = "text/markdown; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

/// What a catalog adds to its site, or replaces in it.
#[derive(Debug, Default)]
pub struct Custom {
    /// Markdown, as its author wrote it.
    pub sections: Vec<String>,
    /// CSS that follows the page's own.
    pub style: String,
    /// Each replaced template's name and source.
    pub templates: Vec<(String, String)>,
}

/// The paths that a server answers with a page.
pub fn routes(manifest: &Manifest) -> Vec<String> {
    let paths = [&capabilities::path(&manifest.server), REFERENCE, WEB_PAGE, LLMS_TXT, LISTING];
    paths.into_iter().flat_map(routes_of).collect()
}

fn routes_of(path: &str) -> Vec<String> {
    path.strip_suffix(".html").into_iter().chain([path]).map(|path| format!("/{path}")).collect()
}

/// Every page, in a fixed order.
pub fn render(manifest: &Manifest, custom: &Custom) -> Vec<Page> {
    try_render(manifest, custom)
        .expect("the built-in templates render any manifest, and a catalog's own have been tried")
}

pub fn try_render(manifest: &Manifest, custom: &Custom) -> Result<Vec<Page>, minijinja::Error> {
    let server = &manifest.server;
    let templates = Templates::new(&Reference::of(manifest), custom)?;
    let sections = html::sections(&templates.reference_for_web()?);
    if sections.is_empty() {
        return Err(minijinja::Error::new(
            minijinja::ErrorKind::InvalidOperation,
            "the reference must start with a heading",
        ));
    }
    Ok(vec![
        Page::json(&capabilities::path(server), &Capabilities::of(manifest)),
        Page::new(REFERENCE, MARKDOWN, templates.reference()?),
        Page::new(WEB_PAGE, HTML, templates.web_page(&sections, &custom.style)?),
        Page::new(LLMS_TXT, TEXT, templates.llms_txt()?),
        Page::json(LISTING, &Listing::of(server)),
    ])
}

/// One file of the site, with [`PublicUrl::PLACEHOLDER`] for the server's URL.
pub struct Page {
    /// Its path under `site/`.
    pub path: String,
    /// The paths that a server answers with it.
    pub routes: Vec<String>,
    pub media_type: &'static str,
    pub text: String,
}

impl Page {
    fn new(path: &str, media_type: &'static str, text: String) -> Self {
        Self { path: path.into(), routes: routes_of(path), media_type, text }
    }

    fn json(path: &str, document: &impl Serialize) -> Self {
        let text = serde_json::to_string_pretty(document).expect("every key is a string");
        Self::new(path, JSON, text + "\n")
    }

    /// The page as a server holds it, once for each route.
    pub fn documents(&self) -> impl Iterator<Item = Document> {
        self.routes.iter().map(|route| Document::new(route, self.media_type, &self.text))
    }

    /// The text as it is published for the server at `url`.
    pub fn at(&self, url: &PublicUrl) -> String {
        url.fill(&self.text)
    }
}

/// The address of `path` on the server.
fn url(path: &str) -> String {
    format!("{}/{path}", PublicUrl::PLACEHOLDER)
}

/// The placeholder as a URL, so that documents derive the endpoint as the runtime does.
fn placeholder() -> PublicUrl {
    PublicUrl::PLACEHOLDER.parse().expect("the placeholder is a URL")
}
