//! Limits, the kill switch, and what is recorded.

use serde_json::json;

use crate::support::{Log, PASSWORD, RECHECK, Running, Store};

on_both_stores!(
    the_rate_limit_is_for_each_connection,
    concurrency_is_limited_for_each_connection_and_organisation,
    a_tool_is_switched_off_with_no_restart,
    the_call_record_holds_no_arguments_results_or_tokens,
    changes_of_access_are_security_events,
);

async fn the_rate_limit_is_for_each_connection(store: Store) {
    let running = Running::start(&store, "--rate-limit 1").await;
    let (app, tokens) = running.connected().await;
    let (renewed, other) = (app.refresh(&tokens, &[]).await, store.run("token").await);
    running.call(tokens.access(), "me").await.expect("200 ok");
    let refused = running.call(renewed.access(), "look").await.expect("200 rate_limited");
    let error = &refused.json["result"]["structuredContent"];
    let resets_at: jiff::Timestamp = error["resets_at"].as_str().unwrap().parse().unwrap();
    assert!((1..=62).contains(&(resets_at.as_second() - store.now())));
    assert_eq!(error["retryable"], true);
    running.call(&other, "me").await.expect("200 ok");
}

async fn concurrency_is_limited_for_each_connection_and_organisation(store: Store) {
    let running = Running::start(&store, "--concurrency-limit 1 --org-concurrency-limit 2").await;
    let robot = async || {
        let app = running.operators_app("robot --scope read").await;
        app.grant("client_credentials", &[]).await.access().to_owned()
    };
    let (first, second, third) = (robot().await, robot().await, robot().await);
    let outsider = store.run("token --org annexe").await;
    let meanwhile = async {
        running.holds.entered.acquire_many(2).await.unwrap().forget();
        running.call(&first, "look").await.expect("200 concurrency_limit").says("This connection");
        running
            .call(&third, "look")
            .await
            .expect("200 concurrency_limit")
            .says("This organisation");
        running.call(&outsider, "look").await.expect("200 ok");
        running.holds.released.add_permits(2);
    };
    let hold = async |token| running.call(token, "hold").await.expect("200 ok");
    tokio::join!(hold(&first), hold(&second), meanwhile);
    for token in [first, third] {
        running.call(&token, "look").await.expect("200 ok");
    }
}

async fn a_tool_is_switched_off_with_no_restart(store: Store) {
    let running = Running::start(&store, "").await;
    let token = store.run("token").await;
    for (switch, verdict) in [("disable", "200 tool_disabled"), ("enable", "200 ok")] {
        running.caller(&token).await;
        store.run(&format!("admin tools {switch} look")).await;
        store.advance(RECHECK);
        running.call(&token, "look").await.expect(verdict);
        running
            .rpc(&token, "resources/read", json!({ "uri": "shop://look" }))
            .await
            .expect(verdict);
    }
}

async fn the_call_record_holds_no_arguments_results_or_tokens(store: Store) {
    let log = Log::start();
    let running = Running::start(&store, "").await;
    let (_, tokens) = running.connected().await;
    let mut replies = Vec::new();
    for text in [json!("confidential"), json!(["confidential"])] {
        let params = json!({ "name": "look", "arguments": { "text": text } });
        replies.push(running.rpc(tokens.access(), "tools/call", params).await);
    }
    let (caller, log) = (&replies[0].json["result"]["structuredContent"], log.text());
    assert_eq!(caller["input"]["text"], "confidential");
    for (reply, outcome) in replies.iter().zip(["ok", "invalid_arguments"]) {
        let start = format!(
            "call request_id={} connection={} organisation={} method=\"tools/call\" name=\"look\" outcome=\"{outcome}\" micros=",
            reply.header("x-shop-request-id"),
            caller["connection"],
            caller["organisation_id"],
        );
        let (_, rest) = log.split_once(&start).unwrap_or_else(|| panic!("no {start} in {log}"));
        let (micros, bytes) = rest.lines().next().unwrap().split_once(" bytes=").unwrap();
        assert!(micros.parse::<u64>().is_ok() && bytes.parse::<u64>().unwrap() > 50);
    }
    let link = running.owner_link.as_ref().unwrap().rsplit('=').next().unwrap();
    for secret in ["confidential", tokens.access(), tokens.field("refresh_token"), PASSWORD, link] {
        assert!(!log.contains(secret), "{secret} is in {log}");
    }
}

async fn changes_of_access_are_security_events(store: Store) {
    let running = Running::start(&store, "").await;
    let (mut owner, app) = (running.owner().await, running.app().await);
    for login in ["owner", "a mistyped password"] {
        running.browser().sign_in(login, "guess").await;
    }
    let page = owner.open(&app.authorize_url(&[])).await;
    owner.submit(&page, "/authorize", &[("decision", "deny")]).await;
    app.revoke(app.connect(&mut owner, &[]).await.access()).await;
    let caller = running.caller(app.connect(&mut owner, &[]).await.access()).await;
    owner.disconnect(&caller["connection"]).await;
    store.run("token").await;
    let remove_client = format!("clients remove {}", app.id);
    for line in [
        "keys rotate",
        "tools disable me",
        "members remove owner",
        "people remove owner",
        &remove_client,
    ] {
        store.run(&format!("admin {line}")).await;
    }
    let events = store.run("admin events").await;
    let kinds =
        Vec::from_iter(events.lines().skip(1).flat_map(|line| line.split_whitespace().nth(1)));
    assert_eq!(
        kinds.join(" "),
        "password_link_made password_set signed_in client_registered sign_in_failed consent_refused \
         consent_given grant_revoked consent_given connection_revoked operator_token_issued \
         key_rotated tool_switched membership_changed person_removed client_removed"
    );
    let consent = json!({
        "person": "owner", "organisation": "default", "client": app.id,
        "connection": caller["connection"], "scopes": ["connect", "read"],
    });
    assert!(events.contains(&consent.to_string()), "{events}");
}

#[tokio::test]
async fn a_finished_write_keeps_its_result_through_a_stall_of_the_store() {
    use sqlx::Connection;

    let store = Store::sqlite();
    let running = Running::start(&store, "").await;
    let token = store.run("token").await;
    let params = json!({ "name": "keep", "_meta": { "Idempotency-Key": "k" } });
    let keep = async || running.rpc(&token, "tools/call", params.clone()).await;
    let stall = async {
        running.holds.entered.acquire().await.unwrap().forget();
        let mut writer = store.connect().await;
        sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut writer).await.unwrap();
        running.holds.released.add_permits(1);
        writer
    };
    let (_, writer) = tokio::join!(keep(), stall);
    writer.close().await.unwrap();
    keep().await.expect("200 ok");
    assert_eq!(running.holds.entered.available_permits(), 0);
}
