//! `/healthz`, `/readyz` and `/version`.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{
    Json, Router,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use serde_json::{Value, json};
use toolcast_runtime::Server;

use super::recent::Recent;
use crate::{cli::PROGRAM, platform::Opener};

const NO_STORE: [(header::HeaderName, &str); 1] = [(header::CACHE_CONTROL, "no-store")];

pub struct Health {
    opener: Arc<Opener>,
    store_answers: Recent<()>,
    is_stopping: AtomicBool,
    stop_delay: Duration,
}

impl Health {
    pub fn new(opener: Arc<Opener>, stop_delay: Duration) -> Self {
        let store_answers = Recent::new("the store does not answer", |store| {
            Box::pin(async move {
                // SQLite would answer `SELECT 1` without touching its file.
                let query = sqlx::query("SELECT name FROM settings LIMIT 1");
                Ok(query.fetch_all(store.pool()).await.map(drop)?)
            })
        });
        Self { opener, store_answers, is_stopping: AtomicBool::new(false), stop_delay }
    }

    /// The probes and `/version`.
    pub fn routes(self: &Arc<Self>, server: Server) -> Router {
        self.probes().route("/version", get(async move || (NO_STORE, Json(version(&server)))))
    }

    pub fn probes(self: &Arc<Self>) -> Router {
        let health = self.clone();
        let ready = async move || match health.why_not_ready().await {
            None => (NO_STORE, "ready\n").into_response(),
            Some(why) => (StatusCode::SERVICE_UNAVAILABLE, NO_STORE, why).into_response(),
        };
        Router::new().route("/healthz", get((NO_STORE, "ok\n"))).route("/readyz", get(ready))
    }

    /// Stops being ready at `stop`, and ends once a load balancer has had its time to notice.
    pub async fn withdraw_at(&self, stop: impl Future<Output = ()>) {
        stop.await;
        self.is_stopping.store(true, Relaxed);
        tokio::time::sleep(self.stop_delay).await;
    }

    async fn why_not_ready(&self) -> Option<&'static str> {
        if self.is_stopping.load(Relaxed) {
            return Some("stopping\n");
        }
        // A server without tokens may have no store.
        let store = &self.opener.opened.get()?.store;
        self.store_answers.get(store).await.is_none().then_some("the store does not answer\n")
    }
}

/// The program, and the catalog that it serves.
fn version(server: &Server) -> Value {
    let (catalog, program) = (server.catalog(), PROGRAM.get());
    let served = &catalog.manifest.server;
    json!({
        "name": program.map_or(&served.name, |it| &it.name),
        "version": program.and_then(|it| it.version.as_ref()).unwrap_or(&served.version),
        "commit": program.and_then(|it| it.commit),
        "server": { "name": served.name, "version": served.version },
    })
}
