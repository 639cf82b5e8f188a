//! Wakes whoever is watching a run, in this process.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use ironfang_generated::errors::ErrorCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use toolcast_platform::{Shutdown, Store};
use toolcast_runtime::{Error, Result, Uuid, manifest::RuntimeCode};

const MAX_WAITERS: usize = 16;
/// How often a watcher looks for what another replica has recorded.
const POLL: Duration = Duration::from_secs(1);

pub struct Signals {
    store: Store,
    runs: Mutex<HashMap<Uuid, watch::Sender<()>>>,
    waiters: Mutex<HashMap<String, Arc<Semaphore>>>,
}

pub struct Watch(watch::Receiver<()>, Shutdown);

impl Signals {
    pub fn new(store: Store) -> Self {
        Self { store, runs: Mutex::default(), waiters: Mutex::default() }
    }

    /// Call it before reading the run, so that no change falls between the two.
    pub fn watch(&self, run: Uuid) -> Watch {
        let mut runs = locked(&self.runs);
        runs.retain(|_, sender| !sender.is_closed());
        Watch(runs.entry(run).or_default().subscribe(), self.store.shutdown())
    }

    pub fn wake(&self, run: Uuid) {
        if let Some(sender) = locked(&self.runs).get(&run) {
            sender.send_replace(());
        }
    }

    /// One of the organisation's places for an open wait.
    pub fn seat(&self, organisation: &str) -> Result<OwnedSemaphorePermit> {
        let mut waiters = locked(&self.waiters);
        waiters.retain(|_, seats| Arc::strong_count(seats) > 1);
        let seats = waiters.entry(organisation.into());
        let seats = seats.or_insert_with(|| Arc::new(Semaphore::new(MAX_WAITERS))).clone();
        seats.try_acquire_owned().map_err(|_| {
            ErrorCode::TooManyWaiters.error(format!("{MAX_WAITERS} waits are already open."))
        })
    }
}

impl Watch {
    /// Returns when the run may have changed, or after `most`. It fails if the server is stopping.
    pub async fn changed(&mut self, most: Duration) -> Result<()> {
        tokio::select! {
            _ = tokio::time::timeout(most.min(POLL), self.0.changed()) => Ok(()),
            () = self.1.begun() => {
                Err(Error::of(RuntimeCode::Unavailable, "This server is stopping. Call again."))
            }
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
