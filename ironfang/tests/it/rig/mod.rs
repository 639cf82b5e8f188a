//! Ironfang Rig.

mod connectors;
mod evidence;
mod faults;
mod limits;
mod mail;
mod mocks;
mod runs;
pub mod story;
mod timeline;

use std::process::{Child, Command, Output, Stdio};

use lettre::{Message, SmtpTransport, Transport, message::MultiPart, transport::smtp};
use reqwest::Response;
use serde_json::{Value, json};

use crate::harness::{Client, Server, eventually, http, ironfang, text};

fn server(options: &[&str]) -> Server {
    Server::start_with(|command| command.args(["--rate-limit", "0"]).args(options))
}

fn routed() -> Value {
    json!({ "hook": { "type": "callback", "connector": { "route": "app" } } })
}

fn mock(rules: Value) -> Value {
    json!({ "api": { "type": "mock_http", "rules": rules } })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// The arguments that save a definition as a suite in a new project.
async fn suite(client: &Client, definition: Value) -> Value {
    let slug = uuid::Uuid::new_v4().to_string();
    let project = client.ok("rig.project.create", json!({ "slug": slug, "name": "Shop" })).await;
    json!({ "project_id": project["project"]["id"], "slug": "checkout", "definition": definition })
}

struct Run<'a> {
    client: &'a Client,
    detail: Value,
}

impl<'a> Run<'a> {
    async fn with(client: &'a Client, resources: Value) -> Self {
        Self::of(client, json!({ "version": 1, "resources": resources })).await
    }

    async fn of(client: &'a Client, definition: Value) -> Self {
        let saved = client.ok("rig.suite.upsert", suite(client, definition).await).await;
        let detail = client.ok("rig.run.create", json!({ "suite_id": saved["suite"]["id"] })).await;
        Self { client, detail }
    }

    fn arguments(&self, mut arguments: Value) -> Value {
        arguments["run_id"] = self.detail["run"]["id"].clone();
        arguments
    }

    async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.client.ok(&format!("rig.{tool}"), self.arguments(arguments)).await
    }

    async fn refused(&self, tool: &str, arguments: Value, code: &str, words: &str) {
        self.client.refused(&format!("rig.{tool}"), self.arguments(arguments), code, words).await;
    }

    fn field(&self, resource: &str, key: &str) -> &str {
        text(
            &list(&self.detail["resources"]).iter().find(|it| it["name"] == resource).unwrap()[key],
        )
    }

    fn url(&self, resource: &str, path: &str) -> String {
        format!("{}{path}", self.field(resource, "public_url"))
    }

    async fn post(&self, resource: &str, body: &str) -> Response {
        http().post(self.url(resource, "")).body(body.to_owned()).send().await.unwrap()
    }

    /// Sends a callback to `hook`, and gives its event's id.
    async fn hook(&self, body: &str) -> Value {
        let reply = self.post("hook", body).await.error_for_status().unwrap();
        reply.json::<Value>().await.unwrap()["event_id"].take()
    }

    /// Sends mail to the inbox `inbox`'s server.
    fn mail(&self, message: &Message) -> Result<(), smtp::Error> {
        let (host, port) = self.field("inbox", "smtp_server").split_once(':').unwrap();
        SmtpTransport::builder_dangerous(host)
            .port(port.parse().unwrap())
            .build()
            .send(message)
            .map(drop)
    }

    async fn wait(&self, r#type: &str, conditions: Value) -> Value {
        let arguments = json!({ "type": r#type, "match": conditions, "timeout": "60s" });
        let mut waited = self.ok("event.wait", arguments).await;
        assert_eq!(waited["matched"], true, "no {type} with {conditions}");
        waited["event"].take()
    }

    async fn events(&self) -> Vec<Value> {
        let mut events = Vec::new();
        loop {
            let page = self.ok("event.list", json!({ "since": events.len(), "limit": 500 })).await;
            if list(&page["events"]).is_empty() {
                return events;
            }
            events.extend_from_slice(list(&page["events"]));
            assert_eq!(page["next_since"], events.len(), "the timeline has a gap");
        }
    }

    /// The `data` of each event of a type.
    async fn data(&self, r#type: &str) -> Vec<Value> {
        let events = self.events().await.into_iter();
        events.filter(|event| event["type"] == r#type).map(|event| event["data"].clone()).collect()
    }

    /// Starts a connector for the route `app`, and waits until it is online.
    async fn connect(&self, target: &str) -> Connector {
        let prepared = self.ok("connector.prepare", json!({})).await;
        let connector =
            Connector(connect_command(&prepared, target).stdout(Stdio::null()).spawn().unwrap());
        self.wait("connector.connected", json!({ "connector_id": prepared["connector"]["id"] }))
            .await;
        connector
    }

    async fn drained(&self) {
        eventually(async || {
            (self.ok("connector.status", json!({})).await["pending_deliveries"] == 0).then_some(())
        })
        .await;
    }

    /// The run's evidence bundle, fetched with a new API key.
    async fn bundle(&self, server: &Server) -> Vec<u8> {
        let key = server.admin(&format!("api-keys add {}", uuid::Uuid::new_v4().simple()));
        let export = self.ok("evidence.export", json!({})).await;
        let response = http().get(text(&export["download"])).bearer_auth(key).send().await.unwrap();
        response.error_for_status().unwrap().bytes().await.unwrap().into()
    }
}

/// The command that `rig.connector.prepare` gave, with its target filled in.
fn connect_command(prepared: &Value, target: &str) -> Command {
    let line = text(&prepared["command"]).replace("http://127.0.0.1:PORT/PATH", target);
    let mut command = ironfang();
    command
        .args(line.split(' ').skip(1))
        .env("IRONFANG_CONNECT_TOKEN", text(&prepared["bootstrap_token"]));
    command
}

struct Connector(Child);

impl Drop for Connector {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn letter(to: &str, subject: &str, plain: &str, html: &str) -> Message {
    let message = Message::builder().from("Shop <shop@example.com>".parse().unwrap());
    let message = message.to(to.parse().unwrap()).subject(subject).message_id(None);
    message.multipart(MultiPart::alternative_plain_html(plain.to_owned(), html.to_owned())).unwrap()
}

/// What `ironfang verify` says of these bytes, given the server's published key.
async fn verify(server: &Server, bytes: &[u8]) -> Result<String, String> {
    let keys = http().get(server.endpoint().replace("/mcp", "/rig/v1/evidence/keys")).send().await;
    let keys: Value = keys.unwrap().json().await.unwrap();
    let file = server.path("to-verify");
    std::fs::write(&file, bytes).unwrap();
    said(ironfang().arg("verify").arg(file).args(["--key", text(&keys["keys"][0]["public_key"])]))
}

fn said(command: &mut Command) -> Result<String, String> {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if status.success() { Ok(stdout) } else { Err(stderr) }
}

async fn interactions(client: &Client) -> Value {
    let usage = client.ok("ironfang.connection.get", json!({})).await;
    list(&usage["usage"]).iter().find(|row| row["meter"] == "rig.interaction").unwrap()["used"]
        .clone()
}
