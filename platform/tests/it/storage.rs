//! What is kept, how it is protected, and who can share it.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};

use crate::support::{PASSWORD, PUBLIC, RECHECK, Running, Store};

on_both_stores!(
    no_secret_can_be_read_from_the_database,
    a_restart_keeps_tokens_tasks_and_sessions,
    the_wrong_master_key_is_refused,
    a_command_before_the_first_start_spoils_nothing,
);

async fn no_secret_can_be_read_from_the_database(store: Store) {
    let running = Running::start(&store, "").await;
    let mut owner = running.owner().await;
    let app = running.operators_app("web --redirect-uri https://app.test/done").await;
    let (tokens, code) = (app.connect(&mut owner, &[]).await, app.code(&mut owner, &[]).await);
    let link = store.run("admin people link owner").await;
    running.browser().sign_in(PASSWORD, "in the wrong field").await;
    let master_key = std::fs::read_to_string(store.data_dir.join("master.key")).unwrap();

    let dump = store.dump().await;
    assert!(dump.contains(&app.id) && dump.contains("$argon2id$"));
    for secret in [
        tokens.access(),
        tokens.field("refresh_token"),
        &code,
        app.secret.as_ref().unwrap(),
        owner.cookie.rsplit('=').next().unwrap(),
        link.rsplit('=').next().unwrap(),
        PASSWORD,
        master_key.trim(),
    ] {
        assert!(!dump.contains(secret), "{secret}");
    }
    // A private key in the clear would hold its public point, or be a JWK with a `d`.
    let jwks = running.get("/oauth/jwks").await;
    let point = BASE64.decode(jwks.json["keys"][0]["x"].as_str().unwrap()).unwrap();
    for bytes in dump.lines().flat_map(|text| BASE64.decode(text)) {
        assert!(!bytes.windows(point.len()).any(|window| window == point));
    }
    assert!(!dump.contains("\"d\":") && !jwks.text.contains("\"d\":"));

    for entry in std::fs::read_dir(&store.data_dir).unwrap() {
        let path = entry.unwrap().path();
        #[cfg(unix)]
        assert_eq!((mode(&path), mode(&store.data_dir)), (0o600, 0o700), "{path:?}");
        if let Some(url) = &store.database_url {
            assert!(!std::fs::read_to_string(path).unwrap().contains(url));
        }
    }
}

#[cfg(unix)]
pub fn mode(path: &std::path::Path) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777
}

async fn a_restart_keeps_tokens_tasks_and_sessions(store: Store) {
    let options = format!("--public-url {PUBLIC}");
    let running = Running::start(&store, &options).await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    let tokens = app.connect(&mut owner, &[]).await;
    let (task, id, cookie) = (running.task(tokens.access()).await, app.id, owner.cookie);
    running.stop().await;

    let running = Running::start(&store, &options).await;
    running.task(tokens.access()).await;
    running.rpc(tokens.access(), "tasks/get", task).await.expect("200 ok");
    running.app_known_as(&id).refresh(&tokens, &[]).await.expect("200 ok");
    let mut owner = running.browser();
    owner.cookie = cookie;
    owner.open("/account").await.says("Editor");
}

async fn the_wrong_master_key_is_refused(store: Store) {
    let key = |text: &str| format!("--master-key-file {}", store.file(text, text));
    let (right, wrong) = (key(&"r".repeat(32)), key(&"w".repeat(32)));
    assert!(Running::refusal(&store, &key("short")).await.contains("at least 32"));
    Running::start(&store, &right).await.stop().await;
    for options in ["", &wrong] {
        let refusal = store.try_run(&format!("admin keys rotate {options}")).await.unwrap_err();
        assert!(refusal.to_string().contains("--master-key-file"), "{refusal}");
        assert!(Running::refusal(&store, options).await.contains("--master-key-file"));
    }
    Running::start(&store, &right).await.caller(&store.run(&format!("token {right}")).await).await;
}

async fn a_command_before_the_first_start_spoils_nothing(store: Store) {
    let database = store.database_url.as_ref().map(|url| format!("--database-url {url}"));
    let key = store.file("key", &"k".repeat(32));
    let line = format!("token --master-key-file {key} {}", database.unwrap_or_default());
    assert!(store.try_run(&line).await.unwrap_err().to_string().contains("no server has used"));
    assert!(!store.data_dir.exists());
    Running::start(&store, "").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL; scripts/test runs it"]
async fn two_servers_on_one_postgres_act_as_one() {
    Store::with_postgres(async |store| {
        let key = store.file("key", &"k".repeat(32));
        let (options, elsewhere) =
            (format!("--public-url {PUBLIC} --master-key-file {key}"), store.elsewhere());
        let (a, b) =
            tokio::join!(Running::start(&store, &options), Running::start(&elsewhere, &options));
        let mut clerk = a.person(&format!("clerk --master-key-file {key}")).await;
        let at_a = a.app().await;
        let at_b = b.app_known_as(&at_a.id);

        let code = at_a.code(&mut clerk, &[]).await;
        let (left, right) = tokio::join!(at_a.redeem(&code, &[]), at_b.redeem(&code, &[]));
        assert_eq!(left.status + right.status, 200 + 400);

        let tokens = at_b.redeem(&at_a.code(&mut clerk, &[]).await, &[]).await;
        let (task, _) = (a.task(tokens.access()).await, b.task(tokens.access()).await);
        b.rpc(tokens.access(), "tasks/get", task).await.expect("200 ok");
        at_a.revoke(tokens.access()).await;
        store.advance(RECHECK);
        b.call(tokens.access(), "me").await.expect("401 connection_revoked");
    })
    .await;
}
