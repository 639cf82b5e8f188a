//! What a server advertises, wherever it stands.

use reqwest::Method;
use serde_json::json;

use crate::support::{EXCHANGE, PUBLIC, Reply, Running, Store, claims_of};

on_both_stores!(
    everything_advertised_uses_the_public_url,
    clients_in_web_pages_can_read_challenges_and_call_the_oauth_endpoints,
);

async fn everything_advertised_uses_the_public_url(store: Store) {
    for (base, login) in [("", "a"), ("/shop/v1", "b")] {
        let url = format!("{PUBLIC}{base}");
        let running = Running::start(&store, &format!("--public-url {url}/")).await;
        let challenge = running.call("", "me").await;
        let address = challenge.header("www-authenticate").split("resource_metadata=\"").nth(1);
        let address = address.unwrap().split('"').next().unwrap();
        let standard = format!("/.well-known/oauth-protected-resource{base}/mcp");
        for address in [address, &standard, "/.well-known/oauth-protected-resource"] {
            let resource = running.get(address).await;
            assert_eq!(resource.field("resource"), format!("{url}/mcp"));
            assert_eq!(resource.json["authorization_servers"], json!([url]));
        }

        let request =
            running.request(Method::GET, &format!("/.well-known/oauth-authorization-server{base}"));
        let server =
            Reply::to(request.header("host", "evil.test").header("x-forwarded-host", "evil.test"))
                .await;
        for (name, value) in [
            ("issuer", json!(url)),
            ("authorization_endpoint", json!(format!("{url}/oauth/authorize"))),
            ("token_endpoint", json!(format!("{url}/oauth/token"))),
            ("registration_endpoint", json!(format!("{url}/oauth/register"))),
            ("revocation_endpoint", json!(format!("{url}/oauth/revoke"))),
            ("jwks_uri", json!(format!("{url}/oauth/jwks"))),
            ("scopes_supported", json!(["connect", "read", "write"])),
            (
                "grant_types_supported",
                json!(["authorization_code", "refresh_token", "client_credentials", EXCHANGE]),
            ),
            ("code_challenge_methods_supported", json!(["S256"])),
            ("authorization_response_iss_parameter_supported", json!(true)),
            ("client_id_metadata_document_supported", json!(true)),
        ] {
            assert_eq!(server.json[name], value);
        }

        let mut browser = running.person(login).await;
        let tokens = running.app().await.connect(&mut browser, &[]).await;
        assert_eq!(claims_of(tokens.access())["iss"], url);
        let back = browser.disconnect(&running.caller(tokens.access()).await["connection"]).await;
        assert_eq!(back.header("location"), format!("{base}/account"));
        let cookie = back.header("set-cookie");
        assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
    }
}

async fn clients_in_web_pages_can_read_challenges_and_call_the_oauth_endpoints(store: Store) {
    let page = "https://app.test";
    let running = Running::start(&store, &format!("--allow-origin {page}")).await;
    for (method, path, status, allowed) in [
        (Method::OPTIONS, "/mcp", 204, page),
        (Method::POST, "/mcp", 401, page),
        (Method::OPTIONS, "/oauth/register", 204, "*"),
        (Method::OPTIONS, "/oauth/token", 204, "*"),
        (Method::POST, "/oauth/token", 400, "*"),
        (Method::GET, "/oauth/jwks", 200, "*"),
        (Method::GET, "/.well-known/oauth-authorization-server", 200, "*"),
        (Method::GET, "/account", 200, ""),
        (Method::GET, "/oauth/authorize", 400, ""),
    ] {
        let reply = Reply::to(running.request(method, path).header("origin", page)).await;
        assert_eq!(
            (reply.status, reply.header("access-control-allow-origin")),
            (status, allowed),
            "{path}"
        );
    }
}

#[tokio::test]
async fn unsafe_or_unreadable_settings_stop_the_start_before_a_store_is_made() {
    let store = Store::sqlite();
    for (options, why) in [
        (format!("--no-auth --public-url {PUBLIC}"), "loopback"),
        ("--issuer http://issuer.test".into(), "must be an https URL"),
        ("--allow-egress intranet".into(), "such as 10.0.0.0/8"),
        ("--access-token-ttl 31d".into(), "1s to 30d"),
        (format!("--extra-ca {}", store.file("ca", "not PEM")), "holds no PEM certificate"),
    ] {
        let refusal = Running::refusal(&store, &options).await;
        assert!(refusal.contains(why), "{options}: {refusal}");
    }
    assert!(!store.data_dir.exists());
}
