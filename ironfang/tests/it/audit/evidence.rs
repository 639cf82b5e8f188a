//! Downloading and verifying bundles.

// To repack a bundle with good checksums, as a forger would.
#[path = "../../../src/evidence/zip.rs"]
mod zip;

use std::{fs, path::PathBuf, process::Command};

use aws_lc_rs::digest::{SHA256, digest};

use super::*;
use crate::{
    harness::{http, ironfang, stdout},
    render::hex,
};

type Files = Vec<(String, Vec<u8>)>;

/// A downloaded bundle, and the key that was fetched apart from it.
pub struct Saved {
    resource: Value,
    api_key: String,
    bundle: PathBuf,
    key: String,
}

async fn download(resource: &Value, bearer: &str) -> reqwest::Response {
    http().get(text(&resource["download_url"])).bearer_auth(bearer).send().await.unwrap()
}

impl Saved {
    pub async fn of(server: &Server, client: &Client, audit: &Value) -> Self {
        let uri = format!("ironfang://audit/audits/{}/evidence", text(&audit["id"]));
        let (resource, api_key) =
            (client.read(&uri).await.unwrap(), server.admin("api-keys add archive"));
        let bytes = download(&resource, &api_key).await.bytes().await.unwrap();
        has(&resource, json!({ "bytes": bytes.len(), "sha256": hex(digest(&SHA256, &bytes)) }));
        let keys = http().get(text(&resource["keys_url"])).send().await.unwrap();
        let (bundle, key) = (server.path("evidence.zip"), server.path("keys.json"));
        fs::write(&bundle, bytes).unwrap();
        fs::write(&key, keys.bytes().await.unwrap()).unwrap();
        Self { resource, api_key, bundle, key: key.display().to_string() }
    }

    pub fn verify(&self) -> Result<String, String> {
        let output =
            ironfang().arg("verify").arg(&self.bundle).args(["--key", &self.key]).output().unwrap();
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    fn refuses(&self, bytes: &[u8], words: &str) {
        fs::write(&self.bundle, bytes).unwrap();
        let message = self.verify().unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

async fn audited(server: &Server, home: Reply) -> (Saved, Value) {
    let website = Website::start([("/", home), ("/a", page("A")), ("/b", page("B"))]).await;
    let client = server.client().await;
    let audit = client.audit(&add_site(server, &website.url, "")).await;
    (Saved::of(server, &client, &audit).await, audit)
}

fn unpack(bytes: &[u8]) -> anyhow::Result<Files> {
    let mut files = Files::new();
    zip::read(bytes, |name, _, bytes| {
        files.push((name, bytes.into()));
        Ok(())
    })?;
    Ok(files)
}

fn pack(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let (mut directory, mut bytes) = (zip::Directory::default(), Vec::new());
    files.iter().for_each(|(name, file)| directory.write_file(&mut bytes, name, file).unwrap());
    [bytes, directory.finish()].concat()
}

fn flipped(bytes: &[u8], at: usize) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    changed[at] ^= 1;
    changed
}

#[tokio::test]
#[ignore = "needs Chromium, Python and OpenSSL"]
async fn a_bundle_passes_both_verifiers_and_only_an_api_key_downloads_it() {
    let server = server(&[]);
    let (mut saved, audit) = audited(&server, linking("/a /b")).await;
    let root = text(&audit["root_hash"]);
    assert!(saved.verify().unwrap().contains(&format!("3 pages under root {root}")));

    let keys: Value = serde_json::from_slice(&fs::read(&saved.key).unwrap()).unwrap();
    assert_eq!(keys["keys"][0]["key_id"], audit["signing_key_id"]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verify_evidence.py");
    let python = |key: &str| {
        let mut command = Command::new("python3");
        command.arg(script).arg(&saved.bundle).arg(key);
        command
    };
    assert_eq!(
        stdout(&mut python(text(&keys["keys"][0]["public_key"]))),
        format!("valid: root {root}\n")
    );
    let other_key = format!("{}=", "A".repeat(43));
    assert_eq!(python(&other_key).output().unwrap().stderr, b"not valid: the signature\n");
    saved.key = other_key;
    assert!(saved.verify().unwrap_err().contains("not one that you gave"));

    let token = stdout(ironfang().args(["token", "--data-dir"]).arg(server.path("")));
    server.stranger().await;
    let strangers = server.admin("api-keys add archive --org strangers");
    for (bearer, status) in [(token.trim(), 401), ("", 401), (&strangers, 404)] {
        assert_eq!(download(&saved.resource, bearer).await.status(), status);
    }
    let year = &text(&saved.resource["expires_at"])[..4];
    let expire =
        format!("UPDATE audit_audits SET bundle = REPLACE(bundle, '\"{year}-', '\"2000-')");
    tamper(&server, &[], &expire).await;
    assert_eq!(download(&saved.resource, &saved.api_key).await.status(), 410);
    server.admin("api-keys remove archive");
    assert_eq!(download(&saved.resource, &saved.api_key).await.status(), 401);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn any_change_to_a_bundle_fails_verification() {
    let server = server(&[]);
    let (saved, _) = audited(&server, page("Hello")).await;
    let good = fs::read(&saved.bundle).unwrap();
    let files = unpack(&good).unwrap();
    assert_eq!(pack(&files), good);

    // The command is too slow to run for every byte, so its reader takes them all.
    for at in 0..good.len() {
        assert!(unpack(&flipped(&good, at)).is_err(), "byte {at}");
    }
    for at in (0..good.len()).step_by(good.len() / 20) {
        saved.refuses(&flipped(&good, at), "is not valid");
    }
    for bytes in [&[][..], &good[..good.len() - 1], &[&good[..], b"x"].concat()] {
        saved.refuses(bytes, "damaged");
    }

    for (index, (name, bytes)) in files.iter().enumerate() {
        let (before, after) = (&files[..index], &files[index + 1..]);
        let altered = [(name.clone(), flipped(bytes, bytes.len() / 2))];
        saved.refuses(&pack(&[before, &altered, after].concat()), "is not valid");
        saved.refuses(&pack(&[before, after].concat()), &format!("{name} is missing"));
    }
    saved.refuses(&pack(&[&files[..], &files[..1]].concat()), "is there twice");
    saved.refuses(&pack(&[files, vec![("extra".into(), vec![])]].concat()), "not in the manifest");
}
