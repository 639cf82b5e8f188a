//! The queue of outputs for buckets.

use std::time::Duration;

use anyhow::anyhow;
use ironfang_generated::types;
use serde::{Deserialize, Serialize};
use toolcast_platform::{
    Platform, Transaction,
    jobs::{Done, Failure, Job, Queue, Worker},
};
use toolcast_runtime::Uuid;

use super::{
    Destinations, Target,
    attempt::{self, Refusal},
    delivery, destinations, progress,
    webhooks::{Notice, Webhooks},
};
use crate::render::output::{self, Output};

const PATIENCE: Duration = Duration::from_secs(300);

pub struct Uploads {
    pub platform: Platform,
    pub webhooks: Queue<Webhooks>,
}

#[derive(Serialize, Deserialize)]
pub struct Upload {
    pub destination: Uuid,
    /// Who is told of `job` if the upload is given up.
    pub webhook: Option<Uuid>,
    pub job: types::Job,
}

impl Worker for Uploads {
    const QUEUE: &str = "render.uploads";
    const MAX_ATTEMPTS: u32 = attempt::MAX_ATTEMPTS;

    /// The key, and what to put there.
    type Request = (String, Output);
    type Details = Upload;
    type Output = ();

    async fn run(
        &self,
        upload: &Job<Self>,
        (key, file): Self::Request,
    ) -> Result<Done<Self>, Failure> {
        let destinations = Destinations::of(&self.platform.store, &upload.owner.organisation);
        let Target::Bucket(bucket) = destinations.target(upload.details.destination).await? else {
            return Err(anyhow!("the destination is not a bucket").into());
        };
        let bytes = self.platform.blobs.get(&file.blob).await?;
        let bytes = bytes.ok_or_else(|| Failure::Final(output::expired()))?;
        let sent = bucket.put(&self.platform, &key, &file.content_type, bytes, PATIENCE).await;
        sent.map(|()| Done { output: (), units: 0 }).map_err(Refusal::into_failure)
    }

    async fn ended(&self, transaction: &mut Transaction, upload: &Job<Self>) -> anyhow::Result<()> {
        let Upload { destination, webhook, job } = &upload.details;
        if let Some(webhook) = webhook.filter(|_| upload.output.is_none()) {
            let notice = Notice {
                r#type: "render.delivery.failed".into(),
                job: job.clone(),
                delivery: Some(progress(*destination, Some(upload))),
            };
            self.webhooks
                .submit(transaction, delivery(upload, job.job_id, webhook), &notice)
                .await?;
        }
        destinations::record(transaction, *destination, upload.output.is_some()).await
    }

    fn backoff(attempt: u32) -> Duration {
        attempt::backoff(attempt)
    }
}
