//! A run that is open for change, and the one place where events are written.

use std::collections::BTreeMap;

use ironfang_generated::{
    errors::ErrorCode,
    types::{EventType, Run, RunEvent, RunStatus, Verdict},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::AnyConnection;
use toolcast_platform::{Transaction, usage::Owner};
use toolcast_runtime::{Error, Result, Timestamp, Uuid};

use super::{
    Rig,
    chain::{self, Link},
    not_found,
    payload::Payload,
    resources::Resource,
    sql::sql,
    word,
};
use crate::hex;

/// A run as it is stored.
#[derive(Serialize, Deserialize)]
pub struct State {
    pub run: Run,
    /// Who started it, and so whose usage it is.
    pub owner: Owner,
    pub last_sequence: u64,
    pub chain_head: Option<String>,
    pub payload_bytes: u64,
    /// How many of each thing the run has had: what limits and mock sequences go by.
    pub tallies: BTreeMap<String, u64>,
    pub verdicts: Vec<Verdict>,
}

impl State {
    async fn read(connection: &mut AnyConnection, organisation: &str, id: Uuid) -> Result<Self> {
        let query = sql("SELECT record FROM rig_runs WHERE id = $1 AND organisation_id = $2");
        query.text(id).text(organisation).one(connection).await?.ok_or_else(|| not_found("run"))
    }

    pub fn is_active(&self) -> bool {
        self.run.status == RunStatus::Active
    }

    pub fn require_active(&self) -> Result<()> {
        if self.is_active() {
            return Ok(());
        }
        Err(ErrorCode::RunNotActive.error(format!("The run is {}.", word(self.run.status))))
    }

    /// Counts one more of `what`, and returns how many came before it.
    pub fn tally(&mut self, what: &str) -> u64 {
        let tally = self.tallies.entry(what.into()).or_default();
        std::mem::replace(tally, *tally + 1)
    }

    fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_active() && self.run.expires_at <= now
    }
}

/// It holds the run's organisation, so sequences have no gaps. Dropping it undoes everything.
pub(super) struct Open<'a> {
    pub rig: &'a Rig,
    pub transaction: Transaction,
    pub state: State,
    pub now: Timestamp,
}

impl Rig {
    /// A run, which is first expired if its time is up.
    pub(super) async fn state(&self, organisation: &str, id: Uuid) -> Result<State> {
        let state = State::read(&mut *self.reader().await?, organisation, id).await?;
        if state.is_overdue(self.now()) {
            return Ok(self.open(organisation, id).await?.state);
        }
        Ok(state)
    }

    /// The same, ready to change.
    pub(super) async fn open(&self, organisation: &str, id: Uuid) -> Result<Open<'_>> {
        loop {
            let mut transaction = self.begin(organisation).await?;
            let state = State::read(&mut transaction, organisation, id).await?;
            let mut open = Open { rig: self, transaction, state, now: self.now() };
            if !open.state.is_overdue(open.now) {
                return Ok(open);
            }
            open.end(RunStatus::Expired, None).await?;
            open.commit().await?;
        }
    }

    pub(super) async fn open_active(&self, organisation: &str, id: Uuid) -> Result<Open<'_>> {
        let open = self.open(organisation, id).await?;
        open.state.require_active()?;
        Ok(open)
    }

    pub(super) async fn begin(&self, organisation: &str) -> Result<Transaction> {
        self.platform.store.begin_for(organisation).await.map_err(Error::internal)
    }
}

impl Open<'_> {
    pub fn id(&self) -> Uuid {
        self.state.run.id
    }

    pub async fn record(
        &mut self,
        r#type: EventType,
        resource: Option<&Resource>,
        data: Value,
    ) -> Result<RunEvent> {
        self.append(r#type, resource.map(Resource::label), data, None).await
    }

    /// Adds an event about the resource of this id and name. The chain covers a payload by its digest.
    pub async fn append(
        &mut self,
        r#type: EventType,
        resource: Option<(Uuid, String)>,
        mut data: Value,
        payload: Option<&Payload>,
    ) -> Result<RunEvent> {
        let (id, run_id, sequence) = (Uuid::now_v7(), self.id(), self.state.last_sequence + 1);
        let mut blob_ref = None;
        if let Some(payload) = payload {
            data["body_bytes"] = payload.body.len().into();
            data["body_sha256"] = hex::sha256(&payload.body).into();
            blob_ref = Some(match r#type {
                EventType::EmailReceived => format!("messages/{sequence:06}-{id}.eml"),
                _ => format!("requests/{sequence:06}-{id}.bin"),
            });
            self.state.payload_bytes += payload.body.len() as u64;
            let insert = sql("INSERT INTO rig_payloads VALUES ($1, $2, $3)").text(run_id);
            insert.number(sequence).record(payload)?.run(&mut self.transaction).await?;
        }
        let mut data: BTreeMap<String, Value> = serde_json::from_value(data)?;
        data.retain(|_, value| !value.is_null());
        let (resource_id, resource) = resource.unzip();
        let occurred_at = self.now;
        let event = RunEvent {
            id,
            run_id,
            sequence,
            r#type,
            resource_id,
            resource,
            occurred_at,
            data,
            blob_ref,
        };
        let link = Link { hash: chain::hash(self.state.chain_head.as_deref(), &event)?, event };
        let insert = sql("INSERT INTO rig_events VALUES ($1, $2, $3, $4, $5)").text(run_id);
        let insert = insert.number(sequence).text(id).text(word(r#type)).record(&link)?;
        insert.run(&mut self.transaction).await?;
        (self.state.last_sequence, self.state.chain_head) = (sequence, Some(link.hash));
        Ok(link.event)
    }

    pub async fn commit(mut self) -> Result<State> {
        const SAVE: &str = "INSERT INTO rig_runs VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (id) DO UPDATE SET status = $3, record = $5";
        let run = &self.state.run;
        let save = sql(SAVE).text(run.id).text(&run.organisation_id).text(word(run.status));
        let save = save.number(run.expires_at.as_millisecond()).record(&self.state)?;
        save.run(&mut self.transaction).await?;
        self.transaction.commit().await.map_err(Error::internal)?;
        self.rig.signals.wake(self.state.run.id);
        Ok(self.state)
    }
}
