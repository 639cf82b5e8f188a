//! Deleting what has expired. Queries ignore it anyway, so this only frees space.

use anyhow::{Context, Result};
use sqlx::AssertSqlSafe;

use super::{KEY_RETENTION_SECS, Store};

/// Rows in one transaction. Calls that write take their turn between two batches.
const BATCH: u64 = 200;
const EVENT_RETENTION_SECS: i64 = 366 * 86_400;

const EXPIRED: &str = "expires_at <= $1";
/// Any other connection is taken up again, with its tasks and its budget, by the next consent.
const UNREACHABLE: &str = "(revoked_at IS NOT NULL
        OR client_id IN (SELECT id FROM clients WHERE expires_at <= $1))
    AND NOT EXISTS (SELECT 1 FROM grants WHERE connection_id = connections.id)";

/// Each table, its key, the rows that go, and how long after their time. Order matters from
/// `vouchers` to `clients`, where each is needed to find the one before.
const TABLES: [(&str, &str, &str, i64); 10] = [
    ("repeats", "hash", EXPIRED, 0),
    ("password_links", "hash", EXPIRED, 0),
    ("sessions", "hash", EXPIRED, 0),
    ("throttles", "hash", EXPIRED, 0),
    ("vouchers", "hash", EXPIRED, 0),
    ("grants", "id", EXPIRED, 0),
    ("connections", "id", UNREACHABLE, 0),
    ("clients", "id", EXPIRED, 0),
    ("signing_keys", "id", "retired_at <= $1", KEY_RETENTION_SECS),
    ("security_events", "id", "happened_at <= $1", EVENT_RETENTION_SECS),
];

impl Store {
    pub(crate) async fn sweep(&self) -> Result<()> {
        let now = self.now();
        for (table, key, condition, kept_secs) in TABLES {
            self.delete_in_batches(table, key, condition, now - kept_secs).await?;
        }
        Ok(())
    }

    /// Deletes the rows that meet `condition`, in which `$1` is `cutoff`. `key` is a unique column.
    pub(crate) async fn delete_in_batches(
        &self,
        table: &'static str,
        key: &'static str,
        condition: &'static str,
        cutoff: i64,
    ) -> Result<()> {
        let chosen = format!("SELECT {key} FROM {table} WHERE {condition} LIMIT {BATCH}");
        // PostgreSQL checks only the outer condition again on a row that was renewed meanwhile.
        let statement = format!("DELETE FROM {table} WHERE {key} IN ({chosen}) AND {condition}");
        loop {
            let mut transaction = self.begin().await?;
            let query = sqlx::query(AssertSqlSafe(statement.as_str())).bind(cutoff);
            let done = query.execute(&mut *transaction).await;
            let deleted = done.with_context(|| format!("cannot sweep {table}"))?.rows_affected();
            transaction.commit().await?;
            if deleted < BATCH {
                return Ok(());
            }
        }
    }
}
