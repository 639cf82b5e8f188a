//! A copy of a data folder, taken while its server runs.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Store, create_private_folder, folder::Folder};
use crate::cli::Usage;

/// Whether the server last kept its files at a `--blob-url`. Old ones may remain in its folder.
const FILES_ELSEWHERE: &str = "files_elsewhere";

/// What a backup holds.
pub struct Backup {
    pub has_master_key: bool,
    /// How many files, unless the server keeps them outside its data folder.
    pub files: Option<usize>,
}

impl Store {
    #[cfg(feature = "files")]
    pub(crate) async fn note_files_elsewhere(&self, are_elsewhere: bool) -> Result<()> {
        self.put_setting(FILES_ELSEWHERE, &are_elsewhere.to_string()).await
    }

    /// Makes `target` a data folder like this one. It appears whole or not at all.
    pub(crate) async fn back_up(&self, target: &Path) -> Result<Backup> {
        let (source, target) = (Folder::at(&self.options.data_dir)?, std::path::absolute(target)?);
        let (Some(parent), false) = (target.parent(), target.exists()) else {
            bail!(Usage(format!("{} already exists; name a new folder", target.display())));
        };
        if source.contains(parent) {
            bail!(Usage(format!("{} is in the data folder; name another", target.display())));
        }
        create_private_folder(parent)?;
        let scratch = tempfile::Builder::new().prefix(".unfinished-backup").tempdir_in(parent);
        let scratch = scratch.with_context(|| format!("cannot write in {}", parent.display()))?;
        let copy = Folder::at(&scratch.path().join("data"))?;
        copy.lock()?;

        // The database comes first: a file is written before any record promises it.
        if self.is_sqlite() {
            let snapshot = sqlx::query("VACUUM INTO $1").bind(copy.sqlite_path()?);
            snapshot.execute(&self.pool).await.context("cannot copy the database")?;
            copy.note_schema(&source.schema()?)?;
        }
        let has_master_key = self.options.master_key_file.is_none();
        if has_master_key {
            source.copy_master_key(&copy)?;
        }
        let files = source.copy_files(&copy)?;
        // Wherever files are kept, their marker is one of them.
        let are_elsewhere = self.setting(FILES_ELSEWHERE).await?.is_some_and(|it| it == "true")
            || files == 0 && self.setting("files_marker").await?.is_some();
        copy.rename(&target)?;
        Ok(Backup { has_master_key, files: (!are_elsewhere).then_some(files) })
    }
}
