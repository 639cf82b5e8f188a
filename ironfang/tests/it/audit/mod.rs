//! Ironfang Audit.

mod admission;
mod crawl;
mod evidence;
mod findings;
mod manual;
mod rules;
mod website;

use serde_json::{Value, json};

use crate::{
    database::{on_both_stores, tamper},
    harness::{Client, Server, column, eventually, text},
    render::server,
};
use website::{Reply, Website, linking, page};

const CREATE: &str = "audit.audit.create";
const METER: &str = "audit.capture";

/// Adds the site `shop`, and gives the arguments that name it.
fn add_site(server: &Server, url: &str, options: &str) -> Value {
    json!({ "site_id": server.admin(&format!("sites add shop {url} --requests-per-second 100 {options}")) })
}

/// Checks that an `admin` command is refused as wrong usage, in these words.
fn refuses(server: &Server, command: &str, words: &str) {
    let output = server.admin_command(command).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(words), "{command}: {message}");
}

/// Checks the members of `value` that `expected` has.
#[track_caller]
fn has(value: &Value, expected: Value) {
    for (key, member) in expected.as_object().unwrap() {
        assert_eq!(&value[key], member, "{key} in {value}");
    }
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

impl Client {
    async fn audit_now(&self, audit: &Value) -> Value {
        self.ok("audit.audit.get", json!({ "audit_id": audit["id"] })).await
    }

    async fn audit_ended(&self, audit: &Value) -> Value {
        eventually(async || {
            Some(self.audit_now(audit).await).filter(|it| it["completed_at"].is_string())
        })
        .await
    }

    async fn audit(&self, site: &Value) -> Value {
        self.audit_ended(&self.ok(CREATE, site.clone()).await).await
    }

    async fn findings(&self, filter: Value) -> Vec<Value> {
        rows(&self.ok("audit.finding.list", filter).await["findings"]).into()
    }

    /// The findings that fit, each as `path rule state`, sorted.
    async fn faults(&self, filter: Value) -> Vec<String> {
        let mut lines = Vec::from_iter(self.findings(filter).await.iter().map(|it| {
            let url: url::Url = text(&it["page_url"]).parse().unwrap();
            let path = &url[url::Position::BeforePath..];
            format!("{path} {} {}", text(&it["rule_name"]), text(&it["state"]))
        }));
        lines.sort();
        lines
    }
}
