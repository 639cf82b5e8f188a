//! The database. Each query is written once, for SQLite and PostgreSQL alike.

mod backup;
mod clients;
mod connections;
mod directory;
mod events;
mod folder;
mod grants;
mod keys;
mod permissions;
mod schema;
mod sessions;
mod settings;
mod sweep;
mod throttles;
mod transaction;
mod vault;
mod vouchers;

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Args;
use sqlx::{AnyPool, any::AnyPoolOptions};
use toolcast_runtime::Clock;

pub use clients::{Client, ClientProof, Service};
pub use directory::{Membership, Person};
pub use events::Event;
pub use folder::create_private_folder;
pub use grants::{Grant, NewGrant, SubjectKind};
pub use keys::KEY_RETENTION_SECS;
pub use permissions::Permissions;
pub use schema::Part;
pub use settings::Deployment;
pub use transaction::Transaction;
pub use vault::Vault;
pub use vouchers::PkceCode;

use crate::cli::{SETTINGS, Usage};
use folder::Folder;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// After a failover, no connection stays longer than this with a server that now only reads.
const CONNECTION_LIFE: Duration = Duration::from_secs(120);

/// Where a server's data is.
#[derive(Clone, Debug, Args)]
pub struct StoreOptions {
    /// Where the server keeps its database and its master key
    #[arg(long, value_name = "DIR", global = true, required = false, help_heading = SETTINGS)]
    pub data_dir: PathBuf,
    /// A postgres:// URL, in place of SQLite in the data folder
    #[arg(long, value_name = "URL", global = true, help_heading = SETTINGS)]
    pub database_url: Option<String>,
    /// The key that encrypts stored secrets [default: master.key in the data folder]
    #[arg(long, value_name = "FILE", global = true, help_heading = SETTINGS)]
    pub master_key_file: Option<PathBuf>,
    /// The parts of the program that have tables of their own. Set it for every command.
    #[arg(skip)]
    pub parts: &'static [Part],
}

/// An open database, with the key to its secrets and the clock for its times.
#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    options: Arc<StoreOptions>,
    vault: Arc<Vault>,
    clock: Clock,
    /// Held by the one open transaction, on SQLite.
    sqlite_writer: Option<Arc<tokio::sync::Mutex<()>>>,
    lines: Arc<transaction::Lines>,
    pub(crate) stopping: crate::shutdown::Signal,
}

impl Store {
    /// Opens the store for a server, creating and migrating it as needed.
    pub(crate) async fn create(options: &StoreOptions, clock: Clock) -> Result<Self> {
        let folder = Folder::at(&options.data_dir)?;
        let _lock = folder.lock()?;
        options.refuse_newer_folder(&folder)?;
        if options.master_key_file.is_none() {
            folder.ensure_master_key()?;
        }
        let vault = folder.vault(options.master_key_file.as_deref())?;
        let store = Self::connect(options, options.database_url.clone(), vault, clock).await?;
        store.migrate(&folder).await?;
        store.check_master_key().await?;
        folder.remember_url(&store.vault, options.database_url.as_deref())?;
        Ok(store)
    }

    /// Opens the store that a server has used, for a command that works beside it.
    pub(crate) async fn open(options: &StoreOptions, clock: Clock) -> Result<(Self, Deployment)> {
        let unused = || {
            Usage(format!(
                "no server has used {}; start one, or name its folder with --data-dir",
                options.data_dir.display()
            ))
        };
        let folder = Folder::at(&options.data_dir)?;
        if !folder.is_used() && options.database_url.is_none() {
            bail!(unused());
        }
        let _lock = folder.is_used().then(|| folder.lock()).transpose()?;
        options.refuse_newer_folder(&folder)?;
        let vault = folder.vault(options.master_key_file.as_deref())?;
        let url = options
            .database_url
            .clone()
            .map_or_else(|| folder.remembered_url(&vault), |url| Ok(Some(url)))?;
        let store = Self::connect(options, url, vault, clock).await?;
        if !store.require_current().await? {
            bail!(unused());
        }
        let deployment = store.deployment().await?.ok_or_else(unused)?;
        store.check_master_key().await?;
        Ok((store, deployment))
    }

    async fn connect(
        options: &StoreOptions,
        url: Option<String>,
        vault: Vault,
        clock: Clock,
    ) -> Result<Self> {
        if url
            .as_ref()
            .is_some_and(|url| !url.starts_with("postgres://") && !url.starts_with("postgresql://"))
        {
            bail!(Usage("--database-url must start with postgres://".into()));
        }
        sqlx::any::install_default_drivers();
        let is_sqlite = url.is_none();
        let url = url.map_or_else(|| Folder::at(&options.data_dir)?.sqlite_url(), Ok)?;
        let pool = AnyPoolOptions::new()
            .acquire_timeout(CONNECT_TIMEOUT)
            .test_before_acquire(!is_sqlite)
            .max_lifetime((!is_sqlite).then_some(CONNECTION_LIFE))
            .connect(&url)
            .await
            .context("cannot open the database")?;
        if is_sqlite {
            sqlx::raw_sql("PRAGMA journal_mode = WAL")
                .execute(&pool)
                .await
                .context("cannot open the database")?;
        }
        Ok(Self {
            pool,
            options: Arc::new(options.clone()),
            vault: Arc::new(vault),
            clock,
            sqlite_writer: is_sqlite.then(Arc::default),
            lines: Arc::default(),
            stopping: Default::default(),
        })
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.sqlite_writer.is_some()
    }

    /// The connections, for reading. Write in a transaction from [`Self::begin`].
    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Encrypts secrets that must be read back.
    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    /// The time.
    pub fn time(&self) -> jiff::Timestamp {
        (self.clock)()
    }

    /// Fails under the wrong master key, before anything is written with it. A new store takes this one.
    async fn check_master_key(&self) -> Result<()> {
        self.secret("sealing").await.map(drop)
    }

    /// The time, in Unix seconds.
    pub fn now(&self) -> i64 {
        self.time().as_second()
    }
}

pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// The items of a list that is separated by spaces.
pub fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}
