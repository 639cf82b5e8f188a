//! Counting attempts, so that every replica sees the same count.

use anyhow::Result;

use super::Store;
use crate::secret;

impl Store {
    /// Counts an attempt at `what`. Past `limit` in one window, gives the seconds until the next.
    pub(crate) async fn throttle(
        &self,
        what: &str,
        limit: i64,
        window_secs: i64,
    ) -> Result<Option<i64>> {
        const COUNT: &str =
            "INSERT INTO throttles VALUES ($1, 1, $3) ON CONFLICT (hash) DO UPDATE SET
            attempts = CASE WHEN throttles.expires_at > $2 THEN throttles.attempts + 1 ELSE 1 END,
            expires_at = CASE WHEN throttles.expires_at > $2 THEN throttles.expires_at ELSE $3 END
            RETURNING attempts, expires_at";
        let now = self.now();
        let query = sqlx::query_as::<_, (i64, i64)>(COUNT)
            .bind(secret::hash(what))
            .bind(now)
            .bind(now + window_secs);
        let counted = query.fetch_all(&self.pool).await?.pop();
        Ok(counted.filter(|(attempts, _)| *attempts > limit).map(|(_, until)| until - now))
    }

    /// Takes back an attempt that turned out to be legitimate.
    pub(crate) async fn forgive(&self, what: &str) -> Result<()> {
        let query = sqlx::query(
            "UPDATE throttles SET attempts = attempts - 1 WHERE hash = $1 AND attempts > 0",
        );
        query.bind(secret::hash(what)).execute(&self.pool).await?;
        Ok(())
    }
}
