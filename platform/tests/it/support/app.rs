//! An OAuth client.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Browser, Fields, Reply, Running, changed, merged};

pub const REDIRECT: &str = "https://app.test/done";
pub const EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
/// The example pair of RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// The `changes` of each method replace its usual parameters.
#[derive(Clone)]
pub struct App<'r> {
    pub id: String,
    pub secret: Option<String>,
    running: &'r Running,
}

impl Running {
    pub async fn register(&self, changes: &Value) -> Reply {
        let metadata =
            merged(json!({ "client_name": "Editor", "redirect_uris": [REDIRECT] }), changes);
        Reply::to(self.request(Method::POST, "/oauth/register").json(&metadata)).await
    }

    /// A public client that registered itself.
    pub async fn app(&self) -> App<'_> {
        self.app_with(json!({})).await
    }

    pub async fn app_with(&self, changes: Value) -> App<'_> {
        let registered = self.register(&changes).await.expect("201 ok");
        let secret = registered.json["client_secret"].as_str().map(String::from);
        App { secret, ..self.app_known_as(registered.field("client_id")) }
    }

    /// A client that the operator made. `arguments` are those of `admin clients add`.
    pub async fn operators_app(&self, arguments: &str) -> App<'_> {
        let printed = self.store.run(&format!("admin clients add {arguments}")).await;
        let value = |name| printed.lines().find_map(|line| line.strip_prefix(name));
        let secret = value("client_secret=").map(String::from);
        App { secret, ..self.app_known_as(value("client_id=").unwrap()) }
    }

    pub fn app_known_as(&self, id: &str) -> App<'_> {
        App { id: id.into(), secret: None, running: self }
    }

    /// A new client, and the tokens of its first connection for the owner.
    pub async fn connected(&self) -> (App<'_>, Reply) {
        let app = self.app().await;
        let tokens = app.connect(&mut self.owner().await, &[]).await;
        (app, tokens)
    }
}

impl App<'_> {
    pub fn authorize_url(&self, changes: Fields<'_>) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", REDIRECT),
            ("state", "a&b=c"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        format!("/oauth/authorize?{}", query.extend_pairs(changed(&usual, changes)).finish())
    }

    /// The first page that someone who has not signed in is shown.
    pub async fn ask(&self, changes: Fields<'_>) -> Reply {
        self.running.get(&self.authorize_url(changes)).await
    }

    pub async fn code(&self, browser: &mut Browser<'_>, changes: Fields<'_>) -> String {
        let page = browser.open(&self.authorize_url(changes)).await.expect("200 ok");
        browser.allow(&page).await.expect("303 ok").sent_back("code").unwrap()
    }

    pub async fn connect(&self, browser: &mut Browser<'_>, changes: Fields<'_>) -> Reply {
        self.redeem(&self.code(browser, changes).await, changes).await.expect("200 ok")
    }

    pub async fn redeem(&self, code: &str, changes: Fields<'_>) -> Reply {
        let usual = [("code", code), ("code_verifier", VERIFIER), ("redirect_uri", REDIRECT)];
        self.grant("authorization_code", &changed(&usual, changes)).await
    }

    pub async fn refresh(&self, tokens: &Reply, changes: Fields<'_>) -> Reply {
        let usual = [("refresh_token", tokens.field("refresh_token"))];
        self.grant("refresh_token", &changed(&usual, changes)).await
    }

    pub async fn exchange(&self, token: &str, changes: Fields<'_>) -> Reply {
        let kind = "urn:ietf:params:oauth:token-type:access_token";
        let usual = [("subject_token", token), ("subject_token_type", kind)];
        self.grant(EXCHANGE, &changed(&usual, changes)).await
    }

    pub async fn grant(&self, kind: &str, fields: Fields<'_>) -> Reply {
        self.post("/oauth/token", &changed(&[("grant_type", kind)], fields)).await
    }

    pub async fn revoke(&self, token: &str) -> Reply {
        self.post("/oauth/revoke", &[("token", token)]).await
    }

    async fn post(&self, path: &str, fields: Fields<'_>) -> Reply {
        let request = self.running.request(Method::POST, path);
        Reply::to(match &self.secret {
            Some(secret) => request.basic_auth(&self.id, Some(secret)).form(fields),
            None => request.form(&changed(&[("client_id", &self.id)], fields)),
        })
        .await
    }
}
