//! An organisation's sites.

mod activity;
mod command;
mod policy;

use anyhow::{Context, Result};
use ironfang_generated::types::{CrawlPolicy, SiteStatus};
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use toolcast_platform::admin::require_known;
use toolcast_runtime::{Timestamp, Url, Uuid};

pub use activity::describe;
pub use command::Command;
pub use policy::MAX_PAGES;

use super::documents::select;

pub const LIMIT: u64 = 250;
pub const HOW_TO_ADD: &str = "The organisation has no sites. The server's operator adds one, with \
    starter rules, by running `ironfang admin sites add NAME URL`.";

#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    pub id: Uuid,
    pub organisation_id: String,
    pub name: String,
    pub primary_url: Url,
    pub status: SiteStatus,
    pub crawl_policy: CrawlPolicy,
    pub created_at: Timestamp,
}

pub async fn list(connection: &mut AnyConnection, organisation: &str) -> Result<Vec<Site>> {
    const LIST: &str =
        "SELECT document FROM audit_sites WHERE organisation_id = $1 ORDER BY id DESC";
    select(connection, LIST, &[organisation]).await
}

pub async fn total(connection: &mut AnyConnection, organisation: &str) -> Result<u64> {
    const TOTAL: &str = "SELECT COUNT(*) FROM audit_sites WHERE organisation_id = $1";
    let total: i64 = sqlx::query_scalar(TOTAL).bind(organisation).fetch_one(connection).await?;
    Ok(total.unsigned_abs())
}

pub async fn get(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<Option<Site>> {
    const GET: &str = "SELECT document FROM audit_sites WHERE organisation_id = $1 AND id = $2";
    Ok(select(connection, GET, &[organisation, &id.to_string()]).await?.pop())
}

/// The site that an operator names.
pub async fn named(connection: &mut AnyConnection, organisation: &str, name: &str) -> Result<Site> {
    let all = list(connection, organisation).await?;
    require_known("site", name, &Vec::from_iter(all.iter().map(|site| site.name.clone())))?;
    all.into_iter().find(|site| site.name == name).context("the site has gone")
}

impl Site {
    /// Deletes it, with its rules and its findings. Its audits and their evidence stay.
    async fn remove(&self, connection: &mut AnyConnection) -> Result<()> {
        const DELETIONS: [&str; 5] = [
            "DELETE FROM audit_finding_events
                WHERE finding_id IN (SELECT id FROM audit_findings WHERE site_id = $1)",
            "DELETE FROM audit_findings WHERE site_id = $1",
            "DELETE FROM audit_finding_counts WHERE site_id = $1
                AND organisation_id = (SELECT organisation_id FROM audit_sites WHERE id = $1)",
            "DELETE FROM audit_rules WHERE site_id = $1",
            "DELETE FROM audit_sites WHERE id = $1",
        ];
        for deletion in DELETIONS {
            sqlx::query(deletion).bind(self.id.to_string()).execute(&mut *connection).await?;
        }
        Ok(())
    }

    async fn save(&self, connection: &mut AnyConnection) -> Result<()> {
        const SAVE: &str = "INSERT INTO audit_sites VALUES ($1, $2, $3, $4)
            ON CONFLICT (id) DO UPDATE SET document = $4";
        let query = sqlx::query(SAVE).bind(self.id.to_string()).bind(&self.organisation_id);
        query.bind(&self.name).bind(serde_json::to_string(self)?).execute(connection).await?;
        Ok(())
    }
}
