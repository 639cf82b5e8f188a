//! An outside authorization server in place of the embedded one.

use serde_json::{Value, json};

use crate::support::{
    DAY, Key, Mock, PUBLIC, RECHECK, Running, Store, claims_of, merged, unsigned,
};

on_both_stores!(
    an_outside_issuer_replaces_the_embedded_one,
    only_its_tokens_for_this_server_are_accepted,
    its_keys_are_kept_and_follow_a_rotation,
    while_it_cannot_be_reached_the_answer_is_503,
    opaque_tokens_are_introspected,
    the_usual_claims_say_who_is_calling,
    the_operator_names_other_claims,
);

const METADATA: &str = "/.well-known/oauth-authorization-server/realm";
const OPENID: &str = "/realm/.well-known/openid-configuration";

struct Outside {
    running: Running,
    mock: Mock,
    key: Key,
    metadata: Value,
}

impl Outside {
    async fn start(store: &Store, options: &str) -> Self {
        let (mock, key) = (Mock::http().await, Key::new("first"));
        let metadata = json!({
            "issuer": format!("{}/realm", mock.url),
            "jwks_uri": format!("{}/keys?realm=1", mock.url),
            "introspection_endpoint": format!("{}/introspect", mock.url),
        });
        mock.serve(METADATA, &metadata);
        mock.serve("/keys", &json!({ "keys": [{ "kty": "future" }, key.jwk] }));
        let options = format!("--public-url {PUBLIC} --issuer {}/realm {options}", mock.url);
        Self { running: Running::start(store, &options).await, mock, key, metadata }
    }

    fn claims(&self, changes: &Value) -> Value {
        let now = self.running.store.now();
        let usual = json!({
            "iss": self.metadata["issuer"], "aud": format!("{PUBLIC}/mcp"), "iat": now, "exp": now + DAY,
            "sub": "person-1", "client_id": "editor", "scope": "connect read",
        });
        merged(usual, changes)
    }

    fn token(&self, changes: &Value) -> String {
        self.key.sign(&self.claims(changes))
    }

    async fn status_with(&self, key: &Key) -> u16 {
        self.running.call(&key.sign(&self.claims(&json!({}))), "me").await.status
    }

    /// The subject, organisation and client that a handler is given, and whether that is a person.
    async fn who(&self, changes: &Value) -> String {
        let caller = self.running.caller(&self.token(changes)).await;
        let facts = ["subject", "organisation", "client", "is_person"];
        facts.map(|name| caller[name].to_string().replace('"', "")).join(" ")
    }
}

async fn an_outside_issuer_replaces_the_embedded_one(store: Store) {
    let outside = Outside::start(&store, "").await;
    let (running, token) = (&outside.running, outside.token(&json!({})));
    let resource = running.get("/.well-known/oauth-protected-resource/mcp").await;
    assert_eq!(resource.json["authorization_servers"], json!([outside.metadata["issuer"]]));
    assert_eq!(running.owner_link, None);
    for path in ["/.well-known/oauth-authorization-server", "/oauth/authorize", "/account"] {
        assert_eq!(running.get(path).await.status, 404);
    }
    for line in ["token", "admin people list"] {
        assert!(store.try_run(line).await.unwrap_err().to_string().contains(&outside.mock.url));
    }

    store.run("admin tools disable look").await;
    running.call(&token, "look").await.expect("200 tool_disabled");
    running.task(&token).await;
    let request = running.upstream.next_request().await;
    let claims = claims_of(&request.headers()["authorization"].to_str().unwrap()[7..]);
    assert_eq!((&claims["iss"], &claims["sub"]), (&json!(PUBLIC), &json!("person-1")));
    running.get("/oauth/jwks").await.says("ES256");
}

async fn only_its_tokens_for_this_server_are_accepted(store: Store) {
    let outside = Outside::start(&store, "").await;
    let (now, refused) = (store.now(), "401 invalid_token");
    let two_agents = json!({ "sub": "a", "act": { "sub": "b" } });
    for (changes, verdict) in [
        (json!({ "aud": ["https://api.test", format!("{PUBLIC}/mcp")] }), "200 ok"),
        (json!({ "aud": "https://api.test" }), refused),
        (json!({ "aud": null }), refused),
        (json!({ "iss": outside.mock.url }), refused),
        (json!({ "iss": null }), refused),
        (json!({ "exp": now }), refused),
        (json!({ "exp": null }), refused),
        (json!({ "nbf": now + 30 }), "200 ok"),
        (json!({ "nbf": now + 31 }), refused),
        (json!({ "cnf": { "jkt": "thumbprint" } }), refused),
        (json!({ "sub": null, "client_id": null }), refused),
        (json!({ "act": "agent" }), refused),
        (json!({ "act": two_agents, "iat": now - 600 }), "200 ok"),
        (json!({ "act": two_agents, "iat": now - 601 }), "403 delegation_too_old"),
        (json!({ "act": two_agents, "iat": null }), "403 delegation_too_old"),
        (json!({ "act": { "sub": "c", "act": two_agents } }), "403 delegation_too_deep"),
    ] {
        let reply = outside.running.call(&outside.token(&changes), "me").await;
        assert_eq!(reply.verdict(), verdict, "{changes}");
    }
    for key in [Key::new("first"), Key::confused_with(&outside.key.jwk)] {
        assert_eq!(outside.status_with(&key).await, 401);
    }
    for token in [&unsigned(&outside.claims(&json!({}))), "opaque"] {
        outside.running.call(token, "me").await.expect(refused);
    }
}

async fn its_keys_are_kept_and_follow_a_rotation(store: Store) {
    let outside = Outside::start(&store, "").await;
    let (first, second) = (&outside.key, &Key::new("second"));
    assert_eq!(outside.status_with(first).await, 200);
    assert_eq!(outside.mock.paths(), [METADATA, "/keys"]);
    for (wait, published, signer, status, is_fetched) in [
        (299, first, first, 200, false),
        (0, second, second, 200, true),
        // A stranger's unknown keys cause at most one fetch in each few seconds.
        (0, second, first, 401, false),
        (RECHECK, second, first, 401, true),
        (299, first, second, 200, false),
        (RECHECK, first, second, 401, true),
    ] {
        store.advance(wait);
        outside.mock.serve("/keys", &json!({ "keys": [published.jwk] }));
        assert_eq!(outside.status_with(signer).await, status);
        assert_eq!(!outside.mock.paths().is_empty(), is_fetched);
    }
}

async fn while_it_cannot_be_reached_the_answer_is_503(store: Store) {
    let outside = Outside::start(&store, "").await;
    let (mock, key) = (&outside.mock, &outside.key);
    mock.answer(METADATA, 502, &[], &json!({}));
    assert_eq!(outside.status_with(key).await, 503);
    for (changes, status) in [(json!({ "issuer": "https://other.test" }), 503), (json!({}), 200)] {
        mock.serve(OPENID, &merged(outside.metadata.clone(), &changes));
        store.advance(RECHECK);
        assert_eq!(outside.status_with(key).await, status);
    }

    mock.answer(OPENID, 502, &[], &json!({}));
    store.advance(3600 - RECHECK);
    assert_eq!(outside.status_with(key).await, 200);
    assert_eq!(outside.status_with(&Key::new("second")).await, 503);
    store.advance(RECHECK);
    assert_eq!(outside.status_with(key).await, 503);
}

async fn opaque_tokens_are_introspected(store: Store) {
    let secret = store.file("secret", "p:ss\n");
    let options = format!("--issuer-client-id shop --issuer-client-secret-file {secret}");
    let outside = Outside::start(&store, &options).await;
    let (running, mock) = (&outside.running, &outside.mock);
    mock.serve("/introspect", &outside.claims(&json!({ "active": true })));
    for _ in 0..2 {
        assert_eq!(running.caller("opaque").await["subject"], "person-1");
    }
    let [_metadata, _keys, asked] = mock.received().try_into().unwrap();
    assert_eq!(asked.body(), "token=opaque&token_type_hint=access_token");
    // `shop:p%3Ass`, since RFC 6749 encodes each part first.
    assert_eq!(asked.headers()["authorization"], "Basic c2hvcDpwJTNBc3M=");

    for (status, changes, answer) in [
        (200, json!({ "active": true, "iss": null, "exp": null }), 200),
        (200, json!({ "active": false }), 401),
        (200, json!({ "active": true, "aud": null }), 401),
        (200, json!({ "active": true, "iss": "https://other.test" }), 401),
        (200, json!({ "active": true, "token_type": "refresh_token" }), 401),
        (500, json!({ "active": true }), 503),
    ] {
        mock.answer("/introspect", status, &[], &outside.claims(&changes));
        store.advance(RECHECK);
        assert_eq!(running.call("opaque", "me").await.status, answer, "{changes}");
    }
}

async fn the_usual_claims_say_who_is_calling(store: Store) {
    let outside = Outside::start(&store, "").await;
    for (changes, who) in [
        (json!({}), "person-1 person-1 editor true"),
        (
            json!({ "client_id": null, "azp": "web", "scope": null, "scp": ["connect"] }),
            "person-1 person-1 web true",
        ),
        (json!({ "sub": "editor" }), "editor editor editor false"),
        (json!({ "sub": null }), "editor editor editor false"),
        (json!({ "sub": "robot", "gty": "client-credentials" }), "robot robot editor false"),
    ] {
        assert_eq!(outside.who(&changes).await, who);
    }
    let task = outside.running.task(&outside.token(&json!({}))).await;
    for (changes, verdict) in [
        (json!({ "jti": "later" }), "200 ok"),
        (json!({ "sub": "person-2" }), "200 -32602"),
        (json!({ "client_id": "web" }), "200 -32602"),
    ] {
        outside
            .running
            .rpc(&outside.token(&changes), "tasks/get", task.clone())
            .await
            .expect(verdict);
    }
}

async fn the_operator_names_other_claims(store: Store) {
    let options = "--audience api://shop --subject-claim uid --client-claim cid \
        --scope-claim access.roles --org-claim https://shop.test/org";
    let outside = Outside::start(&store, options).await;
    let named = json!({
        "aud": "api://shop", "uid": 7, "cid": "web", "scope": "write",
        "access": { "roles": ["connect"] }, "https://shop.test/org": "annexe",
    });
    assert_eq!(outside.who(&named).await, "7 annexe web true");
    assert_eq!(
        outside.who(&merged(named.clone(), &json!({ "sub": "web" }))).await,
        "7 annexe web false"
    );
    assert_eq!(outside.running.call(&outside.token(&named), "save").await.status, 403);
    for changes in [
        json!({ "aud": format!("{PUBLIC}/mcp") }),
        json!({ "uid": null }),
        json!({ "https://shop.test/org": null }),
        json!({ "https://shop.test/org": ["annexe", "rival"] }),
    ] {
        let token = outside.token(&merged(named.clone(), &changes));
        assert_eq!(outside.running.call(&token, "me").await.status, 401, "{changes}");
    }
}
