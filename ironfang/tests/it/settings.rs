//! Ironfang's own settings. Those that every server has are tested with `toolcast serve`.

use std::net::TcpListener;

use tempfile::TempDir;

use crate::harness::ironfang;

#[test]
fn a_bad_or_empty_variable_stops_the_start_and_is_named() {
    let (folder, listener) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let taken = &*listener.local_addr().unwrap().to_string();
    for (name, values) in [
        ("BLOB_URL", &["s3://key:hunter2@files", "file:///dev/null/files"][..]),
        ("BLOB_MACHINE_ROLE", &["perhaps"]),
        ("FINANCE_RULES", &["missing"]),
        ("CHROMIUM", &["missing"]),
        ("FFMPEG", &["missing"]),
        ("RENDER_TIMEOUT", &["30", "0s"]),
        ("RENDER_CONCURRENCY", &["0"]),
        ("HOST_RATE_LIMIT", &["-1"]),
        ("RIG_HTTP_LISTEN", &["8081", taken]),
        ("RIG_HTTP_URL", &["https://key:hunter2@rig.test", "http://127.0.0.1:8081"]),
        ("RIG_SMTP_LISTEN", &[taken]),
        ("RIG_SMTP_SERVER", &["mail.test", "mail test:25"]),
        ("RIG_MAIL_DOMAIN", &["a/b"]),
    ] {
        for value in values.iter().chain(&[""]) {
            let (mut command, variable) = (ironfang(), format!("IRONFANG_{name}"));
            command.args(["serve", "--stdio"]).current_dir(&folder).env_clear();
            let output = command.env(&variable, value).output().unwrap();
            let message = String::from_utf8(output.stderr).unwrap();
            assert!(!output.status.success(), "{variable}={value} was accepted");
            assert!(message.contains(&variable) && !message.contains("hunter2"), "{message}");
        }
    }
}
