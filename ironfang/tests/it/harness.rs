//! Starts the real binary, and talks to it with the rmcp client.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Mutex,
    time::Duration,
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
    command: Command,
    pub banner: String,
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
        // A server that is killed cannot delete its temporary files.
        configure(command.arg(data.path())).env("TMPDIR", data.path()).stdout(Stdio::piped());
        let (process, banner) = launch(&mut command);
        Self { process, command, banner, data }
    }

    /// Ends the server as `kill -9` does, and starts it again on the same data and another port.
    pub fn crash_and_restart(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        (self.process, self.banner) = launch(&mut self.command);
    }

    /// The banner of a second server with the same settings, which is then ended.
    pub fn beside(&mut self) -> String {
        let (mut process, banner) = launch(&mut self.command);
        process.kill().unwrap();
        process.wait().unwrap();
        banner
    }

    pub fn endpoint(&self) -> &str {
        let mut lines = self.banner.lines();
        let endpoint = lines.find_map(|line| line.trim().strip_prefix("Endpoint"));
        endpoint.expect("the server ended before it printed its endpoint").trim()
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.data.path().join(name)
    }

    /// `ironfang admin` with these words, run in the data folder.
    pub fn admin_command(&self, words: &str) -> Command {
        let mut command = ironfang();
        command.arg("admin").args(words.split_whitespace()).arg("--data-dir").arg(self.data.path());
        command.current_dir(self.data.path());
        command
    }

    pub fn admin(&self, words: &str) -> String {
        stdout(&mut self.admin_command(words)).trim().into()
    }

    /// A second connection in the default organisation, with the scope `render:render`.
    pub async fn colleague(&self) -> Client {
        let added = self.admin("clients add colleague --scope ironfang:mcp --scope render:render");
        let form = format!("grant_type=client_credentials&{}", added.replace('\n', "&"));
        let request = http().post(self.endpoint().replace("/mcp", "/oauth/token")).body(form);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let answer: Value = request.send().await.unwrap().json().await.unwrap();
        self.connect_as(ProtocolVersion::V_2026_07_28, answer["access_token"].as_str().unwrap())
            .await
    }

    /// A connection in another organisation, with every scope.
    pub async fn stranger(&self) -> Client {
        self.connect(ProtocolVersion::V_2026_07_28, &["--org", "strangers"]).await
    }

    /// Connects on the newest revision, with every scope.
    pub async fn client(&self) -> Client {
        self.connect(ProtocolVersion::V_2026_07_28, &[]).await
    }

    pub async fn connect(&self, revision: ProtocolVersion, token_options: &[&str]) -> Client {
        let token = stdout(
            ironfang().args(["token", "--data-dir"]).arg(self.data.path()).args(token_options),
        );
        self.connect_as(revision, token.trim()).await
    }

    async fn connect_as(&self, revision: ProtocolVersion, token: &str) -> Client {
        let transport = StreamableHttpClientTransport::with_client(
            http(),
            StreamableHttpClientTransportConfig::with_uri(self.endpoint()).auth_header(token),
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
        Client {
            session,
            tools,
            endpoint: self.endpoint().into(),
            token: token.into(),
            succeeded: Mutex::default(),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// The process, and the rows of its banner.
fn launch(command: &mut Command) -> (Child, String) {
    let mut process = command.spawn().unwrap();
    let lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
    let rows: Vec<String> = lines.skip(2).take_while(|line| !line.is_empty()).collect();
    (process, rows.join("\n"))
}

pub fn http() -> reqwest::Client {
    static CLIENT: std::sync::LazyLock<reqwest::Client> = std::sync::LazyLock::new(|| {
        // A kept connection would die with the runtime of the test that opened it.
        reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap()
    });
    CLIENT.clone()
}

/// Asks again until there is an answer, for five minutes or more.
pub async fn eventually<T>(mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..2000 {
        if let Some(answer) = probe().await {
            return answer;
        }
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
    panic!("it never happened")
}

pub struct Client {
    pub session: RunningService<RoleClient, ClientConfig>,
    pub tools: Vec<Tool>,
    endpoint: String,
    pub token: String,
    succeeded: Mutex<HashSet<String>>,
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
        if result.is_error == Some(true) {
            return Err(content);
        }
        self.succeeded.lock().unwrap().insert(name.into());
        Ok(content)
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).await.unwrap_or_else(|error| panic!("{tool}: {error}"))
    }

    /// Checks that a call is refused with `code`, and a message that holds `words`.
    pub async fn refused(&self, tool: &str, arguments: Value, code: &str, words: &str) -> Value {
        let error = self.call(tool, arguments).await.unwrap_err();
        assert!(error["error"] == code && text(&error["message"]).contains(words), "{error}");
        error
    }

    /// The tools with this prefix that this client has never called successfully.
    pub fn never_succeeded(&self, prefix: &str) -> Vec<&str> {
        let succeeded = self.succeeded.lock().unwrap();
        let names = self.tools.iter().map(|tool| &*tool.name);
        names.filter(|name| name.starts_with(prefix) && !succeeded.contains(*name)).collect()
    }

    /// The reply to a bare request, from a client that can take tasks.
    pub async fn rpc(&self, revision: &str, method: &str, mut params: Value) -> Value {
        let mut request = http().post(&self.endpoint).bearer_auth(&self.token);
        if revision == "2026-07-28" {
            let name = ["name", "taskId", "uri"].iter().find_map(|key| params[key].as_str());
            request = request.header("mcp-method", method).header("mcp-name", name.unwrap());
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = revision.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
        }
        let request = request
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", revision)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        request.send().await.unwrap().json().await.unwrap()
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

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn json_text(blocks: &Value) -> Value {
    serde_json::from_str(blocks[0]["text"].as_str().unwrap()).unwrap()
}

/// The string that each of `rows` has under `key`.
pub fn column<'a>(rows: &'a [Value], key: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[key].as_str().unwrap()).collect()
}
