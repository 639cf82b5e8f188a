//! Stored files, each kept until a set time.

mod place;
mod s3;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use axum::body::{Body, Bytes};
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use object_store::{GetResult, ObjectStore, ObjectStoreExt};
use tokio::sync::OnceCell;

pub use place::BlobOptions;

use crate::{Egress, store::Store};

const DELETIONS_AT_ONCE: usize = 4;

/// Files in a folder or a bucket. A name is a path such as `render/<id>`. Clones share them.
#[derive(Clone)]
pub struct Blobs {
    store: Store,
    egress: Arc<Egress>,
    own_folder: PathBuf,
    files: Arc<OnceCell<Box<dyn ObjectStore>>>,
}

impl Blobs {
    pub(crate) fn new(store: Store, egress: Arc<Egress>, data_dir: &Path) -> Self {
        Self { store, egress, own_folder: data_dir.join("blobs"), files: Arc::default() }
    }

    /// Chooses where files are kept, and fails unless every server on the database keeps them there.
    ///
    /// Call it as the server starts. Without it, the first use chooses the data folder.
    pub async fn keep_at(&self, options: &BlobOptions) -> Result<()> {
        let chosen = self.files.set(self.connect(options).await?);
        chosen.map_err(|_| anyhow::anyhow!("the place for files has already been chosen"))?;
        self.store.note_files_elsewhere(options.blob_url.is_some()).await
    }

    async fn files(&self) -> Result<&dyn ObjectStore> {
        let usual = async || self.connect(&BlobOptions::default()).await;
        Ok(self.files.get_or_try_init(usual).await?.as_ref())
    }

    /// Stores a file durably, in place of any of that name. Do not call it inside a transaction.
    pub async fn put(&self, name: &str, bytes: Bytes, expires_at: Timestamp) -> Result<()> {
        let files = self.files().await?;
        // The row comes first, so that no file is ever left without one to delete it by.
        let mut transaction = self.store.begin().await?;
        let query = sqlx::query(
            "INSERT INTO blobs VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET expires_at = $2",
        );
        query.bind(name).bind(expires_at.as_second()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        files.put(&name.into(), bytes.into()).await?;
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
        unless_missing(self.files().await?.get(&name.into()).await)
    }

    /// Several replicas may sweep at once, since deleting twice does no harm.
    pub(crate) async fn sweep(&self) -> Result<()> {
        const EXPIRED: &str = "SELECT name FROM blobs WHERE expires_at <= $1 LIMIT 200";
        loop {
            let query = sqlx::query_scalar::<_, String>(EXPIRED).bind(self.store.now());
            let names = query.fetch_all(self.store.pool()).await?;
            if names.is_empty() {
                return Ok(());
            }
            let names = stream::iter(names).map(Ok);
            names.try_for_each_concurrent(DELETIONS_AT_ONCE, |name| self.delete(name)).await?;
        }
    }

    async fn delete(&self, name: String) -> Result<()> {
        unless_missing(self.files().await?.delete(&name.as_str().into()).await)?;
        let mut transaction = self.store.begin().await?;
        let query = sqlx::query("DELETE FROM blobs WHERE name = $1 AND expires_at <= $2");
        query.bind(name).bind(self.store.now()).execute(&mut *transaction).await?;
        transaction.commit().await
    }
}

fn unless_missing<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
