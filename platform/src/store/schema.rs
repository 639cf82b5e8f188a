//! Which tables a release has, and how a store that another release wrote is met.

use anyhow::{Context, Result, bail};
use sqlx::{
    AssertSqlSafe, SqlSafeStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::{Store, StoreOptions, folder::Folder};

const PLATFORM: Part = Part {
    name: "platform",
    migrations: &[
        include_str!("../../migrations/1_access.sql"),
        include_str!("../../migrations/2_work.sql"),
    ],
};
/// Each part's migrations are recorded in a table of its name and this.
const SUFFIX: &str = "_migrations";

/// A part of a server that has tables of its own. List yours in [`StoreOptions::parts`].
#[derive(Debug)]
pub struct Part {
    /// Lower-case letters.
    pub name: &'static str,
    /// SQL for both SQLite and PostgreSQL. Once released, one never changes and keeps its place.
    pub migrations: &'static [&'static str],
}

impl Part {
    fn steps(&self) -> impl Iterator<Item = Migration> {
        self.migrations.iter().zip(1..).map(|(sql, version)| {
            let (name, sql) = (self.name.into(), sql.into_sql_str());
            Migration::new(version, name, MigrationType::Simple, sql, false)
        })
    }
}

impl StoreOptions {
    fn all_parts(&self) -> impl Iterator<Item = &'static Part> {
        [&PLATFORM].into_iter().chain(self.parts)
    }

    /// Fails if this release lacks some of the migrations that a store has for `part`.
    fn refuse_newer(&self, part: &str, applied: usize) -> Result<()> {
        let known = self.all_parts().find(|it| it.name == part).map(|it| it.migrations.len());
        match known {
            None => bail!(
                "this store was written by a newer release, or by another program: it has tables for `{part}`; run what wrote it, or restore a backup"
            ),
            Some(known) if known < applied => bail!(
                "this store was written by a newer release: `{part}` has {applied} migrations, and this release knows {known}; run that release, or restore a backup"
            ),
            Some(_) => Ok(()),
        }
    }

    /// Refuses a newer release's folder by its note, since even reading SQLite rewrites its files.
    pub(super) fn refuse_newer_folder(&self, folder: &Folder) -> Result<()> {
        folder.schema()?.iter().try_for_each(|(part, applied)| self.refuse_newer(part, *applied))
    }
}

impl Store {
    /// Brings every part up to date, unless any of them is a newer release's.
    pub(super) async fn migrate(&self, folder: &Folder) -> Result<()> {
        for part in self.outdated_parts().await? {
            let mut migrator = Migrator::with_migrations(part.steps().collect());
            migrator.dangerous_set_table_name(format!("{}{SUFFIX}", part.name));
            let outcome = migrator.run(&self.pool).await;
            outcome.with_context(|| format!("cannot bring `{}` up to date", part.name))?;
        }
        if self.is_sqlite() {
            let parts = self.options.all_parts();
            folder.note_schema(&parts.map(|it| (it.name.into(), it.migrations.len())).collect())?;
        }
        Ok(())
    }

    /// Whether a server has set the store up. A command does not migrate it under an older server.
    pub(super) async fn require_current(&self) -> Result<bool> {
        let Some(outdated) = self.outdated_parts().await?.pop() else { return Ok(true) };
        if self.stored_parts().await?.is_empty() {
            return Ok(false);
        }
        bail!(
            "this store's tables for `{}` are not this release's; start this release's server, which brings them up to date",
            outdated.name
        )
    }

    async fn outdated_parts(&self) -> Result<Vec<&'static Part>> {
        let mut outdated = Vec::from_iter(self.options.all_parts());
        for name in self.stored_parts().await? {
            let query = format!("SELECT checksum FROM {name}{SUFFIX} ORDER BY version");
            // Another program's table may have other columns.
            let applied: Vec<Vec<u8>> = match outdated.iter().any(|part| part.name == name) {
                true => sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(&self.pool).await?,
                false => Vec::new(),
            };
            if let Err(refusal) = self.options.refuse_newer(&name, applied.len()) {
                // SQLite then takes its journal files away again.
                self.pool.close().await;
                return Err(refusal);
            }
            let is_current = |part: &Part| {
                part.name == name && part.steps().map(|it| it.checksum.to_vec()).eq(applied.clone())
            };
            outdated.retain(|part| !is_current(part));
        }
        Ok(outdated)
    }

    async fn stored_parts(&self) -> Result<Vec<String>> {
        let tables = match self.is_sqlite() {
            true => "SELECT name FROM sqlite_master WHERE type = 'table'",
            false => "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
        };
        let tables: Vec<String> = sqlx::query_scalar(tables).fetch_all(&self.pool).await?;
        let names = tables.iter().filter_map(|table| table.strip_suffix(SUFFIX));
        let names = names.filter(|name| name.bytes().all(|it| it.is_ascii_lowercase()));
        Ok(names.map(String::from).collect())
    }
}
