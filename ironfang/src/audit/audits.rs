//! The record of each audit.

use anyhow::{Context, Result, ensure};
use ironfang_generated::types::SiteAudit;
use sqlx::AnyConnection;
use toolcast_runtime::{Timestamp, Uuid};

use super::{documents::select, proof::Stored, sites::Site};

const DAY_MS: i64 = 86_400_000;

/// The transaction must hold the organisation.
pub async fn insert(connection: &mut AnyConnection, audit: &SiteAudit) -> Result<()> {
    const INSERT: &str =
        "INSERT INTO audit_audits (id, organisation_id, site_id, document, number, site_number)
        VALUES ($1, $2, $3, $4,
            (SELECT COALESCE(MAX(number), 0) + 1 FROM audit_audits WHERE organisation_id = $2),
            (SELECT COALESCE(MAX(site_number), 0) + 1 FROM audit_audits WHERE site_id = $3))";
    sqlx::query(INSERT)
        .bind(audit.id.to_string())
        .bind(&audit.organisation_id)
        .bind(audit.site_id.to_string())
        .bind(serde_json::to_string(audit)?)
        .execute(&mut *connection)
        .await?;
    add_to_day(connection, &audit.organisation_id, audit.created_at, 1, 0).await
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
    let updated = query.execute(&mut *connection).await?.rows_affected();
    ensure!(updated == 1, "the audit has already ended");
    let Some(Stored { bytes, expires_at, .. }) = bundle else { return Ok(()) };
    add_to_day(connection, &audit.organisation_id, *expires_at, 0, i64::try_from(*bytes)?).await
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
    const OF_ORGANISATION: &str = "SELECT document, number FROM audit_audits
        WHERE organisation_id = $1 ORDER BY number DESC LIMIT $2";
    const OF_SITE: &str = "SELECT document, site_number FROM audit_audits
        WHERE site_id = $1 ORDER BY site_number DESC LIMIT $2";
    let (statement, owner) =
        site.map_or((OF_ORGANISATION, organisation.into()), |id| (OF_SITE, id.to_string()));
    let query = sqlx::query_as(statement).bind(owner).bind(i64::from(limit));
    let rows: Vec<(String, i64)> = query.fetch_all(connection).await?;
    let audits = rows.iter().map(|(document, _)| serde_json::from_str(document));
    let total = rows.first().map_or(0, |(_, number)| number.unsigned_abs());
    Ok((audits.collect::<Result<_, _>>()?, total))
}

/// The site's audit that has not ended, if it has one.
pub async fn under_way(connection: &mut AnyConnection, site: &Site) -> Result<Option<Uuid>> {
    let (mut latest, _) = list(connection, &site.organisation_id, Some(site.id), 1).await?;
    Ok(latest.pop().filter(|audit| audit.completed_at.is_none()).map(|audit| audit.id))
}

/// How many audits have started `since` a midnight, and the size of the bundles that are kept `now`.
pub async fn totals(
    connection: &mut AnyConnection,
    organisation: &str,
    since: Timestamp,
    now: Timestamp,
) -> Result<(u64, u64)> {
    const TOTALS: &str = "SELECT
        (SELECT CAST(COALESCE(SUM(audits), 0) AS BIGINT) FROM audit_days
            WHERE organisation_id = $1 AND day >= $2),
        (SELECT CAST(COALESCE(SUM(expiring_bytes), 0) AS BIGINT) FROM audit_days
            WHERE organisation_id = $1 AND day >= $4)
        + (SELECT CAST(COALESCE(SUM(bundle_bytes), 0) AS BIGINT) FROM audit_audits
            WHERE organisation_id = $1 AND bundle_expires_at > $3 AND bundle_expires_at < $4)";
    let query = sqlx::query_as(TOTALS).bind(organisation).bind(since.as_millisecond());
    let query = query.bind(now.as_millisecond()).bind(day_of(now) + DAY_MS);
    let (audits, bytes): (i64, i64) = query.fetch_one(connection).await?;
    Ok((audits.unsigned_abs(), bytes.unsigned_abs()))
}

async fn add_to_day(
    connection: &mut AnyConnection,
    organisation: &str,
    at: Timestamp,
    audits: i64,
    expiring_bytes: i64,
) -> Result<()> {
    const ADD: &str = "INSERT INTO audit_days VALUES ($1, $2, $3, $4) ON CONFLICT (organisation_id, day)
        DO UPDATE SET audits = audit_days.audits + $3, expiring_bytes = audit_days.expiring_bytes + $4";
    let query = sqlx::query(ADD).bind(organisation).bind(day_of(at));
    query.bind(audits).bind(expiring_bytes).execute(connection).await?;
    Ok(())
}

fn day_of(time: Timestamp) -> i64 {
    time.as_millisecond() / DAY_MS * DAY_MS
}
