//! The queue of events for webhooks.

use std::time::Duration;

use anyhow::anyhow;
use ironfang_generated::types::{self, JobDelivery};
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolcast_platform::{
    Platform, Transaction,
    jobs::{Done, Failure, Job, Worker},
};
use toolcast_runtime::Uuid;

use super::{
    Destinations, Target,
    attempt::{self, Refusal},
    destinations,
    webhook::Event,
};
use crate::render::output;

pub struct Webhooks(pub Platform);

/// What an event says.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub r#type: String,
    pub job: types::Job,
    /// The upload that was given up, for `render.delivery.failed`.
    pub delivery: Option<JobDelivery>,
}

impl Worker for Webhooks {
    const QUEUE: &str = "render.webhooks";
    const MAX_ATTEMPTS: u32 = attempt::MAX_ATTEMPTS;

    type Request = Notice;
    /// The destination.
    type Details = Uuid;
    type Output = ();

    async fn run(&self, delivery: &Job<Self>, mut notice: Notice) -> Result<Done<Self>, Failure> {
        let destinations = Destinations::of(&self.0.store, &delivery.owner.organisation);
        let Target::Webhook(webhook) = destinations.target(delivery.details).await? else {
            return Err(anyhow!("the destination is not a webhook").into());
        };
        if let Some(result) = &mut notice.job.result {
            result.url = output::link(&self.0, notice.job.job_id)?;
        }
        let mut data = json!({ "job": notice.job });
        if let Some(upload) = notice.delivery {
            data["delivery"] = json!(upload);
        }
        let event = Event {
            id: delivery.id,
            r#type: &notice.r#type,
            created_at: delivery.created_at,
            data,
        };
        webhook.post(&self.0, &event).await.map_err(Refusal::into_failure)?;
        Ok(Done { output: (), units: 0 })
    }

    async fn ended(
        &self,
        transaction: &mut Transaction,
        delivery: &Job<Self>,
    ) -> anyhow::Result<()> {
        destinations::record(transaction, delivery.details, delivery.output.is_some()).await
    }

    fn backoff(attempt: u32) -> Duration {
        attempt::backoff(attempt)
    }
}
