//! Ironfang Audit.
//!
//! [`admission`] stores an audit of one of the [`sites`] as a job. The [`worker`] has the [`crawl`]
//! record its [`visits`], judges them by the [`rules`], seals the [`proof`] and updates the [`findings`].

mod admission;
mod audits;
mod command;
mod crawl;
mod documents;
mod findings;
mod proof;
mod rules;
mod sites;
mod tools;
mod visits;
mod worker;

use std::sync::Arc;

use ironfang_browser::Browser;
use toolcast_platform::{
    Platform, Setup,
    jobs::{Concurrency, Queue},
};

pub use command::Command;
pub use proof::check;
use worker::Auditor;

use crate::evidence::Signer;

const METER: &str = "audit.capture";
const CONCURRENCY: Concurrency = Concurrency { total: 4, per_organisation: 2 };

struct Audit {
    platform: Platform,
    queue: Queue<Auditor>,
}

/// Adds Audit's tools, its route and its worker to a server that is starting.
pub async fn install(
    setup: &mut Setup,
    browser: Arc<Browser>,
    signer: Signer,
) -> anyhow::Result<()> {
    let platform = setup.platform().await?;
    let queue =
        Queue::new(&platform.store, Auditor { platform: platform.clone(), browser, signer });
    setup.background(queue.clone().run(CONCURRENCY));
    setup.routes(proof::router(platform.clone()));
    setup.product(ironfang_generated::audit::product(Audit { platform, queue }));
    Ok(())
}
