//! Tokens, scopes and the gate.

use serde_json::json;
use toolcast_runtime::Server;

use crate::{
    client::{MODERN, OLDER},
    harness::{ECHO, Running, catalog, echoes},
};

async fn start() -> Running {
    let product = "
tools:
  echo: { description: Echo., effect: read, input: { text?: string }, output: json }
  purge: { description: Purge., effect: destroy, scope: [write, admin], output: json }
  sign: { description: Sign., effect: write, scope: write, people_only: true, output: json }
resources:
  plan: { uri: 'shop://plan', description: Plan., scope: admin, text: Secret. }
prompts:
  brief: { description: Brief., scope: admin, input: { tone: { enum: [dry] } }, text: '{tone}' }";
    Running::typed(product, echoes(&["echo", "purge", "sign"])).await
}

#[tokio::test]
async fn a_request_without_a_bearer_token_is_told_where_to_get_one() {
    let running = start().await;
    let metadata = format!("http://{}/.well-known/oauth-protected-resource/mcp", running.address);
    for authorization in ["", "Basic YTpi", "Bearer"] {
        let client = running.client().header("authorization", authorization);
        let response = client.rpc("tools/list", json!({})).await;
        assert_eq!(response.status, 401);
        let challenge = response.header("www-authenticate");
        assert!(challenge.starts_with("Bearer "), "{challenge}");
        assert!(challenge.ends_with(&format!(r#"resource_metadata="{metadata}", scope="read""#)));
    }
    running.client().header("authorization", "bEARER  alice").list("tools/list").await;
}

#[tokio::test]
async fn each_denial_has_its_status_and_code() {
    let mut running = start().await;
    for (token, status, code, header) in [
        ("expired", 401, json!("invalid_token"), "www-authenticate"),
        ("revoked", 401, json!("connection_revoked"), "www-authenticate"),
        ("banned", 403, json!("client_blocked"), ""),
        ("outage", 503, json!(null), "retry-after"),
    ] {
        let response = running.client().token(token).call("echo", json!({})).await;
        assert_eq!((response.status, &response.json["error"]["data"]["error"]), (status, &code));
        for name in ["www-authenticate", "retry-after"] {
            assert_eq!(response.headers.contains_key(name), name == header, "{token}: {name}");
        }
    }
    assert_eq!(running.recorded(), [""; 0]);
}

#[tokio::test]
async fn one_challenge_names_the_held_scopes_and_all_the_missing_ones() {
    let running = start().await;
    for revision in [MODERN].into_iter().chain(OLDER) {
        let client = running.client().speaking(revision).token("alice,read,foreign");
        let response = client.call("purge", json!({})).await;
        let challenge = response.header("www-authenticate");
        assert_eq!(response.status, 403);
        assert!(challenge.starts_with(r#"Bearer error="insufficient_scope""#), "{challenge}");
        assert!(challenge.ends_with(r#"scope="read write admin""#), "{challenge}");
    }
}

#[tokio::test]
async fn resources_prompts_and_completion_need_their_scopes_too() {
    let running = start().await;
    let reference = json!({ "type": "ref/prompt", "name": "brief" });
    for (method, params) in [
        ("resources/read", json!({ "uri": "shop://plan" })),
        ("prompts/get", json!({ "name": "brief", "arguments": { "tone": "dry" } })),
        (
            "completion/complete",
            json!({ "ref": reference, "argument": { "name": "tone", "value": "" } }),
        ),
    ] {
        let send = async |token| running.client().token(token).rpc(method, params.clone()).await;
        assert_eq!(send("alice,read").await.status, 403, "{method}");
        assert_eq!(send("alice,-admin").await.json["error"]["data"]["error"], "tenant_access_lost");
        send("alice,admin").await.result();
    }
}

#[tokio::test]
async fn what_no_new_token_could_cure_is_a_tool_error() {
    let running = start().await;
    for (token, code) in [
        ("machine,write", "person_required"),
        ("machine", "person_required"),
        ("alice,-write", "tenant_access_lost"),
    ] {
        assert_eq!(
            running.client().token(token).call("sign", json!({})).await.failure()["error"],
            code
        );
    }
}

#[tokio::test]
async fn the_gate_sees_every_call_once_and_admits_before_validation() {
    let mut running = start().await;
    let (client, bad) = (running.client(), json!({ "text": 5 }));
    client.call("echo", json!({ "text": "private" })).await;
    client.call("echo", bad.clone()).await;
    client.call("purge", json!({})).await;
    let limited = client.token("hasty,read").call("echo", bad).await.failure();
    assert_eq!(
        limited,
        json!({ "error": "rate_limited", "message": "Slow down.", "retryable": true })
    );
    client.token("unlucky,read").call("echo", json!({})).await.failure();
    client.token("alice,admin").rpc("resources/read", json!({ "uri": "shop://plan" })).await;
    client.list("tools/list").await;
    assert_eq!(
        running.recorded(),
        [
            "echo ok",
            "echo invalid_arguments",
            "purge insufficient_scope",
            "echo rate_limited",
            "echo internal_error",
            "plan ok"
        ]
    );
}

#[test]
fn a_server_is_open_only_on_request_and_only_on_loopback() {
    let builder = || Server::builder(catalog("", ECHO));
    assert!(builder().build().is_err());
    let public = builder().public_url("https://mcp.shop.test".parse().unwrap());
    assert!(public.without_authentication().build().is_err());
    assert!(builder().without_authentication().build().is_ok());
}
