//! Clients that register themselves, and their redirects.

use serde_json::json;

use crate::support::{DAY, Key, Running, Store};

on_both_stores!(
    only_a_loopback_redirects_port_may_differ,
    unsafe_redirects_and_metadata_are_refused,
    a_client_that_asks_for_a_secret_must_use_it,
    registration_is_rate_limited,
    a_client_is_retired_after_thirty_idle_days,
);

async fn only_a_loopback_redirects_port_may_differ(store: Store) {
    let running = Running::start(&store, "").await;
    let mut owner = running.owner().await;
    for (registered, used, is_accepted) in [
        ("http://localhost/cb", "http://localhost:40111/cb", true),
        ("http://127.0.0.1:1/cb?a=b", "http://127.0.0.1:40111/cb?a=b", true),
        ("http://[::1]/cb", "http://[::1]:40111/cb", true),
        ("myeditor://auth/done", "myeditor://auth/done", true),
        ("com.example.app:/done", "com.example.app:/done", true),
        ("http://localhost/cb", "http://127.0.0.1/cb", false),
        ("http://localhost/cb", "http://localhost:40111/cb/", false),
        ("http://localhost/cb", "http://localhost:40111/cb?a=b", false),
        ("http://localhost/cb", "http://localhost:1@evil.test/cb", false),
        ("http://localhost/cb", "http://localhost.evil.test/cb", false),
        ("https://app.test/cb", "https://app.test:8443/cb", false),
        ("myeditor://auth/done", "myeditor://auth:1/done", false),
    ] {
        let app = running.app_with(json!({ "redirect_uris": [registered] })).await;
        let redirect = [("redirect_uri", used)];
        let page = owner.open(&app.authorize_url(&redirect)).await;
        assert_eq!(page.status == 200, is_accepted, "{used}");
        if is_accepted {
            let back = owner.allow(&page).await;
            assert!(back.header("location").starts_with(used));
            app.redeem(&back.sent_back("code").unwrap(), &redirect).await.expect("200 ok");
        } else {
            page.expect("400 refused").says("redirect_uri not registered for client");
        }
    }
}

async fn unsafe_redirects_and_metadata_are_refused(store: Store) {
    let running = Running::start(&store, "").await;
    for uri in [
        "javascript:alert(1)",
        "JavaScript:alert(1)",
        "data:text/html,hello",
        "file:///done",
        "microsoft-edge:https://evil.test/",
        "http://app.test/done",
        "http://localhost.evil.test/done",
        "HTTPS://evil.test/done",
        "https:evil.test/done",
        "https://app.test@evil.test/done",
        "https://app.test\\@evil.test/done",
        "https://app.test/done#part",
        "https://app.test/\r\n",
        "/done",
    ] {
        let reply = running.register(&json!({ "redirect_uris": [uri] })).await;
        assert_eq!(reply.verdict(), "400 invalid_redirect_uri", "{uri}");
    }
    running.register(&json!({ "redirect_uris": null })).await.expect("400 invalid_redirect_uri");
    let symmetric = json!({ "keys": [Key::symmetric("k", &[7; 32]).jwk] });
    for metadata in [
        json!({ "client_name": 5 }),
        json!({ "grant_types": ["client_credentials"] }),
        json!({ "token_endpoint_auth_method": "client_secret_jwt" }),
        json!({ "token_endpoint_auth_method": "private_key_jwt" }),
        json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks": symmetric }),
        json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": running.upstream.url }),
    ] {
        let reply = running.register(&metadata).await;
        assert_eq!(reply.verdict(), "400 invalid_client_metadata", "{metadata}");
    }
    assert_eq!(store.run("admin clients list").await.lines().count(), 1);
}

async fn a_client_that_asks_for_a_secret_must_use_it(store: Store) {
    let running = Running::start(&store, "").await;
    let mut app =
        running.app_with(json!({ "token_endpoint_auth_method": "client_secret_post" })).await;
    let (code, secret) =
        (app.code(&mut running.owner().await, &[]).await, app.secret.take().unwrap());
    app.redeem(&code, &[]).await.expect("401 invalid_client");
    app.redeem(&code, &[("client_secret", &secret)]).await.expect("200 ok");
}

async fn registration_is_rate_limited(store: Store) {
    let running = Running::start(&store, "").await;
    for _ in 0..60 {
        running.app().await;
    }
    let refused = running.register(&json!({})).await.expect("429 temporarily_unavailable");
    assert_eq!(refused.header("retry-after"), "3600");
    store.advance(3600);
    running.app().await;
}

async fn a_client_is_retired_after_thirty_idle_days(store: Store) {
    let running = Running::start(&store, "").await;
    let (idle, (busy, tokens)) = (running.app().await, running.connected().await);
    store.advance(30 * DAY - 1);
    idle.ask(&[]).await.expect("200 ok");
    let tokens = busy.refresh(&tokens, &[]).await;
    store.advance(1);
    idle.ask(&[]).await.expect("400 refused").says("register it again");
    busy.refresh(&tokens, &[]).await.expect("200 ok");
}
