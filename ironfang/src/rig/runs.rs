//! How a run starts and ends.

use ironfang_generated::{
    errors::ErrorCode,
    rig::{RunCreateInput, RunFinishInput},
    types::{EventType, Run, RunDetail, RunOutcome, RunStatus},
};
use jiff::SignedDuration;
use serde_json::json;
use toolcast_platform::usage::Owner;
use toolcast_runtime::{Duration, Result, Uuid};

use super::{
    Rig,
    resources::{Plan, Resource},
    sql::sql,
    suites,
    timeline::{Open, State},
    verdicts,
};

const DEFAULT_TTL: Duration = Duration::from_secs(30 * 60);
const MAX_ACTIVE: u64 = 50;

impl Rig {
    pub(super) async fn start(&self, owner: Owner, input: RunCreateInput) -> Result<RunDetail> {
        const ACTIVE: &str = "SELECT COUNT(*) FROM rig_runs
            WHERE status = 'active' AND organisation_id = $1 AND expires_at > $2";
        let organisation = owner.organisation.clone();
        let (suite, version) =
            suites::current(&mut *self.reader().await?, &organisation, input.suite_id).await?;
        let plans = Plan::all(&version.definition)?;
        let suite_ttl = version.definition.defaults.and_then(|defaults| defaults.run_ttl);
        let ttl_ms = input.ttl.or(suite_ttl).unwrap_or(DEFAULT_TTL).as_millis();

        let mut transaction = self.begin(&organisation).await?;
        let now = self.now();
        let active = sql(ACTIVE).text(&organisation).number(now.as_millisecond());
        if active.count(&mut transaction).await? >= MAX_ACTIVE {
            return Err(ErrorCode::ActiveRunLimit.error(format!("{MAX_ACTIVE} runs are active.")));
        }
        let run = Run {
            id: Uuid::now_v7(),
            organisation_id: organisation,
            project_id: suite.project_id,
            suite_id: suite.id,
            suite_version_id: version.id,
            status: RunStatus::Active,
            outcome: None,
            reason: input.reason,
            external_id: input.external_id,
            ttl_seconds: ttl_ms / 1000,
            started_at: now,
            expires_at: now.checked_add(SignedDuration::from_millis(ttl_ms.try_into()?))?,
            finished_at: None,
        };
        let data = json!({
            "suite": suite.slug, "suite_version": version.version,
            "definition_sha256": version.definition_sha256, "reason": run.reason,
        });
        let state = State {
            run,
            owner,
            last_sequence: 0,
            chain_head: None,
            payload_bytes: 0,
            tallies: Default::default(),
            verdicts: Vec::new(),
        };
        let mut open = Open { rig: self, transaction, state, now };
        open.record(EventType::RunStarted, None, data).await?;
        let mut resources = Vec::new();
        for plan in plans {
            resources.push(open.allocate(plan).await?);
        }
        Ok(RunDetail { run: open.commit().await?.run, resources })
    }

    pub(super) async fn detail(&self, organisation: &str, id: Uuid) -> Result<RunDetail> {
        let run = self.state(organisation, id).await?.run;
        let resources = Resource::all(&mut *self.reader().await?, id).await?;
        let resources =
            resources.iter().map(|it| self.describe(&run, it)).collect::<Result<_>>()?;
        Ok(RunDetail { run, resources })
    }

    pub(super) async fn finish(&self, organisation: &str, input: RunFinishInput) -> Result<State> {
        let mut open = self.open(organisation, input.run_id).await?;
        if !open.state.is_active() {
            return Ok(open.state);
        }
        let verdicts = verdicts::judge(&mut open.transaction, &open.state).await?;
        let judged = match verdicts.iter().all(|verdict| verdict.passed) {
            _ if verdicts.is_empty() => RunOutcome::None,
            true => RunOutcome::Pass,
            false => RunOutcome::Fail,
        };
        open.state.run.outcome = Some(input.outcome.unwrap_or(judged));
        open.state.verdicts = verdicts;
        open.end(RunStatus::Finished, input.reason).await?;
        open.commit().await
    }

    pub(super) async fn cancel(
        &self,
        organisation: &str,
        id: Uuid,
        reason: Option<String>,
    ) -> Result<Run> {
        let mut open = self.open(organisation, id).await?;
        if !open.state.is_active() {
            return Ok(open.state.run);
        }
        open.end(RunStatus::Cancelled, reason).await?;
        Ok(open.commit().await?.run)
    }
}

impl Open<'_> {
    /// Writes the run's last event. Nothing follows it, so a receipt stays true.
    pub async fn end(&mut self, status: RunStatus, reason: Option<String>) -> Result<()> {
        self.abandon_deliveries().await?;
        self.close_connectors().await?;
        let State { run, verdicts, .. } = &mut self.state;
        let (r#type, at) = match status {
            RunStatus::Expired => (EventType::RunExpired, run.expires_at),
            RunStatus::Cancelled => (EventType::RunCancelled, self.now),
            RunStatus::Active | RunStatus::Finished => (EventType::RunCompleted, self.now),
        };
        let verdicts = (!verdicts.is_empty()).then_some(verdicts);
        let data = json!({ "outcome": run.outcome, "reason": reason, "verdicts": verdicts });
        (run.status, run.finished_at, run.reason) =
            (status, Some(at), reason.or(run.reason.take()));
        self.record(r#type, None, data).await.map(drop)
    }
}
