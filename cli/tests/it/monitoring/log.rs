//! The log, from `toolcast serve` and from a user's own server.

use serde_json::{Value, json};

use super::{Peer, Watched, json_lines, sample};
use crate::{new_tool::compile, project::Project};

const FORGERY: &str =
    "\" name=\"x\n2030-01-01T00:00:00.000000Z INFO forged\r\u{1b}[2K\u{85}\u{2028}\u{202e}\\ é";

const OWN_CATALOG: &str = "
catalog: 1
server: { name: shop }
scopes: { use: Use. }
products:
  faults:
    scope: use
    tools:
      fail: { description: Fail., effect: read, input: { how: string, text: { type: string, max: 100000 } }, output: { text: string } }
";
const OWN_SERVER: &str = r#"
#[path = "../generated/mod.rs"]
mod generated;
use generated::faults::*;
use toolcast_runtime::{Call, Error, Result, Server};

struct Handlers;
impl Faults for Handlers {
    async fn fail(&self, _: &Call, input: FailInput) -> Result<FailOutput> {
        match &*input.how {
            "panic" => panic!("{}", input.text),
            "code" => Err(Error::new(input.text, "Made up.")),
            _ => Err(Error::internal(input.text)),
        }
    }
}

fn main() -> std::process::ExitCode {
    toolcast_platform::main(Server::builder(generated::catalog()).product(product(Handlers)), None)
}
"#;

#[tokio::test]
async fn every_call_is_in_the_log_after_a_clean_stop() {
    let (project, peer) = (Project::empty(), Peer::start().await);
    let server = Watched::start(peer.serve(&project, "--no-auth"), &[]);
    let mut ids = Vec::new();
    // More than a pipe holds.
    for _ in 0..400 {
        let response = server.call(json!({ "name": "look" }), &[]).await;
        ids.push(response.headers()["x-shop-request-id"].to_str().unwrap().to_owned());
    }
    let lines = json_lines(&server.stop().await);
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line["request_id"].as_str().unwrap())), ids);
    let line = &lines[0];
    line["time"].as_str().unwrap().parse::<toolcast_runtime::Timestamp>().unwrap();
    assert_eq!(
        *line,
        json!({
            "time": line["time"], "level": "INFO", "message": "call", "request_id": ids[0],
            "connection": "local", "organisation": "default", "method": "tools/call",
            "name": "look", "outcome": "ok", "micros": line["micros"].as_u64().unwrap(), "bytes": 71,
        })
    );
}

/// One test, because its server takes seconds to compile.
#[tokio::test]
async fn a_callers_text_cannot_forge_lines_fill_memory_or_make_series_without_end() {
    let project = Project::empty();
    project.write("catalog.yaml", OWN_CATALOG);
    project.write("src/main.rs", OWN_SERVER);
    project.toolcast("build").success();
    compile(&project).success();
    let serve = |format: &str| {
        let words = format!("serve --no-auth --metrics-listen 127.0.0.1:0 --log-format {format}");
        Watched::start(project.command(project.path("shop"), &words), &[])
    };
    forges_no_line(serve("text"), serve("json")).await;
    drops_and_counts_what_a_stalled_reader_leaves(serve("json")).await;
    counts_made_up_codes_together(serve("json")).await;
}

async fn fail(server: &Watched, how: &str, text: &str) {
    let params = json!({ "name": "faults.fail", "arguments": { "how": how, "text": text } });
    let reply: Value = server.call(params, &[]).await.json().await.unwrap();
    assert_eq!(reply["result"]["isError"], true, "{reply}");
}

async fn forges_no_line(text: Watched, json: Watched) {
    for how in ["panic", "error"] {
        fail(&text, how, FORGERY).await;
        fail(&json, how, FORGERY).await;
    }
    let (text, json) = (text.stop().await, json.stop().await);
    let escaped = r#"cause="\" name=\"x\n2030-01-01T00:00:00.000000Z INFO forged\u000d\u001b[2K\u0085\u2028\u202e\\ é""#;
    assert_eq!(text.matches(escaped).count(), 2, "{text}");
    let lines = json_lines(&json);
    assert_eq!(lines.iter().filter(|line| line["cause"] == FORGERY).count(), 2, "{json}");
    assert_eq!(text.lines().count(), lines.len(), "{text}");
    assert!(text.contains("Z ERROR panic cause=") && text.contains("Z INFO call request_id=\""));
}

async fn drops_and_counts_what_a_stalled_reader_leaves(server: Watched) {
    // Each makes two lines, one of 8 KiB.
    const CALLS: usize = 1100;
    for _ in 0..CALLS {
        fail(&server, "error", &"a".repeat(9000)).await;
    }
    let dropped = sample(&server.scrape().await, "toolcast_log_lines_dropped_total").unwrap();
    let lines = json_lines(&server.stop().await);
    let (notices, kept): (Vec<_>, Vec<_>) = lines.iter().partition(|it| it["lines"].is_u64());
    let reported: u64 = notices.iter().map(|notice| notice["lines"].as_u64().unwrap()).sum();
    assert!(reported > 0 && reported as f64 == dropped, "{reported} {dropped}");
    assert_eq!(kept.len() + reported as usize, 2 * CALLS);
    assert_eq!(kept[0]["cause"], "a".repeat(8192) + "…");
}

async fn counts_made_up_codes_together(server: Watched) {
    for code in 0..210 {
        fail(&server, "code", &format!("code_{code}")).await;
    }
    let page = server.scrape().await;
    let series = Vec::from_iter(page.lines().filter(|it| it.starts_with("toolcast_calls_total{")));
    assert_eq!(series.len(), 200);
    assert!(series.iter().any(|line| line.ends_with(r#"outcome="other"} 11"#)), "{page}");
}
