//! `ironfang verify` on files that claim or hold too much, under a cap on memory and CPU time.

use std::{fs, path::Path, process::Command};

const CAPS: &str = "ulimit -t 30 && ulimit -d 400000";
/// The public key of the first test in RFC 8032.
const KEY: &str = "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=";

/// The exit status and the error.
fn verify(file: &Path, key: &str) -> (Option<i32>, String) {
    let script = format!("{CAPS} && exec \"$0\" verify \"$1\" --key \"$2\"");
    let mut shell = Command::new("sh");
    let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_ironfang")]).arg(file).arg(key);
    let output = output.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// The header and name of a file that says it has `size` bytes, and the checksum of none.
fn entry(name: &str, size: u32) -> Vec<u8> {
    let (size, length) = (size.to_le_bytes(), (name.len() as u16).to_le_bytes());
    let start = b"PK\x03\x04\x14\0\0\x08\0\0\0\0\x21\0\0\0\0\0";
    [&start[..], &size, &size, &length, &[0; 2], name.as_bytes()].concat()
}

#[test]
fn a_file_that_claims_or_holds_too_much_is_refused() {
    let many = (0..=u16::MAX).flat_map(|number| entry(&number.to_string(), 0)).collect();
    let receipt = format!("{{\"receipt\":[{}0]}}", "0,".repeat(16 << 20));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bundle");
    for (bytes, cause) in [
        (entry("huge", u32::MAX), "over 256 MiB"),
        (entry("absent", 256 << 20), "damaged"),
        (entry("../outside", 0), "damaged"),
        (many, "at most 65,535 files"),
        (receipt.into(), "not an evidence bundle"),
    ] {
        fs::write(&file, bytes).unwrap();
        let (status, error) = verify(&file, KEY);
        assert!(status == Some(1) && error.contains(cause), "{cause}: {status:?} {error}");
    }
    let (status, error) = verify(&file, "/dev/zero");
    assert!(status == Some(2) && error.contains("--key is neither"), "{status:?} {error}");
}
