//! Takes an audit through its stages, and does what follows from its end.

use std::sync::Arc;

use anyhow::Result;
use ironfang_browser::Browser;
use ironfang_generated::{
    errors::ErrorCode,
    types::{
        AuditRule, AuditStatus, FindingSeverity as Severity, SiteAudit,
        SiteAuditComplianceState as Compliance,
    },
};
use serde::{Deserialize, Serialize};
use toolcast_platform::{
    Platform, Transaction,
    jobs::{self, Done, Failure, Worker},
};

use super::{
    audits,
    crawl::Crawl,
    findings,
    proof::{self, Stored},
    rules::{Judge, RuleResult, Verdict},
    sites::Site,
    visits::{self, Outcome},
};
use crate::evidence::Signer;

pub type Job = jobs::Job<Auditor>;

pub struct Auditor {
    pub platform: Platform,
    pub browser: Arc<Browser>,
    pub signer: Signer,
}

/// The site and its rules as they were when the audit was asked for.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub site: Site,
    pub rules: Vec<AuditRule>,
}

impl Worker for Auditor {
    const QUEUE: &str = "audit";
    /// An attempt keeps the pages of those before it, so a long audit can outlast several restarts.
    const MAX_ATTEMPTS: u32 = 6;

    type Request = Plan;
    type Details = ();
    type Output = Stored;

    async fn run(&self, job: &Job, plan: Plan) -> Result<Done<Self>, Failure> {
        let store = &self.platform.store;
        let mut audit = audits::of_job(&mut *store.pool().acquire().await?, job).await?;
        let judge = Judge::new(&plan.rules, &plan.site.primary_url)?;
        audit.started_at.get_or_insert(store.time());

        self.enter(&mut audit, AuditStatus::Discovering).await?;
        let mut crawl = Crawl::resume(self, &plan.site, &judge, &audit).await?;
        self.enter(&mut audit, AuditStatus::Capturing).await?;
        crawl.capture(&mut audit).await?;
        if audit.captured_page_count == 0 {
            let why = crawl.first_failure();
            let why = why.unwrap_or("the site's address leads to no page that may be crawled");
            let message = format!("No page was captured: {why}.");
            return Err(Failure::Final(ErrorCode::TargetFailed.error(message)));
        }
        audit.error = crawl.first_failure().map(|why| format!("A page was not captured: {why}."));
        self.enter(&mut audit, AuditStatus::Evaluating).await?;
        self.evaluate(&mut audit, &mut crawl, &judge).await?;
        self.enter(&mut audit, AuditStatus::FinalisingEvidence).await?;
        findings::end_accepted_risks(store, &audit.organisation_id).await?;
        Ok(Done {
            output: proof::seal(self, &audit, &plan).await?,
            units: audit.captured_page_count,
        })
    }

    async fn ended(&self, transaction: &mut Transaction, job: &Job) -> Result<()> {
        let mut audit = audits::of_job(transaction, job).await?;
        audit.completed_at = job.finished_at;
        audit.credits_consumed = job.committed;
        if let Some(bundle) = &job.output {
            findings::observe(transaction, &audit).await?;
            let is_whole = audit.error_page_count == 0;
            audit.status = if is_whole { AuditStatus::Completed } else { AuditStatus::Partial };
            audit.root_hash = Some(bundle.root_hash.clone());
            audit.manifest_sha256 = Some(bundle.manifest_sha256.clone());
            audit.signing_key_id = Some(bundle.signing_key_id.clone());
            audit.evidence_expires_at = Some(bundle.expires_at);
        } else {
            audit.status = AuditStatus::Failed;
            audit.compliance_state = Some(Compliance::Error);
            audit.error = job.error.as_ref().map(|error| error.message.clone());
        }
        visits::clear(transaction, audit.id).await?;
        audits::update(transaction, &audit, job.output.as_ref()).await
    }
}

impl Auditor {
    async fn enter(&self, audit: &mut SiteAudit, status: AuditStatus) -> Result<()> {
        audit.status = status;
        let mut transaction = self.platform.store.begin().await?;
        audits::update(&mut transaction, audit, None).await?;
        transaction.commit().await
    }

    /// Judges each page's links, and sums up the site.
    async fn evaluate(
        &self,
        audit: &mut SiteAudit,
        crawl: &mut Crawl<'_>,
        judge: &Judge,
    ) -> Result<()> {
        let (store, mut pages, mut has_failure) = (&self.platform.store, Vec::new(), false);
        for number in 0.. {
            let visit = visits::get(&mut *store.pool().acquire().await?, audit.id, number).await?;
            let Some(mut visit) = visit else { break };
            if let Outcome::Captured(page) = &visit.outcome {
                if judge.checks_links() {
                    judge.add_links(&mut visit.results, &crawl.check_links(&page.links).await);
                    let mut transaction = store.begin().await?;
                    visits::update(&mut transaction, audit.id, number, &visit).await?;
                    transaction.commit().await?;
                }
                pages.push(compliance(&visit.results));
            }
            has_failure |= compliance(&visit.results) == Compliance::Fail;
        }
        let count = |state| pages.iter().filter(|page| **page == state).count() as u64;
        audit.passed_page_count = count(Compliance::Pass);
        audit.warning_page_count = count(Compliance::Warning);
        audit.failed_page_count = count(Compliance::Fail);
        audit.compliance_state = Some(if has_failure {
            Compliance::Fail
        } else if audit.error_page_count > 0 {
            Compliance::Error
        } else if audit.warning_page_count > 0 {
            Compliance::Warning
        } else {
            Compliance::Pass
        });
        Ok(())
    }
}

fn compliance(results: &[RuleResult]) -> Compliance {
    let breaks = |severity| {
        results
            .iter()
            .any(|it| it.severity == severity && matches!(it.verdict, Verdict::Fail { .. }))
    };
    if breaks(Severity::Critical) || breaks(Severity::Failure) {
        Compliance::Fail
    } else if breaks(Severity::Warning) {
        Compliance::Warning
    } else {
        Compliance::Pass
    }
}
