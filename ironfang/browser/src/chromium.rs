//! The Chromium process.

use std::{
    env, io,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::{TcpSocket, unix::pipe},
    process::{Child, Command},
    time::timeout,
};

use crate::{Error, cdp::Session, proxy};

const ANSWER_TIME: Duration = Duration::from_secs(10);

/// The headless shell comes first: it opens a context several times faster than the full browser.
const PROGRAMS: &str = "chromium-headless-shell chrome-headless-shell chromium chromium-browser
    google-chrome-stable google-chrome";

/// Chromium runs strangers' code, so it sees none of the server's secrets.
const ENVIRONMENT: [&str; 6] =
    ["PATH", "HOME", "TMPDIR", "LANG", "FONTCONFIG_PATH", "LD_LIBRARY_PATH"];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--mute-audio",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--js-flags=--max-old-space-size=512",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-breakpad",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Nothing may reach the network but through a tab's proxy, which also looks up the names.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--enable-features=CDPScreenshotNewSurface",
    // The first three make traffic of their own. The rest start processes that no job uses, or
    // throw away the frame that the spare tab has ready.
    "--disable-features=MediaRouter,WebRtcHideLocalIpsWithMdns,HttpsUpgrades,\
     SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,\
     RenderDocument,ProactivelySwapBrowsingInstance,PaintHolding",
];

pub(crate) fn find(setting: Option<&Path>) -> Option<PathBuf> {
    match setting {
        Some(program) => which::which(program).ok(),
        None => PROGRAMS.split_whitespace().find_map(|name| which::which(name).ok()),
    }
}

/// Killed when dropped. If we are killed instead, it exits because its pipes close.
pub(crate) struct Chromium {
    pub session: Session,
    pub version: String,
    process: Process,
}

struct Process {
    child: Child,
    _profile: TempDir,
    /// The proxy for anything outside a tab: a port that is held, and never listened on.
    _dead_end: TcpSocket,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Process {
    fn kill(&self) {
        // The whole group, since the program may be a script that runs Chromium as its child.
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Chromium {
    pub async fn start(program: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            product: String,
        }

        let (process, session) = spawn(program)
            .map_err(|error| Error::ours(format!("cannot run {}: {error}", program.display())))?;
        let Version { product } = session.call("Browser.getVersion", json!({})).await?;
        let version = product.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Self { session, version, process })
    }

    /// Fails every job that it has, and the next one starts another.
    pub fn kill(&self) {
        self.process.kill();
        self.session.close();
    }

    /// Whether it still answers, whatever its pages are doing.
    pub async fn answers(&self) -> bool {
        let version = self.session.run("Browser.getVersion", json!({}));
        matches!(timeout(ANSWER_TIME, version).await, Ok(Ok(_)))
    }
}

fn spawn(program: &Path) -> io::Result<(Process, Session)> {
    let profile = TempDir::with_prefix("ironfang-browser-")?;
    let dead_end = TcpSocket::new_v4()?;
    dead_end.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let (commands, their_commands) = pipe::pipe()?;
    let (their_replies, replies) = pipe::pipe()?;

    let mut child = Command::new(program)
        .args(FLAGS)
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("--proxy-server={}", proxy::url(dead_end.local_addr()?)))
        .arg(format!("--proxy-bypass-list={}", proxy::NO_BYPASS))
        // Chromium's sandbox refuses to start as root.
        .args(geteuid().is_root().then_some("--no-sandbox"))
        .env_clear()
        .envs(ENVIRONMENT.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .process_group(0)
        .fd_mappings(vec![
            FdMapping { parent_fd: their_commands.into_blocking_fd()?, child_fd: 3 },
            FdMapping { parent_fd: their_replies.into_blocking_fd()?, child_fd: 4 },
        ])
        .map_err(io::Error::other)?
        .spawn()?;

    if let Some(stderr) = child.stderr.take() {
        tokio::spawn(async move {
            let mut lines = BufReader::new(stderr).split(b'\n');
            while let Ok(Some(line)) = lines.next_segment().await {
                match String::from_utf8_lossy(&line) {
                    line if line.contains(":FATAL:") => tracing::warn!(%line, "Chromium"),
                    line => tracing::debug!(%line, "Chromium"),
                }
            }
        });
    }
    let process = Process { child, _profile: profile, _dead_end: dead_end };
    Ok((process, Session::connect(commands, replies)))
}
