//! Letting background work finish when the server stops.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use crate::{Store, platform::Opener};

/// How long background work has in all, once the server has been told to stop.
const LIMIT: Duration = Duration::from_secs(25);

/// When the server was told to stop.
pub(crate) type Signal = watch::Sender<Option<Instant>>;

/// Tells background work that the server is stopping. The server waits for it to be dropped.
pub struct Shutdown(watch::Receiver<Option<Instant>>);

impl Store {
    /// A hold on the server's stop.
    pub fn shutdown(&self) -> Shutdown {
        Shutdown(self.stopping.subscribe())
    }
}

impl Shutdown {
    /// Whether the server is stopping.
    pub fn has_begun(&self) -> bool {
        self.0.borrow().is_some()
    }

    /// Returns once it is.
    pub async fn begun(&mut self) {
        _ = self.0.wait_for(Option::is_some).await;
    }
}

/// Waits for `stop`, and passes it on.
pub(crate) async fn begin_at(stop: impl Future<Output = ()>, opener: Arc<Opener>) {
    stop.await;
    if let Some(platform) = opener.opened.get() {
        platform.store.stopping.send_replace(Some(Instant::now()));
    }
}

/// Returns when no [`Shutdown`] is left, or the time is up.
pub(crate) async fn finished(opener: &Opener) {
    let Some(platform) = opener.opened.get() else { return };
    let signal = &platform.store.stopping;
    let Some(began) = *signal.borrow() else { return };
    _ = timeout_at(began + LIMIT, signal.closed()).await;
}
