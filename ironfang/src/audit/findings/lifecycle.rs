//! How audits and time move a finding from state to state.

use anyhow::Result;
use aws_lc_rs::digest;
use ironfang_generated::types::{
    Finding, FindingEvent, FindingEventActorType, FindingEventEventType as Event,
    FindingState as State, SiteAudit,
};
use sqlx::AnyConnection;
use toolcast_platform::Store;
use toolcast_runtime::{Timestamp, Uuid};

use super::{Counts, save};
use crate::audit::{
    documents::select,
    rules::{RuleResult, Verdict},
    visits::{self, Visit},
};

/// Opens, reopens and resolves the findings of each page that an audit visited.
pub async fn observe(connection: &mut AnyConnection, audit: &SiteAudit) -> Result<()> {
    const OF_PAGE: &str = "SELECT document FROM audit_findings WHERE page_id = $1";
    let mut counts = Counts::default();
    for number in 0.. {
        let Some(visit) = &visits::get(connection, audit.id, number).await? else { break };
        let known: Vec<Finding> =
            select(connection, OF_PAGE, &[&page_id(audit, visit).to_string()]).await?;
        for result in &visit.results {
            let old = known.iter().find(|it| it.rule_lineage_id == result.rule_lineage_id);
            let Some((finding, mut event)) = follow(old, audit, visit, result) else { continue };
            (event.audit_id, event.observation_id) = (Some(audit.id), Some(visit.id));
            if let Some(old) = old {
                counts.add(old, -1);
            }
            save(connection, &mut counts, &finding, &event).await?;
        }
    }
    counts.store(connection, &audit.organisation_id).await
}

fn follow(
    old: Option<&Finding>,
    audit: &SiteAudit,
    visit: &Visit,
    result: &RuleResult,
) -> Option<(Finding, FindingEvent)> {
    let (observed, excerpt) = match &result.verdict {
        Verdict::Undecided => return None,
        Verdict::Pass => {
            let mut finding = old.filter(|old| old.state != State::Resolved)?.clone();
            let event = change(&mut finding, Event::Resolved, State::Resolved, visit.at);
            return Some((Finding { resolved_observation_id: Some(visit.id), ..finding }, event));
        }
        Verdict::Fail { observed, evidence_excerpt } => (observed, evidence_excerpt),
    };
    let mut finding = Finding {
        id: old.map_or_else(Uuid::now_v7, |old| old.id),
        organisation_id: audit.organisation_id.clone(),
        site_id: audit.site_id,
        site_name: audit.site_name.clone(),
        page_id: page_id(audit, visit),
        page_url: visit.url.clone(),
        rule_lineage_id: result.rule_lineage_id,
        rule_name: result.rule_name.clone(),
        state: old.map_or(State::Open, |old| old.state),
        severity: result.severity,
        expected: Some(result.expected.clone()),
        observed: Some(observed.clone()),
        evidence_excerpt: excerpt.clone(),
        first_audit_id: old.map_or(audit.id, |old| old.first_audit_id),
        latest_audit_id: audit.id,
        first_observation_id: old.map_or(visit.id, |old| old.first_observation_id),
        latest_observation_id: visit.id,
        resolved_observation_id: None,
        first_seen_at: old.map_or(visit.at, |old| old.first_seen_at),
        last_seen_at: visit.at,
        resolved_at: None,
        resolution_code: None,
        accepted_risk_until: None,
    };
    let (kind, state) = match old.map(|old| old.state) {
        None => (Event::Opened, State::Open),
        Some(State::Resolved) => (Event::Reopened, State::Reopened),
        Some(state) => (Event::SeenAgain, state),
    };
    let event = change(&mut finding, kind, state, visit.at);
    finding.accepted_risk_until = old.and_then(|old| old.accepted_risk_until);
    Some((finding, FindingEvent { from_state: old.map(|old| old.state), ..event }))
}

/// Moves a finding to `state`, and gives the event that says so.
pub fn change(finding: &mut Finding, kind: Event, state: State, at: Timestamp) -> FindingEvent {
    let from_state = Some(std::mem::replace(&mut finding.state, state));
    finding.accepted_risk_until = None;
    finding.resolved_at = (state == State::Resolved).then_some(at);
    FindingEvent {
        id: Uuid::now_v7(),
        event_type: kind,
        actor_type: FindingEventActorType::System,
        actor: None,
        from_state,
        to_state: Some(state),
        audit_id: None,
        observation_id: None,
        comment: None,
        created_at: at,
    }
}

/// Opens again the findings whose risk was accepted until a time that has come.
pub async fn end_accepted_risks(store: &Store, organisation: &str) -> Result<()> {
    const DUE: &str = "SELECT document FROM audit_findings WHERE organisation_id = $1 AND accepted_risk_until <= $2";
    let now = store.time();
    let due = || sqlx::query_scalar::<_, String>(DUE).bind(organisation).bind(now.as_millisecond());
    if due().fetch_optional(store.pool()).await?.is_none() {
        return Ok(());
    }
    let (mut transaction, mut counts) = (store.begin_for(organisation).await?, Counts::default());
    for document in due().fetch_all(&mut *transaction).await? {
        let mut finding: Finding = serde_json::from_str(&document)?;
        counts.add(&finding, -1);
        let at = finding.accepted_risk_until.unwrap_or(now);
        let event = change(&mut finding, Event::RiskExpired, State::Open, at);
        save(&mut transaction, &mut counts, &finding, &event).await?;
    }
    counts.store(&mut transaction, organisation).await?;
    transaction.commit().await
}

/// The same for one address of one site in every audit.
fn page_id(audit: &SiteAudit, visit: &Visit) -> Uuid {
    let hash =
        digest::digest(&digest::SHA256, format!("{} {}", audit.site_id, visit.url).as_bytes());
    uuid::Builder::from_random_bytes(std::array::from_fn(|at| hash.as_ref()[at])).into_uuid()
}
