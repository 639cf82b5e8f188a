//! A catalog's discovery documents.

use std::{fmt, sync::Arc};

use toolcast_manifest::Document;

/// The discovery documents, or the means to make them when one is first asked for.
#[derive(Clone)]
pub struct Documents {
    pub(crate) routes: Vec<String>,
    pub(crate) render: Arc<dyn Fn() -> Vec<Document> + Send + Sync>,
}

impl Documents {
    /// The documents at `routes`, which `render` makes. A server then starts without them.
    pub fn deferred(
        routes: Vec<String>,
        render: impl Fn() -> Vec<Document> + Send + Sync + 'static,
    ) -> Self {
        Self { routes, render: Arc::new(render) }
    }
}

impl From<Vec<Document>> for Documents {
    fn from(documents: Vec<Document>) -> Self {
        let routes = documents.iter().map(|document| document.route.clone()).collect();
        Self::deferred(routes, move || documents.clone())
    }
}

impl fmt::Debug for Documents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.routes).finish()
    }
}
