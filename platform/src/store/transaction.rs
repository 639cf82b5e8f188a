//! A transaction that writes.

use std::{
    hash::{BuildHasher, RandomState},
    ops::{Deref, DerefMut},
    sync::Arc,
    time::Instant,
};

use anyhow::Result;
use sqlx::{Any, AnyConnection};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::Store;
use crate::outage::{CommitUnknown, is_disconnection};

/// A replica that freezes, or drops off the network, must not hold its locks for long.
const BEGIN_ON_POSTGRES: &str = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'";

/// Run queries on `&mut *transaction`. Dropping it without [`commit`](Self::commit) undoes them.
///
/// On SQLite only one is open at a time, so never write through the pool while you hold one.
pub struct Transaction {
    inner: sqlx::Transaction<'static, Any>,
    after_commit: Vec<Box<dyn FnOnce() + Send>>,
    sqlite_turn: Option<OwnedMutexGuard<()>>,
    organisation_turn: Option<OwnedMutexGuard<FailedAt>>,
    locked: Option<String>,
}

/// Where an organisation's transactions wait in this process. Organisations may share a line.
pub(super) struct Lines(RandomState, [Arc<Mutex<FailedAt>>; 256]);

/// When the head of a line last got no connection.
type FailedAt = Option<Instant>;

impl Default for Lines {
    fn default() -> Self {
        Self(RandomState::new(), std::array::from_fn(|_| Arc::default()))
    }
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
            None => (self.pool.begin_with(BEGIN_ON_POSTGRES).await?, None),
        };
        Ok(Transaction {
            inner,
            after_commit: Vec::new(),
            sqlite_turn: turn,
            organisation_turn: None,
            locked: None,
        })
    }

    /// Begins one that holds an organisation, as [`Transaction::lock_organisation`] does.
    ///
    /// It waits without a connection, so that one organisation's burst cannot take them all.
    pub async fn begin_for(&self, organisation: &str) -> Result<Transaction> {
        let Lines(hasher, lines) = &*self.lines;
        let line = &lines[hasher.hash_one(organisation) as usize % lines.len()];
        let (arrived_at, mut turn) = (Instant::now(), line.clone().lock_owned().await);
        // In an outage, each would otherwise wait out the time limits of all those ahead.
        if turn.is_some_and(|failed_at| failed_at > arrived_at) {
            return Err(sqlx::Error::PoolTimedOut.into());
        }
        let mut transaction = self.begin().await.inspect_err(|error| {
            if matches!(error.downcast_ref(), Some(sqlx::Error::PoolTimedOut)) {
                *turn = Some(Instant::now());
            }
        })?;
        transaction.organisation_turn = Some(turn);
        transaction.lock_organisation(organisation).await?;
        Ok(transaction)
    }
}

impl Transaction {
    /// Runs `action` once the changes can be seen, for example to wake whoever waits for them.
    pub fn after_commit(&mut self, action: impl FnOnce() + Send + 'static) {
        self.after_commit.push(Box::new(action));
    }

    /// Makes the changes durable.
    pub async fn commit(self) -> Result<()> {
        self.inner.commit().await.map_err(|error| match is_disconnection(&error) {
            true => anyhow::Error::from(error).context(CommitUnknown),
            false => error.into(),
        })?;
        self.after_commit.into_iter().for_each(|action| action());
        Ok(())
    }

    /// Waits until no other transaction holds this organisation. Take it before any row of theirs.
    pub async fn lock_organisation(&mut self, id: &str) -> Result<()> {
        const LOCK: &str = "INSERT INTO usage_locks VALUES ($1) ON CONFLICT (organisation_id) DO UPDATE SET organisation_id = $1";
        if self.sqlite_turn.is_none() && self.locked.as_deref() != Some(id) {
            sqlx::query(LOCK).bind(id).execute(&mut **self).await?;
            self.locked = Some(id.into());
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
