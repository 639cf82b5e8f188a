//! How the server proves itself to an upstream, and the upstream to the server.

use std::sync::Arc;

use rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivateKeyDer};
use serde_json::json;
use toolcast_runtime::{Catalog, Server};

use crate::{
    harness::{Running, catalog},
    recorder::Recorder,
};

const SECRET: &str = r#"s3/cr+"et"#;

fn bound(url: &str, auth: &str) -> Catalog {
    let tools = "tools: { get: { description: It., http: GET /it } }";
    catalog("", &format!("upstream: {{ url: '{url}', auth: {auth} }}\n{tools}"))
}

async fn start(upstream: &Recorder, auth: &str) -> Running {
    let lookup = |name: &str| match name {
        "KEY" => Some(format!("{SECRET}\n")),
        "LOGIN" => Some("a:b".into()),
        _ => None,
    };
    Running::start(bound(&upstream.url, auth), |builder| builder.credentials(lookup)).await
}

#[tokio::test]
async fn each_kind_of_credential_reaches_its_header() {
    let mut upstream = Recorder::start(None).await;
    for (auth, header, value) in [
        ("{ env: KEY }", "authorization", format!("Bearer {SECRET}")),
        ("{ env: KEY, header: X-Api-Key }", "x-api-key", SECRET.into()),
        ("{ env: KEY, prefix: 'token ' }", "authorization", format!("token {SECRET}")),
        ("{ env: KEY, cookie: sid, optional: true }", "cookie", format!("sid={SECRET}")),
        ("{ env: LOGIN, basic: true }", "authorization", "Basic YTpi".into()),
        ("token-exchange", "authorization", format!("Bearer alice@{}", upstream.url)),
    ] {
        start(&upstream, auth).await.client().call("get", json!({})).await.output();
        let request = upstream.only();
        assert_eq!(request.headers()[header], value);
        assert_eq!(request.headers().len(), 4, "{request:?}");
    }
}

#[tokio::test]
async fn several_secrets_follow_a_redirect_within_the_origin_and_none_leaves_it() {
    let mut upstream = Recorder::start(None).await;
    let running = start(&upstream, "[{ env: KEY, query: key }, { env: LOGIN, basic: true }]").await;
    let key = "key=s3%2Fcr%2B%22et";
    for location in ["/a".into(), format!("/b?{key}"), format!("https://files.test/c?{key}")] {
        upstream.reply(302, &[("location", &location)], "");
    }
    let output = running.client().call("get", json!({})).await.output();
    assert_eq!(output["location"], "https://files.test/c?key=[redacted]");
    let received = upstream.received();
    let targets = Vec::from_iter(received.iter().map(|request| request.uri().to_string()));
    assert_eq!(targets, ["it", "a", "b"].map(|path| format!("/{path}?{key}")));
    assert!(received.iter().all(|request| request.headers()["authorization"] == "Basic YTpi"));
}

#[tokio::test]
async fn an_optional_credential_that_is_unset_is_named_when_the_api_refuses() {
    let mut upstream = Recorder::start(None).await;
    let running = start(&upstream, "{ env: OTHER, optional: true }").await;
    upstream.reply(401, &[], "");
    let failure = running.client().call("get", json!({})).await.failure();
    assert!(failure["message"].as_str().unwrap().ends_with("must set OTHER."), "{failure}");
    assert!(!upstream.only().headers().contains_key("authorization"));
}

#[tokio::test]
async fn an_upstream_with_no_url_takes_the_operators() {
    let mut upstream = Recorder::start(None).await;
    let product =
        "upstream: { base_path: /api }\ntools: { get: { description: It., http: GET /it } }";
    let error = Server::builder(catalog("", product)).without_authentication().build().err();
    assert!(error.unwrap().to_string().contains("--upstream-url"));
    for (path, line) in [("/", "GET /api/it"), ("/v2", "GET /v2/it")] {
        let url = format!("{}{path}", upstream.url).parse().unwrap();
        let running = Running::start(catalog("", product), |it| it.upstream_url(&url)).await;
        running.client().call("get", json!({})).await.output();
        assert_eq!(upstream.lines(), [line]);
    }
}

#[tokio::test]
async fn a_granted_token_is_kept_until_it_nearly_expires_or_is_refused() {
    let (mut upstream, mut issuer) = (Recorder::start(None).await, Recorder::start(None).await);
    let auth =
        format!("{{ token_url: '{}/token', client_id: shop, env: KEY, scope: a b }}", issuer.url);
    let running = start(&upstream, &auth).await;
    for (token, life) in [("first", json!(100)), ("second", json!("1000")), ("third", json!(null))]
    {
        issuer.reply_json(200, json!({ "access_token": token, "expires_in": life }));
    }
    for (later, status, token) in [
        (0, 200, "first"),
        (89, 200, "first"),
        (2, 200, "second"),
        (800, 401, "second"),
        (0, 200, "third"),
    ] {
        running.advance_clock(later);
        upstream.reply_json(status, "{}");
        running.client().call("get", json!({})).await;
        assert_eq!(upstream.only().headers()["authorization"], format!("Bearer {token}"));
    }
    let grant = &issuer.received()[0];
    assert_eq!(grant.body(), "grant_type=client_credentials&scope=a+b");
    assert_eq!(grant.headers()["authorization"], "Basic c2hvcDpzMyUyRmNyJTJCJTIyZXQ=");

    running.advance_clock(300);
    issuer.reply_json(400, json!({ "error": "invalid_client" }));
    assert_eq!(
        running.client().call("get", json!({})).await.failure()["error"],
        "upstream_unauthorized"
    );
}

#[tokio::test]
async fn a_secret_that_an_error_echoes_is_redacted_in_any_spelling() {
    let upstream = Recorder::start(None).await;
    let running = start(&upstream, "{ env: KEY }").await;
    for (echo, shown) in [
        (format!("bad key {SECRET}"), json!("bad key [redacted]")),
        (r#"{"key":"\u00733\/cr+\"et"}"#.into(), json!({ "key": "[redacted]" })),
        ("see ?key=s3%2Fcr%2B%22et".into(), json!("see ?key=[redacted]")),
    ] {
        upstream.reply(400, &[], echo);
        assert_eq!(running.client().call("get", json!({})).await.failure()["body"], shown);
    }
}

#[tokio::test]
async fn a_server_does_not_start_without_what_its_upstream_needs() {
    let upstream = Recorder::start(None).await;
    for (auth, value, why) in [
        ("{ env: KEY }", None, "set the environment variable KEY"),
        ("{ env: KEY }", Some(" "), "set the environment variable KEY"),
        ("{ env: KEY }", Some("a\nb"), "cannot send the value of KEY"),
        ("{ env: KEY, basic: true }", Some("a"), "needs KEY to hold `user:password`"),
        ("token-exchange", None, "needs a server with authentication"),
    ] {
        let builder = Server::builder(bound(&upstream.url, auth)).without_authentication();
        let error = builder.credentials(move |_| value.map(String::from)).build().err().unwrap();
        assert!(error.to_string().contains(why), "{error}");
    }
}

#[tokio::test]
async fn the_operator_can_replace_an_upstreams_url() {
    let (mut declared, mut chosen) = (Recorder::start(None).await, Recorder::start(None).await);
    let url = format!("{}/staging/", chosen.url).parse().unwrap();
    let running = Running::start(bound(&declared.url, "token-exchange"), |builder| {
        builder.upstream_url(&url)
    })
    .await;
    running.client().call("get", json!({})).await.output();
    assert_eq!((declared.lines(), chosen.lines()), (vec![], vec!["GET /staging/it".to_owned()]));
}

#[tokio::test]
async fn https_needs_a_trusted_certificate_for_the_upstreams_name() {
    for (name, is_trusted, is_reached) in
        [("127.0.0.1", true, true), ("127.0.0.1", false, false), ("other.test", true, false)]
    {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let tls = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = tls.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        let mut upstream = Recorder::start(Some(Arc::new(tls).into())).await;
        let running = Running::start(bound(&upstream.url, "token-exchange"), |builder| {
            if is_trusted { builder.extra_ca(made.cert.pem().into()) } else { builder }
        })
        .await;
        let result = running.client().call("get", json!({})).await.result();
        assert_eq!(result["structuredContent"]["error"] == "upstream_unavailable", !is_reached);
        assert_eq!(upstream.received().len(), usize::from(is_reached));
    }
}
