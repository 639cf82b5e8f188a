//! Where files are kept, and the check that all servers on a database agree on it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use object_store::{ObjectStore, ObjectStoreExt, PutPayload, local::LocalFileSystem};
use url::Url;

use super::{Blobs, unless_missing};
use crate::{
    cli::{SETTINGS, Usage},
    store::{create_private_folder, new_id},
};

/// The settings of a server that stores files, for [`Blobs::keep_at`].
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct BlobOptions {
    /// Where files are kept: s3://BUCKET/PREFIX, reached as the AWS_* variables say, or
    /// file:///FOLDER [default: blobs in the data folder]
    #[arg(long, value_name = "URL", value_parser = place)]
    pub blob_url: Option<Url>,
    /// With no access key set, ask the cloud for the credentials of this machine's or container's role
    #[arg(long, requires = "blob_url")]
    pub blob_machine_role: bool,
}

fn place(text: &str) -> Result<Url, &'static str> {
    let is_place = |url: &Url| match url.scheme() {
        "s3" => url.host_str().is_some_and(|bucket| bucket == url.authority()),
        scheme => scheme == "file" && url.to_file_path().is_ok(),
    };
    let url = Url::parse(text).ok().filter(is_place);
    url.filter(|url| url.query().is_none() && url.fragment().is_none())
        .ok_or("expected s3://BUCKET/PREFIX or file:///FOLDER")
}

impl Blobs {
    pub(super) async fn connect(&self, options: &BlobOptions) -> Result<Box<dyn ObjectStore>> {
        let Some(url) = &options.blob_url else {
            let files = folder(&self.own_folder)?;
            // A data folder with SQLite is one server's, so it has nobody to disagree with.
            let is_alone = self.store.is_sqlite();
            self.check(&*files, &self.own_folder.display().to_string(), is_alone).await?;
            return Ok(files);
        };
        let files = match url.to_file_path() {
            Ok(path) if url.scheme() == "file" => folder(&path).context("cannot use --blob-url")?,
            _ => super::s3::bucket(url, options.blob_machine_role, &self.egress)?,
        };
        self.check(&*files, url.as_str(), false).await?;
        Ok(files)
    }

    /// The database names a marker, which its first server left among the files.
    async fn check(&self, files: &dyn ObjectStore, place: &str, is_alone: bool) -> Result<()> {
        let unusable = || format!("cannot keep files in {place}; see --blob-url");
        let marker = self.marker(files).await.with_context(unusable)?;
        let found = unless_missing(files.head(&marker.as_str().into()).await);
        match found.with_context(unusable)? {
            Some(_) => Ok(()),
            None if is_alone => mark(files, &marker).await.with_context(unusable),
            None => bail!(Usage(format!(
                "this database's files are not in {place}; give every replica the same --blob-url. \
                To move the files, copy them all. If they are lost, put an empty file named {marker} there"
            ))),
        }
    }

    async fn marker(&self, files: &dyn ObjectStore) -> Result<String> {
        const READ: &str = "SELECT value FROM settings WHERE name = 'files_marker'";
        const OFFER: &str = "INSERT INTO settings VALUES ('files_marker', $1)
            ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
        if let Some(marker) = sqlx::query_scalar(READ).fetch_optional(self.store.pool()).await? {
            return Ok(marker);
        }
        // The file comes first, so that a replica which reads its name is sure to find it.
        let own = format!("store-{}", new_id());
        mark(files, &own).await?;
        let mut transaction = self.store.begin().await?;
        let first = sqlx::query_scalar(OFFER).bind(&own).fetch_one(&mut *transaction).await?;
        transaction.commit().await?;
        if first != own {
            files.delete(&own.into()).await?;
        }
        Ok(first)
    }
}

async fn mark(files: &dyn ObjectStore, marker: &str) -> Result<()> {
    files.put(&marker.into(), PutPayload::new()).await?;
    Ok(())
}

fn folder(path: &Path) -> Result<Box<dyn ObjectStore>> {
    create_private_folder(path)?;
    let files = LocalFileSystem::new_with_prefix(path);
    Ok(Box::new(files.with_context(|| format!("cannot open {}", path.display()))?.with_fsync(true)))
}
