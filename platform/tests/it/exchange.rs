//! Clients that act for themselves or for others, and the tokens that upstreams are shown.

use axum::http::Request;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use serde_json::{Value, json};

use crate::support::{RECHECK, Running, Store, claims_of};

on_both_stores!(
    an_upstream_verifies_its_own_token_and_never_sees_the_callers,
    a_long_call_is_given_fresh_upstream_tokens,
    a_client_acting_for_itself_is_kept_from_tools_for_people,
    a_client_proves_itself_in_one_way,
    an_exchanged_token_is_no_more_than_its_subjects,
    a_chain_of_agents_is_limited_in_depth_and_age,
);

/// The claims of a request's token, checked as an upstream would check them.
async fn verified(running: &Running, request: &Request<String>) -> Value {
    let token =
        request.headers()["authorization"].to_str().unwrap().strip_prefix("Bearer ").unwrap();
    let keys: JwkSet = serde_json::from_value(running.get("/oauth/jwks").await.json).unwrap();
    let key = keys.find(&jsonwebtoken::decode_header(token).unwrap().kid.unwrap()).unwrap();
    let mut validation = Validation::new(Algorithm::ES256);
    validation.set_audience(&[&running.upstream.url]);
    validation.set_issuer(&[&running.url]);
    // The library reads the system's clock, so the tests judge `exp` themselves.
    validation.validate_exp = false;
    jsonwebtoken::decode(token, &DecodingKey::from_jwk(key).unwrap(), &validation).unwrap().claims
}

async fn an_upstream_verifies_its_own_token_and_never_sees_the_callers(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, tokens) = running.connected().await;
    let caller = running.caller(tokens.access()).await;
    running.task(tokens.access()).await;
    let request = running.upstream.next_request().await;
    assert!(!format!("{request:?}").contains(tokens.access().rsplit('.').next().unwrap()));
    let claims = verified(&running, &request).await;
    for (name, value) in [
        ("exp", json!(store.now() + 120)),
        ("scope", json!("connect read")),
        ("sub", caller["subject"].clone()),
        ("org_id", caller["organisation_id"].clone()),
        ("org_name", json!("default")),
        ("client_id", json!(app.id)),
        ("act", json!({ "sub": format!("{}/mcp", running.url) })),
        ("grant", json!(null)),
    ] {
        assert_eq!(claims[name], value, "{name}");
    }

    let agent = running.operators_app("agent --scope read").await;
    running.task(agent.exchange(tokens.access(), &[]).await.access()).await;
    let claims = verified(&running, &running.upstream.next_request().await).await;
    assert_eq!(
        (&claims["scope"], &claims["act"]["act"]),
        (&json!("read"), &json!({ "sub": agent.id }))
    );
}

async fn a_long_call_is_given_fresh_upstream_tokens(store: Store) {
    let running = Running::start(&store, "").await;
    let (token, upstream) = (store.run("token").await, &running.upstream);
    let task = running.task(&token).await;
    upstream.received();
    let finish_later = async {
        upstream.next_request().await;
        store.advance(600);
        // The poll that is under way may have taken its token before the clock moved.
        upstream.received();
        upstream.next_request().await;
        upstream.serve("/jobs/j1", &json!({ "id": "j1", "status": "completed" }));
    };
    let (result, ()) = tokio::join!(running.rpc(&token, "tasks/result", task), finish_later);
    result.expect("200 ok");
    assert_eq!(
        verified(&running, &upstream.received().pop().unwrap()).await["exp"],
        store.now() + 120
    );
}

async fn a_client_acting_for_itself_is_kept_from_tools_for_people(store: Store) {
    let running = Running::start(&store, "").await;
    let robot = running.operators_app("robot --scope connect --scope read --scope write").await;
    let own = robot.grant("client_credentials", &[]).await;
    assert_eq!((own.field("scope"), &own.json["refresh_token"]), ("connect read", &json!(null)));
    assert_eq!(running.caller(own.access()).await["subject"], robot.id);
    let (_, persons) = running.connected().await;
    for (tokens, verdict) in [
        (robot.exchange(own.access(), &[]).await, "200 person_required"),
        (robot.exchange(persons.access(), &[]).await, "200 ok"),
        (own, "200 person_required"),
        (persons, "200 ok"),
    ] {
        running.call(tokens.access(), "sign").await.expect(verdict);
        let listed = running.rpc(tokens.access(), "tools/list", json!({})).await.says("\"look\"");
        assert_eq!(listed.text.contains("\"sign\""), verdict == "200 ok");
    }

    let writer = running.operators_app("writer --scope write").await;
    writer.grant("client_credentials", &[]).await.expect("400 invalid_scope").says("write");
    let tokens = writer.grant("client_credentials", &[("scope", "write")]).await;
    running.call(tokens.access(), "save").await.expect("200 ok");
}

async fn a_client_proves_itself_in_one_way(store: Store) {
    let running = Running::start(&store, "").await;
    let robot = running.operators_app("robot --scope connect").await;
    for (second_proof, verdict) in [
        (("client_secret", "another"), "400 invalid_request"),
        (("client_assertion", "a.b.c"), "400 invalid_request"),
        (("client_secret", robot.secret.as_deref().unwrap()), "200 ok"),
    ] {
        robot.grant("client_credentials", &[second_proof]).await.expect(verdict);
    }
}

async fn an_exchanged_token_is_no_more_than_its_subjects(store: Store) {
    let running = Running::start(&store, "").await;
    let (app, tokens) = running.connected().await;
    let agent = running
        .operators_app("agent --scope connect --scope write --audience https://api.test")
        .await;
    let outward = agent.exchange(tokens.access(), &[("resource", "https://api.test")]).await;
    assert_eq!((outward.field("scope"), &outward.json["expires_in"]), ("connect", &json!(120)));
    assert_eq!(outward.field("issued_token_type"), "urn:ietf:params:oauth:token-type:access_token");
    assert_eq!(claims_of(outward.access())["aud"], "https://api.test");
    agent.exchange(outward.access(), &[]).await.expect("400 invalid_request");

    let writer = running.operators_app("writer --scope write").await;
    writer.exchange(tokens.access(), &[]).await.expect("400 invalid_scope").says("share no scope");

    store.advance(890);
    let inward = agent.exchange(tokens.access(), &[]).await;
    assert_eq!(inward.json["expires_in"], 10);
    assert_eq!(running.caller(inward.access()).await["client"], agent.id);
    app.revoke(tokens.access()).await;
    running.call(inward.access(), "me").await.expect("401 connection_revoked");
    agent.exchange(tokens.access(), &[]).await.expect("400 invalid_request");
}

async fn a_chain_of_agents_is_limited_in_depth_and_age(store: Store) {
    let running = Running::start(&store, "--max-delegation-age 30s").await;
    let agent = running.operators_app("agent --scope connect").await;
    let first = agent.exchange(&store.run("token").await, &[]).await;
    store.advance(30);
    let second = agent.exchange(first.access(), &[]).await;
    running.caller(second.access()).await;
    agent
        .exchange(second.access(), &[])
        .await
        .expect("400 invalid_request")
        .says("Too many agents");
    store.advance(RECHECK);
    running.call(second.access(), "me").await.expect("403 delegation_too_old");
    agent.exchange(first.access(), &[]).await.expect("400 invalid_request").says("too long ago");
}
