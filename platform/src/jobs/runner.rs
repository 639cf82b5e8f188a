//! Taking jobs from the store and seeing each attempt through.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::Result;
use futures_util::FutureExt;
use tokio::{
    sync::{Notify, oneshot},
    task::JoinSet,
    time::timeout,
};
use toolcast_runtime::Error;

use super::{
    Concurrency, Done, Failure, Job, JobError, Queue, Status, Worker,
    rows::{self, Leased},
};

/// A job whose worker has not been heard from for this long is taken by another.
const LEASE_MS: i64 = 10_000;
const RENEWAL: Duration = Duration::from_secs(2);
/// How often the store is asked for jobs that another process stored, or that have come due.
const POLL: Duration = Duration::from_millis(500);

/// How an attempt ended. `None` is a stop.
type Attempt<W> = Option<Result<Done<W>, Failure>>;

impl<W: Worker> Queue<W> {
    /// Runs jobs for as long as it is polled. Those under way when it is dropped are tried again later.
    pub async fn run(self, concurrency: Concurrency) {
        let mut attempts = JoinSet::new();
        loop {
            while attempts.len() < concurrency.total {
                match self.take_next(concurrency.per_organisation).await {
                    Ok(Some(leased)) => _ = attempts.spawn(self.clone().see_through(leased)),
                    Ok(None) => break,
                    Err(error) => {
                        log("cannot take a job", W::QUEUE, &error);
                        break;
                    }
                }
            }
            tokio::select! {
                Some(_) = attempts.join_next() => {}
                () = self.0.wake.notified() => {}
                () = tokio::time::sleep(POLL) => {}
            }
        }
    }

    async fn take_next(&self, per_organisation: u32) -> Result<Option<Leased<W>>> {
        // An idle queue only reads, so that it never holds up a writer.
        while let Some(id) =
            rows::next_due::<W>(self.0.store.pool(), self.now(), per_organisation).await?
        {
            let mut transaction = self.0.store.begin().await?;
            let leased =
                rows::lease(&mut transaction, &id, self.now(), self.now() + LEASE_MS).await?;
            transaction.commit().await?;
            if leased.is_some() {
                return Ok(leased);
            }
        }
        Ok(None)
    }

    async fn see_through(self, Leased { job, request, lease }: Leased<W>) {
        let (id, stop) = (job.id, Arc::new(Notify::new()));
        self.running().insert(id, stop.clone());
        // The lease is kept until the end is stored, and by a task of its own, since the work may
        // be what holds the store.
        let (_holding, released) = oneshot::channel();
        tokio::spawn(self.clone().keep_lease(id, lease.clone(), stop.clone(), released));
        let attempt = if job.status == Status::CancellationRequested {
            None
        } else if job.attempts > W::MAX_ATTEMPTS {
            Some(Err(Failure::Final(Error::internal("every attempt was cut short"))))
        } else {
            tokio::select! {
                biased;
                outcome = self.attempt(&job, &request) => Some(outcome),
                () = stop.notified() => None,
            }
        };
        self.running().remove(&id);
        if let Err(error) = self.conclude(job, &lease, attempt).await {
            log("cannot end an attempt, so the job will run again", W::QUEUE, &error);
        }
    }

    async fn attempt(&self, job: &Job<W>, request: &str) -> Result<Done<W>, Failure> {
        let request = serde_json::from_str(request)
            .map_err(|_| Failure::Final(Error::internal("a stored request is unreadable")))?;
        let outcome = AssertUnwindSafe(self.0.worker.run(job, request)).catch_unwind().await;
        outcome.unwrap_or_else(|_| Err(Failure::Final(Error::internal("the worker panicked"))))
    }

    /// Signals `stop` if the job is cancelled from another process, or its lease is lost.
    async fn keep_lease(
        self,
        id: uuid::Uuid,
        lease: String,
        stop: Arc<Notify>,
        mut released: oneshot::Receiver<()>,
    ) {
        while timeout(RENEWAL, &mut released).await.is_err() {
            let renewed = async {
                let mut transaction = self.0.store.begin().await?;
                let status =
                    rows::renew(&mut transaction, id, &lease, self.now() + LEASE_MS).await?;
                transaction.commit().await.map(|()| status)
            };
            match renewed.await {
                Ok(Some(Status::Running)) => {}
                Ok(_) => return stop.notify_one(),
                Err(error) => log("cannot renew a lease", W::QUEUE, &error),
            }
        }
    }

    async fn conclude(&self, mut job: Job<W>, lease: &str, attempt: Attempt<W>) -> Result<()> {
        let mut transaction = self.0.store.begin_for(&job.owner.organisation).await?;
        // Whoever holds the lease now decides the job, so nothing is ended or counted twice.
        let Some(status) =
            rows::renew(&mut transaction, job.id, lease, self.now() + LEASE_MS).await?
        else {
            return Ok(());
        };
        let (error, wait) = match attempt {
            Some(Ok(Done { output, units })) => {
                self.end(
                    &mut transaction,
                    Job { status: Status::Succeeded, output: Some(output), error: None, ..job },
                    units,
                )
                .await?;
                return transaction.commit().await;
            }
            Some(Err(Failure::Final(error))) if status == Status::Running => (error, None),
            Some(Err(Failure::Retry(error, wait))) if status == Status::Running => (
                error,
                (job.attempts < W::MAX_ATTEMPTS)
                    .then(|| wait.unwrap_or_else(|| W::backoff(job.attempts))),
            ),
            _ => {
                self.end(
                    &mut transaction,
                    Job { status: Status::Cancelled, error: None, ..job },
                    0,
                )
                .await?;
                return transaction.commit().await;
            }
        };
        if let Some(cause) = error.cause() {
            tracing::error!(queue = W::QUEUE, job = %job.id, attempt = job.attempts, cause, "an attempt failed");
        }
        job.error = Some(JobError { code: error.code().into(), message: error.message().into() });
        match wait {
            Some(wait) => {
                rows::requeue(
                    &mut transaction,
                    &job,
                    self.0.store.time().saturating_add(wait)?.as_millisecond(),
                )
                .await?
            }
            None => {
                _ = self.end(&mut transaction, Job { status: Status::Failed, ..job }, 0).await?
            }
        }
        transaction.commit().await
    }

    fn now(&self) -> i64 {
        self.0.store.time().as_millisecond()
    }
}

fn log(what: &str, queue: &str, error: &anyhow::Error) {
    tracing::error!(queue, cause = format!("{error:#}"), "{what}");
}
