//! The faults that act on a callback on its way to a connector.

use ironfang_generated::types::FaultType;
use serde_json::json;
use toolcast_runtime::Result;

use super::mutation;
use crate::rig::{connector::Parcel, payload::Payload, resources::Resource, timeline::Open};

impl Open<'_> {
    /// Queues a callback, through its faults in a fixed order. One that is dropped meets no others.
    pub async fn forward(
        &mut self,
        resource: &Resource,
        mut parcel: Parcel,
        request: &Payload,
    ) -> Result<()> {
        let (mut active, cause) = (self.active_faults(resource).await?, parcel.event_id);
        if let Some(armed) = active.take(FaultType::Drop) {
            return self.fire(armed, cause, json!({}), None).await.map(drop);
        }
        if let Some(armed) = active.take(FaultType::PayloadMutation) {
            let mut altered = request.clone();
            let steps = armed.fault.spec.mutations.as_deref().unwrap_or_default();
            let data = json!({ "skipped": mutation::apply(steps, &mut altered.body) });
            parcel.payload = self.fire(armed, cause, data, Some(&altered)).await?;
        }
        if let Some(armed) = active.take(FaultType::Duplicate) {
            parcel.copies = armed.fault.spec.copies.unwrap_or_default();
            self.fire(armed, cause, json!({ "copies": parcel.copies }), None).await?;
        }
        if let Some(armed) = active.take(FaultType::Delay) {
            parcel.delay_ms = armed.fault.spec.delay.map_or(0, |delay| delay.as_millis());
            self.fire(armed, cause, json!({ "delay_ms": parcel.delay_ms }), None).await?;
        }
        let Some(mut armed) = active.take(FaultType::Reorder) else {
            return self.enqueue(&parcel).await.map(drop);
        };
        armed.held.push(parcel);
        if armed.held.len() < armed.fault.spec.batch.unwrap_or_default() as usize {
            return self.save_fault(&armed).await;
        }
        let mut order = Vec::new();
        while let Some(parcel) = armed.held.pop() {
            self.enqueue(&parcel).await?;
            order.push(parcel.event_id);
        }
        self.fire(armed, cause, json!({ "order": order }), None).await.map(drop)
    }
}
