//! Ironfang Render.
//!
//! A tool turns its input into [`work`], which [`admission`] stores as a job with its reservation.
//! The [`worker`] has the [`engines`] do it, keeps the [`output`], and queues each [`delivery`].

mod admission;
mod batch;
mod bundle;
mod cache;
mod clip;
mod command;
mod delivery;
mod engines;
mod hosts;
mod jobs;
mod output;
mod qr;
mod routes;
mod signed_url;
mod templates;
mod tools;
mod work;
mod worker;

use std::{num::NonZeroU32, path::PathBuf, sync::Arc};

use ironfang_browser::Browser;
use ironfang_media::Ffmpeg;
use toolcast_platform::{
    Platform, Setup,
    cli::Usage,
    jobs::{Concurrency, Queue},
};
use toolcast_runtime::Duration;

pub use command::Command;
use delivery::Deliveries;
use engines::Engines;
use hosts::HostLimit;
pub use hosts::check_resolved;
use worker::Renderer;

/// Render's part of the server's settings.
#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// ffmpeg's path or name [default: ffmpeg, on PATH]
    #[arg(long, value_name = "PROGRAM")]
    ffmpeg: Option<PathBuf>,
    /// How long a page may take to load and be captured
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = timeout)]
    render_timeout: Duration,
    /// Renders under way for each organisation; the server runs twice as many in all
    #[arg(long, value_name = "N", default_value = "2")]
    render_concurrency: NonZeroU32,
    /// Renders a minute of any one host, by all organisations together; 0 for no limit
    #[arg(long, value_name = "PER_MINUTE", default_value = "60")]
    host_rate_limit: usize,
}

fn timeout(text: &str) -> Result<Duration, String> {
    let timeout: Duration = text.parse()?;
    if timeout.as_millis() > 0 { Ok(timeout) } else { Err("no page loads in no time".into()) }
}

#[derive(Clone)]
struct Render {
    platform: Platform,
    queue: Queue<Renderer>,
    host_limit: Arc<HostLimit>,
}

/// Adds Render's tools, its routes and its workers to a server that is starting.
pub async fn install(
    setup: &mut Setup,
    browser: Arc<Browser>,
    settings: &Settings,
) -> anyhow::Result<()> {
    let platform = setup.platform().await?;
    let ffmpeg = Ffmpeg::new(settings.ffmpeg.as_deref());
    if ffmpeg.program().is_none() {
        anyhow::ensure!(settings.ffmpeg.is_none(), Usage("--ffmpeg names no program".into()));
        setup.note("Missing", "ffmpeg, so no clip can be made; install it, or give --ffmpeg");
    }
    let engines = Engines {
        browser,
        ffmpeg,
        egress: platform.egress.clone(),
        page_timeout: settings.render_timeout.into(),
    };
    let deliveries = Deliveries::start(setup, &platform);
    let queue =
        Queue::new(&platform.store, Renderer { platform: platform.clone(), engines, deliveries });
    let per_organisation = settings.render_concurrency.get();
    let total = 2 * per_organisation as usize;
    setup.background(queue.clone().run(Concurrency { total, per_organisation }));

    let host_limit = Arc::new(HostLimit::new(settings.host_rate_limit));
    let render = Render { platform, queue, host_limit };
    setup.routes(routes::router(render.clone()));
    setup.product(ironfang_generated::render::product(render));
    Ok(())
}
