//! A bad setting stops the start, with a message that names it and shows no secret.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
    process::Stdio,
};

use crate::project::Project;

const SECRET: &str = "hunter2";
const ISSUER: &str = "--issuer http://PEER";
const COLLECTOR: &str = "OTEL_EXPORTER_OTLP_ENDPOINT=http://PEER";

/// Each setting, the others that it needs, and values that it refuses. `PEER` is a port that is taken.
const BAD_VALUES: &[(&str, &str, &[&str])] = &[
    ("listen", "", &["8080", "PEER"]),
    ("public-url", "", &["example.test", "https://a:hunter2@a.test", "https://a:hunter2/b@a.test"]),
    ("data-dir", "", &["catalog.yaml", "catalog.yaml/data"]),
    (
        "database-url",
        "--no-auth",
        &[
            "mysql://a:hunter2@PEER/a",
            "host=a password=hunter2",
            "postgres://a:hunter2/b@PEER/a",
            "postgres://a@PEER/a?pasword=hunter2",
            "postgres://a:hunter2@PEER/a?sslmode=yes",
            "postgres://a:hunter2@PEER/a",
        ],
    ),
    ("master-key-file", "", &["hunter2", "empty", "short", "."]),
    ("stdio", "", &[]),
    ("no-auth", "", &[]),
    ("upstream-url", "", &["api", "https://api.test/?key=hunter2"]),
    ("allow-egress", "", &["intranet", "10.0.0.0/33", "10.0.0.0/8,"]),
    ("extra-ca", "", &["missing", "short", "garbled.pem"]),
    ("allow-origin", "", &["*", "https://app.test/page"]),
    ("trusted-proxy", "", &["proxy"]),
    ("stop-delay", "", &["5"]),
    ("log", "", &["loud"]),
    ("log-format", "", &["xml"]),
    ("metrics-listen", "", &["9090", "PEER"]),
    ("access-token-ttl", "", &["0s", "31d"]),
    ("rate-limit", "", &["-1", "lots"]),
    ("concurrency-limit", "", &["1.5"]),
    ("max-connections", "", &["0", "9000000000000"]),
    ("org-concurrency-limit", "", &["4294967296"]),
    ("max-delegation-depth", "", &["-1"]),
    ("max-delegation-age", "", &["10"]),
    ("issuer", "", &["http://issuer.test", "https://a:hunter2@issuer.test"]),
    ("audience", ISSUER, &[]),
    ("issuer-client-id", "--issuer http://PEER --issuer-client-secret-file short", &[]),
    (
        "issuer-client-secret-file",
        "--issuer http://PEER --issuer-client-id a",
        &["hunter2", "empty"],
    ),
    ("subject-claim", ISSUER, &[]),
    ("scope-claim", ISSUER, &[]),
    ("client-claim", ISSUER, &[]),
    ("org-claim", ISSUER, &[]),
];

/// Variables and flags that are refused together, and what the message names.
const BAD_LINES: &[(&str, &[&str])] = &[
    ("--no-auth --listen 0.0.0.0:0", &["--no-auth", "--listen"]),
    ("TOOLCAST_NO_AUTH=true --issuer http://PEER", &["TOOLCAST_NO_AUTH", "--issuer"]),
    ("TOOLCAST_NO_AUTH=perhaps", &["TOOLCAST_NO_AUTH"]),
    ("--stdio --issuer http://PEER", &["--stdio", "--issuer"]),
    ("--stdio --metrics-listen 127.0.0.1:0", &["--stdio", "--metrics-listen"]),
    ("--access-token-ttl 1h --issuer http://PEER", &["--access-token-ttl", "--issuer"]),
    ("--audience a", &["--audience", "--issuer"]),
    ("--org-claim a", &["--org-claim", "--issuer"]),
    ("--issuer http://PEER --issuer-client-id a", &["--issuer-client-secret-file"]),
    ("--databse-url=postgres://a:hunter2@PEER/a", &["--database-url"]),
    ("catalog.yaml postgres://a:hunter2@PEER/a", &["postgres://…@"]),
    ("TOOLCAST_DATABSE_URL=hunter2", &["TOOLCAST_DATABSE_URL", "TOOLCAST_DATABASE_URL"]),
    ("--listen=tcp://user1:hunter2@PEER", &["--listen", "expected an IP address"]),
    ("TOOLCAST_LOGS=info", &["TOOLCAST_LOGS", "TOOLCAST_LOG?"]),
    ("toolcast_issuer=a", &["toolcast_issuer", "TOOLCAST_ISSUER"]),
    ("OTEL_TRACES_EXPORTER=otlp", &["OTEL_EXPORTER_OTLP_ENDPOINT"]),
];

const BAD_EXPORTER_VARIABLES: &[&str] = &[
    "OTEL_EXPORTER_OTLP_ENDPOINT=PEER",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://a:hunter2@PEER",
    "OTEL_EXPORTER_OTLP_PROTOCOL=grpc",
    "OTEL_EXPORTER_OTLP_HEADERS=hunter2",
    "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT=10s",
    "OTEL_EXPORTER_OTLP_COMPRESSION=gzip",
    "OTEL_TRACES_EXPORTER=zipkin",
    "OTEL_TRACES_SAMPLER=sometimes",
    "OTEL_TRACES_SAMPLER_ARG=10",
    "OTEL_BSP_MAX_QUEUE_SIZE=0",
];

struct Bench {
    project: Project,
    /// The address of a listener that hangs up on everyone.
    peer: String,
}

impl Bench {
    fn new() -> Self {
        let project = Project::empty();
        project.write("catalog.yaml", "{ catalog: 1, server: { name: shop }, products: {} }");
        project.write("empty", "\n");
        project.write("short", SECRET);
        project
            .write("garbled.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let peer = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || listener.incoming().for_each(drop));
        Self { project, peer }
    }

    /// Whether it started, and its standard error. Each of `words` is a variable or an argument.
    fn serve<'a>(&self, words: impl Iterator<Item = &'a str>) -> (bool, String) {
        let mut command = self.project.command(env!("CARGO_BIN_EXE_toolcast"), "serve");
        command.env_clear().env("TOOLCAST_LISTEN", "127.0.0.1:0");
        for word in words.map(|word| word.replace("PEER", &self.peer)) {
            match word.split_once('=').filter(|_| !word.starts_with('-')) {
                Some((name, value)) => command.env(name, value),
                None => command.arg(word),
            };
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let has_banner = BufReader::new(process.stdout.take().unwrap()).lines().next().is_some();
        if has_banner {
            process.kill().unwrap();
        }
        let output = process.wait_with_output().unwrap();
        (has_banner || output.status.success(), String::from_utf8(output.stderr).unwrap())
    }

    /// What is wrong with the refusal of `others` and `word`, if anything.
    fn fault(&self, others: &str, word: Option<&str>, names: &[&str]) -> Option<String> {
        let (started, message) = self.serve(others.split_whitespace().chain(word));
        let is_clear = names.iter().all(|name| message.contains(name));
        (started || !is_clear || message.contains(SECRET))
            .then(|| format!("{others} {word:?} (started: {started}): {message}"))
    }
}

#[test]
fn each_setting_refuses_bad_and_empty_values_as_a_flag_and_as_a_variable() {
    let (bench, mut faults) = (Bench::new(), Vec::new());
    for (name, others, values) in BAD_VALUES {
        let flag = format!("--{name}");
        let variable = format!("TOOLCAST_{}", name.to_uppercase().replace('-', "_"));
        for value in values.iter().chain(&["", " "]) {
            for setting in [&flag, &variable] {
                faults.extend(bench.fault(others, Some(&format!("{setting}={value}")), &[setting]));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_table_has_every_setting() {
    let help = Project::empty().toolcast("serve --help").success();
    for variable in help.split_whitespace().filter_map(|word| word.strip_prefix("TOOLCAST_")) {
        let name = variable.trim_end_matches(']').to_lowercase().replace('_', "-");
        assert!(BAD_VALUES.iter().any(|row| row.0 == name), "add --{name} to BAD_VALUES");
    }
    assert!(help.contains("TOOLCAST_LISTEN"));
}

#[test]
fn contradictions_misspellings_and_bad_exporter_variables_are_refused() {
    let bench = Bench::new();
    let lines = BAD_LINES.iter().filter_map(|(line, names)| bench.fault(line, None, names));
    let variables = BAD_EXPORTER_VARIABLES
        .iter()
        .filter_map(|word| bench.fault(COLLECTOR, Some(word), &[word.split_once('=').unwrap().0]));
    let faults = Vec::from_iter(lines.chain(variables));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn other_variables_with_the_prefix_only_get_a_warning_unless_the_catalog_names_them() {
    let bench = Bench::new();
    let upstream =
        "{ url: 'http://PEER', auth: { env: TOOLCAST_ISSUERS } }".replace("PEER", &bench.peer);
    let product = format!(
        "{{ scope: a, upstream: {upstream}, tools: {{ get: {{ description: Get., http: GET / }} }} }}"
    );
    let catalog = format!(
        "{{ catalog: 1, server: {{ name: shop }}, scopes: {{ a: A. }}, products: {{ api: {product} }} }}"
    );
    bench.project.write("catalog.yaml", catalog);
    let words = "--stdio TOOLCAST_NO_AUTH=false TOOLCAST_SERVICE_HOST=hunter2 TOOLCAST_ISSUERS=a";
    let (started, log) = bench.serve(words.split(' '));
    assert!(started && log.ends_with("variables=\"TOOLCAST_SERVICE_HOST\"\n"), "{log}");
}
