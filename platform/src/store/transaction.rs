//! A transaction that writes.

use std::ops::{Deref, DerefMut};

use anyhow::Result;
use sqlx::{Any, AnyConnection};
use tokio::sync::OwnedMutexGuard;

use super::Store;

/// Run queries on `&mut *transaction`. Dropping it without [`commit`](Self::commit) undoes them.
///
/// On SQLite only one is open at a time, so never write through the pool while you hold one.
pub struct Transaction {
    inner: sqlx::Transaction<'static, Any>,
    after_commit: Vec<Box<dyn FnOnce() + Send>>,
    sqlite_turn: Option<OwnedMutexGuard<()>>,
}

impl Store {
    /// Begins a transaction that writes.
    pub async fn begin(&self) -> Result<Transaction> {
        // SQLite makes a second writer sleep and retry. A queue here is fair, and wastes no time.
        let (inner, turn) = match &self.sqlite_writer {
            Some(writer) => {
                let turn = writer.clone().lock_owned().await;
                (self.pool.begin_with("BEGIN IMMEDIATE").await?, Some(turn))
            }
            None => (self.pool.begin().await?, None),
        };
        Ok(Transaction { inner, after_commit: Vec::new(), sqlite_turn: turn })
    }
}

impl Transaction {
    /// Runs `action` once the changes can be seen, for example to wake whoever waits for them.
    pub fn after_commit(&mut self, action: impl FnOnce() + Send + 'static) {
        self.after_commit.push(Box::new(action));
    }

    /// Makes the changes durable.
    pub async fn commit(self) -> Result<()> {
        self.inner.commit().await?;
        self.after_commit.into_iter().for_each(|action| action());
        Ok(())
    }

    /// Waits until no other transaction holds this organisation. Take it before any row of theirs.
    pub async fn lock_organisation(&mut self, id: &str) -> Result<()> {
        const LOCK: &str = "INSERT INTO usage_locks VALUES ($1) ON CONFLICT (organisation_id) DO UPDATE SET organisation_id = $1";
        if self.sqlite_turn.is_none() {
            sqlx::query(LOCK).bind(id).execute(&mut **self).await?;
        }
        Ok(())
    }
}

impl Deref for Transaction {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.inner
    }
}
