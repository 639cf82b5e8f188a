//! An organisation's outputs of the last ten minutes, by a hash of the work that made them.

use anyhow::Result;
use toolcast_platform::{Store, Transaction};

use super::{output::Output, work::Work};
use crate::hex;

const LIFE_SECS: i64 = 600;

/// `None` for work that is always done afresh.
pub fn key(work: &Work) -> serde_json::Result<Option<String>> {
    match work {
        Work::Pdf(_) => Ok(None),
        _ => Ok(Some(hex::sha256(serde_json::to_vec(work)?))),
    }
}

pub async fn get(store: &Store, organisation: &str, key: &str) -> Result<Option<Output>> {
    const GET: &str = "SELECT output FROM render_cache WHERE organisation_id = $1 AND hash = $2 AND expires_at > $3";
    let query = sqlx::query_scalar::<_, String>(GET).bind(organisation).bind(key).bind(store.now());
    let output = query.fetch_optional(store.pool()).await?;
    Ok(output.as_deref().map(serde_json::from_str).transpose()?)
}

/// Keeps an output, and forgets the organisation's expired ones.
pub async fn put(
    transaction: &mut Transaction,
    organisation: &str,
    key: &str,
    output: &Output,
    now: i64,
) -> Result<()> {
    const FORGET: &str = "DELETE FROM render_cache WHERE organisation_id = $1 AND expires_at <= $2";
    const KEEP: &str = "INSERT INTO render_cache VALUES ($1, $2, $3, $4)
        ON CONFLICT (organisation_id, hash) DO UPDATE SET output = $3, expires_at = $4";
    sqlx::query(FORGET).bind(organisation).bind(now).execute(&mut **transaction).await?;
    sqlx::query(KEEP)
        .bind(organisation)
        .bind(key)
        .bind(serde_json::to_string(output)?)
        .bind(now + LIFE_SECS)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
