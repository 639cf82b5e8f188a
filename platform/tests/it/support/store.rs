//! A fresh data folder and database, with the clock of everything that uses them.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
};

use clap::Parser;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row, any::AnyRow};
use tempfile::TempDir;
use toolcast_platform::{Command, Part};
use toolcast_runtime::{Clock, Timestamp};

#[derive(Clone)]
pub struct Store {
    pub database_url: Option<String>,
    pub data_dir: PathBuf,
    /// The tables of the program that `serve` and `token` stand for.
    pub parts: &'static [Part],
    scratch: Arc<TempDir>,
    now: Arc<AtomicI64>,
}

#[derive(Parser)]
struct Line {
    #[command(subcommand)]
    command: Command,
}

impl Store {
    pub fn sqlite() -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let (data_dir, now) = (scratch.path().join("data #1?"), Arc::new(1_800_000_000.into()));
        Self { database_url: None, data_dir, parts: &[], scratch, now }
    }

    pub async fn with_postgres(test: impl AsyncFnOnce(Self)) {
        let cluster = std::env::var("TOOLCAST_TEST_POSTGRES")
            .expect("TOOLCAST_TEST_POSTGRES must be the URL of a PostgreSQL for tests");
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        query(&cluster, &format!("CREATE DATABASE {name}")).await;
        let mut url: url::Url = cluster.parse().unwrap();
        url.set_path(&name);
        test(Self { database_url: Some(url.into()), ..Self::sqlite() }).await;
        query(&cluster, &format!("DROP DATABASE {name} WITH (FORCE)")).await;
    }

    /// What another machine would have: the same clock and PostgreSQL, and a folder of its own.
    pub fn elsewhere(&self) -> Self {
        Self { data_dir: self.scratch.path().join("elsewhere"), ..self.clone() }
    }

    pub fn clock(&self) -> Clock {
        let now = self.now.clone();
        Arc::new(move || Timestamp::from_second(now.load(SeqCst)).unwrap())
    }

    pub fn now(&self) -> i64 {
        self.now.load(SeqCst)
    }

    pub fn advance(&self, seconds: i64) {
        self.now.fetch_add(seconds, SeqCst);
    }

    /// Writes a file outside the data folder, and gives its path as one word of a command line.
    pub fn file(&self, name: &str, text: &str) -> String {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, text).unwrap();
        shlex::try_quote(path.to_str().unwrap()).unwrap().into()
    }

    /// The arguments of a command line on this data folder.
    pub fn arguments(&self, line: &str) -> Vec<String> {
        let mut words = shlex::split(&format!("shop {line} --data-dir")).unwrap();
        words.push(self.data_dir.to_str().unwrap().into());
        words
    }

    /// Runs `token` or `admin`, which must find the database from the data folder alone.
    pub async fn try_run(&self, line: &str) -> anyhow::Result<String> {
        let mut command = Line::try_parse_from(self.arguments(line))?.command;
        if let Command::Token(options) = &mut command {
            options.store.parts = self.parts;
        }
        command.output(self.clock()).await
    }

    pub async fn run(&self, line: &str) -> String {
        self.try_run(line).await.unwrap_or_else(|error| panic!("{line}: {error:#}"))
    }

    pub async fn sql(&self, statement: &str) -> Vec<AnyRow> {
        query(&self.url(), statement).await
    }

    pub async fn connect(&self) -> AnyConnection {
        AnyConnection::connect(&self.url()).await.unwrap()
    }

    fn url(&self) -> String {
        let path = url::Url::from_file_path(self.data_dir.join("store.sqlite")).unwrap();
        self.database_url.clone().unwrap_or_else(|| format!("sqlite:{}", path.path()))
    }

    /// The names of the tables, but for the record of migrations.
    pub async fn tables(&self) -> Vec<String> {
        let tables = match self.database_url {
            Some(_) => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'",
            None => "SELECT name FROM sqlite_master WHERE type = 'table'",
        };
        let rows = self.sql(tables).await;
        rows.iter().map(|row| row.get(0)).filter(|table| table != "platform_migrations").collect()
    }

    /// Every text in every table.
    pub async fn dump(&self) -> String {
        let mut texts = Vec::new();
        for table in self.tables().await {
            for row in self.sql(&format!("SELECT * FROM {table}")).await {
                texts.extend((0..row.len()).flat_map(|at| row.try_get::<String, _>(at)));
            }
        }
        texts.join("\n")
    }
}

async fn query(url: &str, statement: &str) -> Vec<AnyRow> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    let rows = sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    rows
}
