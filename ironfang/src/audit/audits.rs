//! The record of each audit.

use anyhow::{Context, Result, ensure};
use ironfang_generated::types::SiteAudit;
use sqlx::{AnyConnection, AssertSqlSafe};
use toolcast_runtime::{Timestamp, Uuid};

use super::{
    documents::{count, select},
    proof::Stored,
};

pub async fn insert(connection: &mut AnyConnection, audit: &SiteAudit) -> Result<()> {
    const INSERT: &str =
        "INSERT INTO audit_audits (id, organisation_id, site_id, created_at, document)
        VALUES ($1, $2, $3, $4, $5)";
    sqlx::query(INSERT)
        .bind(audit.id.to_string())
        .bind(&audit.organisation_id)
        .bind(audit.site_id.to_string())
        .bind(audit.created_at.as_millisecond())
        .bind(serde_json::to_string(audit)?)
        .execute(connection)
        .await?;
    Ok(())
}

/// Stores its progress or its end. One that has ended never changes.
pub async fn update(
    connection: &mut AnyConnection,
    audit: &SiteAudit,
    bundle: Option<&Stored>,
) -> Result<()> {
    const UPDATE: &str = "UPDATE audit_audits SET document = $2, captured = $3, is_over = $4,
        bundle = $5, bundle_bytes = $6, bundle_expires_at = $7 WHERE id = $1 AND is_over = 0";
    let query = sqlx::query(UPDATE)
        .bind(audit.id.to_string())
        .bind(serde_json::to_string(audit)?)
        .bind(i64::try_from(audit.captured_page_count)?)
        .bind(i64::from(audit.completed_at.is_some()))
        .bind(bundle.map(serde_json::to_string).transpose()?)
        .bind(i64::try_from(bundle.map_or(0, |it| it.bytes))?)
        .bind(bundle.map_or(0, |it| it.expires_at.as_millisecond()));
    ensure!(query.execute(connection).await?.rows_affected() == 1, "the audit has already ended");
    Ok(())
}

pub async fn get(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<Option<SiteAudit>> {
    const GET: &str = "SELECT document FROM audit_audits WHERE id = $1 AND organisation_id = $2";
    Ok(select(connection, GET, &[&id.to_string(), organisation]).await?.pop())
}

/// The audit that a job does.
pub async fn of_job(connection: &mut AnyConnection, job: &super::worker::Job) -> Result<SiteAudit> {
    get(connection, &job.owner.organisation, job.id).await?.context("the job has no audit")
}

pub async fn bundle(connection: &mut AnyConnection, id: Uuid) -> Result<Option<Stored>> {
    const BUNDLE: &str = "SELECT bundle FROM audit_audits WHERE id = $1 AND bundle IS NOT NULL";
    Ok(select(connection, BUNDLE, &[&id.to_string()]).await?.pop())
}

/// The latest, and how many there are. `site` must be known to be the organisation's.
pub async fn list(
    connection: &mut AnyConnection,
    organisation: &str,
    site: Option<Uuid>,
    limit: u32,
) -> Result<(Vec<SiteAudit>, u64)> {
    let (column, owner) =
        site.map_or(("organisation_id", organisation.into()), |id| ("site_id", id.to_string()));
    let all = format!("FROM audit_audits WHERE {column} = $1");
    let page = format!("SELECT document {all} ORDER BY created_at DESC, id DESC LIMIT {limit}");
    let audits = select(connection, AssertSqlSafe(page), &[&owner]).await?;
    Ok((
        audits,
        count(connection, AssertSqlSafe(format!("SELECT COUNT(*) {all}")), &[&owner]).await?,
    ))
}

/// How many audits have started `since`, and the size of the bundles that are kept `now`.
pub async fn totals(
    connection: &mut AnyConnection,
    organisation: &str,
    since: Timestamp,
    now: Timestamp,
) -> Result<(u64, u64)> {
    const TOTALS: &str = "SELECT
        (SELECT COUNT(*) FROM audit_audits WHERE organisation_id = $1 AND created_at >= $2),
        (SELECT CAST(COALESCE(SUM(bundle_bytes), 0) AS BIGINT) FROM audit_audits
            WHERE organisation_id = $1 AND bundle_expires_at > $3)";
    let query = sqlx::query_as(TOTALS).bind(organisation).bind(since.as_millisecond());
    let (audits, bytes): (i64, i64) =
        query.bind(now.as_millisecond()).fetch_one(connection).await?;
    Ok((audits.unsigned_abs(), bytes.unsigned_abs()))
}
