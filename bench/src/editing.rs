//! How soon an edit of a catalog is built, and how soon it is served.

use std::{
    fs,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::{process::Command, time::timeout};

use crate::{
    case::{Case, Revision},
    client::{self, PATIENCE},
    process::{self, ANY_PORT, Process},
    table::median,
};

const RUNS: usize = 9;
const POLL: Duration = Duration::from_millis(2);

/// Times `cargo gen`, and the program `toolcast`, on the workspace's `catalog`.
pub async fn report(toolcast: &Path, catalog: &Path) -> Result<String> {
    let root = catalog.parent().context("the catalog is in no folder")?;
    let direct = millis(process::command(toolcast, None).arg("build").current_dir(root)).await?;
    let through_cargo = millis(Command::new("cargo").arg("gen").current_dir(root)).await?;
    let cargo_alone =
        millis(Command::new("cargo").args(["gen", "--help"]).current_dir(root)).await?;
    Ok(format!(
        "`toolcast build` takes {direct:.0} ms. `cargo gen` takes {through_cargo:.0} ms, and \
         {cargo_alone:.0} ms when it only prints its help. A save under `serve --watch` is live in {:.0} ms. \
         Medians of {RUNS}.",
        save_to_live(toolcast, catalog).await?,
    ))
}

/// The median time of `command`, after one run that may have to compile it.
async fn millis(command: &mut Command) -> Result<f64> {
    let mut runs = Vec::new();
    for _ in 0..=RUNS {
        let started = Instant::now();
        let status = command.stdout(Stdio::null()).status().await?;
        ensure!(status.success(), "{command:?} ended with {status}");
        runs.push(started.elapsed());
    }
    Ok(median_millis(&runs[1..]))
}

/// The median time from saving a new description to the first tools/list that holds it.
async fn save_to_live(toolcast: &Path, catalog: &Path) -> Result<f64> {
    let (folder, source) = (TempDir::new()?, fs::read_to_string(catalog)?);
    let copy = folder.path().join("catalog.yaml");
    fs::write(&copy, &source)?;
    let mut serve = process::command(toolcast, None);
    serve.arg("serve").arg(&copy).args(["--watch", "--no-auth", "--listen", ANY_PORT]);
    let server = Process::start(serve.stderr(Stdio::null())).await?;
    let request = Case::List.request(Revision::Latest, server.address, None);
    let tools = client::tools(&client::ask(server.address, &request).await?)?;
    let description = tools[0]["description"].as_str().unwrap_or_default();
    let opening = &description[..description.floor_char_boundary(24)];

    let mut runs = Vec::new();
    for run in 0..RUNS {
        let edited = format!("Edit {run}. {opening}");
        let started = Instant::now();
        fs::write(&copy, source.replace(opening, &edited))?;
        let live = async {
            while !str::from_utf8(&client::ask(server.address, &request).await?)?.contains(&edited)
            {
                tokio::time::sleep(POLL).await;
            }
            anyhow::Ok(started.elapsed())
        };
        runs.push(timeout(PATIENCE, live).await.context("the edit was never served")??);
    }
    server.stop().await?;
    Ok(median_millis(&runs))
}

fn median_millis(runs: &[Duration]) -> f64 {
    median(runs, |run| run.as_secs_f64() * 1e3)
}
