//! The `serve` command.

use std::{
    cell::RefCell,
    fs::File,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use clap::Args;
use toolcast_platform::{Reloader, ServeOptions};
use toolcast_runtime::{Catalog, Documents, Server};

use crate::{
    print::{self, counted},
    source::Source,
};

/// A change is read once it has lasted this long, so that a save is not caught half done.
const POLL: Duration = Duration::from_millis(30);

#[derive(Args)]
#[command(after_help = "Examples:
  toolcast serve --watch
  toolcast serve --no-auth --upstream-url http://127.0.0.1:3000
  toolcast serve --listen 0.0.0.0:8080 --public-url https://mcp.example.com")]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// Reload the catalog when it is saved, and keep the last good one on an error
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    server: ServeOptions,
}

pub async fn serve(Options { source, watch, server }: Options) -> Result<()> {
    let (files, catalog) = load(&source, watch);
    toolcast_platform::serve_with(Server::builder(catalog?), server, async move |setup| {
        if watch {
            setup.note("Watching", source.catalog.display().to_string());
            setup.background(follow(source, files, setup.reloader()));
        }
        Ok(())
    })
    .await
}

/// The catalog, and every file that was looked for on the way to it or to its error.
fn load(source: &Source, is_watched: bool) -> (Vec<Stamp>, Result<Catalog>) {
    let files = RefCell::new(Vec::new());
    let compiled = source.compile_to_serve(&|path| {
        // Taken first, so that a save during the compile is not missed.
        files.borrow_mut().push(Stamp::of(path));
        File::open(path)
    });
    let catalog = compiled.map(|compiled| {
        let (manifest, routes) = (compiled.manifest().clone(), compiled.routes());
        let mut catalog =
            Catalog::new(manifest, Documents::deferred(routes, move || compiled.documents()));
        // Clients would otherwise keep a list for minutes after it has changed.
        catalog.manifest.server.list_changes |= is_watched;
        catalog
    });
    (files.into_inner(), catalog)
}

async fn follow(source: Source, mut files: Vec<Stamp>, reloader: Reloader) {
    loop {
        change(&files).await;
        match reload(source.clone(), &mut files, &reloader).await {
            Ok(tools) => {
                let path = source.catalog.display();
                print::aside(format_args!("Reloaded {path}: {}", counted(tools, "tool")));
            }
            Err(error) => {
                print::aside(format_args!("error: {error:#}; still serving the last good catalog"));
            }
        }
    }
}

/// Waits until `files` have changed, and have then stayed the same for one poll.
async fn change(files: &[Stamp]) {
    let mut last = files.to_vec();
    loop {
        tokio::time::sleep(POLL).await;
        let now = Vec::from_iter(files.iter().map(|file| Stamp::of(&file.path)));
        if now == last && now != files {
            return;
        }
        last = now;
    }
}

async fn reload(source: Source, files: &mut Vec<Stamp>, reloader: &Reloader) -> Result<usize> {
    let catalog;
    (*files, catalog) = tokio::task::spawn_blocking(move || load(&source, true)).await?;
    let catalog = catalog?;
    let tools = catalog.manifest.tools.len();
    reloader.replace(catalog).await?;
    Ok(tools)
}

/// What tells one state of a file from the next. It is found by path, so a save by renaming counts.
#[derive(Clone, PartialEq)]
struct Stamp {
    path: PathBuf,
    /// Its length, and when it was modified and created, if it exists.
    state: Option<(u64, Option<SystemTime>, Option<SystemTime>)>,
}

impl Stamp {
    fn of(path: &Path) -> Self {
        let state =
            path.metadata().ok().map(|it| (it.len(), it.modified().ok(), it.created().ok()));
        Self { path: path.into(), state }
    }
}
