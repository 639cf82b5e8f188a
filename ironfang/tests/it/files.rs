//! Where stored files are kept. Buckets are tested on SeaweedFS, in interop/replicas.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::harness::{Server, ironfang};

/// What a server says as it refuses to start.
fn refusal(data: &Path, blob_url: &str) -> String {
    let mut command = ironfang();
    command.args(["serve", "--stdio", "--blob-url", blob_url, "--data-dir"]).arg(data);
    // Were a check to fail, nothing would be asked of an address beyond this machine.
    let nowhere =
        ["AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT"].map(|it| (it, "http://127.0.0.1:1"));
    let output = command.env_clear().envs(nowhere).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    message
}

#[test]
fn a_bad_place_or_a_missing_key_stops_the_start() {
    let data = TempDir::new().unwrap();
    for url in
        ["files", "https://files/a", "s3:///a", "s3://user1:hunter2@files", "s3://files:9000"]
    {
        assert!(refusal(data.path(), url).contains("expected s3://BUCKET/PREFIX"), "{url}");
    }
    assert!(refusal(data.path(), "s3://files/a").contains("needs AWS_ACCESS_KEY_ID"));
}

#[test]
fn files_move_to_another_folder_only_if_they_are_copied() {
    let (server, elsewhere) = (Server::start(), TempDir::new().unwrap());
    let url = format!("file://{}", elsewhere.path().display());
    let message = refusal(&server.path(""), &url);
    assert!(message.contains("files are not in file://"), "{message}");

    for file in fs::read_dir(server.path("blobs")).unwrap().map(Result::unwrap) {
        assert!(message.contains(file.file_name().to_str().unwrap()), "{message}");
        fs::copy(file.path(), elsewhere.path().join(file.file_name())).unwrap();
    }
    let mut command = ironfang();
    command.args(["serve", "--stdio", "--blob-url", &url, "--data-dir"]).arg(server.path(""));
    crate::harness::stdout(&mut command);

    // The old files are still in the data folder, and a backup must not pass them off as the store.
    let mut backup = ironfang();
    backup.args(["admin", "backup"]).arg(elsewhere.path().join("backup"));
    let said = crate::harness::stdout(backup.arg("--data-dir").arg(server.path("")));
    assert!(said.contains("--blob-url"), "{said}");
}
