//! The queue of callbacks that no connector has answered.

use ironfang_generated::{
    rig::EventReplayOutput,
    types::{EventType, RunEvent},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::AnyConnection;
use toolcast_runtime::{Result, Uuid};

use super::{frames::Outcome, registry::Registered};
use crate::rig::{
    clipped, faults::Armed, invalid, not_found, payload::Payload, resources::Resource, sql::sql,
    timeline::Open, within_limit,
};

const MAX_REPLAYS: u64 = 200;
/// After this long without an answer, a delivery is offered again.
const LEASE_MS: i64 = 60_000;

/// A callback to forward.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parcel {
    pub event_id: Uuid,
    resource: (Uuid, String),
    pub route: String,
    /// The sequence of the event whose payload is sent.
    pub payload: u64,
    /// How many more times than once to send it.
    pub copies: u32,
    pub delay_ms: u64,
}

impl Parcel {
    /// Nothing, if the resource has no route.
    pub fn of(resource: &Resource, event: &RunEvent) -> Option<Self> {
        Some(Self {
            event_id: event.id,
            resource: resource.label(),
            route: resource.plan.route.clone()?,
            payload: event.sequence,
            copies: 0,
            delay_ms: 0,
        })
    }
}

/// One sending of a parcel.
#[derive(Serialize, Deserialize)]
pub struct Delivery {
    pub id: Uuid,
    place: u64,
    pub parcel: Parcel,
}

pub async fn pending(connection: &mut AnyConnection, run: Uuid) -> Result<u64> {
    let held: usize = Armed::all(connection, run).await?.iter().map(|armed| armed.held.len()).sum();
    let queued = sql("SELECT COUNT(*) FROM rig_deliveries WHERE run_id = $1").text(run);
    Ok(queued.count(connection).await? + held as u64)
}

/// The first delivery that is due on any of a connector's routes.
pub async fn next(
    connection: &mut AnyConnection,
    peer: &Registered,
    now_ms: i64,
) -> Result<Option<Delivery>> {
    const NEXT: &str = "SELECT record FROM rig_deliveries
        WHERE run_id = $1 AND due_at <= $2 AND $3 LIKE '% ' || route || ' %' ORDER BY place LIMIT 1";
    let query = sql(NEXT).text(peer.connector.run_id).number(now_ms);
    query.text(format!(" {} ", peer.serving.join(" "))).one(connection).await
}

/// When the run's next delayed delivery falls due, or 0 if it has none.
pub async fn next_due(connection: &mut AnyConnection, run: Uuid, now_ms: i64) -> Result<u64> {
    const DUE: &str =
        "SELECT COALESCE(MIN(due_at), 0) FROM rig_deliveries WHERE run_id = $1 AND due_at > $2";
    sql(DUE).text(run).number(now_ms).count(connection).await
}

impl Open<'_> {
    /// Returns the id of the parcel's last delivery.
    pub async fn enqueue(&mut self, parcel: &Parcel) -> Result<Uuid> {
        // `now` was rounded down, which must not shorten a delay.
        let wait = if parcel.delay_ms > 0 { parcel.delay_ms + 1 } else { 0 };
        let due_at = self.now.as_millisecond().saturating_add_unsigned(wait);
        let mut id = Uuid::nil();
        for _ in 0..=parcel.copies {
            id = Uuid::now_v7();
            let delivery =
                Delivery { id, place: self.state.tally("deliveries"), parcel: parcel.clone() };
            let insert = sql("INSERT INTO rig_deliveries VALUES ($1, $2, $3, $4, '', $5)");
            let insert = insert.text(self.id()).number(delivery.place).text(&parcel.route);
            insert.number(due_at).record(&delivery)?.run(&mut self.transaction).await?;
        }
        Ok(id)
    }

    pub async fn replay(&mut self, event_id: Uuid) -> Result<EventReplayOutput> {
        let run = self.id();
        let query = sql("SELECT record FROM rig_events WHERE run_id = $1 AND id = $2");
        let original = query.text(run).text(event_id).one(&mut self.transaction).await?;
        let original: RunEvent = original.ok_or_else(|| not_found("event in the run"))?;
        let (EventType::CallbackReceived, Some(name)) = (original.r#type, &original.resource)
        else {
            return Err(invalid("Only a `callback.received` event can be replayed."));
        };
        let parcel =
            Parcel::of(&Resource::named(&mut self.transaction, run, name).await?, &original);
        let parcel = parcel.ok_or_else(|| invalid(format!("`{name}` has no connector route.")))?;
        within_limit(self.state.tally("replays"), MAX_REPLAYS, "replays")?;
        let delivery_id = self.enqueue(&parcel).await?;
        let data = json!({ "delivery_id": delivery_id });
        let event = self.tell(EventType::CallbackReplayed, &parcel, data).await?;
        Ok(EventReplayOutput { event, delivery_id })
    }

    /// Takes the next delivery for a connector, with the request to send.
    pub(super) async fn claim(&mut self, peer: &Registered) -> Result<Option<(Delivery, Payload)>> {
        const LEASE: &str = "UPDATE rig_deliveries SET due_at = $3, connector_id = $4 WHERE run_id = $1 AND place = $2";
        let (run, now, connector) = (self.id(), self.now.as_millisecond(), peer.connector.id);
        let Some(delivery) = next(&mut self.transaction, peer, now).await? else { return Ok(None) };
        let lease = sql(LEASE).text(run).number(delivery.place).number(now + LEASE_MS);
        lease.text(connector).run(&mut self.transaction).await?;
        let data =
            json!({ "delivery_id": delivery.id, "connector_id": connector, "outcome": "sent" });
        self.tell(EventType::CallbackForwarded, &delivery.parcel, data).await?;
        let request = Payload::read(&mut self.transaction, run, delivery.parcel.payload).await?;
        Ok(Some((delivery, request)))
    }

    pub(super) async fn complete(&mut self, delivery: &Delivery, outcome: Outcome) -> Result<()> {
        let delete =
            sql("DELETE FROM rig_deliveries WHERE run_id = $1 AND place = $2").text(self.id());
        if delete.number(delivery.place).run(&mut self.transaction).await? {
            let data = json!({
                "delivery_id": delivery.id, "status": outcome.status, "duration_ms": outcome.duration_ms,
                "error": outcome.error.map(|error| clipped(&error, 300)),
            });
            self.tell(EventType::ConnectorRequestCompleted, &delivery.parcel, data).await?;
        }
        Ok(())
    }

    /// Puts back what a connector took and did not answer.
    pub(super) async fn release_deliveries(&mut self, connector: Uuid) -> Result<()> {
        const RELEASE: &str = "UPDATE rig_deliveries SET due_at = 0, connector_id = '' WHERE run_id = $1 AND connector_id = $2";
        sql(RELEASE).text(self.id()).text(connector).run(&mut self.transaction).await.map(drop)
    }

    /// Records the fate of each callback that is still waiting as the run ends.
    pub async fn abandon_deliveries(&mut self) -> Result<()> {
        let run = self.id();
        for mut armed in Armed::all(&mut self.transaction, run).await? {
            for parcel in std::mem::take(&mut armed.held) {
                self.tell(EventType::CallbackForwarded, &parcel, json!({ "outcome": "held" }))
                    .await?;
                self.save_fault(&armed).await?;
            }
        }
        let queued = sql("DELETE FROM rig_deliveries WHERE run_id = $1 RETURNING record").text(run);
        let mut queued: Vec<Delivery> = queued.all(&mut self.transaction).await?;
        queued.sort_by_key(|delivery| delivery.place);
        for delivery in queued {
            let data = json!({ "delivery_id": delivery.id, "outcome": "unanswered" });
            self.tell(EventType::CallbackForwarded, &delivery.parcel, data).await?;
        }
        Ok(())
    }

    async fn tell(
        &mut self,
        r#type: EventType,
        parcel: &Parcel,
        mut data: Value,
    ) -> Result<RunEvent> {
        (data["event_id"], data["route"]) = (json!(parcel.event_id), json!(parcel.route));
        self.append(r#type, Some(parcel.resource.clone()), data, None).await
    }
}
