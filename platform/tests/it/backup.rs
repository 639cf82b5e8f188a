//! `admin backup`. `interop/data` restores every product's data.

use std::fs;

use crate::support::{PUBLIC, Running, Store};

async fn back_up(store: &Store, to: &Store, options: &str) -> anyhow::Result<String> {
    let folder = shlex::try_quote(to.data_dir.to_str().unwrap()).unwrap();
    store.try_run(&format!("admin backup {folder} {options}")).await
}

#[tokio::test]
async fn a_backup_is_a_private_data_folder_of_its_moment() {
    let (store, options) = (Store::sqlite(), format!("--public-url {PUBLIC}"));
    let (running, copy) = (Running::start(&store, &options).await, store.elsewhere());
    let earlier = store.run("token").await;
    back_up(&store, &copy, "").await.unwrap();
    let later = store.run("token").await;
    running.stop().await;

    #[cfg(unix)]
    for entry in fs::read_dir(&copy.data_dir).unwrap() {
        use crate::storage::mode;
        let path = entry.unwrap().path();
        assert_eq!((mode(&path), mode(&copy.data_dir)), (0o600, 0o700), "{path:?}");
    }
    let restored = Running::start(&copy, &options).await;
    restored.call(&earlier, "me").await.expect("200 ok");
    assert_eq!(restored.call(&later, "me").await.status, 401);
}

#[tokio::test]
async fn a_key_that_is_kept_apart_stays_apart() {
    let store = Store::sqlite();
    let key = format!("--master-key-file {}", store.file("key", &"k".repeat(32)));
    let (_running, copy) = (Running::start(&store, &key).await, store.elsewhere());
    assert!(back_up(&store, &copy, &key).await.unwrap().contains("the same --master-key-file"));
    assert!(!copy.data_dir.join("master.key").exists());
    copy.run(&format!("token {key}")).await;
}

#[tokio::test]
async fn a_backup_replaces_nothing_and_stays_out_of_the_data_folder() {
    let store = Store::sqlite();
    let (_running, mut copy) = (Running::start(&store, "").await, store.elsewhere());
    fs::write(&copy.data_dir, "mine").unwrap();
    assert!(back_up(&store, &copy, "").await.unwrap_err().to_string().contains("already exists"));
    assert_eq!(fs::read_to_string(&copy.data_dir).unwrap(), "mine");

    copy.data_dir = store.data_dir.join("copies/first");
    let refusal = back_up(&store, &copy, "").await.unwrap_err();
    assert!(refusal.to_string().contains("in the data folder"), "{refusal}");
    assert!(!store.data_dir.join("copies").exists());
}
