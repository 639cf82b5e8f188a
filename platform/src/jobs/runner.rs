//! Taking jobs from the store and seeing each attempt through.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::Result;
use futures_util::FutureExt;
use tokio::{
    sync::{Notify, oneshot},
    task::JoinSet,
    time::{sleep, timeout},
};
use toolcast_runtime::{Error, manifest::RuntimeCode};

use super::{
    Concurrency, Done, Failure, Job, JobError, Queue, Status, Worker,
    rows::{self, Leased},
};
use crate::outage::Patience;

/// A job whose worker has not been heard from for this long is taken by another.
const LEASE_MS: i64 = 10_000;
const RENEWAL: Duration = Duration::from_secs(2);
/// How often the store is asked for jobs that another process stored, or that have come due.
const POLL: Duration = Duration::from_millis(500);

/// How long an attempt may go on once the server is stopping.
const GRACE: Duration = Duration::from_secs(20);
/// Until a job is this old, it waits out an outage without using up its attempts.
const OUTAGE_ALLOWANCE: Duration = Duration::from_secs(3600);
const OUTAGE_WAITS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];

/// What follows from an attempt.
#[derive(Clone, Copy)]
enum Verdict {
    Succeeded { units: u64 },
    Failed,
    Again { wait: Duration },
    Stopped,
}

impl<W: Worker> Queue<W> {
    /// Runs jobs until the server stops. Those that do not then end soon are left for another to take.
    pub async fn run(self, concurrency: Concurrency) {
        let (mut attempts, mut shutdown) = (JoinSet::new(), self.0.store.shutdown());
        while !shutdown.has_begun() {
            if attempts.len() < concurrency.total {
                match self.take_next(concurrency.per_organisation).await {
                    Ok(Some(leased)) => {
                        attempts.spawn(self.clone().see_through(leased));
                        continue;
                    }
                    Ok(None) => {}
                    Err(error) => log("cannot take a job", W::QUEUE, &error),
                }
            }
            tokio::select! {
                Some(_) = attempts.join_next() => {}
                () = self.0.wake.notified() => {}
                () = shutdown.begun() => {}
                () = sleep(POLL) => {}
            }
        }
        while attempts.join_next().await.is_some() {}
    }

    async fn take_next(&self, per_organisation: u32) -> Result<Option<Leased<W>>> {
        // An idle queue only reads, so that it never holds up a writer.
        while let Some((id, organisation)) =
            rows::next_due::<W>(self.0.store.pool(), self.now(), per_organisation).await?
        {
            let mut transaction = self.0.store.begin_for(&organisation).await?;
            let now = self.now();
            let leased =
                rows::lease(&mut transaction, &id, now, now + LEASE_MS, per_organisation).await?;
            transaction.commit().await?;
            if leased.is_some() {
                return Ok(leased);
            }
        }
        Ok(None)
    }

    async fn see_through(self, Leased { mut job, request, lease }: Leased<W>) {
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
                failure = self.out_of_grace() => Some(Err(failure)),
            }
        };
        self.running().remove(&id);
        let verdict = attempt.map_or(Verdict::Stopped, |outcome| self.judge(&mut job, outcome));
        let patience = Patience::new();
        while let Err(error) = self.conclude(&mut job, &lease, verdict).await {
            if !patience.outlasts(&error).await {
                return log("cannot end an attempt, so the job will run again", W::QUEUE, &error);
            }
        }
    }

    async fn out_of_grace(&self) -> Failure {
        self.0.store.shutdown().begun().await;
        sleep(GRACE).await;
        let error = Error::of(RuntimeCode::Unavailable, "The server stopped during the job.");
        Failure::Retry(error, Some(Duration::ZERO))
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

    /// Puts an attempt's output or error in `job`.
    fn judge(&self, job: &mut Job<W>, outcome: Result<Done<W>, Failure>) -> Verdict {
        let age = self.0.store.time().duration_since(job.created_at).unsigned_abs();
        let attempt = job.attempts;
        let (error, verdict) = match outcome {
            Ok(Done { output, units }) => {
                job.output = Some(output);
                return Verdict::Succeeded { units };
            }
            Err(Failure::Retry(error, wait))
                if error.is(RuntimeCode::Unavailable) && age < OUTAGE_ALLOWANCE =>
            {
                job.attempts -= 1;
                let [least, most] = OUTAGE_WAITS;
                (error, Verdict::Again { wait: wait.unwrap_or((age / 4).clamp(least, most)) })
            }
            Err(Failure::Retry(error, wait)) if attempt < W::MAX_ATTEMPTS => {
                (error, Verdict::Again { wait: wait.unwrap_or_else(|| W::backoff(attempt)) })
            }
            Err(Failure::Retry(error, _) | Failure::Final(error)) => (error, Verdict::Failed),
        };
        if let Some(cause) = error.cause() {
            tracing::error!(queue = W::QUEUE, job = %job.id, attempt, cause, "an attempt failed");
        }
        job.error = Some(JobError { code: error.code().into(), message: error.message().into() });
        verdict
    }

    async fn conclude(&self, job: &mut Job<W>, lease: &str, verdict: Verdict) -> Result<()> {
        let mut transaction = self.0.store.begin_for(&job.owner.organisation).await?;
        // Whoever holds the lease now decides the job, so nothing is ended or counted twice.
        let Some(status) =
            rows::renew(&mut transaction, job.id, lease, self.now() + LEASE_MS).await?
        else {
            return Ok(());
        };
        let (status, units) = match (verdict, status) {
            (Verdict::Succeeded { units }, _) => (Status::Succeeded, units),
            (Verdict::Failed, Status::Running) => (Status::Failed, 0),
            (Verdict::Again { wait }, Status::Running) => {
                let due_at = self.0.store.time().saturating_add(wait)?.as_millisecond();
                rows::requeue(&mut transaction, job, due_at).await?;
                return transaction.commit().await;
            }
            _ => (Status::Cancelled, 0),
        };
        self.end(&mut transaction, job, status, units).await?;
        transaction.commit().await
    }

    fn now(&self) -> i64 {
        self.0.store.time().as_millisecond()
    }
}

fn log(what: &str, queue: &str, error: &anyhow::Error) {
    tracing::error!(queue, cause = format!("{error:#}"), "{what}");
}
