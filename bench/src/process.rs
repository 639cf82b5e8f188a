//! Starting a server, and learning where it listens.

use std::{ffi::OsStr, net::SocketAddr, path::Path, process::Stdio};

use anyhow::{Context, Result, bail, ensure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpListener,
    process::{Child, Command},
    time::timeout,
};

use crate::client::PATIENCE;

pub const ANY_PORT: &str = "127.0.0.1:0";

/// Takes a free port, and announces it as a toolcast server's banner does.
pub async fn listen() -> Result<TcpListener> {
    let listener = TcpListener::bind(ANY_PORT).await?;
    println!("Endpoint http://{}/mcp", listener.local_addr()?);
    Ok(listener)
}

/// A server's process. Dropping it ends it.
pub struct Process {
    child: Child,
    pub pid: u32,
    pub address: SocketAddr,
}

impl Process {
    /// Returns once the server has announced its endpoint.
    pub async fn start(command: &mut Command) -> Result<Self> {
        let shown = format!("{:?}", command.as_std());
        let child = command.stdout(Stdio::piped()).kill_on_drop(true).spawn();
        let mut child = child.with_context(|| format!("cannot run {shown}"))?;
        let address = timeout(PATIENCE, announced(&mut child)).await;
        let address = address.unwrap_or_else(|elapsed| Err(elapsed.into()));
        let address = address.with_context(|| format!("{shown} did not start"))?;
        Ok(Self { pid: child.id().context("the server has ended")?, child, address })
    }

    /// Ends the server, and waits until its port and its core are free.
    pub async fn stop(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }
}

async fn announced(child: &mut Child) -> Result<SocketAddr> {
    let mut lines = BufReader::new(child.stdout.as_mut().context("no standard output")?).lines();
    while let Some(line) = lines.next_line().await? {
        if let ["Endpoint", url] = line.split_whitespace().collect::<Vec<_>>()[..] {
            return Ok(url.trim_start_matches("http://").trim_end_matches("/mcp").parse()?);
        }
    }
    bail!("it ended with {}", child.wait().await?)
}

/// Runs `program`, on one core if one is given.
pub fn command(program: &Path, core: Option<usize>) -> Command {
    let mut command = Command::new(core.map_or(program.as_os_str(), |_| OsStr::new("taskset")));
    if let Some(core) = core {
        command.args(["--cpu-list", &core.to_string()]).arg(program);
    }
    // Servers take settings from the environment, a database's address among them.
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// A token from the `token` command of a toolcast server.
pub async fn token(program: &Path, data_dir: &Path) -> Result<String> {
    let output =
        command(program, None).args(["token", "--data-dir"]).arg(data_dir).output().await?;
    ensure!(output.status.success(), "no token: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}
