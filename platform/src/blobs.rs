//! Stored files, each kept until a set time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use axum::body::{Body, Bytes};
use jiff::Timestamp;
use object_store::{GetResult, ObjectStore, ObjectStoreExt, local::LocalFileSystem};

use crate::store::Store;

/// Files in the data folder. A name is a path such as `render/<id>`.
#[derive(Clone)]
pub struct Blobs {
    store: Store,
    folder: PathBuf,
}

impl Blobs {
    pub(crate) fn new(store: Store, data_dir: &Path) -> Self {
        Self { store, folder: data_dir.join("blobs") }
    }

    /// The folder is made when it is first used.
    fn files(&self) -> Result<impl ObjectStore> {
        crate::store::create_private_folder(&self.folder)?;
        let files = LocalFileSystem::new_with_prefix(&self.folder);
        Ok(files
            .with_context(|| format!("cannot open {}", self.folder.display()))?
            .with_fsync(true))
    }

    /// Stores a file durably, in place of any of that name. Do not call it inside a transaction.
    pub async fn put(&self, name: &str, bytes: Bytes, expires_at: Timestamp) -> Result<()> {
        // The row comes first, so that no file is ever left without one to delete it by.
        let mut transaction = self.store.begin().await?;
        let query = sqlx::query(
            "INSERT INTO blobs VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET expires_at = $2",
        );
        query.bind(name).bind(expires_at.as_second()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.files()?.put(&name.into(), bytes.into()).await?;
        Ok(())
    }

    /// A file's bytes, unless it is missing or has expired.
    pub async fn get(&self, name: &str) -> Result<Option<Bytes>> {
        let Some(file) = self.open(name).await? else { return Ok(None) };
        Ok(Some(file.bytes().await?))
    }

    /// A file's size, and its bytes as a body that reads them as it is sent.
    pub async fn stream(&self, name: &str) -> Result<Option<(u64, Body)>> {
        Ok(self
            .open(name)
            .await?
            .map(|file| (file.meta.size, Body::from_stream(file.into_stream()))))
    }

    async fn open(&self, name: &str) -> Result<Option<GetResult>> {
        let query = sqlx::query("SELECT name FROM blobs WHERE name = $1 AND expires_at > $2")
            .bind(name)
            .bind(self.store.now());
        if query.fetch_optional(self.store.pool()).await?.is_none() {
            return Ok(None);
        }
        unless_missing(self.files()?.get(&name.into()).await)
    }

    pub(crate) async fn sweep(&self) -> Result<()> {
        let query =
            sqlx::query_scalar::<_, String>("SELECT name FROM blobs WHERE expires_at <= $1");
        for name in query.bind(self.store.now()).fetch_all(self.store.pool()).await? {
            unless_missing(self.files()?.delete(&name.as_str().into()).await)?;
            sqlx::query("DELETE FROM blobs WHERE name = $1")
                .bind(name)
                .execute(self.store.pool())
                .await?;
        }
        Ok(())
    }
}

fn unless_missing<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
