//! Sites as the tools show them, with what their audits have found.

use anyhow::Result;
use ironfang_generated::types::{self, LastAudit, SiteActivity, SiteAudit};
use sqlx::AnyConnection;
use toolcast_runtime::Uuid;

use super::Site;

type Row = (String, Option<String>, Option<i64>, Option<i64>, Option<i64>);

/// An organisation's sites, newest first, or only one of them.
pub async fn describe(
    connection: &mut AnyConnection,
    organisation: &str,
    only: Option<Uuid>,
) -> Result<Vec<types::Site>> {
    // Asked whether any audit has a capture, PostgreSQL would expect to meet one soon, and scan.
    const SITES: &str = "SELECT document,
        (SELECT document FROM audit_audits WHERE site_id = site.id ORDER BY site_number DESC LIMIT 1),
        (SELECT MAX(site_number) FROM audit_audits WHERE site_id = site.id),
        (SELECT MAX(site_number) FROM audit_audits WHERE site_id = site.id AND captured > 0),
        (SELECT CAST(SUM(findings) AS BIGINT) FROM audit_finding_counts
            WHERE organisation_id = $1 AND site_id = site.id AND state <> 'resolved')
        FROM audit_sites AS site WHERE organisation_id = $1 AND id BETWEEN $2 AND $3 ORDER BY id DESC";
    let [first, last] = [Uuid::nil(), Uuid::max()].map(|end| only.unwrap_or(end).to_string());
    let query = sqlx::query_as(SITES).bind(organisation).bind(first).bind(last);
    query.fetch_all(connection).await?.into_iter().map(from_row).collect()
}

fn from_row((site, latest, audits, last_with_capture, open_findings): Row) -> Result<types::Site> {
    let site: Site = serde_json::from_str(&site)?;
    let latest: Option<SiteAudit> = latest.as_deref().map(serde_json::from_str).transpose()?;
    let activity = SiteActivity {
        audits: audits.unwrap_or(0).unsigned_abs(),
        has_capture: last_with_capture.is_some(),
        open_findings: open_findings.unwrap_or(0).unsigned_abs(),
        last_audit: latest.map(|it| LastAudit {
            id: it.id,
            status: it.status,
            created_at: it.created_at,
        }),
    };
    Ok(types::Site {
        id: site.id,
        organisation_id: site.organisation_id,
        name: site.name,
        primary_url: site.primary_url,
        status: site.status,
        timezone: "UTC".into(),
        crawl_policy: site.crawl_policy,
        activity,
        created_at: site.created_at,
    })
}
