//! Starts the real binary, and talks to it with the rmcp client.

use std::{
    io::{BufRead, BufReader},
    process::{Child, ChildStdout, Command, Stdio},
};

use rmcp::{
    RoleClient, ServiceError,
    model::{
        CallToolRequestParams, ClientConfig, ProtocolVersion, ReadResourceRequestParams, Tool,
    },
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::{Value, json};
use tempfile::TempDir;

pub fn ironfang() -> Command {
    Command::new(env!("CARGO_BIN_EXE_ironfang"))
}

/// The standard output of a command that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A server on a free port, with a data folder of its own.
pub struct Server {
    process: Child,
    endpoint: String,
    data: TempDir,
}

impl Server {
    pub fn start() -> Self {
        Self::start_with(|command| command)
    }

    pub fn start_with(configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let data = TempDir::new().unwrap();
        let mut command = ironfang();
        command.args(["serve", "--listen", "127.0.0.1:0", "--log", "warn", "--data-dir"]);
        let mut process =
            configure(command.arg(data.path())).stdout(Stdio::piped()).spawn().unwrap();
        let endpoint = endpoint(process.stdout.as_mut().unwrap());
        Self { process, endpoint, data }
    }

    /// Connects on the newest revision, with every scope.
    pub async fn client(&self) -> Client {
        self.connect(ProtocolVersion::V_2026_07_28, &[]).await
    }

    pub async fn connect(&self, revision: ProtocolVersion, token_options: &[&str]) -> Client {
        let token = stdout(
            ironfang().args(["token", "--data-dir"]).arg(self.data.path()).args(token_options),
        );
        let transport = StreamableHttpClientTransport::with_client(
            reqwest::Client::builder().no_proxy().build().unwrap(),
            StreamableHttpClientTransportConfig::with_uri(self.endpoint.as_str())
                .auth_header(token.trim()),
        );
        let lifecycle = if revision == ProtocolVersion::V_2026_07_28 {
            ClientLifecycleMode::Discover { preferred_versions: vec![revision.clone()] }
        } else {
            ClientLifecycleMode::Initialize
        };
        let config = ClientConfig::default().with_protocol_version(revision.clone());
        let session = config.serve_with_lifecycle(transport, lifecycle).await.unwrap();
        assert_eq!(session.peer_info().unwrap().protocol_version, revision);
        let tools = session.list_all_tools().await.unwrap();
        Client { session, tools }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn endpoint(banner: &mut ChildStdout) -> String {
    let mut lines = BufReader::new(banner).lines().map_while(Result::ok);
    lines
        .find_map(|line| Some(line.trim().strip_prefix("Endpoint")?.trim().to_owned()))
        .expect("the server ended before it printed its endpoint")
}

pub struct Client {
    pub session: RunningService<RoleClient, ClientConfig>,
    pub tools: Vec<Tool>,
}

impl Client {
    /// A tool's result or its error. Either must fit the tool's published output schema, and say
    /// the same as the text beside it.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value, Value> {
        let request = CallToolRequestParams::new(name.to_owned())
            .with_arguments(serde_json::from_value(arguments).unwrap());
        let result = self.session.call_tool(request).await.unwrap();
        let content = result.structured_content.clone().unwrap();
        assert_eq!(json_text(&json!(result.content)), content);

        let tool = self.tools.iter().find(|tool| tool.name == name).unwrap();
        let schema = json!(tool.output_schema.as_ref().unwrap());
        let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        assert!(validator.is_valid(&content), "{name} broke its output schema: {content}");
        if result.is_error == Some(true) { Err(content) } else { Ok(content) }
    }

    /// The JSON in a resource.
    pub async fn read(&self, uri: &str) -> Result<Value, ServiceError> {
        let result = self.session.read_resource(ReadResourceRequestParams::new(uri)).await?;
        Ok(json_text(&json!(result.contents)))
    }

    pub async fn rule(&self, id: &str) -> Result<Value, Value> {
        self.call("finance.rule.get", json!({ "rule_id": id })).await
    }

    /// The rows of every page of `finance.rule.list`.
    pub async fn rules(&self, mut arguments: Value) -> Vec<Value> {
        let mut rows = Vec::new();
        loop {
            let page = self.call("finance.rule.list", arguments.clone()).await.unwrap();
            rows.extend_from_slice(page["rules"].as_array().unwrap());
            let Some(next) = page.get("next_offset") else {
                assert_eq!(page["total"], rows.len());
                return rows;
            };
            assert_eq!(next, rows.len());
            assert!(next.as_u64() < page["total"].as_u64(), "{next} is past the end");
            arguments["offset"] = next.clone();
        }
    }
}

fn json_text(blocks: &Value) -> Value {
    serde_json::from_str(blocks[0]["text"].as_str().unwrap()).unwrap()
}

/// The string that each of `rows` has under `key`.
pub fn column<'a>(rows: &'a [Value], key: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[key].as_str().unwrap()).collect()
}
