//! Turns a request into an audit, in the transaction that reserves its pages.

use ironfang_generated::{
    audit::AuditCreateInput,
    errors::ErrorCode,
    types::{AuditStatus, SiteAudit, SiteStatus},
};
use sqlx::AnyConnection;
use toolcast_platform::{jobs::NewJob, usage::Owner};
use toolcast_runtime::{Error, Result};

use super::{Audit, METER, audits, rules, sites::Site, tools::site, worker::Plan};
use crate::render::check_resolved;

impl Audit {
    pub(super) async fn admit(&self, owner: Owner, input: AuditCreateInput) -> Result<SiteAudit> {
        let seen = site(&mut *self.connection().await?, &owner.organisation, input.site_id).await?;
        check_resolved(self.platform.egress.policy(), &seen.primary_url).await?;
        if self.queue.worker().browser.program().is_none() {
            return Err(
                ErrorCode::BrowserUnavailable.error("Chromium is not installed on this server.")
            );
        }

        let ledger = &self.platform.ledger;
        let mut transaction = ledger.begin(&owner).await?;
        // It may have been changed or removed meanwhile.
        let site = site(&mut transaction, &owner.organisation, input.site_id).await?;
        check_free(&mut transaction, &site).await?;
        let mut rules = rules::of_site(&mut transaction, site.id).await.map_err(Error::internal)?;
        rules.retain(|rule| rule.enabled);
        let most = site.crawl_policy.max_pages;
        let reservation = ledger.reserve_up_to(&mut transaction, &owner, METER, most).await?;
        let page_bound = reservation.units;
        let new = NewJob { owner, group: None, details: (), reservation: Some(reservation) };
        let plan = Plan { site, rules };
        let job = self.queue.submit(&mut transaction, new, &plan).await.map_err(Error::internal)?;
        let audit = SiteAudit {
            id: job.id,
            organisation_id: plan.site.organisation_id,
            site_id: plan.site.id,
            site_name: plan.site.name,
            reason: input.reason,
            status: AuditStatus::Queued,
            compliance_state: None,
            error: None,
            discovered_page_count: 0,
            captured_page_count: 0,
            passed_page_count: 0,
            warning_page_count: 0,
            failed_page_count: 0,
            error_page_count: 0,
            page_bound,
            credits_consumed: 0,
            root_hash: None,
            manifest_sha256: None,
            signing_key_id: None,
            evidence_hosted: false,
            evidence_expires_at: None,
            created_at: job.created_at,
            started_at: None,
            completed_at: None,
        };
        audits::insert(&mut transaction, &audit).await.map_err(Error::internal)?;
        ledger.commit(transaction).await?;
        Ok(audit)
    }
}

/// One audit of a site at a time keeps to its rate, and keeps its findings' history in order.
async fn check_free(connection: &mut AnyConnection, site: &Site) -> Result<()> {
    if site.status == SiteStatus::Paused {
        return Err(ErrorCode::Conflict.error(
            "The site is paused. The operator resumes it with `ironfang admin sites set NAME --status active`.",
        ));
    }
    match audits::under_way(connection, site).await.map_err(Error::internal)? {
        Some(id) => Err(ErrorCode::Conflict.error(format!(
            "Audit {id} of this site is under way. Poll `audit.audit.get` until it ends."
        ))),
        None => Ok(()),
    }
}
