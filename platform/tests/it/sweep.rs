//! What expires is deleted, a little at a time.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::json;
use sqlx::Row;
use toolcast_platform::{Platform, StoreOptions};

use crate::support::{DAY, Reply, Running, Store};

on_both_stores!(
    only_what_an_operator_made_outlives_a_year,
    a_connection_is_kept_while_a_consent_could_take_it_up,
);

/// More rows than two batches hold.
const MANY: i64 = 450;

async fn only_what_an_operator_made_outlives_a_year(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, tokens) = running.connected().await;
    app.refresh(&tokens, &[]).await.expect("200 ok");
    running.browser().sign_in("owner", "a wrong password").await;
    store.run("admin people link owner").await;
    store.run("admin keys rotate").await;
    let params = json!({ "name": "save" });
    let save = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let request = running.request(Method::POST, "/mcp").bearer_auth(store.run("token").await);
    Reply::to(request.header("idempotency-key", "k").json(&save)).await.expect("200 ok");
    running.stop().await;
    let platform = open(&store).await;
    let tomorrow = jiff::Timestamp::from_second(store.now() + DAY).unwrap();
    platform.blobs.put("a/file", "text".into(), tomorrow).await.unwrap();
    add_throttles(&store, store.now() + 1).await;

    let before = row_counts(&store).await;
    platform.sweep().await.unwrap();
    assert_eq!(row_counts(&store).await, before);

    store.advance(365 * DAY);
    platform.sweep().await.unwrap();
    assert_eq!(row_counts(&store).await["security_events"], before["security_events"]);

    store.advance(DAY);
    platform.sweep().await.unwrap();
    let after = row_counts(&store).await;
    let emptied = Vec::from_iter(before.keys().filter(|table| !after.contains_key(*table)));
    assert_eq!(
        emptied,
        [
            "blobs",
            "clients",
            "grants",
            "password_links",
            "repeats",
            "security_events",
            "sessions",
            "throttles",
            "vouchers"
        ]
    );
    // The key that signs now, and the operator's own connection.
    assert_eq!((after["signing_keys"], after["connections"]), (1, 1));
    assert!(!store.data_dir.join("blobs/a/file").exists());
}

async fn a_connection_is_kept_while_a_consent_could_take_it_up(store: Store) {
    let running = Running::start(&store, "").await;
    let app = running.operators_app("web --redirect-uri https://app.test/done").await;
    let connect = async || {
        let mut owner = running.browser();
        owner.sign_in("owner", crate::support::PASSWORD).await;
        running.caller(app.connect(&mut owner, &[]).await.access()).await["connection"].take()
    };
    running.owner().await;
    let (first, platform) = (connect().await, open(&store).await);
    store.advance(31 * DAY);
    platform.sweep().await.unwrap();
    assert_eq!(connect().await, first);

    store.run(&format!("admin connections revoke {}", first.as_str().unwrap())).await;
    platform.sweep().await.unwrap();
    assert_eq!(row_counts(&store).await["connections"], 1, "its tokens must still be told why");
    store.advance(31 * DAY);
    platform.sweep().await.unwrap();
    assert!(!row_counts(&store).await.contains_key("connections"));
}

#[tokio::test]
async fn a_writer_gets_its_turn_between_two_batches() {
    let store = Store::sqlite();
    Running::start(&store, "").await.stop().await;
    let platform = open(&store).await;
    add_throttles(&store, store.now()).await;
    let watch = async {
        let mut seen = vec![MANY];
        while seen.last() != Some(&0) && seen.len() < 100 {
            let mut transaction = platform.store.begin().await.unwrap();
            let count = sqlx::query_scalar("SELECT COUNT(*) FROM throttles");
            seen.push(count.fetch_one(&mut *transaction).await.unwrap());
            transaction.commit().await.unwrap();
        }
        seen.dedup();
        seen
    };
    let (swept, seen) = tokio::join!(platform.sweep(), watch);
    swept.unwrap();
    assert_eq!(seen, [450, 250, 50, 0]);
}

async fn open(store: &Store) -> Platform {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        options: StoreOptions,
    }
    let Line { options } = clap::Parser::parse_from(store.arguments(""));
    Platform::open(&options, store.clock()).await.unwrap()
}

async fn add_throttles(store: &Store, expires_at: i64) {
    let rows = Vec::from_iter((0..MANY).map(|number| format!("('{number}', 1, {expires_at})")));
    store.sql(&format!("INSERT INTO throttles VALUES {}", rows.join(", "))).await;
}

/// Of each table that has any rows.
async fn row_counts(store: &Store) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    for table in store.tables().await {
        let count = store.sql(&format!("SELECT COUNT(*) FROM {table}")).await[0].get(0);
        counts.extend((count > 0).then_some((table, count)));
    }
    counts
}
