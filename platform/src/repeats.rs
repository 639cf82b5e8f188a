//! Idempotency keys: a repeated write gets the first one's result, and never does its work again.

use std::time::Duration;

use toolcast_runtime::{Entry, Error, Outcome, Repeat, Result, manifest::RuntimeCode};

use crate::{secret, store::Store, usage::unavailable};

const KEY_SECS: i64 = 24 * 3600;
/// How often a repeat looks for the result of a first call that is still running.
const POLL: Duration = Duration::from_millis(25);

/// Errors after which the work may or may not have been done, unless they say that a retry is safe.
const UNCERTAIN: [RuntimeCode; 5] = [
    RuntimeCode::Timeout,
    RuntimeCode::Internal,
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
    let outcome = work.await;
    if let Err(error) = conclude(store, &hash, outcome.as_ref()).await {
        tracing::error!(request_id = %entry.call.request_id(), cause = format!("{error:#}"), "cannot keep a result for its idempotency key");
    }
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

/// Keeps a result. A clean failure frees the key, and an uncertain one blocks it.
async fn conclude(
    store: &Store,
    hash: &str,
    outcome: Result<&Outcome, &Error>,
) -> anyhow::Result<()> {
    let query = match outcome {
        // A result may hold a secret that is shown only once.
        Ok(outcome) => {
            let result = store.vault().encrypt(&serde_json::to_vec(outcome)?)?;
            sqlx::query("UPDATE repeats SET result = $2 WHERE hash = $1").bind(hash).bind(result)
        }
        Err(error) if !error.is_retryable() && UNCERTAIN.iter().any(|code| error.is(*code)) => {
            sqlx::query("UPDATE repeats SET deadline = 0 WHERE hash = $1").bind(hash)
        }
        Err(_) => sqlx::query("DELETE FROM repeats WHERE hash = $1").bind(hash),
    };
    let mut transaction = store.begin().await?;
    query.execute(&mut *transaction).await?;
    transaction.commit().await
}

fn conflict(message: &str) -> Error {
    Error::of(RuntimeCode::IdempotencyConflict, message)
}
