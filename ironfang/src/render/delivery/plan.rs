//! A call's `delivery`, checked before its job is stored.

use ironfang_generated::{
    errors::ErrorCode,
    types::{Delivery, DestinationType},
};
use serde::{Deserialize, Serialize};
use toolcast_platform::Store;
use toolcast_runtime::{Call, Error, Result, Timestamp, Uuid};

use super::{Destinations, bucket::is_plain_key};

const SCOPE: &str = "render:destinations";
const USUAL_KEY: &str = "render/{date}/{job_id}";
/// S3 allows 1024 bytes, which leaves room for the bucket's prefix.
const MAX_KEY_BYTES: usize = 800;

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub(super) webhook: Option<Uuid>,
    pub(super) storage: Option<Storage>,
}

#[derive(Serialize, Deserialize)]
pub struct Storage {
    pub destination: Uuid,
    /// The key, but for `{job_id}` and `{date}`.
    pattern: String,
}

impl Plan {
    pub async fn new(
        store: &Store,
        call: &Call,
        delivery: Delivery,
        external_id: Option<&str>,
    ) -> Result<Self> {
        let Delivery { webhook_destination: webhook, storage_destination, storage_key } = delivery;
        if !call.caller().scopes.iter().any(|scope| scope == SCOPE) {
            let message = format!("`delivery` needs the `{SCOPE}` scope.");
            return Err(ErrorCode::DeliveryNotAllowed.error(message));
        }
        if storage_key.is_some() && storage_destination.is_none() {
            return Err(invalid("`storage_key` needs a `storage_destination`."));
        }
        let destinations = Destinations::of(store, &call.caller().organisation.id);
        let named = [
            ("webhook_destination", webhook, DestinationType::Webhook),
            ("storage_destination", storage_destination, DestinationType::S3),
        ];
        for (field, id, wanted) in named {
            let Some(id) = id else { continue };
            let found = destinations.get(id).await.map_err(Error::internal)?;
            let (code, problem) = match found.map(|destination| destination.describe()) {
                None => (ErrorCode::UnknownDestination, "is not one of the organisation's"),
                Some(it) if it.r#type != wanted => {
                    (ErrorCode::BadDestination, "is of the other type")
                }
                Some(it) if !it.enabled => (ErrorCode::DestinationDisabled, "is switched off"),
                Some(_) => continue,
            };
            return Err(code.error(format!("The `{field}` {id} {problem}.")));
        }
        let pattern = storage_key.as_deref().unwrap_or(USUAL_KEY);
        let storage = storage_destination.map(|id| Storage::new(id, pattern, external_id));
        Ok(Self { webhook, storage: storage.transpose()? })
    }
}

impl Storage {
    fn new(destination: Uuid, pattern: &str, external_id: Option<&str>) -> Result<Self> {
        const EXTERNAL_ID: &str = "{external_id}";
        let external_id = external_id.filter(|id| is_plain_key(id));
        if pattern.contains(EXTERNAL_ID) && external_id.is_none() {
            return Err(invalid(
                "`storage_key` uses {external_id}, so the job needs an `external_id` of letters, digits, `.`, `_` and `-`.",
            ));
        }
        let pattern = pattern.replace(EXTERNAL_ID, external_id.unwrap_or_default());
        let storage = Self { destination, pattern };
        let example = storage.key(Uuid::nil(), Timestamp::UNIX_EPOCH);
        if !is_plain_key(&example) || example.len() > MAX_KEY_BYTES {
            return Err(invalid(&format!(
                "`storage_key` must come to at most {MAX_KEY_BYTES} bytes, in segments of letters, digits, `.`, `_` and `-` that are not empty, `.` or `..`."
            )));
        }
        Ok(storage)
    }

    pub fn key(&self, job: Uuid, created_at: Timestamp) -> String {
        let date = created_at.strftime("%Y/%m/%d").to_string();
        self.pattern.replace("{job_id}", &job.to_string()).replace("{date}", &date)
    }
}

fn invalid(message: &str) -> Error {
    ErrorCode::InvalidArguments.error(message)
}
