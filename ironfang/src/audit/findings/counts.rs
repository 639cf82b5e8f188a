//! How many findings each site has of each state and severity, so that no answer counts rows.

use std::collections::BTreeMap;

use anyhow::Result;
use ironfang_generated::{
    audit::FindingListInput,
    types::{Finding, FindingSeverity, FindingState},
};
use sqlx::AnyConnection;
use toolcast_runtime::Uuid;

use crate::audit::documents::{from_word, word};

/// What a transaction has yet to add to the counts.
#[derive(Default)]
pub struct Counts(BTreeMap<(Uuid, String, String), i64>);

/// The findings of one state and severity, which an index holds in order.
pub struct Class {
    pub state: FindingState,
    pub severity: FindingSeverity,
    pub findings: u64,
}

impl Counts {
    pub fn add(&mut self, finding: &Finding, more: i64) {
        let class = (finding.site_id, word(finding.state), word(finding.severity));
        *self.0.entry(class).or_default() += more;
    }

    pub async fn store(self, connection: &mut AnyConnection, organisation: &str) -> Result<()> {
        const ADD: &str = "INSERT INTO audit_finding_counts VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (organisation_id, site_id, state, severity)
            DO UPDATE SET findings = audit_finding_counts.findings + $5";
        for ((site, state, severity), more) in self.0.into_iter().filter(|(_, more)| *more != 0) {
            let query = sqlx::query(ADD).bind(organisation).bind(site.to_string());
            query.bind(state).bind(severity).bind(more).execute(&mut *connection).await?;
        }
        Ok(())
    }
}

/// The classes that fit `filter` and have findings.
pub async fn classes(
    connection: &mut AnyConnection,
    organisation: &str,
    filter: &FindingListInput,
) -> Result<Vec<Class>> {
    const CLASSES: &str =
        "SELECT state, severity, CAST(SUM(findings) AS BIGINT) FROM audit_finding_counts
        WHERE organisation_id = $1 AND $2 IN ('', site_id) AND findings > 0 GROUP BY state, severity";
    let site = filter.site_id.map(String::from).unwrap_or_default();
    let query = sqlx::query_as::<_, (String, String, i64)>(CLASSES).bind(organisation).bind(site);
    let mut classes = Vec::new();
    for (state, severity, findings) in query.fetch_all(connection).await? {
        let state = from_word(&state).map_err(anyhow::Error::msg)?;
        let severity = from_word(&severity).map_err(anyhow::Error::msg)?;
        if filter.state.map_or(state != FindingState::Resolved, |wanted| wanted == state)
            && filter.severity.is_none_or(|wanted| wanted == severity)
        {
            classes.push(Class { state, severity, findings: findings.unsigned_abs() });
        }
    }
    Ok(classes)
}
