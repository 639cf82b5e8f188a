//! Findings: one for each page and rule, with a history that only grows.

mod command;
mod counts;
mod lifecycle;

use anyhow::Result;
use ironfang_generated::{
    audit::FindingListInput,
    types::{Finding, FindingEvent, FindingEventEventType},
};
use sqlx::{AnyConnection, AssertSqlSafe};
use toolcast_runtime::{Timestamp, Uuid};

pub use command::Command;
pub use lifecycle::{end_accepted_risks, observe};

use super::documents::{select, word};
use counts::Counts;

const ORDER: &str = "ORDER BY last_seen_at DESC, id";

/// The first that fit, and how many do. A site in `filter` must be known to be the organisation's.
pub async fn list(
    connection: &mut AnyConnection,
    organisation: &str,
    filter: &FindingListInput,
) -> Result<(Vec<Finding>, u64)> {
    let (column, owner) = filter
        .site_id
        .map_or(("organisation_id", organisation.into()), |id| ("site_id", id.to_string()));
    let (classes, limit) = (counts::classes(connection, organisation, filter).await?, filter.limit);
    if classes.is_empty() {
        return Ok((Vec::new(), 0));
    }
    // The first of all are among the first of each class.
    let firsts = classes.iter().map(|class| {
        let (state, severity) = (word(class.state), word(class.severity));
        format!(
            "SELECT * FROM (SELECT id, last_seen_at FROM audit_findings WHERE {column} = $1
            AND state = '{state}' AND severity = '{severity}' {ORDER} LIMIT {limit}) AS class"
        )
    });
    let firsts = Vec::from_iter(firsts).join(" UNION ALL ");
    let page = format!(
        "SELECT (SELECT document FROM audit_findings WHERE id = page.id)
        FROM (SELECT * FROM ({firsts}) AS firsts {ORDER} LIMIT {limit}) AS page {ORDER}"
    );
    let findings = select(connection, AssertSqlSafe(page), &[&owner]).await?;
    Ok((findings, classes.iter().map(|class| class.findings).sum()))
}

pub async fn get(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<Option<Finding>> {
    const GET: &str = "SELECT document FROM audit_findings WHERE id = $1 AND organisation_id = $2";
    Ok(select(connection, GET, &[&id.to_string(), organisation]).await?.pop())
}

/// Newest first. Sightings have a bound of their own, so that they never crowd out a decision.
pub async fn history(connection: &mut AnyConnection, finding: Uuid) -> Result<Vec<FindingEvent>> {
    const HISTORY: &str = "SELECT document FROM (
        SELECT * FROM (SELECT number, document FROM audit_finding_events
            WHERE finding_id = $1 AND is_sighting = 0 ORDER BY number DESC LIMIT 200) AS changes
        UNION ALL
        SELECT * FROM (SELECT number, document FROM audit_finding_events
            WHERE finding_id = $1 AND is_sighting = 1 ORDER BY number DESC LIMIT 20) AS sightings
        ) AS events ORDER BY number DESC";
    select(connection, HISTORY, &[&finding.to_string()]).await
}

/// Stores a finding with the event that made it so, in a transaction that holds its organisation.
/// The caller takes the finding as it was out of `counts`, and stores them.
async fn save(
    connection: &mut AnyConnection,
    counts: &mut Counts,
    finding: &Finding,
    event: &FindingEvent,
) -> Result<()> {
    const SAVE: &str = "INSERT INTO audit_findings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
        ON CONFLICT (id) DO UPDATE SET state = $6, severity = $7, last_seen_at = $8,
            accepted_risk_until = $9, document = $10";
    const APPEND: &str = "INSERT INTO audit_finding_events
        SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3 FROM audit_finding_events WHERE finding_id = $1";
    sqlx::query(SAVE)
        .bind(finding.id.to_string())
        .bind(&finding.organisation_id)
        .bind(finding.site_id.to_string())
        .bind(finding.page_id.to_string())
        .bind(finding.rule_lineage_id.to_string())
        .bind(word(finding.state))
        .bind(word(finding.severity))
        .bind(finding.last_seen_at.as_millisecond())
        .bind(finding.accepted_risk_until.map(Timestamp::as_millisecond))
        .bind(serde_json::to_string(finding)?)
        .execute(&mut *connection)
        .await?;
    sqlx::query(APPEND)
        .bind(finding.id.to_string())
        .bind(i64::from(event.event_type == FindingEventEventType::SeenAgain))
        .bind(serde_json::to_string(event)?)
        .execute(connection)
        .await?;
    counts.add(finding, 1);
    Ok(())
}
