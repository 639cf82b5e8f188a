//! Refreshing, and every way in which access ends.

use crate::support::{RECHECK, Running, Store};

on_both_stores!(
    two_refreshes_at_once_succeed_and_a_late_third_ends_the_family,
    a_refresh_may_narrow_one_token_without_narrowing_the_grant,
    a_client_revokes_with_either_token,
    disconnecting_ends_a_connection_for_good,
    the_operator_ends_access_within_seconds,
    a_withdrawn_permission_ends_only_its_scope,
    rotating_a_key_keeps_tokens_unless_it_revokes,
    without_its_store_a_server_lets_nobody_in,
);

async fn two_refreshes_at_once_succeed_and_a_late_third_ends_the_family(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    let (first, unrelated) =
        (app.connect(&mut owner, &[]).await, app.connect(&mut owner, &[]).await);
    let (left, right) = tokio::join!(app.refresh(&first, &[]), app.refresh(&first, &[]));
    assert_ne!(left.field("refresh_token"), first.field("refresh_token"));
    store.advance(9);
    let retried = app.refresh(&first, &[]).await;
    let family = [app.refresh(&left, &[]).await, right, retried];
    for tokens in &family {
        running.caller(tokens.access()).await;
    }

    store.advance(1);
    app.refresh(&first, &[]).await.expect("400 invalid_grant");
    for tokens in &family {
        running.call(tokens.access(), "me").await.expect("401 connection_revoked");
        app.refresh(tokens, &[]).await.expect("400 invalid_grant");
    }
    app.refresh(&unrelated, &[]).await.expect("200 ok");
}

async fn a_refresh_may_narrow_one_token_without_narrowing_the_grant(store: Store) {
    let running = Running::start(&store, "--access-token-ttl 1m").await;
    let (app, tokens) = running.connected().await;
    let narrow = app.refresh(&tokens, &[("scope", "connect")]).await;
    assert_eq!(narrow.json["expires_in"], 60);
    assert_eq!(running.call(narrow.access(), "look").await.status, 403);
    assert_eq!(app.refresh(&narrow, &[]).await.field("scope"), "connect read");
}

async fn a_client_revokes_with_either_token(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, other, mut owner) = (running.app().await, running.app().await, running.owner().await);
    app.revoke("unknown").await.expect("200 ok");
    app.revoke("").await.expect("400 invalid_request");
    for kind in ["access_token", "refresh_token"] {
        let tokens = app.connect(&mut owner, &[]).await;
        other.revoke(tokens.field(kind)).await.expect("400 invalid_grant");
        running.caller(tokens.access()).await;
        for _ in 0..2 {
            app.revoke(tokens.field(kind)).await.expect("200 ok");
        }
        running.call(tokens.access(), "me").await.expect("401 connection_revoked");
        app.refresh(&tokens, &[]).await.expect("400 invalid_grant");
    }
}

async fn disconnecting_ends_a_connection_for_good(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    let (old, pending) = (app.connect(&mut owner, &[]).await, app.code(&mut owner, &[]).await);
    let connection = running.caller(old.access()).await["connection"].take();
    owner.disconnect(&connection).await.expect("303 ok");
    running.call(old.access(), "me").await.expect("401 connection_revoked");

    let new = app.connect(&mut owner, &[]).await;
    assert_ne!(running.caller(new.access()).await["connection"], connection);
    app.refresh(&old, &[]).await.expect("400 invalid_grant").says("connection_revoked");
    app.redeem(&pending, &[]).await.expect("400 invalid_grant");
}

async fn the_operator_ends_access_within_seconds(store: Store) {
    let running = Running::start(&store, "").await;
    for (login, command, at_endpoint, on_refresh) in [
        ("a", "connections revoke CONNECTION", "401 connection_revoked", "400 invalid_grant"),
        ("b", "clients remove CLIENT", "401 connection_revoked", "401 invalid_client"),
        ("c", "people remove c", "401 connection_revoked", "400 invalid_grant"),
        ("d", "members remove d", "401 tenant_access_lost", "400 invalid_grant"),
    ] {
        let app = running.app().await;
        let tokens = app.connect(&mut running.person(login).await, &[]).await;
        let caller = running.caller(tokens.access()).await;
        let command = command.replace("CONNECTION", caller["connection"].as_str().unwrap());
        store.run(&format!("admin {}", command.replace("CLIENT", &app.id))).await;
        store.advance(RECHECK);
        running.call(tokens.access(), "me").await.expect(at_endpoint);
        app.refresh(&tokens, &[]).await.expect(on_refresh);
    }
}

async fn a_withdrawn_permission_ends_only_its_scope(store: Store) {
    let running = Running::start(&store, "").await;
    let (_, tokens) = running.connected().await;
    for (permission, verdict, scope) in [
        ("membership", "200 tenant_access_lost", "connect"),
        ("orders.read", "200 ok", "connect read"),
    ] {
        store.run(&format!("admin members set owner --permission {permission}")).await;
        store.advance(RECHECK);
        running.call(tokens.access(), "look").await.expect(verdict);
        assert_eq!(running.caller(tokens.access()).await["scope"], scope);
    }
}

async fn rotating_a_key_keeps_tokens_unless_it_revokes(store: Store) {
    let running = Running::start(&store, "").await;
    let published =
        async || running.get("/oauth/jwks").await.json["keys"].as_array().unwrap().len();
    let key_of = |token| jsonwebtoken::decode_header(token).unwrap().kid.unwrap();
    let (app, old) = running.connected().await;
    store.run("admin keys rotate").await;
    let new = app.refresh(&old, &[]).await;
    assert_ne!(key_of(old.access()), key_of(new.access()));
    assert_eq!(published().await, 2);
    for tokens in [&old, &new] {
        running.caller(tokens.access()).await;
    }

    store.run("admin keys rotate --revoke").await;
    store.advance(RECHECK);
    assert_eq!(published().await, 1);
    for tokens in [&old, &new] {
        running.call(tokens.access(), "me").await.expect("401 invalid_token");
    }
    running.caller(app.refresh(&new, &[]).await.access()).await;
}

async fn without_its_store_a_server_lets_nobody_in(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, tokens) = running.connected().await;
    for table in ["disabled_tools", "signing_keys", "memberships"] {
        running.caller(tokens.access()).await;
        store.sql(&format!("ALTER TABLE {table} RENAME TO gone")).await;
        running.caller(tokens.access()).await;
        store.advance(RECHECK);
        assert_eq!(running.call(tokens.access(), "me").await.status, 503, "{table}");
        store.sql(&format!("ALTER TABLE gone RENAME TO {table}")).await;
    }
    store.sql("DROP TABLE vouchers").await;
    let refused = app.refresh(&tokens, &[]).await.expect("503 temporarily_unavailable");
    assert!(!refused.text.contains("vouchers"));
}
