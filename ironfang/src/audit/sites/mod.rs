//! An organisation's sites.

mod command;
mod policy;

use anyhow::{Context, Result};
use ironfang_generated::types::{self, CrawlPolicy, LastAudit, SiteActivity, SiteStatus};
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use toolcast_platform::admin::require_known;
use toolcast_runtime::{Timestamp, Url, Uuid};

pub use command::Command;
pub use policy::MAX_PAGES;

use super::{
    audits,
    documents::{count, select},
};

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
    count(connection, TOTAL, &[organisation]).await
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
    pub async fn describe(self, connection: &mut AnyConnection) -> Result<types::Site> {
        const OPEN: &str =
            "SELECT COUNT(*) FROM audit_findings WHERE site_id = $1 AND is_resolved = 0";
        const CAPTURED: &str = "SELECT COUNT(*) FROM
            (SELECT 1 FROM audit_audits WHERE site_id = $1 AND captured > 0 LIMIT 1) AS one";
        let id = self.id.to_string();
        let (mut latest, audits) =
            audits::list(connection, &self.organisation_id, Some(self.id), 1).await?;
        let last_audit = latest.pop().map(|it| LastAudit {
            id: it.id,
            status: it.status,
            created_at: it.created_at,
        });
        let activity = SiteActivity {
            audits,
            has_capture: count(connection, CAPTURED, &[&id]).await? > 0,
            open_findings: count(connection, OPEN, &[&id]).await?,
            last_audit,
        };
        Ok(types::Site {
            id: self.id,
            organisation_id: self.organisation_id,
            name: self.name,
            primary_url: self.primary_url,
            status: self.status,
            timezone: "UTC".into(),
            crawl_policy: self.crawl_policy,
            activity,
            created_at: self.created_at,
        })
    }

    async fn save(&self, connection: &mut AnyConnection) -> Result<()> {
        const SAVE: &str = "INSERT INTO audit_sites VALUES ($1, $2, $3, $4)
            ON CONFLICT (id) DO UPDATE SET document = $4";
        let query = sqlx::query(SAVE).bind(self.id.to_string()).bind(&self.organisation_id);
        query.bind(&self.name).bind(serde_json::to_string(self)?).execute(connection).await?;
        Ok(())
    }
}
