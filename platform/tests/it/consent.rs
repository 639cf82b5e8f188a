//! The code flow: what is asked, what is shown and what is granted.

use serde_json::json;

use crate::support::{PASSWORD, PUBLIC, REDIRECT, Running, Store, claims_of};

on_both_stores!(
    a_client_goes_from_a_challenge_to_a_call,
    no_scope_means_the_first_connections,
    the_resource_may_be_spelt_in_any_usual_way,
    a_faulty_request_is_sent_back_only_to_a_trusted_redirect,
    cancelling_tells_the_client,
    a_scope_is_granted_only_with_its_permission,
    a_member_of_several_organisations_chooses_one,
    stepping_up_keeps_the_connection,
);

async fn a_client_goes_from_a_challenge_to_a_call(store: Store) {
    let running = Running::start(&store, "").await;
    running.owner().await;
    let challenge = running.call("", "me").await.expect("401 invalid_token");
    assert!(challenge.header("www-authenticate").ends_with("scope=\"connect read\""));
    let (app, mut browser) = (running.app().await, running.browser());
    let page = browser.open(&app.authorize_url(&[])).await.says("Editor");
    let login = [("login", "owner"), ("password", PASSWORD)];
    let signed_in = browser.submit(&page, "/sign-in", &login).await;
    let page =
        browser.open(signed_in.header("location")).await.says("Read orders.").says("app.test");
    let back = browser.allow(&page).await.expect("303 ok");
    assert!(back.header("location").starts_with(&format!("{REDIRECT}?code=")));
    assert_eq!(back.sent_back("state").unwrap(), "a&b=c");
    assert_eq!(back.sent_back("iss").unwrap(), running.url);

    let tokens = app.redeem(&back.sent_back("code").unwrap(), &[]).await.expect("200 ok");
    assert_eq!((tokens.field("token_type"), &tokens.json["expires_in"]), ("Bearer", &json!(900)));
    assert_eq!(tokens.header("cache-control"), "no-store");
    assert_eq!(jsonwebtoken::decode_header(tokens.access()).unwrap().typ.unwrap(), "at+jwt");
    let (claims, caller) = (claims_of(tokens.access()), running.caller(tokens.access()).await);
    assert_eq!(claims["aud"], format!("{}/mcp", running.url));
    assert_eq!((&claims["sub"], &claims["sid"]), (&caller["subject"], &caller["connection"]));
    assert_eq!((&caller["client"], &caller["organisation"]), (&json!(app.id), &json!("default")));
    store.advance(900);
    running.call(tokens.access(), "me").await.expect("401 invalid_token");
}

async fn no_scope_means_the_first_connections(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut owner) =
        (running.app_with(json!({ "scope": "write" })).await, running.owner().await);
    for (asked, granted) in [
        ("", "connect read"),
        ("openid offline_access", "connect read"),
        ("write openid write", "write"),
    ] {
        let tokens = app.connect(&mut owner, &[("scope", asked)]).await;
        assert_eq!(tokens.field("scope"), granted);
        assert_eq!(app.refresh(&tokens, &[("scope", asked)]).await.field("scope"), granted);
    }
}

async fn the_resource_may_be_spelt_in_any_usual_way(store: Store) {
    let running = Running::start(&store, &format!("--public-url {PUBLIC}")).await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    for resource in ["", PUBLIC, "https://mcp.shop.test/", "HTTPS://MCP.Shop.test:443/mcp/"] {
        let tokens = app.connect(&mut owner, &[("resource", resource)]).await;
        assert_eq!(claims_of(tokens.access())["aud"], "https://mcp.shop.test/mcp", "{resource}");
    }
    for resource in [
        "http://mcp.shop.test/mcp",
        "https://mcp.shop.test/other",
        "https://mcp.shop.test/mcp#part",
        "https://mcp.shop.test.evil.test/mcp",
    ] {
        app.ask(&[("resource", resource)]).await.expect("400 refused").says("the resource must be");
    }
}

async fn a_faulty_request_is_sent_back_only_to_a_trusted_redirect(store: Store) {
    let running = Running::start(&store, "").await;
    let trusted = running.operators_app(&format!("web --redirect-uri {REDIRECT}")).await;
    let stranger = running.app().await;
    for (change, verdict) in [
        (("code_challenge", ""), "303 invalid_request"),
        (("code_challenge", "short"), "303 invalid_request"),
        (("code_challenge_method", ""), "303 invalid_request"),
        (("code_challenge_method", "plain"), "303 invalid_request"),
        (("response_type", "token"), "303 unsupported_response_type"),
        (("resource", "https://api.test"), "303 invalid_target"),
    ] {
        let back = trusted.ask(&[change]).await.expect(verdict);
        assert_eq!(back.sent_back("iss").unwrap(), running.url);
        stranger.ask(&[change]).await.expect("400 refused");
    }
    for change in [("redirect_uri", "https://evil.test/done"), ("client_id", "nobody")] {
        trusted.ask(&[change]).await.expect("400 refused");
    }
}

async fn cancelling_tells_the_client(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    let page = owner.open(&app.authorize_url(&[])).await;
    let back = owner.submit(&page, "/authorize", &[("decision", "deny")]).await;
    assert_eq!(back.expect("303 access_denied").sent_back("code"), None);
    assert_eq!(store.run("admin connections list").await.lines().count(), 1);
}

async fn a_scope_is_granted_only_with_its_permission(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut clerk) = (running.app().await, running.person("clerk").await);
    let everything = [("scope", "connect read write")];
    for (role, granted) in [
        ("--permission membership", "connect"),
        ("--permission write", "connect write"),
        ("--all", "connect read write"),
        ("", "connect read"),
    ] {
        store.run(&format!("admin members set clerk {role}")).await;
        assert_eq!(app.connect(&mut clerk, &everything).await.field("scope"), granted);
    }
    let page = clerk.open(&app.authorize_url(&everything)).await.says("lack the permission");
    store.run("admin members set clerk --all").await;
    clerk.allow(&page).await.expect("409 refused");
}

async fn a_member_of_several_organisations_chooses_one(store: Store) {
    let running = Running::start(&store, "").await;
    let annexe = running.caller(&store.run("token --org annexe").await).await;
    let id = annexe["organisation_id"].as_str().unwrap();
    store.run("admin members set owner --org annexe").await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    owner.open(&app.authorize_url(&[])).await.says("default").says(&format!("organisation={id}"));
    let tokens = app.connect(&mut owner, &[("organisation", id), ("scope", "connect write")]).await;
    let caller = running.caller(tokens.access()).await;
    assert_eq!((&caller["organisation"], &caller["scope"]), (&json!("annexe"), &json!("connect")));
    let again = owner.open(&app.authorize_url(&[])).await;
    assert_eq!(again.text.matches("Already connected").count(), 1);
}

async fn stepping_up_keeps_the_connection(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, mut owner) = (running.app().await, running.owner().await);
    let first = app.connect(&mut owner, &[]).await;
    let task = running.task(first.access()).await;
    let refused = running.call(first.access(), "save").await;
    assert_eq!(refused.status, 403);
    assert!(refused.header("www-authenticate").ends_with("scope=\"connect read write\""));

    let second = app.connect(&mut owner, &[("scope", "connect read write")]).await;
    running.call(second.access(), "save").await.expect("200 ok");
    running.rpc(second.access(), "tasks/get", task).await.expect("200 ok");
    let connection = async |token| running.caller(token).await["connection"].take();
    assert_eq!(connection(first.access()).await, connection(second.access()).await);
    let listed = owner.open("/account").await.says("Change orders.").says("app.test");
    assert_eq!(listed.text.matches("name=\"connection\"").count(), 1);
}
