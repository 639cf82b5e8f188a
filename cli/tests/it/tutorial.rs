//! Follows `docs/tutorial.md`, with free ports in place of its own.
//!
//! An `sh` block is run, a `text` block must be in the last command's output, and a `yaml` block is
//! added to the file that its fence names. No shell is needed, so the tutorial keeps to what `run` knows.

use std::{fs, net::TcpListener, path::PathBuf, process::Command, process::Stdio};

use crate::{
    project::{Project, Run},
    server::Server,
};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
/// The default address, and the tutorial's other.
const ADDRESSES: [&str; 2] = ["127.0.0.1:8080", "127.0.0.1:8081"];

struct Reader {
    project: Project,
    folder: PathBuf,
    addresses: [String; 2],
    servers: Vec<Server>,
    token: String,
    output: String,
}

#[tokio::test]
async fn every_step_works_as_written() {
    let free = ADDRESSES.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
    let addresses = free.map(|listener| listener.local_addr().unwrap().to_string());
    let (servers, token, output) = Default::default();
    let mut reader = Reader {
        project: Project::empty(),
        folder: PathBuf::new(),
        addresses,
        servers,
        token,
        output,
    };
    for block in reader.moved(TUTORIAL).split("```").skip(1).step_by(2) {
        let (fence, text) = block.split_once('\n').unwrap();
        match fence.split_once(' ').unwrap_or((fence, "")) {
            ("sh", _) => {
                for line in text.replace("\\\n", "").lines() {
                    reader.run(line).await;
                }
            }
            ("text", _) => assert!(reader.output.contains(text.trim()), "{}", reader.output),
            ("yaml", file) => reader.append(file, text),
            _ => panic!("unknown block `{fence}`"),
        }
    }
    assert_eq!(reader.servers.len(), 2);
    assert!(
        reader.project.read("library/site/docs/mcp.html").contains("https://mcp.example.com/mcp")
    );
}

impl Reader {
    fn moved(&self, text: &str) -> String {
        ADDRESSES
            .iter()
            .zip(&self.addresses)
            .fold(text.into(), |text, (from, to)| text.replace(from, to))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.project.path("").join(&self.folder).join(name)
    }

    fn append(&self, file: &str, text: &str) {
        let (path, name) = (self.path(file), self.folder.join(file));
        let before = fs::read_to_string(path).unwrap_or_default();
        self.project.save(name.to_str().unwrap(), &(before.clone() + text));
        if !before.is_empty() {
            self.servers.last().unwrap().log_until("Reloaded");
        }
    }

    fn toolcast(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolcast"));
        command
            .args(arguments)
            .current_dir(self.path(""))
            .env("TOOLCAST_LISTEN", &self.addresses[0]);
        command
    }

    async fn run(&mut self, line: &str) {
        let words = shlex::split(&line.replace("$TOKEN", self.token.trim())).unwrap();
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["cd", folder] => self.folder.push(folder),
            ["mkdir", folder] => fs::create_dir(self.path(folder)).unwrap(),
            ["cp", from, to] => _ = fs::copy(self.path(from), self.path(to)).unwrap(),
            ["TOKEN=$(toolcast", "token)"] => {
                self.token = Run::of(&mut self.toolcast(&["token"])).success()
            }
            ["toolcast", "init", folder] => {
                Run::of(&mut self.toolcast(&["init", folder])).success();
                let catalog = self.path(folder).join("catalog.yaml");
                fs::write(&catalog, self.moved(&fs::read_to_string(&catalog).unwrap())).unwrap();
            }
            ["toolcast", ref arguments @ .., "&"] => {
                let mut command = self.toolcast(arguments);
                command.stderr(Stdio::piped());
                self.servers.push(Server::spawn(command));
            }
            ["toolcast", ref arguments @ ..] => {
                self.output = Run::of(&mut self.toolcast(arguments)).success()
            }
            ["curl", url, ref options @ ..] => self.output = self.curl(url, options).await,
            _ => panic!("unknown command `{line}`"),
        }
    }

    async fn curl(&self, url: &str, options: &[&str]) -> String {
        assert!(self.addresses.iter().any(|it| url.starts_with(&format!("http://{it}/"))), "{url}");
        let request = reqwest::Client::builder().no_proxy().build().unwrap().post(url);
        let request = options.chunks(2).fold(request, |request, option| match *option {
            ["--oauth2-bearer", token] => request.bearer_auth(token),
            ["--json", body] => request
                .header("content-type", "application/json")
                .header("accept", "application/json")
                .body(body.to_owned()),
            _ => panic!("unknown option {option:?}"),
        });
        request.send().await.unwrap().text().await.unwrap()
    }
}
