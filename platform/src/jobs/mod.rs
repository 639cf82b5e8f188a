//! Durable jobs: stored before they are acknowledged, leased by a worker, and ended exactly once.

mod rows;
mod runner;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::sync::Notify;
use uuid::Uuid;

use crate::{
    outage,
    store::{Store, Transaction},
    usage::{Ledger, Owner, Reservation},
};

pub(crate) use rows::sweep;

/// One kind of background work.
pub trait Worker: Send + Sync + Sized + 'static {
    /// The queue's name in the store.
    const QUEUE: &str;
    /// How often a job is tried, counting attempts that a crash cut short. For its first hour,
    /// those that end in `service_unavailable` do not count.
    const MAX_ATTEMPTS: u32 = 4;

    /// What the work needs. It is deleted when the job ends.
    type Request: Serialize + DeserializeOwned + Send + Sync;
    /// What stays known about a job, from its start.
    type Details: Serialize + DeserializeOwned + Send + Sync;
    /// What a job that succeeds keeps.
    type Output: Serialize + DeserializeOwned + Send + Sync;

    /// Does the work. It may run again after a crash, and is dropped if the job is cancelled.
    fn run(
        &self,
        job: &Job<Self>,
        request: Self::Request,
    ) -> impl Future<Output = Result<Done<Self>, Failure>> + Send;

    /// Runs once, however the job ended, in the transaction that ends it and settles its usage.
    fn ended(
        &self,
        _transaction: &mut Transaction,
        _job: &Job<Self>,
    ) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// How long to wait after the attempt numbered `attempt` has failed.
    fn backoff(attempt: u32) -> Duration {
        Duration::from_secs(1 << attempt.min(10))
    }
}

/// A job as the store has it.
pub struct Job<W: Worker> {
    /// Its id. Later jobs have greater ones.
    pub id: Uuid,
    /// Whose it is.
    pub owner: Owner,
    /// What it is a part of, such as a batch.
    pub group: Option<Uuid>,
    /// Where it stands.
    pub status: Status,
    /// What was said of it at the start.
    pub details: W::Details,
    /// Present once it has succeeded.
    pub output: Option<W::Output>,
    /// Why it, or its latest attempt, failed.
    pub error: Option<JobError>,
    /// What was held for it.
    pub reservation: Option<Reservation>,
    /// The units that it counted.
    pub committed: u64,
    /// How many attempts have begun.
    pub attempts: u32,
    /// When it was stored.
    pub created_at: Timestamp,
    /// When it ended.
    pub finished_at: Option<Timestamp>,
}

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It waits for a worker, or for its next attempt.
    Queued,
    /// A worker holds it.
    Running,
    /// A worker holds it, and has been asked to stop.
    CancellationRequested,
    /// It has its output.
    Succeeded,
    /// It ended in an error.
    Failed,
    /// It was stopped.
    Cancelled,
}

/// Why a job failed, in words for its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobError {
    /// A stable code.
    pub code: String,
    /// What happened.
    pub message: String,
}

/// A job that is about to be stored.
pub struct NewJob<W: Worker> {
    /// Whose it is.
    pub owner: Owner,
    /// What it is a part of.
    pub group: Option<Uuid>,
    /// What stays known about it.
    pub details: W::Details,
    /// What has been reserved for it, in the same transaction.
    pub reservation: Option<Reservation>,
}

/// A successful attempt.
pub struct Done<W: Worker> {
    /// What the job keeps.
    pub output: W::Output,
    /// What it counts, up to its reservation.
    pub units: u64,
}

/// A failed attempt. `?` on any other error makes one that is retried, and logs the cause.
#[derive(Debug)]
pub enum Failure {
    /// No other attempt would do better.
    Final(toolcast_runtime::Error),
    /// Try again after this long, or else after the worker's backoff, while attempts remain.
    Retry(toolcast_runtime::Error, Option<Duration>),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Retry(outage::explain(toolcast_runtime::Error::internal(error.into()), true), None)
    }
}

/// How many of a queue's jobs run at once.
#[derive(Clone, Copy, Debug)]
pub struct Concurrency {
    /// In this process.
    pub total: usize,
    /// For one organisation, in all processes together.
    pub per_organisation: u32,
}

/// The jobs of one [`Worker`]. Clones share it.
pub struct Queue<W: Worker>(Arc<Shared<W>>);

struct Shared<W> {
    store: Store,
    worker: W,
    /// Something may be ready to run.
    wake: Notify,
    /// The jobs that this process runs, each with the signal that stops it.
    running: Mutex<HashMap<Uuid, Arc<Notify>>>,
}

impl<W: Worker> Clone for Queue<W> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<W: Worker> Queue<W> {
    /// A queue whose jobs run once [`Self::run`] does.
    pub fn new(store: &Store, worker: W) -> Self {
        Self(Arc::new(Shared {
            store: store.clone(),
            worker,
            wake: Notify::new(),
            running: Mutex::default(),
        }))
    }

    /// The worker.
    pub fn worker(&self) -> &W {
        &self.0.worker
    }

    /// Stores a job, which can run once the transaction is committed.
    pub async fn submit(
        &self,
        transaction: &mut Transaction,
        new: NewJob<W>,
        request: &W::Request,
    ) -> Result<Job<W>> {
        let job = rows::insert(transaction, new, Some(request), self.0.store.time()).await?;
        let queue = self.clone();
        transaction.after_commit(move || queue.0.wake.notify_one());
        Ok(job)
    }

    /// Stores a job that has already succeeded and counts nothing, such as one served from a cache.
    pub async fn submit_done(
        &self,
        transaction: &mut Transaction,
        new: NewJob<W>,
        output: W::Output,
    ) -> Result<Job<W>> {
        let job = rows::insert(transaction, new, None, self.0.store.time()).await?;
        let mut job = Job { output: Some(output), ..job };
        self.end(transaction, &mut job, Status::Succeeded, 0).await?;
        Ok(job)
    }

    /// The job with this id. The caller decides, from its `owner`, who may see it.
    pub async fn get(&self, id: Uuid) -> Result<Option<Job<W>>> {
        rows::get(&mut *self.0.store.pool().acquire().await?, id).await
    }

    /// A group's jobs, in the order in which they were submitted.
    pub async fn in_group(&self, group: Uuid) -> Result<Vec<Job<W>>> {
        rows::in_group(self.0.store.pool(), group).await
    }

    /// How many of an organisation's jobs have not ended.
    pub async fn unfinished(
        &self,
        transaction: &mut Transaction,
        organisation: &str,
    ) -> Result<u64> {
        rows::unfinished::<W>(transaction, organisation).await
    }

    /// Ends a queued job, or asks a running one to stop. One that has ended is returned as it is.
    pub async fn cancel(&self, job: Job<W>) -> Result<Job<W>> {
        let mut transaction = self.0.store.begin_for(&job.owner.organisation).await?;
        let job = match rows::request_cancellation::<W>(&mut transaction, job.id).await? {
            Some((mut job, false)) => {
                self.end(&mut transaction, &mut job, Status::Cancelled, 0).await?;
                job
            }
            Some((job, true)) => job,
            None => rows::get(&mut transaction, job.id).await?.unwrap_or(job),
        };
        transaction.commit().await?;
        self.running().get(&job.id).inspect(|stop| stop.notify_one());
        Ok(job)
    }

    /// Stores `job`'s last state, settles its usage and tells the worker, all or nothing.
    async fn end(
        &self,
        transaction: &mut Transaction,
        job: &mut Job<W>,
        status: Status,
        units: u64,
    ) -> Result<()> {
        job.status = status;
        job.error.take_if(|_| status != Status::Failed);
        if let Some(reservation) = &job.reservation {
            job.committed =
                Ledger(self.0.store.clone()).settle(transaction, reservation, units).await?;
        }
        job.finished_at = Some(rows::to_millis(self.0.store.time()));
        rows::finish(transaction, job).await?;
        self.0.worker.ended(transaction, job).await
    }

    fn running(&self) -> MutexGuard<'_, HashMap<Uuid, Arc<Notify>>> {
        self.0.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
