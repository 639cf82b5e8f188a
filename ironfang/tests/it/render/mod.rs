//! Ironfang Render.

mod batches;
mod billing;
mod clips;
mod deliveries;
mod jobs;
mod pages;
mod qr;
mod templates;

use std::{io::Write, process::Command};

use aws_lc_rs::digest::{SHA256, digest};
use image::RgbImage;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::harness::{Client, Server, eventually, http, text};

const SCREENSHOT: &str = "render.screenshot.create";
const OLDER: &str = "2025-11-25";
const NEWER: &str = "2026-07-28";
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A server that may reach the tests' sites.
pub fn server(options: &[&str]) -> Server {
    Server::start_with(|command| command.args(["--allow-egress", "127.0.0.1/32"]).args(options))
}

/// The same, on which a page's job never gets anywhere, and which needs no Chromium.
pub fn stalled_server(options: &[&str]) -> Server {
    server(&[&["--chromium", STALLED], options].concat())
}

const STALLED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/render/stalled-chromium.sh");

fn id_of(job: &Value) -> Value {
    json!({ "job_id": job["job_id"] })
}

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().fold(String::new(), |all, byte| format!("{all}{byte:02x}"))
}

impl Client {
    async fn job_once(&self, job: &Value, is_ready: impl Fn(&Value) -> bool) -> Value {
        eventually(async || Some(self.ok("render.job.get", id_of(job)).await).filter(&is_ready))
            .await
    }

    async fn ended(&self, job: &Value) -> Value {
        self.job_once(job, |job| job.get("finished_at").is_some()).await
    }

    /// Starts a job, and waits for its end.
    async fn run(&self, tool: &str, arguments: Value) -> Value {
        self.ended(&self.ok(tool, arguments).await).await
    }

    async fn cancel(&self, job: &Value) -> Value {
        self.ended(&self.ok("render.job.cancel", id_of(job)).await).await
    }

    /// The organisation's units that are used, and that are reserved.
    async fn tally(&self, meter: &str) -> [u64; 2] {
        tally_in(&self.ok("render.usage.get", json!({})).await["meters"], "id", meter)
    }

    /// The same for this connection alone.
    pub async fn own_tally(&self, meter: &str) -> [u64; 2] {
        tally_in(&self.ok("ironfang.connection.get", json!({})).await["usage"], "meter", meter)
    }

    /// The reply to reading a job's result.
    async fn result(&self, job: &Value, query: &str) -> Value {
        let uri = format!("ironfang://render/jobs/{}/result{query}", text(&job["job_id"]));
        self.rpc(OLDER, "resources/read", json!({ "uri": uri })).await
    }
}

fn tally_in(rows: &Value, key: &str, meter: &str) -> [u64; 2] {
    let row = rows.as_array().unwrap().iter().find(|row| row[key] == meter).unwrap();
    ["used", "reserved"].map(|key| row[key].as_u64().unwrap())
}

async fn get(url: &str) -> reqwest::Response {
    http().get(url).send().await.unwrap()
}

/// A job's output, which must be what the job says it is.
async fn download(job: &Value) -> Vec<u8> {
    assert_eq!(job["status"], "succeeded", "{job}");
    let response = get(text(&job["result"]["url"])).await;
    assert_eq!(response.headers()["content-type"], text(&job["result"]["content_type"]));
    assert_eq!(response.headers()["x-content-type-options"], "nosniff");
    let bytes = response.bytes().await.unwrap().to_vec();
    assert_eq!(job["result"]["bytes"], bytes.len());
    assert_eq!(job["result"]["sha256"], hex(digest(&SHA256, &bytes)));
    bytes
}

fn picture(bytes: &[u8]) -> RgbImage {
    image::load_from_memory(bytes).unwrap().into_rgb8()
}

/// A picture's size, and the colour at its middle.
fn looks(bytes: &[u8]) -> (u32, u32, [u8; 3]) {
    let picture = picture(bytes);
    let (width, height) = picture.dimensions();
    (width, height, picture.get_pixel(width / 2, height / 2).0)
}

/// What a command line prints, with a file of `bytes` in place of the word `FILE`.
fn inspect(line: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let mut words = line.split(' ').map(|word| word.replace("FILE", file.path().to_str().unwrap()));
    let output = Command::new(words.next().unwrap()).args(words).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
