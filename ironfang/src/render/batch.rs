//! Batches. One is nothing more than the group that its jobs share.

use ironfang_generated::{
    errors::ErrorCode,
    render::BatchCreateInput,
    types::{Batch, BatchCounts, BatchItem, BatchKind},
};
use serde::Serialize;
use serde_json::{Map, Value};
use toolcast_platform::{jobs::Status, usage::Owner};
use toolcast_runtime::{Call, Error, Result, Uuid};

use super::{
    Render,
    work::{Page, Print, View, Work},
    worker::Job,
};

type Fields = Map<String, Value>;

impl Render {
    pub(super) async fn create_batch(&self, call: &Call, input: BatchCreateInput) -> Result<Batch> {
        let defaults = input.default.as_ref().map(fields).transpose()?.unwrap_or_default();
        check_options(&defaults, input.kind).map_err(|error| within("default", &error))?;
        let mut orders = Vec::with_capacity(input.items.len());
        for (index, item) in input.items.into_iter().enumerate() {
            let kind = item.kind.unwrap_or(input.kind);
            let order = async {
                let work = work(&item, kind, (kind == input.kind).then_some(&defaults))?;
                let delivery = item.delivery.or_else(|| input.delivery.clone());
                self.order(call, work, item.external_id, delivery).await
            };
            let named = |error| within(&format!("items[{index}]"), &error).with("item", index);
            let mut order = order.await.map_err(named)?;
            order.details.batch_external_id = input.external_id.clone();
            orders.push(order);
        }
        let id = Uuid::now_v7();
        let jobs = self.admit(&call.caller().into(), Some(id), orders).await?;
        self.show_batch(call, id, &jobs).await
    }

    pub(super) async fn show_batch(&self, call: &Call, id: Uuid, jobs: &[Job]) -> Result<Batch> {
        let first = jobs.first().filter(|job| job.owner == Owner::from(call.caller()));
        let first = first.ok_or_else(|| {
            ErrorCode::NotFound.error(format!("This connection has no batch {id}."))
        })?;
        let count = |status| jobs.iter().filter(|job| job.status == status).count() as u64;
        let ends: Option<Vec<_>> = jobs.iter().map(|job| job.finished_at).collect();
        let mut shown = Vec::with_capacity(jobs.len());
        for job in jobs {
            shown.push(self.show(call, job).await?);
        }
        Ok(Batch {
            id,
            external_id: first.details.batch_external_id.clone(),
            item_count: jobs.len() as u64,
            done: ends.is_some(),
            counts: BatchCounts {
                total: jobs.len() as u64,
                queued: count(Status::Queued),
                running: count(Status::Running) + count(Status::CancellationRequested),
                succeeded: count(Status::Succeeded),
                failed: count(Status::Failed),
                cancelled: count(Status::Cancelled),
            },
            jobs: shown,
            created_at: first.created_at,
            completed_at: ends.into_iter().flatten().max(),
        })
    }
}

fn work(item: &BatchItem, kind: BatchKind, defaults: Option<&Fields>) -> Result<Work> {
    let mut merged = fields(item)?;
    check_options(&merged, kind)?;
    for (name, value) in defaults.into_iter().flatten() {
        // An item's `html` stands in for the default's `url`, and the other way round.
        if !(is_source(name) && item.source.is_some()) {
            merged.entry(name).or_insert_with(|| value.clone());
        }
    }
    if !merged.keys().any(|name| is_source(name)) {
        return Err(ErrorCode::InvalidArguments.error("It needs a `url` or `html`."));
    }
    Ok(match kind {
        BatchKind::Screenshot => Work::Screenshot(Page::of(&merged)?),
        BatchKind::Pdf => Work::Pdf(Page::of(&merged)?),
    })
}

/// Refuses an option of the other kind, which would have no effect.
fn check_options(given: &Fields, kind: BatchKind) -> Result<()> {
    let (what, foreign) = match kind {
        BatchKind::Screenshot => ("screenshot", fields(&Print::default())?),
        BatchKind::Pdf => ("PDF", fields(&View::default())?),
    };
    given.keys().find(|name| foreign.contains_key(*name)).map_or(Ok(()), |name| {
        Err(ErrorCode::InvalidArguments.error(format!("`{name}` is not an option of a {what}.")))
    })
}

fn is_source(name: &str) -> bool {
    matches!(name, "url" | "html")
}

fn fields(object: &impl Serialize) -> Result<Fields> {
    Ok(serde_json::from_value(serde_json::to_value(object)?)?)
}

/// The same error, naming the part of the input that caused it.
fn within(part: &str, error: &Error) -> Error {
    let named = Error::new(error.code().to_owned(), format!("{part}: {}", error.message()));
    error.cause().into_iter().fold(named.retryable(error.is_retryable()), Error::caused_by)
}
