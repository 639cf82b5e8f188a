//! Arming, firing and disarming faults.

mod callback;
mod mock;
mod mutation;
mod spec;

use ironfang_generated::{
    errors::ErrorCode,
    rig::{FaultAddInput, FaultAddInputLifetime},
    types::{EventType, Fault, FaultStatus, FaultType},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::AnyConnection;
use toolcast_runtime::{Result, Uuid};

use super::{
    connector::Parcel, not_found, payload::Payload, resources::Resource, sql::sql, timeline::Open,
    within_limit, word,
};

const MAX_FAULTS: u64 = 200;

#[derive(Serialize, Deserialize)]
pub struct Armed {
    pub fault: Fault,
    /// The callbacks that a `reorder` has collected so far.
    pub held: Vec<Parcel>,
}

impl Armed {
    pub async fn all(connection: &mut AnyConnection, run: Uuid) -> Result<Vec<Self>> {
        sql("SELECT record FROM rig_faults WHERE run_id = $1 ORDER BY id")
            .text(run)
            .all(connection)
            .await
    }
}

/// A resource's active faults, of which there is at most one of each type.
struct Active(Vec<Armed>);

impl Active {
    fn take(&mut self, r#type: FaultType) -> Option<Armed> {
        let index = self.0.iter().position(|armed| armed.fault.r#type == r#type)?;
        Some(self.0.swap_remove(index))
    }
}

impl Open<'_> {
    pub async fn arm(&mut self, input: FaultAddInput) -> Result<Fault> {
        let FaultAddInput { parameter, run_id, resource, r#type, lifetime } = input;
        let resource = Resource::named(&mut self.transaction, run_id, &resource).await?;
        let spec = spec::checked(r#type, parameter, &resource.plan)?;
        if let Some(Armed { fault, .. }) = self.active_faults(&resource).await?.take(r#type) {
            let message =
                format!("`{}` already has an active `{}` fault.", fault.resource, word(r#type));
            return Err(ErrorCode::Conflict.error(message));
        }
        within_limit(self.state.tally("faults"), MAX_FAULTS, "faults")?;
        let fault = Fault {
            id: Uuid::now_v7(),
            run_id,
            resource_id: resource.id,
            resource: resource.plan.name,
            r#type,
            spec,
            status: FaultStatus::Active,
            fired: 0,
            remaining: match lifetime {
                Some(FaultAddInputLifetime::Persistent(true)) => None,
                Some(FaultAddInputLifetime::Count(count)) => Some(count.into()),
                _ => Some(1),
            },
            created_at: self.now,
            removed_at: None,
        };
        let (data, armed) =
            (json!({ "count": fault.remaining }), Armed { fault, held: Vec::new() });
        self.note(EventType::FaultAdded, &armed, data, None).await?;
        Ok(armed.fault)
    }

    /// What a `reorder` was holding is sent on in the order it came.
    pub async fn disarm(&mut self, id: Uuid) -> Result<Fault> {
        let query = sql("SELECT record FROM rig_faults WHERE run_id = $1 AND id = $2");
        let armed = query.text(self.id()).text(id).one(&mut self.transaction).await?;
        let mut armed: Armed = armed.ok_or_else(|| not_found("fault"))?;
        if armed.fault.status == FaultStatus::Active {
            self.state.require_active()?;
            (armed.fault.status, armed.fault.removed_at) = (FaultStatus::Removed, Some(self.now));
            for parcel in std::mem::take(&mut armed.held) {
                self.enqueue(&parcel).await?;
            }
            self.note(EventType::FaultRemoved, &armed, json!({}), None).await?;
        }
        Ok(armed.fault)
    }

    async fn active_faults(&mut self, resource: &Resource) -> Result<Active> {
        const ACTIVE: &str = "SELECT record FROM rig_faults WHERE run_id = $1 AND resource = $2 AND status = 'active'";
        if !self.state.tallies.contains_key("faults") {
            return Ok(Active(Vec::new()));
        }
        let query = sql(ACTIVE).text(self.id()).text(&resource.plan.name);
        Ok(Active(query.all(&mut self.transaction).await?))
    }

    /// Records one firing on the event `cause`, and returns the sequence of that record.
    async fn fire(
        &mut self,
        mut armed: Armed,
        cause: Uuid,
        mut data: Value,
        payload: Option<&Payload>,
    ) -> Result<u64> {
        let fault = &mut armed.fault;
        fault.fired += 1;
        fault.remaining = fault.remaining.map(|remaining| remaining.saturating_sub(1));
        if fault.remaining == Some(0) {
            fault.status = FaultStatus::Spent;
        }
        data["event_id"] = json!(cause);
        self.note(EventType::FaultInjected, &armed, data, payload).await
    }

    /// Saves a change to a fault, with the event that tells of it.
    async fn note(
        &mut self,
        r#type: EventType,
        armed: &Armed,
        mut data: Value,
        payload: Option<&Payload>,
    ) -> Result<u64> {
        self.save_fault(armed).await?;
        let fault = &armed.fault;
        (data["fault_id"], data["type"]) = (json!(fault.id), json!(fault.r#type));
        let resource = Some((fault.resource_id, fault.resource.clone()));
        Ok(self.append(r#type, resource, data, payload).await?.sequence)
    }

    pub async fn save_fault(&mut self, armed: &Armed) -> Result<()> {
        const SAVE: &str = "INSERT INTO rig_faults VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (run_id, id) DO UPDATE SET status = $4, record = $5";
        let fault = &armed.fault;
        let save = sql(SAVE).text(fault.run_id).text(fault.id).text(&fault.resource);
        save.text(word(fault.status)).record(armed)?.run(&mut self.transaction).await.map(drop)
    }
}
