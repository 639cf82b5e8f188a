//! `admin backup`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;

use crate::{cli::Usage, store::Store};

#[derive(Debug, Args)]
pub struct Backup {
    /// A new folder, which a server can then use as its data folder
    dir: PathBuf,
    /// On PostgreSQL: copy the rest, now that pg_dump has saved the database
    #[arg(long)]
    without_database: bool,
}

pub async fn backup(store: &Store, Backup { dir, without_database }: Backup) -> Result<String> {
    match (store.is_sqlite(), without_database) {
        (false, false) => bail!(Usage(
            "the database is in PostgreSQL; save it with pg_dump, then run this with --without-database".into()
        )),
        (true, true) => bail!(Usage("--without-database is only for PostgreSQL".into())),
        _ => {}
    }
    let backup = store.back_up(&dir).await?;
    let database = if without_database { "not included" } else { "copied" };
    let key = match backup.has_master_key {
        true => "copied; whoever can read this backup can make tokens",
        false => "not included; a restore needs the same --master-key-file",
    };
    let files = match backup.files {
        Some(count) => format!("{count} copied"),
        None => "not included; now copy the place that --blob-url names".into(),
    };
    Ok(format!(
        "Backed up to {}\n  Database    {database}\n  Master key  {key}\n  Files       {files}",
        dir.display()
    ))
}
