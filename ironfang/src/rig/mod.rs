//! Ironfang Rig.
//!
//! A run of one of the [`suites`] is given [`resources`]. What reaches them through [`ingress`] is
//! put on the run's [`timeline`], disturbed by [`faults`], and answered by a [`mock`] or passed to
//! a [`connector`]. Every change to a run is one transaction, made through a [`timeline::Open`].

mod chain;
mod connector;
mod events;
mod evidence;
mod faults;
mod ingress;
mod listeners;
mod mock;
mod payload;
mod resources;
mod runs;
mod signals;
mod sql;
mod suites;
mod sweep;
mod timeline;
mod tools;
mod verdicts;

use std::sync::Arc;

use ironfang_generated::errors::ErrorCode;
use sqlx::{Any, pool::PoolConnection};
use toolcast_platform::{Platform, Setup};
use toolcast_runtime::{Error, Result, Timestamp};

pub use connector::Command;
pub use evidence::{check_bundle, check_receipt};
pub use listeners::Settings;
use listeners::{Addresses, Listeners};
use signals::Signals;

use crate::evidence::Signer;

#[derive(Clone)]
struct Rig {
    platform: Platform,
    signer: Signer,
    addresses: Arc<Addresses>,
    signals: Arc<Signals>,
    lines: Arc<ingress::Lines>,
}

/// Adds Rig's tools, its routes and its two listeners to a server that is starting.
pub async fn install(setup: &mut Setup, signer: Signer, settings: &Settings) -> anyhow::Result<()> {
    let platform = setup.platform().await?;
    let Listeners { http, smtp, addresses } = Listeners::bind(&platform, settings).await?;
    setup.note("Rig HTTP", &addresses.http);
    setup.note("Rig SMTP", &addresses.smtp);

    let rig = Rig {
        signals: Arc::new(Signals::new(platform.store.clone())),
        platform,
        signer,
        addresses: Arc::new(addresses),
        lines: Arc::default(),
    };
    setup.background(listeners::serve(
        http,
        rig.clone(),
        ingress::http::converse,
        ingress::http::BUSY,
    ));
    setup.background(listeners::serve(
        smtp,
        rig.clone(),
        ingress::smtp::converse,
        ingress::smtp::BUSY,
    ));
    setup.background(sweep::run(rig.clone()));
    setup.routes(evidence::router(rig.clone()));
    setup.product(ironfang_generated::rig::product(rig));
    Ok(())
}

impl Rig {
    /// A connection to read with. Drop it before beginning a transaction, or the pool may run dry.
    async fn reader(&self) -> Result<PoolConnection<Any>> {
        Ok(self.platform.store.pool().acquire().await?)
    }

    fn now(&self) -> Timestamp {
        let now = self.platform.store.time();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }
}

fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::InvalidArguments.error(message)
}

fn not_found(what: &str) -> Error {
    ErrorCode::NotFound.error(format!("There is no such {what}."))
}

/// Fails unless a run that has `count` of `things` may have another.
fn within_limit(count: u64, most: u64, things: &str) -> Result<()> {
    if count < most {
        return Ok(());
    }
    Err(ErrorCode::RunLimitReached.error(format!("A run may have {most} {things}.")))
}

/// An enum's name on the wire.
fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

/// 160 random bits, in lower case because mail systems may fold it.
fn secret() -> Result<String> {
    let mut bytes = [0; 20];
    aws_lc_rs::rand::fill(&mut bytes).map_err(Error::internal)?;
    Ok(crate::hex::encode(bytes))
}

/// The first `most` characters of a stranger's text.
fn clipped(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}

/// Logs the cause of a failure that no tool call will report.
fn log(error: &Error) {
    if let Some(cause) = error.cause() {
        tracing::error!(cause, "Rig cannot use the store");
    }
}
