//! What the application under test sends, from the socket to the timeline.

pub mod http;
mod mail;
mod reply;
mod requests;
pub mod smtp;

use ironfang_generated::types::{EventType, ResourceType};
use serde_json::json;
use toolcast_runtime::Result;

pub use reply::Reply;

use super::{Rig, resources::Resource, sql::sql, timeline::Open, within_limit};
use crate::hex;

pub const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_RUN_BYTES: u64 = 256 << 20;
const MAX_REFUSALS: u64 = 500;
const METER: &str = "rig.interaction";

impl Rig {
    /// Opens a resource's run and counts one interaction in it, unless `identity` has been counted
    /// before. Returns whether it had. A refusal for usage is put on the timeline.
    async fn admit(
        &self,
        resource: &Resource,
        identity: Option<String>,
    ) -> Result<(Open<'_>, bool)> {
        let mut open = self.open_active(&resource.organisation, resource.run_id).await?;
        let (things, most) = match resource.plan.r#type {
            ResourceType::Email => ("emails", 500),
            ResourceType::MockHttp => ("mock calls", 5000),
            ResourceType::Callback | ResourceType::ConnectorRoute => ("callbacks", 1000),
        };
        within_limit(open.state.tallies.get(things).copied().unwrap_or(0), most, things)?;
        within_limit(open.state.payload_bytes, MAX_RUN_BYTES, "bytes of payloads")?;

        let fingerprint =
            identity.map(|identity| hex::sha256(format!("{} {identity}", resource.id)));
        let mut is_retry = false;
        if let Some(fingerprint) = &fingerprint {
            let seen =
                sql("SELECT COUNT(*) FROM rig_fingerprints WHERE run_id = $1 AND fingerprint = $2");
            is_retry =
                seen.text(open.id()).text(fingerprint).count(&mut open.transaction).await? > 0;
        }
        if !is_retry {
            let counted =
                self.platform.ledger.count(&mut open.transaction, &open.state.owner, METER, 1);
            if let Err(error) = counted.await {
                if error.cause().is_none() && open.state.tally("refusals") < MAX_REFUSALS {
                    let data = json!({ "code": error.code(), "meter": METER });
                    open.record(EventType::UsageRefused, Some(resource), data).await?;
                    open.commit().await?;
                }
                return Err(error);
            }
            if let Some(fingerprint) = fingerprint {
                let insert = sql("INSERT INTO rig_fingerprints VALUES ($1, $2)").text(open.id());
                insert.text(fingerprint).run(&mut open.transaction).await?;
            }
        }
        open.state.tally(things);
        Ok((open, is_retry))
    }
}
