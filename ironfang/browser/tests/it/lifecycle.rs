use std::{env, fs, os::unix::fs::PermissionsExt, path::Path, process::Stdio, time::Duration};

use axum::{Router, routing::get};
use ironfang_browser::{Browser, Error, Request, Settings};
use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};
use tokio::{
    io::AsyncReadExt,
    net::{TcpListener, TcpStream, unix::pipe},
    process::Command,
    time::timeout,
};
use url::Url;

use crate::site::{browser, document, page, serve, settings, text, visit};

/// Only a test that has failed waits this long.
const NEVER: Duration = Duration::from_secs(60);

/// A Chromium that writes its process id to `folder/pid`, and holds `folder/alive` open as it runs.
fn traced_browser(folder: &Path) -> Browser {
    let (program, real) = (folder.join("chromium"), browser());
    let (folder, real) = (folder.display(), real.program().expect("Chromium").display());
    let script = format!("#!/bin/sh\necho $$ >{folder}/pid\nexec {real} \"$@\" 9>{folder}/alive\n");
    fs::write(&program, script).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    Browser::new(Settings { program: Some(program), ..settings() })
}

/// Starts loading a page that never answers, and gives its connection once it has arrived.
async fn stalled(browser: &Browser) -> (impl Future<Output = Option<Error>>, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let site: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let mut job = Box::pin(async move { browser.capture(&visit(&site, "/")).await.err() });
    let connection = tokio::select! {
        error = &mut job => panic!("{error:?}"),
        accepted = listener.accept() => accepted.unwrap().0,
    };
    (job, connection)
}

#[tokio::test]
async fn what_cannot_work_is_refused_before_anything_starts() {
    let browser = Browser::new(Settings { program: Some("/no/such/program".into()), ..settings() });
    assert_eq!(browser.program(), None);
    assert_eq!(browser.capture(&document("")).await.unwrap_err(), Error::NotInstalled);
    let vast = Request { width: Some(4097), ..document("") };
    assert_eq!(browser.capture(&vast).await.unwrap_err(), Error::BadViewport { max: 4096 });

    let broken = Browser::new(Settings { program: Some("false".into()), ..settings() });
    assert!(broken.capture(&document("")).await.unwrap_err().is_transient());
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn jobs_share_no_state() {
    let html = "<body><script>document.write([document.cookie, localStorage.length]);
        document.cookie = 'seen=1'; localStorage.seen = 1</script>";
    let site = serve(Router::new().route("/", page(html))).await;
    let browser = browser();
    for _ in 0..2 {
        assert_eq!(text(&browser, visit(&site, "/")).await, ",0");
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn dialogs_popups_and_downloads_hold_nothing_up() {
    let file = get(([("content-disposition", "attachment")], "file"));
    let site = serve(Router::new().route("/", file)).await;
    let browser = browser();
    for (script, seen) in [
        ("alert(1); document.write([confirm(2), prompt(3)]); print()".to_owned(), "false,"),
        (format!("document.write(open('{site}'))"), "null"),
        (format!("document.write('stayed'); onload = () => location = '{site}'"), "stayed"),
    ] {
        let request = document(&format!("<body><script>{script}</script>"));
        assert_eq!(text(&browser, request).await, seen);
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_page_that_hangs_or_crashes_fails_only_its_own_job() {
    let browser = browser();
    let hang =
        Request { timeout: Duration::from_secs(1), ..document("<script>for (;;);</script>") };
    let crash =
        document("<script>for (const all = []; ; ) all.push(Array(4e6).fill(0.5))</script>");
    let (hung, crashed, fine) = tokio::join!(
        browser.capture(&hang),
        browser.capture(&crash),
        text(&browser, document("fine"))
    );
    assert_eq!(hung.unwrap_err(), Error::Timeout);
    assert_eq!(crashed.unwrap_err(), Error::PageCrashed);
    assert_eq!([fine, text(&browser, document("fine")).await], ["fine"; 2]);
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn dropping_a_job_ends_its_traffic() {
    let browser = browser();
    let (job, mut connection) = stalled(&browser).await;
    drop(job);
    timeout(NEVER, connection.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
    assert_eq!(text(&browser, document("fine")).await, "fine");
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_crash_of_chromium_is_transient() {
    let folder = tempfile::tempdir().unwrap();
    let browser = traced_browser(folder.path());
    let (job, _connection) = stalled(&browser).await;
    let pid = fs::read_to_string(folder.path().join("pid")).unwrap().trim().parse().unwrap();
    kill_process_group(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
    assert_eq!(job.await, Some(Error::Unavailable));
    assert_eq!(text(&browser, document("back")).await, "back");
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_chromium_that_hangs_is_not_blamed_on_the_page_and_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let browser = traced_browser(folder.path());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let site: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let request = visit(&site, "/");
    let hang = async {
        let _connection = listener.accept().await.unwrap();
        let pid = fs::read_to_string(folder.path().join("pid")).unwrap().trim().parse().unwrap();
        kill_process_group(Pid::from_raw(pid).unwrap(), Signal::STOP).unwrap();
        tokio::time::pause();
    };
    let (outcome, ()) = tokio::join!(browser.capture(&request), hang);
    tokio::time::resume();
    assert_eq!(outcome.err(), Some(Error::Unavailable));
    assert_eq!(text(&browser, document("back")).await, "back");
}

/// Runs itself again as the process that is killed.
#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn chromium_does_not_outlive_a_killed_server() {
    const FOLDER: &str = "IRONFANG_TEST_FOLDER";
    if let Some(folder) = env::var_os(FOLDER) {
        let browser = traced_browser(folder.as_ref());
        text(&browser, document("running")).await;
        kill_process(getpid(), Signal::KILL).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let alive = folder.path().join("alive");
    assert!(Command::new("mkfifo").arg(&alive).status().await.unwrap().success());
    let mut alive = pipe::OpenOptions::new().open_receiver(alive).unwrap();
    let server = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "chromium_does_not_outlive_a_killed_server"])
        .envs([(FOLDER, folder.path()), ("TMPDIR", folder.path())])
        .stdout(Stdio::null())
        .status();
    assert_eq!(server.await.unwrap().code(), None);
    timeout(NEVER, alive.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
}
