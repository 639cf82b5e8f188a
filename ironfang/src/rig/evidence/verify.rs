//! Rig's part of `ironfang verify`.

use anyhow::{Context, Result, ensure};
use ironfang_generated::types::{EventChain, Receipt, RunSummary};
use serde::Deserialize;
use serde_json::Value;

use super::{EVENTS, RECEIPT, payload_file};
use crate::{
    evidence::{Bundle, PublicKey, Signature, canonical},
    rig::{
        chain::{self, Link},
        word,
    },
};

#[derive(Deserialize)]
struct Details {
    run: RunSummary,
    chain: EventChain,
    truncated: bool,
}

/// Hashes the timeline afresh, and holds each payload to its event.
pub fn check_bundle(bundle: &Bundle) -> Result<String> {
    let Details { run, chain: stated, truncated } = bundle.details()?;
    let links: Vec<Link> = bundle.json(EVENTS)?;
    let found = chain::check(&links)?;
    let broken_at = found.broken_at.or(stated.broken_at);
    ensure!(broken_at.is_none(), "the chain breaks at event {}", broken_at.unwrap_or_default());
    ensure!(truncated || found == stated, "the events are not those of the manifest's chain");
    ensure!(links.iter().all(|link| link.event.run_id == run.id), "an event is of another run");
    for file in links.iter().filter_map(payload_file) {
        ensure!(
            bundle.entry(&file.path)?.sha256 == file.sha256,
            "{} is not what was received",
            file.path
        );
    }
    let part = if truncated {
        format!(", of which it holds the first {}", found.events)
    } else {
        String::new()
    };
    Ok(describe(&run, stated.events, stated.head) + &part)
}

/// Checks the whole answer of `rig.evidence.receipt`, and returns its signature with what it says.
pub fn check_receipt(answer: &Value, trusted: &[PublicKey]) -> Result<(String, Signature)> {
    let signature = Signature::deserialize(&answer["signature"]).context("it has no signature")?;
    signature.check(RECEIPT, &canonical(&answer[RECEIPT])?, trusted)?;
    let receipt = Receipt::deserialize(&answer[RECEIPT])?;
    ensure!(signature.signed_at == receipt.generated_at, "the signature's time has been altered");
    Ok((
        format!("the receipt of {}", describe(&receipt.run, receipt.events, receipt.chain_head)),
        signature,
    ))
}

fn describe(run: &RunSummary, events: u64, head: Option<String>) -> String {
    let outcome = run.outcome.map(|it| format!(", outcome {}", word(it))).unwrap_or_default();
    let (RunSummary { id, project, suite, .. }, status) = (run, word(run.status));
    let head = head.unwrap_or_default();
    format!(
        "Rig run {id} of {project}/{suite} ({status}{outcome}), with {events} events ending in {head}"
    )
}
