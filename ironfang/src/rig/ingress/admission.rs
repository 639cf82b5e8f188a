//! Holds what arrives to a run's limits, and counts it.

use ironfang_generated::types::{EventType, ResourceType};
use serde_json::json;
use toolcast_platform::usage::Reservation;
use toolcast_runtime::{Error, Result};

use crate::{
    hex,
    rig::{Rig, resources::Resource, sql::sql, timeline::Open, within_limit},
};

const MAX_RUN_BYTES: u64 = 256 << 20;
const MAX_REFUSALS: u64 = 500;
const METER: &str = "rig.interaction";
/// For fewer arrivals, reserving and settling costs more than counting each.
const FEWEST_TO_RESERVE: usize = 3;

/// A run that is open for some arrivals. After an error with a cause, it must not be committed.
pub(super) struct Intake<'a> {
    pub open: Open<'a>,
    first_sequence: u64,
    reserved: Option<Reservation>,
    spent: u64,
}

impl<'a> Intake<'a> {
    pub async fn begin(rig: &'a Rig, resource: &Resource, arrivals: usize) -> Result<Self> {
        let mut open = rig.open_active(&resource.organisation, resource.run_id).await?;
        let mut reserved = None;
        if arrivals >= FEWEST_TO_RESERVE {
            let (ledger, owner) = (&rig.platform.ledger, &open.state.owner);
            let held = ledger.reserve_up_to(&mut open.transaction, owner, METER, arrivals as u64);
            reserved = unless_broken(held.await)?.ok();
        }
        Ok(Self { first_sequence: open.state.last_sequence, open, reserved, spent: 0 })
    }

    /// Counts one interaction, unless `identity` has been counted before. Returns whether it had.
    pub async fn admit(&mut self, resource: &Resource, identity: Option<String>) -> Result<bool> {
        const SEEN: &str =
            "SELECT COUNT(*) FROM rig_fingerprints WHERE run_id = $1 AND fingerprint = $2";
        let (things, most) = match resource.plan.r#type {
            ResourceType::Email => ("emails", 500),
            ResourceType::MockHttp => ("mock calls", 5000),
            ResourceType::Callback | ResourceType::ConnectorRoute => ("callbacks", 1000),
        };
        let (run, state) = (self.open.id(), &self.open.state);
        within_limit(state.tallies.get(things).copied().unwrap_or(0), most, things)?;
        within_limit(state.payload_bytes, MAX_RUN_BYTES, "bytes of payloads")?;

        let fingerprint =
            identity.map(|identity| hex::sha256(format!("{} {identity}", resource.id)));
        let mut is_retry = false;
        if let Some(fingerprint) = &fingerprint {
            let seen = sql(SEEN).text(run).text(fingerprint);
            is_retry = seen.count(&mut self.open.transaction).await? > 0;
        }
        if !is_retry {
            self.count(resource).await?;
            if let Some(fingerprint) = fingerprint {
                let insert = sql("INSERT INTO rig_fingerprints VALUES ($1, $2)").text(run);
                insert.text(fingerprint).run(&mut self.open.transaction).await?;
            }
        }
        self.open.state.tally(things);
        Ok(is_retry)
    }

    /// A refusal is put on the timeline.
    async fn count(&mut self, resource: &Resource) -> Result<()> {
        if self.reserved.as_ref().is_some_and(|reserved| self.spent < reserved.units) {
            self.spent += 1;
            return Ok(());
        }
        let open = &mut self.open;
        let ledger = &open.rig.platform.ledger;
        let counted = ledger.count(&mut open.transaction, &open.state.owner, METER, 1).await;
        let Err(refusal) = unless_broken(counted)? else { return Ok(()) };
        if open.state.tally("refusals") < MAX_REFUSALS {
            let data = json!({ "code": refusal.code(), "meter": METER });
            open.record(EventType::UsageRefused, Some(resource), data).await?;
        }
        Err(refusal)
    }

    /// Writes nothing if nothing was recorded.
    pub async fn commit(self) -> Result<()> {
        let Self { mut open, first_sequence, reserved, spent } = self;
        if open.state.last_sequence == first_sequence {
            return Ok(());
        }
        if let Some(reserved) = &reserved {
            let settled = open.rig.platform.ledger.settle(&mut open.transaction, reserved, spent);
            settled.await.map_err(Error::internal)?;
        }
        open.commit().await.map(drop)
    }
}

/// Parts a failure of the store, which undoes the transaction, from a refusal, which does not.
pub fn unless_broken<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(error) if error.cause().is_some() => Err(error),
        outcome => Ok(outcome),
    }
}
