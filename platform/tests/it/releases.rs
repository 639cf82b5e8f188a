//! A store that an earlier or a later release has used.

use std::{collections::BTreeMap, fs, path::PathBuf};

use toolcast_platform::Part;

use crate::support::{Running, Store};

const NOTES: &str = "CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('kept');";
const FIRST: &[Part] = &[Part { name: "notes", migrations: &[NOTES] }];
const SECOND: &[Part] =
    &[Part { name: "notes", migrations: &[NOTES, "ALTER TABLE notes ADD COLUMN title TEXT"] }];

on_both_stores!(
    only_a_server_brings_a_store_up_to_date,
    a_newer_part_is_refused_before_another_is_migrated,
    a_newer_platform_is_refused,
    a_changed_migration_is_refused,
    another_programs_migrations_are_named,
);

fn release(store: &Store, parts: &'static [Part]) -> Store {
    let mut store = store.clone();
    store.parts = parts;
    store
}

async fn token_refusal(store: &Store) -> String {
    store.try_run("token").await.unwrap_err().to_string()
}

async fn only_a_server_brings_a_store_up_to_date(store: Store) {
    let (first, second) = (release(&store, FIRST), release(&store, SECOND));
    Running::start(&first, "").await.stop().await;
    assert!(token_refusal(&second).await.contains("start this release's server"));
    first.run("token").await;

    Running::start(&second, "").await.stop().await;
    second.run("token").await;
    assert_eq!(store.sql("SELECT title FROM notes WHERE body = 'kept'").await.len(), 1);
}

async fn a_newer_part_is_refused_before_another_is_migrated(store: Store) {
    const MIXED: &[Part] = &[
        Part { name: "extra", migrations: &["CREATE TABLE extras (id TEXT)"] },
        Part { name: "notes", migrations: &[NOTES] },
    ];
    let second = release(&store, SECOND);
    Running::start(&second, "").await.stop().await;
    let refusal = Running::refusal(&release(&store, MIXED), "").await;
    assert!(refusal.contains("`notes` has 2 migrations, and this release knows 1"), "{refusal}");
    assert!(token_refusal(&store).await.contains("it has tables for `notes`"));
    Running::start(&second, "").await;
}

async fn another_programs_migrations_are_named(store: Store) {
    Running::start(&store, "").await.stop().await;
    store.sql("CREATE TABLE schema_migrations (version TEXT)").await;
    assert!(Running::refusal(&store, "").await.contains("by another program"));
}

async fn a_newer_platform_is_refused(store: Store) {
    Running::start(&store, "").await.stop().await;
    store
        .sql(
            "INSERT INTO platform_migrations (version, description, success, checksum, execution_time)
            SELECT 999, 'later', success, checksum, 0 FROM platform_migrations WHERE version = 1",
        )
        .await;
    assert!(Running::refusal(&store, "").await.contains("newer release: `platform`"));
    assert!(token_refusal(&store).await.contains("newer release: `platform`"));
}

async fn a_changed_migration_is_refused(store: Store) {
    const CHANGED: &[Part] =
        &[Part { name: "notes", migrations: &["CREATE TABLE notes (id TEXT)"] }];
    Running::start(&release(&store, FIRST), "").await.stop().await;
    let refusal = Running::refusal(&release(&store, CHANGED), "").await;
    assert!(refusal.contains("`notes`") && refusal.contains("modified"), "{refusal}");
}

#[tokio::test]
async fn a_newer_folder_is_untouched_with_its_journal() {
    let store = Store::sqlite();
    let _running = Running::start(&release(&store, SECOND), "").await;
    // A copy of a running server's folder is what a crash would leave.
    let crashed = release(&store.elsewhere(), FIRST);
    fs::create_dir(&crashed.data_dir).unwrap();
    for (name, bytes) in files(&store) {
        fs::write(crashed.data_dir.join(name), bytes).unwrap();
    }
    let before = files(&crashed);
    assert!(before.contains_key(&PathBuf::from("store.sqlite-wal")));

    assert!(Running::refusal(&crashed, "").await.contains("newer release"));
    assert!(token_refusal(&crashed).await.contains("newer release"));
    assert!(files(&crashed) == before);
}

fn files(store: &Store) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(&store.data_dir).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap())).collect()
}
