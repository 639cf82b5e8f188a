//! Wakes whoever is watching a run, in this process.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use ironfang_generated::errors::ErrorCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use toolcast_runtime::{Result, Uuid};

const MAX_WAITERS: usize = 16;
/// How often a watcher looks for what another replica has recorded.
const POLL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Signals {
    runs: Mutex<HashMap<Uuid, watch::Sender<()>>>,
    waiters: Mutex<HashMap<String, Arc<Semaphore>>>,
}

pub struct Watch(watch::Receiver<()>);

impl Signals {
    /// Call it before reading the run, so that no change falls between the two.
    pub fn watch(&self, run: Uuid) -> Watch {
        let mut runs = locked(&self.runs);
        runs.retain(|_, sender| !sender.is_closed());
        Watch(runs.entry(run).or_default().subscribe())
    }

    pub fn wake(&self, run: Uuid) {
        if let Some(sender) = locked(&self.runs).get(&run) {
            sender.send_replace(());
        }
    }

    /// One of the organisation's places for an open wait.
    pub fn seat(&self, organisation: &str) -> Result<OwnedSemaphorePermit> {
        let mut waiters = locked(&self.waiters);
        let seats = waiters.entry(organisation.into());
        let seats = seats.or_insert_with(|| Arc::new(Semaphore::new(MAX_WAITERS))).clone();
        seats.try_acquire_owned().map_err(|_| {
            ErrorCode::TooManyWaiters.error(format!("{MAX_WAITERS} waits are already open."))
        })
    }
}

impl Watch {
    /// Returns when the run may have changed, or after `most`.
    pub async fn changed(&mut self, most: Duration) {
        _ = tokio::time::timeout(most.min(POLL), self.0.changed()).await;
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
