//! Runs a render job, and does what follows from its end.

use std::time::Duration;

use ironfang_generated::types::JobKind;
use serde::{Deserialize, Serialize};
use toolcast_platform::{
    Platform, Transaction,
    jobs::{self, Done, Failure, Worker},
};
use toolcast_runtime::Uuid;

use super::{
    cache,
    delivery::{Deliveries, Plan},
    engines::Engines,
    output::Output,
    work::Work,
};

const OUTPUT_LIFE: Duration = Duration::from_secs(24 * 3600);
/// No connection can see the job behind a signed URL, so its output is needed only to answer the fetch.
const FETCHED_OUTPUT_LIFE: Duration = Duration::from_secs(300);

pub type Job = jobs::Job<Renderer>;

pub struct Renderer {
    pub platform: Platform,
    pub engines: Engines,
    pub deliveries: Deliveries,
}

/// What stays known of a job once its request is gone.
#[derive(Serialize, Deserialize)]
pub struct Details {
    /// The request that made it.
    pub request_id: Uuid,
    pub kind: JobKind,
    pub meter: String,
    pub is_cached: bool,
    /// Where its output goes in the cache.
    pub cache_key: Option<String>,
    pub may_be_inline: bool,
    pub external_id: Option<String>,
    pub batch_external_id: Option<String>,
    pub plan: Plan,
}

impl Worker for Renderer {
    const QUEUE: &str = "render";

    type Request = Work;
    type Details = Details;
    type Output = Output;

    async fn run(&self, job: &Job, work: Work) -> Result<Done<Self>, Failure> {
        let (_, units) = work.cost();
        let file = self.engines.make(work).await?;
        let life = if job.owner.connection.is_empty() { FETCHED_OUTPUT_LIFE } else { OUTPUT_LIFE };
        Ok(Done { output: Output::store(&self.platform, file, life).await?, units })
    }

    async fn ended(&self, transaction: &mut Transaction, job: &Job) -> anyhow::Result<()> {
        if let (Some(key), Some(output)) = (&job.details.cache_key, &job.output) {
            let now = self.platform.store.now();
            cache::put(transaction, &job.owner.organisation, key, output, now).await?;
        }
        self.deliveries.queue(transaction, job).await
    }
}
