//! What a load balancer and Prometheus ask a server about its store.

use crate::support::{Running, Store};

on_both_stores!(
    readiness_follows_the_store_and_asks_it_once_a_second,
    metrics_count_jobs_and_calls_under_way,
);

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

async fn metrics_count_jobs_and_calls_under_way(store: Store) {
    let running = Running::start(&store, "--metrics-listen 127.0.0.1:0").await;
    let ended = |seconds_ago: i64| ((store.now() - seconds_ago) * 1000).to_string();
    for (id, status, finished_at) in [
        ("a", "queued", "NULL".into()),
        ("b", "queued", "NULL".into()),
        ("c", "failed", ended(299)),
        ("d", "failed", ended(301)),
    ] {
        let insert = format!(
            "INSERT INTO jobs (id, queue, organisation_id, connection_id, status, details, committed,
               attempts, due_at, created_at, finished_at)
             VALUES ('{id}', 'mail', '', '', '{status}', '', 0, 0, 0, 0, {finished_at})"
        );
        store.sql(&insert).await;
    }
    let token = store.run("token").await;
    let meanwhile = async {
        running.holds.entered.acquire().await.unwrap().forget();
        let page = running.metrics().await;
        running.holds.released.add_permits(1);
        page
    };
    let (_, page) = tokio::join!(running.call(&token, "hold"), meanwhile);
    for line in [
        r#"toolcast_jobs{queue="mail",status="queued"} 2"#,
        r#"toolcast_jobs{queue="mail",status="failed"} 1"#,
        "toolcast_calls_under_way 1",
    ] {
        assert!(page.lines().any(|it| it == line), "no {line} in {page}");
    }
}
