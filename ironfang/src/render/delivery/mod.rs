//! Telling webhooks of ended jobs, and copying outputs to buckets, at least once.

mod attempt;
mod bucket;
mod command;
mod destinations;
mod plan;
mod uploads;
mod webhook;
mod webhooks;

use anyhow::Result;
use ironfang_generated::{
    errors::ErrorCode,
    types::{JobDelivery, JobDeliveryStatus},
};
use serde_json::json;
use toolcast_platform::{
    Platform, Setup, Transaction,
    jobs::{self, Concurrency, NewJob, Queue, Status, Worker},
};
use toolcast_runtime::{Error, Uuid};

pub use command::Command;
pub use destinations::{Destinations, Target};
pub use plan::Plan;
pub use webhook::Webhook;

use super::{jobs::envelope, worker::Job};
use destinations::Destination;
use uploads::{Upload, Uploads};
use webhook::Event;
use webhooks::{Notice, Webhooks};

const CONCURRENCY: Concurrency = Concurrency { total: 16, per_organisation: 4 };

/// A delivery is a job of its own. Its group is the render job, and its details the destination.
pub struct Deliveries {
    webhooks: Queue<Webhooks>,
    uploads: Queue<Uploads>,
}

impl Deliveries {
    pub fn start(setup: &mut Setup, platform: &Platform) -> Self {
        let webhooks = Queue::new(&platform.store, Webhooks(platform.clone()));
        let uploads = Uploads { platform: platform.clone(), webhooks: webhooks.clone() };
        let uploads = Queue::new(&platform.store, uploads);
        setup.background(webhooks.clone().run(CONCURRENCY));
        setup.background(uploads.clone().run(CONCURRENCY));
        Self { webhooks, uploads }
    }

    /// Queues what an ended job planned, in the transaction that ends it.
    pub async fn queue(&self, transaction: &mut Transaction, job: &Job) -> Result<()> {
        let Plan { webhook, storage } = &job.details.plan;
        let shown = || envelope(&self.uploads.worker().platform, job);
        if let (Some(storage), Some(output)) = (storage, &job.output) {
            let key = storage.key(job.id, job.created_at);
            let details =
                Upload { destination: storage.destination, webhook: *webhook, job: shown()? };
            self.uploads
                .submit(transaction, delivery(job, job.id, details), &(key, output.clone()))
                .await?;
        }
        if let Some(webhook) = *webhook {
            let outcome = match job.status {
                Status::Succeeded => "succeeded",
                Status::Failed => "failed",
                _ => "cancelled",
            };
            let notice =
                Notice { r#type: format!("render.job.{outcome}"), job: shown()?, delivery: None };
            self.webhooks.submit(transaction, delivery(job, job.id, webhook), &notice).await?;
        }
        Ok(())
    }

    /// How far each of a job's deliveries has got.
    pub async fn of(&self, job: &Job) -> Result<Vec<JobDelivery>> {
        let (Plan { webhook, storage }, mut all) = (&job.details.plan, Vec::new());
        if let Some(webhook) = *webhook {
            all.push(progress(webhook, first(&self.webhooks, job).await?.as_ref()));
        }
        // Storage is used only on success.
        if let Some(storage) = storage
            && !matches!(job.status, Status::Failed | Status::Cancelled)
        {
            all.push(progress(storage.destination, first(&self.uploads, job).await?.as_ref()));
        }
        Ok(all)
    }
}

/// A job has none until it ends. So the call that stored it reads nothing more, and cannot then fail.
async fn first<W: Worker>(queue: &Queue<W>, job: &Job) -> Result<Option<jobs::Job<W>>> {
    match job.finished_at {
        Some(_) => Ok(queue.in_group(job.id).await?.into_iter().next()),
        None => Ok(None),
    }
}

/// A delivery for `render_job`, with the owner of the job whose end caused it.
fn delivery<Cause: Worker, W: Worker>(
    cause: &jobs::Job<Cause>,
    render_job: Uuid,
    details: W::Details,
) -> NewJob<W> {
    NewJob { owner: cause.owner.clone(), group: Some(render_job), details, reservation: None }
}

fn progress<W: Worker>(destination_id: Uuid, delivery: Option<&jobs::Job<W>>) -> JobDelivery {
    JobDelivery {
        destination_id,
        status: match delivery.map(|delivery| delivery.status) {
            None | Some(Status::Queued) => JobDeliveryStatus::Pending,
            Some(Status::Running | Status::CancellationRequested) => JobDeliveryStatus::Delivering,
            Some(Status::Succeeded) => JobDeliveryStatus::Delivered,
            Some(Status::Failed | Status::Cancelled) => JobDeliveryStatus::Failed,
        },
        attempts: delivery.map_or(0, |delivery| delivery.attempts.into()),
        error: delivery.and_then(|delivery| Some(delivery.error.as_ref()?.message.clone())),
    }
}

/// Sends a sample once, and says why if it was not accepted.
pub async fn test(platform: &Platform, destination: &Destination) -> Result<(), String> {
    let event = Event {
        id: Uuid::now_v7(),
        r#type: "render.destination.test",
        created_at: platform.store.time(),
        data: json!({ "destination_id": destination.id }),
    };
    let sent = match &destination.target {
        Target::Webhook(webhook) => webhook.post(platform, &event).await,
        Target::Bucket(bucket) => {
            let (key, body) = ("render/destination-test.json", json!(event).to_string());
            bucket.put(platform, key, "application/json", body.into(), attempt::PATIENCE).await
        }
    };
    sent.map_err(|refusal| refusal.message)
}

pub fn not_found(id: Uuid) -> Error {
    ErrorCode::NotFound.error(format!("The organisation has no destination {id}."))
}
