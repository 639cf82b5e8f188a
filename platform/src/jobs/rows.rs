//! The queries on `jobs`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AnyConnection, AnyPool, Row, any::AnyRow};
use uuid::Uuid;

use super::{Job, NewJob, Status, Worker};
use crate::{
    store::Store,
    usage::{Owner, signed},
};

/// How long a job's record is kept after it ends.
const RETENTION_MS: i64 = 30 * 86_400_000;

const STATUSES: [(Status, &str); 6] = [
    (Status::Queued, "queued"),
    (Status::Running, "running"),
    (Status::CancellationRequested, "cancellation_requested"),
    (Status::Succeeded, "succeeded"),
    (Status::Failed, "failed"),
    (Status::Cancelled, "cancelled"),
];

/// A statement around the columns that [`job`] reads. They leave out the request, which can be large.
macro_rules! with_columns {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " id, organisation_id, connection_id, group_id, status, details, output, error, reservation,
              committed, attempts, lease, created_at, finished_at ",
            $after
        )
    };
}

/// A job that a worker now holds.
pub struct Leased<W: Worker> {
    pub job: Job<W>,
    pub request: String,
    pub lease: String,
}

pub async fn insert<W: Worker>(
    connection: &mut AnyConnection,
    new: NewJob<W>,
    request: Option<&W::Request>,
    now: Timestamp,
) -> Result<Job<W>> {
    const INSERT: &str = with_columns!(
        "INSERT INTO jobs (id, queue, organisation_id, connection_id, group_id, status, details, request,
            reservation, committed, attempts, due_at, created_at)
        VALUES ($1, $2, $3, $4, $5, 'queued', $6, $7, $8, 0, 0, $9, $9) RETURNING",
        ""
    );
    let query = sqlx::query(INSERT)
        .bind(Uuid::now_v7().to_string())
        .bind(W::QUEUE)
        .bind(new.owner.organisation)
        .bind(new.owner.connection)
        .bind(new.group.map(String::from))
        .bind(serde_json::to_string(&new.details)?)
        .bind(to_json(request)?)
        .bind(to_json(new.reservation.as_ref())?)
        .bind(now.as_millisecond());
    job(&query.fetch_one(connection).await?)
}

pub async fn get<W: Worker>(connection: &mut AnyConnection, id: Uuid) -> Result<Option<Job<W>>> {
    let query = sqlx::query(with_columns!("SELECT", "FROM jobs WHERE id = $1 AND queue = $2"));
    query
        .bind(id.to_string())
        .bind(W::QUEUE)
        .fetch_optional(connection)
        .await?
        .as_ref()
        .map(job)
        .transpose()
}

pub async fn in_group<W: Worker>(pool: &AnyPool, group: Uuid) -> Result<Vec<Job<W>>> {
    let query = sqlx::query(with_columns!(
        "SELECT",
        "FROM jobs WHERE group_id = $1 AND queue = $2 ORDER BY id"
    ));
    query.bind(group.to_string()).bind(W::QUEUE).fetch_all(pool).await?.iter().map(job).collect()
}

pub async fn unfinished<W: Worker>(
    connection: &mut AnyConnection,
    organisation: &str,
) -> Result<u64> {
    const COUNT: &str = "SELECT COUNT(*) FROM jobs WHERE queue = $1 AND organisation_id = $2 AND finished_at IS NULL";
    Ok(sqlx::query_scalar::<_, i64>(COUNT)
        .bind(W::QUEUE)
        .bind(organisation)
        .fetch_one(connection)
        .await?
        .unsigned_abs())
}

/// The job that has been due longest, and its organisation, which has room for it.
pub async fn next_due<W: Worker>(
    pool: &AnyPool,
    now: i64,
    per_organisation: u32,
) -> Result<Option<(String, String)>> {
    const NEXT: &str =
        "SELECT id, organisation_id FROM jobs WHERE queue = $1 AND finished_at IS NULL AND due_at <= $2
        AND organisation_id NOT IN (
            SELECT organisation_id FROM jobs WHERE queue = $1 AND lease IS NOT NULL AND due_at > $2
            GROUP BY organisation_id HAVING COUNT(*) >= $3)
        ORDER BY due_at, id LIMIT 1";
    Ok(sqlx::query_as(NEXT)
        .bind(W::QUEUE)
        .bind(now)
        .bind(i64::from(per_organisation))
        .fetch_optional(pool)
        .await?)
}

/// Takes a job until `until`, unless another worker has just taken it, or its organisation's last place.
pub async fn lease<W: Worker>(
    connection: &mut AnyConnection,
    id: &str,
    now: i64,
    until: i64,
    per_organisation: u32,
) -> Result<Option<Leased<W>>> {
    const LEASE: &str = with_columns!(
        "UPDATE jobs SET lease = $2, due_at = $4, attempts = attempts + 1,
            status = CASE WHEN status = 'queued' THEN 'running' ELSE status END
        WHERE id = $1 AND finished_at IS NULL AND due_at <= $3 AND $5 > (
            SELECT COUNT(*) FROM jobs AS other WHERE other.queue = jobs.queue
            AND other.organisation_id = jobs.organisation_id AND other.lease IS NOT NULL AND other.due_at > $3)
        RETURNING request,",
        ""
    );
    let lease = Uuid::new_v4().to_string();
    let row = sqlx::query(LEASE)
        .bind(id)
        .bind(&lease)
        .bind(now)
        .bind(until)
        .bind(i64::from(per_organisation))
        .fetch_optional(connection)
        .await?;
    row.map(|row| Ok(Leased { job: job(&row)?, request: row.try_get("request")?, lease }))
        .transpose()
}

/// Extends a lease, and gives the job's status. `None` if the lease is no longer this one.
pub async fn renew(
    connection: &mut AnyConnection,
    id: Uuid,
    lease: &str,
    until: i64,
) -> Result<Option<Status>> {
    let query = sqlx::query_scalar::<_, String>(
        "UPDATE jobs SET due_at = $3 WHERE id = $1 AND lease = $2 RETURNING status",
    );
    query
        .bind(id.to_string())
        .bind(lease)
        .bind(until)
        .fetch_optional(connection)
        .await?
        .as_deref()
        .map(status)
        .transpose()
}

/// Marks an unfinished job, and says whether a worker holds it.
pub async fn request_cancellation<W: Worker>(
    connection: &mut AnyConnection,
    id: Uuid,
) -> Result<Option<(Job<W>, bool)>> {
    const MARK: &str = with_columns!(
        "UPDATE jobs SET status = 'cancellation_requested' WHERE id = $1 AND finished_at IS NULL RETURNING",
        ""
    );
    let row = sqlx::query(MARK).bind(id.to_string()).fetch_optional(connection).await?;
    row.map(|row| Ok((job(&row)?, row.try_get::<Option<String>, _>("lease")?.is_some())))
        .transpose()
}

pub async fn requeue<W: Worker>(
    connection: &mut AnyConnection,
    job: &Job<W>,
    due_at: i64,
) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET status = 'queued', lease = NULL, error = $2, due_at = $3, attempts = $4 WHERE id = $1",
    );
    query
        .bind(job.id.to_string())
        .bind(to_json(job.error.as_ref())?)
        .bind(due_at)
        .bind(i64::from(job.attempts))
        .execute(connection)
        .await?;
    Ok(())
}

pub async fn finish<W: Worker>(connection: &mut AnyConnection, job: &Job<W>) -> Result<()> {
    const FINISH: &str =
        "UPDATE jobs SET status = $2, output = $3, error = $4, committed = $5, finished_at = $6,
        request = NULL, lease = NULL WHERE id = $1";
    sqlx::query(FINISH)
        .bind(job.id.to_string())
        .bind(STATUSES[job.status as usize].1)
        .bind(to_json(job.output.as_ref())?)
        .bind(to_json(job.error.as_ref())?)
        .bind(signed(job.committed))
        .bind(job.finished_at.map(Timestamp::as_millisecond))
        .execute(connection)
        .await?;
    Ok(())
}

pub async fn sweep(store: &Store) -> Result<()> {
    let cutoff = store.time().as_millisecond() - RETENTION_MS;
    store.delete_in_batches("jobs", "id", "finished_at <= $1", cutoff).await
}

/// A time as it will read back.
pub fn to_millis(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time)
}

fn job<W: Worker>(row: &AnyRow) -> Result<Job<W>> {
    Ok(Job {
        id: row.try_get::<&str, _>("id")?.parse()?,
        owner: Owner {
            organisation: row.try_get("organisation_id")?,
            connection: row.try_get("connection_id")?,
        },
        group: row.try_get::<Option<&str>, _>("group_id")?.map(str::parse).transpose()?,
        status: status(row.try_get("status")?)?,
        details: serde_json::from_str(row.try_get("details")?)?,
        output: from_json(row, "output")?,
        error: from_json(row, "error")?,
        reservation: from_json(row, "reservation")?,
        committed: row.try_get::<i64, _>("committed")?.unsigned_abs(),
        attempts: row.try_get::<i64, _>("attempts")?.try_into()?,
        created_at: Timestamp::from_millisecond(row.try_get("created_at")?)?,
        finished_at: row
            .try_get::<Option<i64>, _>("finished_at")?
            .map(Timestamp::from_millisecond)
            .transpose()?,
    })
}

fn status(name: &str) -> Result<Status> {
    STATUSES
        .iter()
        .find(|(_, known)| *known == name)
        .map(|(status, _)| *status)
        .context("unknown job status")
}

fn to_json(value: Option<&impl Serialize>) -> Result<Option<String>> {
    Ok(value.map(serde_json::to_string).transpose()?)
}

fn from_json<T: DeserializeOwned>(row: &AnyRow, column: &str) -> Result<Option<T>> {
    Ok(row.try_get::<Option<&str>, _>(column)?.map(serde_json::from_str).transpose()?)
}
