//! Client ID Metadata Documents, and clients that prove themselves with a key.

use serde_json::{Value, json};

use crate::support::{App, Key, Mock, REDIRECT, Reply, Running, Store, merged, unsigned};

on_both_stores!(
    a_client_connects_by_its_document_which_is_kept_as_it_says,
    a_private_address_or_an_unknown_certificate_is_refused,
    a_faulty_document_is_refused_and_not_kept,
    consent_holds_only_for_the_document_that_was_shown,
    an_assertion_must_be_fresh_ours_and_signed_by_the_client,
    a_clients_published_keys_are_kept_until_it_rotates,
);

const PATH: &str = "/client.json";

/// A server that may reach a client's site, and that site.
async fn start(store: &Store) -> (Running, Mock) {
    let (site, certificate) = Mock::https().await;
    let options = format!("--allow-egress 127.0.0.1 --extra-ca {}", store.file("ca", &certificate));
    (Running::start(store, &options).await, site)
}

fn document(id: &str, changes: &Value) -> Value {
    merged(
        json!({ "client_id": id, "client_name": "Editor", "redirect_uris": [REDIRECT] }),
        changes,
    )
}

fn publish<'r>(running: &'r Running, site: &Mock, changes: &Value) -> App<'r> {
    let id = format!("{}{PATH}", site.url);
    site.serve(PATH, &document(&id, changes));
    running.app_known_as(&id)
}

async fn a_client_connects_by_its_document_which_is_kept_as_it_says(store: Store) {
    let (running, site) = start(&store).await;
    let (app, mut owner) = (publish(&running, &site, &json!({})), running.owner().await);
    owner.open(&app.authorize_url(&[])).await.says(site.url.trim_start_matches("https://"));
    let tokens = app.connect(&mut owner, &[]).await;
    assert_eq!(running.caller(tokens.access()).await["client"], app.id);
    app.ask(&[("redirect_uri", "https://evil.test/done")]).await.expect("400 refused");
    assert_eq!(site.paths(), [PATH]);

    for (control, kept_secs) in
        [("public", 300), ("max-age=60", 60), ("max-age=99999", 3600), ("private, No-Store", 0)]
    {
        site.answer(PATH, 200, &[("cache-control", control)], &document(&app.id, &json!({})));
        for (wait, fetches) in [(3600, 1), (kept_secs - 1, 0), (1, 1)] {
            store.advance(wait);
            app.ask(&[]).await.expect("200 ok");
            assert_eq!(site.paths().len(), fetches, "{control}, {wait} s later");
        }
    }
}

async fn a_private_address_or_an_unknown_certificate_is_refused(store: Store) {
    let (site, certificate) = Mock::https().await;
    let trust = format!("--extra-ca {}", store.file("ca", &certificate));
    let both = format!("--allow-egress 127.0.0.1 {trust}");
    for (options, is_reached) in
        [(&*trust, false), ("--allow-egress 127.0.0.1", false), (&both, true)]
    {
        let running = Running::start(&store, options).await;
        for host in ["127.0.0.1", "localhost"] {
            let id = format!("{}{PATH}", site.url.replace("127.0.0.1", host));
            site.serve(PATH, &document(&id, &json!({})));
            let page = running.app_known_as(&id).ask(&[]).await;
            assert_eq!(page.status == 200, is_reached, "{host} with {options}");
            assert_eq!(site.paths().len(), usize::from(is_reached));
        }
    }
}

async fn a_faulty_document_is_refused_and_not_kept(store: Store) {
    let (running, site) = start(&store).await;
    for (changes, why) in [
        (json!({ "client_id": "https://app.test/client.json" }), "not its own URL"),
        (json!({ "client_name": null }), "no client_name"),
        (json!({ "client_name": ["Editor"] }), "wrong type"),
        (json!({ "redirect_uris": ["javascript:alert(1)"] }), "scheme that cannot be used"),
        (json!({ "token_endpoint_auth_method": "client_secret_basic" }), "shared secret"),
        (json!({ "padding": "x".repeat(32 << 10) }), "small JSON file"),
    ] {
        publish(&running, &site, &changes).ask(&[]).await.expect("400 refused").says(why);
    }
    site.received();

    let (moved, plain) = (format!("{}/moved", site.url), &running.upstream);
    site.answer("/moved", 302, &[("location", PATH)], &json!({}));
    site.serve(PATH, &document(&moved, &json!({})));
    let unencrypted = format!("{}{PATH}", plain.url);
    plain.serve(PATH, &document(&unencrypted, &json!({})));
    let odd = ["", "/", "/a/../client.json", "/client.json#part", &"/long".repeat(400)];
    for id in [moved, unencrypted].into_iter().chain(odd.map(|path| format!("{}{path}", site.url)))
    {
        running.app_known_as(&id).ask(&[]).await.expect("400 refused");
    }
    assert_eq!([site.paths(), plain.paths()].concat(), ["/moved"]);
    publish(&running, &site, &json!({})).ask(&[]).await.expect("200 ok");
}

async fn consent_holds_only_for_the_document_that_was_shown(store: Store) {
    let (running, site) = start(&store).await;
    let (app, mut owner) = (publish(&running, &site, &json!({})), running.owner().await);
    let page = owner.open(&app.authorize_url(&[])).await;
    publish(&running, &site, &json!({ "client_name": "Something else" }));
    store.advance(300);
    owner.allow(&page).await.expect("409 refused").says("registration changed");
}

fn assertion(running: &Running, app: &App<'_>, changes: &Value) -> Value {
    let (jti, exp) = (uuid::Uuid::new_v4(), running.store.now() + 60);
    merged(
        json!({ "iss": app.id, "sub": app.id, "aud": running.url, "exp": exp, "jti": jti }),
        changes,
    )
}

async fn redeem(app: &App<'_>, code: &str, assertion: &str) -> Reply {
    let kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
    app.redeem(code, &[("client_assertion_type", kind), ("client_assertion", assertion)]).await
}

async fn an_assertion_must_be_fresh_ours_and_signed_by_the_client(store: Store) {
    let (running, site) = start(&store).await;
    let (key, symmetric) = (Key::new("key"), Key::symmetric("shared", &[7; 32]));
    let keys = json!({ "keys": [{ "kty": "future" }, symmetric.jwk, key.jwk] });
    let metadata = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks": keys });
    let mut owner = running.owner().await;
    for app in [publish(&running, &site, &metadata), running.app_with(metadata).await] {
        let code = app.code(&mut owner, &[]).await;
        let claims = |changes: Value| assertion(&running, &app, &changes);
        for (case, token) in [
            ("none at all", String::new()),
            ("alg none", unsigned(&claims(json!({})))),
            ("a published symmetric key", symmetric.sign(&claims(json!({})))),
            ("HS256 with the public key", Key::confused_with(&key.jwk).sign(&claims(json!({})))),
            ("another key", Key::new("key").sign(&claims(json!({})))),
            ("another issuer", key.sign(&claims(json!({ "iss": "other" })))),
            ("another audience", key.sign(&claims(json!({ "aud": "https://other.test" })))),
            (
                "a second audience",
                key.sign(&claims(json!({ "aud": [running.url, "https://other.test"] }))),
            ),
            ("no audience", key.sign(&claims(json!({ "aud": null })))),
            ("expired", key.sign(&claims(json!({ "exp": store.now() })))),
            ("long-lived", key.sign(&claims(json!({ "exp": store.now() + 3601 })))),
            ("early", key.sign(&claims(json!({ "nbf": store.now() + 45 })))),
            ("no id", key.sign(&claims(json!({ "jti": null })))),
        ] {
            assert_eq!(redeem(&app, &code, &token).await.verdict(), "401 invalid_client", "{case}");
        }
        let good = key.sign(&claims(json!({ "aud": format!("{}/oauth/token", running.url) })));
        redeem(&app, &code, &good).await.expect("200 ok");
        redeem(&app, &code, &good).await.expect("401 invalid_client").says("already been used");
    }
}

async fn a_clients_published_keys_are_kept_until_it_rotates(store: Store) {
    let (running, site) = start(&store).await;
    let uri = format!("{}/keys", site.url);
    let metadata = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": uri });
    let (app, mut owner) = (running.app_with(metadata).await, running.owner().await);
    for key in [Key::new("old"), Key::new("new")] {
        site.serve("/keys", &json!({ "keys": [key.jwk] }));
        for _ in 0..2 {
            let signed = key.sign(&assertion(&running, &app, &json!({})));
            redeem(&app, &app.code(&mut owner, &[]).await, &signed).await.expect("200 ok");
        }
        assert_eq!(site.paths(), ["/keys"]);
    }
}
