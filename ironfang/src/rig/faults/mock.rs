//! The faults that act on a mock's answer.

use ironfang_generated::types::FaultType;
use serde_json::json;
use toolcast_runtime::{Result, Uuid};

use crate::rig::{ingress::Reply, resources::Resource, timeline::Open};

/// The longest that a throttled body may take.
const MAX_SECONDS: usize = 30;

impl Open<'_> {
    /// Puts a reply through its mock's faults in a fixed order. One that is reset meets no others.
    pub async fn disturb(
        &mut self,
        resource: &Resource,
        cause: Uuid,
        reply: &mut Reply,
    ) -> Result<()> {
        let mut active = self.active_faults(resource).await?;
        if let Some(armed) = active.take(FaultType::ConnectionReset) {
            reply.is_reset = true;
            return self.fire(armed, cause, json!({}), None).await.map(drop);
        }
        if let Some(armed) = active.take(FaultType::StatusOverride) {
            let status = armed.fault.spec.status.unwrap_or(reply.status);
            let data = json!({ "status": status, "original_status": reply.status });
            reply.status = status;
            self.fire(armed, cause, data, None).await?;
        }
        if let Some(armed) = active.take(FaultType::PartialResponse) {
            let bytes = reply.body.len().min(armed.fault.spec.bytes.unwrap_or_default() as usize);
            reply.cut_at = Some(bytes);
            self.fire(armed, cause, json!({ "bytes": bytes, "of": reply.body.len() }), None)
                .await?;
        }
        if let Some(armed) = active.take(FaultType::BandwidthLimit) {
            let asked = armed.fault.spec.bytes_per_second.unwrap_or(1) as usize;
            let rate = asked.max(reply.cut_at.unwrap_or(reply.body.len()).div_ceil(MAX_SECONDS));
            reply.bytes_per_second = Some(rate);
            let data = json!({ "bytes_per_second": rate, "capped": rate > asked });
            self.fire(armed, cause, data, None).await?;
        }
        Ok(())
    }
}
