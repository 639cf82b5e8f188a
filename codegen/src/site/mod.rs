//! The discovery documents.

use toolcast_manifest::{Document, Manifest, PublicUrl};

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
    /// The page as a server holds it, once for each route.
    pub fn documents(&self) -> impl Iterator<Item = Document> {
        self.routes.iter().map(|route| Document::new(route, self.media_type, &self.text))
    }

    /// The text as it is published for the server at `url`.
    pub fn at(&self, url: &PublicUrl) -> String {
        url.fill(&self.text)
    }
}

/// Every page, in a fixed order.
pub fn render(_manifest: &Manifest) -> Vec<Page> {
    Vec::new()
}
