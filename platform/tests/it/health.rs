//! What a load balancer asks a server.

use crate::support::{Running, Store};

on_both_stores!(readiness_follows_the_store_and_asks_it_once_a_second);

async fn readiness_follows_the_store_and_asks_it_once_a_second(store: Store) {
    let running = Running::start(&store, "").await;
    let statuses =
        async || [running.get("/healthz").await.status, running.get("/readyz").await.status];
    assert_eq!(statuses().await, [200, 200]);
    store.sql("ALTER TABLE settings RENAME TO elsewhere").await;
    assert_eq!(statuses().await, [200, 200]);
    store.advance(1);
    assert_eq!(statuses().await, [200, 503]);
    store.sql("ALTER TABLE elsewhere RENAME TO settings").await;
    store.advance(1);
    assert_eq!(statuses().await, [200, 200]);
    assert_eq!(running.get("/readyz").await.header("cache-control"), "no-store");
}
