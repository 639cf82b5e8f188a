//! A job as its connection sees it, and its result.

use ironfang_generated::{
    errors::ErrorCode,
    types::{self, JobKind, JobStatus},
};
use toolcast_platform::{Platform, jobs::Status, usage::Owner};
use toolcast_runtime::{Block, Call, Content, Error, Result, Uuid, manifest::RuntimeCode};

use super::{
    Render,
    bundle::{Bundle, json_block},
    output,
    worker::Job,
};

const MAX_INLINE_BYTES: u64 = 2 << 20;

impl Render {
    /// A job that the caller's connection made. Any other is as good as absent.
    pub(super) async fn own_job(&self, call: &Call, id: Uuid) -> Result<Job> {
        let job = self.queue.get(id).await.map_err(Error::internal)?;
        job.filter(|job| job.owner == Owner::from(call.caller()))
            .ok_or_else(|| ErrorCode::NotFound.error(format!("This connection has no job {id}.")))
    }

    pub(super) async fn show(&self, call: &Call, job: &Job) -> Result<types::Job> {
        let deliveries = self.queue.worker().deliveries.of(job).await.map_err(Error::internal)?;
        Ok(types::Job {
            request_id: call.request_id().into(),
            deliveries: (!deliveries.is_empty()).then_some(deliveries),
            ..envelope(&self.platform, job)?
        })
    }

    pub(super) async fn result(&self, job: &Job, inline: bool) -> Result<Content> {
        let output = job.output.as_ref().ok_or_else(|| no_output(job))?;
        if output.expires_at <= self.platform.store.time() {
            return Err(output::expired());
        }
        if !inline {
            return Ok(json_block(&output.describe(&self.platform, job.id)?)?.into());
        }
        if !job.details.may_be_inline {
            let message = "PDFs, clips and full-page screenshots are served only by link.";
            return Err(ErrorCode::InlineNotAllowed.error(message));
        }
        if output.bytes >= MAX_INLINE_BYTES {
            let message = format!(
                "The output is {} bytes, and only less than 2 MiB comes inline. Read it without `inline`, and fetch its `url`.",
                output.bytes
            );
            return Err(Error::of(RuntimeCode::ResultTooLarge, message));
        }
        let bytes = output.read(&self.platform).await?;
        match job.details.kind {
            JobKind::Bundle => serde_json::from_slice::<Bundle>(&bytes)?.into_content(),
            _ => Ok(Block::image(&output.content_type, bytes).into()),
        }
    }
}

fn no_output(job: &Job) -> Error {
    match job.finished_at {
        None => ErrorCode::ResultNotReady.error("The job has not ended yet."),
        Some(_) => {
            let message = "The job ended without output; `render.job.get` says why.";
            ErrorCode::ResultNotReady.error(message).retryable(false)
        }
    }
}

/// The job, with a new link to its output and without its deliveries.
pub fn envelope(platform: &Platform, job: &Job) -> Result<types::Job, url::ParseError> {
    let details = &job.details;
    // One that waits for another attempt has not failed.
    let error = job.error.clone().filter(|_| job.status == Status::Failed);
    Ok(types::Job {
        request_id: details.request_id.into(),
        job_id: job.id,
        status: match job.status {
            Status::Queued => JobStatus::Queued,
            Status::Running => JobStatus::Running,
            Status::CancellationRequested => JobStatus::CancellationRequested,
            Status::Succeeded => JobStatus::Succeeded,
            Status::Failed => JobStatus::Failed,
            Status::Cancelled => JobStatus::Cancelled,
        },
        product: "render".into(),
        kind: details.kind,
        cached: details.is_cached,
        usage: types::JobUsage {
            meter: details.meter.clone(),
            reserved: job.reservation.as_ref().map_or(0, |reservation| reservation.units),
            committed: job.committed,
        },
        result: job.output.as_ref().map(|output| output.describe(platform, job.id)).transpose()?,
        error: error.map(|error| types::JobError { code: error.code, message: error.message }),
        deliveries: None,
        external_id: details.external_id.clone(),
        created_at: job.created_at,
        finished_at: job.finished_at,
        connection_id: job.owner.connection.clone(),
    })
}
