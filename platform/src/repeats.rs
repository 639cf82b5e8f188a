//! Idempotency keys: a repeated write gets the first one's result, and never does its work again.

use std::time::Duration;

use toolcast_runtime::{Entry, Error, Outcome, Repeat, Result, Uuid, manifest::RuntimeCode};

use crate::{
    outage::{self, CommitUnknown, Patience},
    secret,
    store::Store,
    usage::unavailable,
};

const KEY_SECS: i64 = 24 * 3600;
/// How often a repeat looks for the result of a first call that is still running.
const POLL: Duration = Duration::from_millis(25);

/// Errors after which the work may or may not have been done, unless they say that a retry is safe.
const UNCERTAIN: [RuntimeCode; 6] = [
    RuntimeCode::Timeout,
    RuntimeCode::Internal,
    RuntimeCode::Unavailable,
    RuntimeCode::UpstreamUnavailable,
    RuntimeCode::UpstreamInvalidReply,
    RuntimeCode::ResultTooLarge,
];

/// Runs `work` unless a call with this key already has.
pub async fn once(
    store: &Store,
    entry: &Entry<'_>,
    repeat: &Repeat,
    work: impl Future<Output = Result<Outcome>>,
) -> Result<Outcome> {
    let key = serde_json::json!([entry.call.caller().connection, entry.operation.name, repeat.key]);
    let hash = secret::hash(&key.to_string());
    let deadline =
        store.now().saturating_add_unsigned(entry.operation.timeout.as_millis() / 1000 + 1);
    loop {
        match first_call(store, &hash).await.map_err(unavailable)? {
            None if claim(store, &hash, repeat, deadline).await.map_err(unavailable)? => break,
            None => {}
            Some((fingerprint, ..)) if fingerprint != repeat.fingerprint => {
                return Err(conflict("This idempotency key was first used with other arguments."));
            }
            Some((_, Some(result), _)) => {
                return Ok(serde_json::from_slice(
                    &store.vault().decrypt(&result).map_err(Error::internal)?,
                )?);
            }
            Some((_, None, deadline)) if deadline <= store.now() => {
                return Err(conflict(
                    "The first call with this key may or may not have taken effect. Check, and use a new key to go on.",
                ));
            }
            Some(_) => tokio::time::sleep(POLL).await,
        }
    }
    let outcome = work.await.map_err(|error| outage::explain(error, false));
    let ending = Ending::of(store, outcome.as_ref());
    outage::record(ending.store_patiently(store.clone(), hash, entry.call.request_id())).await;
    outcome
}

/// Its arguments' fingerprint, its result and its deadline.
async fn first_call(
    store: &Store,
    hash: &str,
) -> anyhow::Result<Option<(String, Option<String>, i64)>> {
    let query = sqlx::query_as(
        "SELECT fingerprint, result, deadline FROM repeats WHERE hash = $1 AND expires_at > $2",
    );
    Ok(query.bind(hash).bind(store.now()).fetch_optional(store.pool()).await?)
}

async fn claim(store: &Store, hash: &str, repeat: &Repeat, deadline: i64) -> anyhow::Result<bool> {
    const CLAIM: &str = "INSERT INTO repeats VALUES ($1, $2, NULL, $3, $4) ON CONFLICT (hash) DO UPDATE
        SET fingerprint = $2, result = NULL, deadline = $3, expires_at = $4 WHERE repeats.expires_at <= $5";
    let mut transaction = store.begin().await?;
    let query = sqlx::query(CLAIM)
        .bind(hash)
        .bind(&repeat.fingerprint)
        .bind(deadline)
        .bind(deadline + KEY_SECS)
        .bind(store.now());
    let claimed = query.execute(&mut *transaction).await?.rows_affected() == 1;
    transaction.commit().await.map(|()| claimed)
}

/// What becomes of a key. A clean failure frees it, and an uncertain one blocks it.
enum Ending {
    Keep(String),
    Block,
    Free,
}

impl Ending {
    fn of(store: &Store, outcome: Result<&Outcome, &Error>) -> Self {
        // A result may hold a secret that is shown only once.
        let sealed = |outcome| store.vault().encrypt(&serde_json::to_vec(outcome)?);
        match outcome {
            Ok(outcome) => sealed(outcome).map_or(Self::Block, Self::Keep),
            Err(error) if !error.is_retryable() && UNCERTAIN.iter().any(|code| error.is(*code)) => {
                Self::Block
            }
            Err(_) => Self::Free,
        }
    }

    async fn store(&self, store: &Store, hash: &str) -> anyhow::Result<()> {
        let query = match self {
            Self::Keep(result) => sqlx::query("UPDATE repeats SET result = $2 WHERE hash = $1")
                .bind(hash)
                .bind(result),
            Self::Block => {
                sqlx::query("UPDATE repeats SET deadline = 0 WHERE hash = $1").bind(hash)
            }
            Self::Free => sqlx::query("DELETE FROM repeats WHERE hash = $1").bind(hash),
        };
        let mut transaction = store.begin().await?;
        query.execute(&mut *transaction).await?;
        transaction.commit().await
    }

    async fn store_patiently(self, store: Store, hash: String, request_id: Uuid) {
        let (patience, _shutdown) = (Patience::new(), store.shutdown());
        while let Err(error) = self.store(&store, &hash).await {
            // The key may have been freed, and claimed by another call.
            let may_be_free = matches!(self, Self::Free) && error.is::<CommitUnknown>();
            if may_be_free || !patience.outlasts(&error).await {
                let cause = format!("{error:#}");
                return tracing::error!(%request_id, cause, "cannot keep a result for its idempotency key");
            }
        }
    }
}

fn conflict(message: &str) -> Error {
    Error::of(RuntimeCode::IdempotencyConflict, message)
}
