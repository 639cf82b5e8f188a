//! Findings: one for each page and rule, with a history that only grows.

mod command;
mod lifecycle;

use anyhow::Result;
use ironfang_generated::{
    audit::FindingListInput,
    types::{Finding, FindingEvent, FindingState},
};
use sqlx::{AnyConnection, AssertSqlSafe};
use toolcast_runtime::{Timestamp, Uuid};

pub use command::Command;
pub use lifecycle::{end_accepted_risks, observe};

use super::documents::{count, select, word};

/// The first that fit, and how many do. A site in `filter` must be known to be the organisation's.
pub async fn list(
    connection: &mut AnyConnection,
    organisation: &str,
    filter: &FindingListInput,
) -> Result<(Vec<Finding>, u64)> {
    let (column, owner) = filter
        .site_id
        .map_or(("organisation_id", organisation.into()), |id| ("site_id", id.to_string()));
    let is_resolved = u8::from(filter.state == Some(FindingState::Resolved));
    let fitting = format!(
        "FROM audit_findings WHERE {column} = $1 AND is_resolved = {is_resolved}
        AND ($2 = '' OR state = $2) AND ($3 = '' OR severity = $3)"
    );
    let (state, severity) = (word(filter.state), word(filter.severity));
    let parameters = [&*owner, &*state, &*severity];
    let page =
        format!("SELECT document {fitting} ORDER BY last_seen_at DESC, id LIMIT {}", filter.limit);
    let findings = select(connection, AssertSqlSafe(page), &parameters).await?;
    let total = AssertSqlSafe(format!("SELECT COUNT(*) {fitting}"));
    Ok((findings, count(connection, total, &parameters).await?))
}

pub async fn get(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<Option<Finding>> {
    const GET: &str = "SELECT document FROM audit_findings WHERE id = $1 AND organisation_id = $2";
    Ok(select(connection, GET, &[&id.to_string(), organisation]).await?.pop())
}

/// Newest first.
pub async fn history(connection: &mut AnyConnection, finding: Uuid) -> Result<Vec<FindingEvent>> {
    const HISTORY: &str =
        "SELECT document FROM audit_finding_events WHERE finding_id = $1 ORDER BY number DESC";
    select(connection, HISTORY, &[&finding.to_string()]).await
}

/// Stores a finding with the event that made it so, in a transaction that holds its organisation.
async fn save(
    connection: &mut AnyConnection,
    finding: &Finding,
    event: &FindingEvent,
) -> Result<()> {
    const SAVE: &str = "INSERT INTO audit_findings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
        ON CONFLICT (id) DO UPDATE SET is_resolved = $6, state = $7, severity = $8, last_seen_at = $9,
            accepted_risk_until = $10, document = $11";
    const APPEND: &str = "INSERT INTO audit_finding_events
        SELECT $1, COALESCE(MAX(number), 0) + 1, $2 FROM audit_finding_events WHERE finding_id = $1";
    sqlx::query(SAVE)
        .bind(finding.id.to_string())
        .bind(&finding.organisation_id)
        .bind(finding.site_id.to_string())
        .bind(finding.page_id.to_string())
        .bind(finding.rule_lineage_id.to_string())
        .bind(i64::from(finding.state == FindingState::Resolved))
        .bind(word(finding.state))
        .bind(word(finding.severity))
        .bind(finding.last_seen_at.as_millisecond())
        .bind(finding.accepted_risk_until.map(Timestamp::as_millisecond))
        .bind(serde_json::to_string(finding)?)
        .execute(&mut *connection)
        .await?;
    let query =
        sqlx::query(APPEND).bind(finding.id.to_string()).bind(serde_json::to_string(event)?);
    query.execute(connection).await?;
    Ok(())
}
