//! Nobody gets in who should not.

use serde_json::json;

use crate::support::{DAY, Key, PUBLIC, Running, Store, VERIFIER, claims_of, merged, unsigned};

on_both_stores!(
    the_endpoint_refuses_every_token_but_its_own,
    the_token_endpoint_refuses_what_was_not_granted,
    only_the_operators_confidential_clients_act_for_themselves_or_exchange,
    another_organisations_objects_are_out_of_reach,
    codes_and_refresh_tokens_expire,
);

async fn the_endpoint_refuses_every_token_but_its_own(store: Store) {
    let earlier = Running::start(&store, &format!("--public-url {PUBLIC}")).await;
    let other_issuers = store.run("token").await;
    earlier.stop().await;
    let running = Running::start(&store, "").await;
    let expired = store.run("token --ttl 1s").await;
    running.caller(&expired).await;
    store.advance(1);

    let (_, tokens) = running.connected().await;
    let (good, claims) = (tokens.access(), claims_of(tokens.access()));
    let agent = running.operators_app("agent --scope read --audience https://api.test").await;
    let other_audience = agent.exchange(good, &[("audience", "https://api.test")]).await;
    running.task(good).await;
    let upstreams = running.upstream.next_request().await;
    let jwk = running.get("/oauth/jwks").await.json["keys"][0].take();
    let widened = unsigned(&merged(claims.clone(), &json!({ "scope": "connect read write" })));
    let payload = |token: &str| token.split('.').nth(1).unwrap().to_owned();
    for (case, token, why) in [
        ("another audience", other_audience.access(), "another server"),
        (
            "an upstream's",
            &upstreams.headers()["authorization"].to_str().unwrap()[7..],
            "another server",
        ),
        ("another issuer", &other_issuers, "another server"),
        ("expired", &expired, "expired"),
        ("alg none", &unsigned(&claims), "not valid"),
        ("HS256 with the public key", &Key::confused_with(&jwk).sign(&claims), "not valid"),
        ("another key", &Key::new(jwk["kid"].as_str().unwrap()).sign(&claims), "not valid"),
        ("edited", &good.replace(&payload(good), &payload(&widened)), "not valid"),
        ("a refresh token", tokens.field("refresh_token"), "not valid"),
        ("a client's secret", agent.secret.as_ref().unwrap(), "not valid"),
        ("an API key", "shop_key_0123456789abcdef", "not valid"),
    ] {
        let reply = running.call(token, "look").await;
        assert_eq!(reply.verdict(), "401 invalid_token", "{case}");
        assert!(reply.header("www-authenticate").contains(why), "{case}: {}", reply.text);
    }
    running.caller(good).await;
}

async fn the_token_endpoint_refuses_what_was_not_granted(store: Store) {
    let running = Running::start(&store, "").await;
    let (mut owner, app, other) = (running.owner().await, running.app().await, running.app().await);
    let agent = running.operators_app("agent --scope read --scope write").await;
    let mut impostor = agent.clone();
    impostor.secret = Some("guess".into());
    let (tokens, code) = (app.connect(&mut owner, &[]).await, app.code(&mut owner, &[]).await);
    let (access, refresh) = (tokens.access(), tokens.field("refresh_token"));
    let (wrong_verifier, elsewhere) = (VERIFIER.to_lowercase(), "https://api.test/mcp");
    for (case, reply, verdict) in [
        (
            "wrong verifier",
            app.redeem(&code, &[("code_verifier", &wrong_verifier)]).await,
            "400 invalid_grant",
        ),
        ("no verifier", app.redeem(&code, &[("code_verifier", "")]).await, "400 invalid_request"),
        (
            "changed redirect",
            app.redeem(&code, &[("redirect_uri", "https://app.test/other")]).await,
            "400 invalid_grant",
        ),
        (
            "another resource",
            app.redeem(&code, &[("resource", elsewhere)]).await,
            "400 invalid_target",
        ),
        ("another client's code", other.redeem(&code, &[]).await, "400 invalid_grant"),
        (
            "repeated parameter",
            app.redeem("", &[("code", &code), ("code", &code)]).await,
            "400 invalid_request",
        ),
        ("refresh token as code", app.redeem(refresh, &[]).await, "400 invalid_grant"),
        (
            "code as refresh token",
            app.refresh(&tokens, &[("refresh_token", &code)]).await,
            "400 invalid_grant",
        ),
        ("another client's refresh token", other.refresh(&tokens, &[]).await, "400 invalid_grant"),
        (
            "wider refresh",
            app.refresh(&tokens, &[("scope", "read write")]).await,
            "400 invalid_scope",
        ),
        (
            "refresh for another resource",
            app.refresh(&tokens, &[("resource", elsewhere)]).await,
            "400 invalid_target",
        ),
        (
            "wider than the subject",
            agent.exchange(access, &[("scope", "write")]).await,
            "400 invalid_scope",
        ),
        (
            "wider than the agent",
            agent.exchange(access, &[("scope", "connect")]).await,
            "400 invalid_scope",
        ),
        (
            "an audience not given",
            agent.exchange(access, &[("audience", elsewhere)]).await,
            "400 invalid_target",
        ),
        (
            "forged subject",
            agent.exchange(&unsigned(&claims_of(access)), &[]).await,
            "400 invalid_request",
        ),
        (
            "wider credentials",
            agent.grant("client_credentials", &[("scope", "connect")]).await,
            "400 invalid_scope",
        ),
        ("wrong secret", impostor.grant("client_credentials", &[]).await, "401 invalid_client"),
        (
            "no secret",
            running.app_known_as(&agent.id).grant("client_credentials", &[]).await,
            "401 invalid_client",
        ),
        (
            "two clients",
            agent.refresh(&tokens, &[("client_id", &app.id)]).await,
            "401 invalid_client",
        ),
        (
            "unknown client",
            running.app_known_as("nobody").refresh(&tokens, &[]).await,
            "401 invalid_client",
        ),
        ("password grant", app.grant("password", &[]).await, "400 unsupported_grant_type"),
    ] {
        assert_eq!(reply.verdict(), verdict, "{case}");
    }

    // None of that spent anything. A reused code ends what it was redeemed for.
    app.refresh(&tokens, &[]).await.expect("200 ok");
    let redeemed = app.redeem(&code, &[]).await;
    running.caller(redeemed.access()).await;
    app.redeem(&code, &[]).await.expect("400 invalid_grant");
    running.call(redeemed.access(), "me").await.expect("401 connection_revoked");
    app.refresh(&redeemed, &[]).await.expect("400 invalid_grant");
}

async fn only_the_operators_confidential_clients_act_for_themselves_or_exchange(store: Store) {
    let running = Running::start(&store, "").await;
    let token = store.run("token").await;
    let ambitious = json!({
        "token_endpoint_auth_method": "client_secret_basic",
        "grant_types": ["authorization_code", "client_credentials", crate::support::EXCHANGE],
        "scope": "write",
        "is_operators": true,
    });
    for app in [
        running.app().await,
        running.app_with(ambitious).await,
        running.operators_app("public --public --redirect-uri https://app.test/done").await,
        running.operators_app("web --redirect-uri https://app.test/done").await,
    ] {
        app.grant("client_credentials", &[]).await.expect("400 unauthorized_client");
        app.exchange(&token, &[]).await.expect("400 unauthorized_client");
    }
}

async fn another_organisations_objects_are_out_of_reach(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, ours) = running.connected().await;
    let (us, task) = (running.caller(ours.access()).await, running.task(ours.access()).await);
    store.run("admin orgs add rival").await;
    let mut rival = running.person("rival --org rival --all").await;
    let theirs = app.connect(&mut rival, &[]).await;

    let agent = running.operators_app("agent --org rival --scope read").await;
    agent.exchange(theirs.access(), &[]).await.expect("200 ok");
    agent
        .exchange(ours.access(), &[])
        .await
        .expect("400 invalid_request")
        .says("another organisation");

    running.rpc(theirs.access(), "tasks/get", task.clone()).await.expect("200 -32602");

    let our_id = us["organisation_id"].as_str().unwrap();
    let page = rival.open(&app.authorize_url(&[("organisation", our_id)])).await;
    let consent = [("decision", "allow"), ("organisation", our_id)];
    rival.submit(&page, "/authorize", &consent).await.expect("409 refused").says("not a member");

    assert!(!rival.open("/account").await.text.contains(us["connection"].as_str().unwrap()));
    rival.disconnect(&us["connection"]).await;
    store.advance(60);
    running.rpc(ours.access(), "tasks/get", task).await.expect("200 ok");
}

async fn codes_and_refresh_tokens_expire(store: Store) {
    let running = Running::start(&store, "").await;
    let app = running.operators_app("web --redirect-uri https://app.test/done").await;
    let mut owner = running.owner().await;
    let (prompt, late) = (app.code(&mut owner, &[]).await, app.code(&mut owner, &[]).await);
    store.advance(119);
    let tokens = app.redeem(&prompt, &[]).await.expect("200 ok");
    store.advance(1);
    app.redeem(&late, &[]).await.expect("400 invalid_grant");

    store.advance(30 * DAY - 2);
    let renewed = app.refresh(&tokens, &[]).await.expect("200 ok");
    store.advance(30 * DAY);
    app.refresh(&renewed, &[]).await.expect("400 invalid_grant");
}
