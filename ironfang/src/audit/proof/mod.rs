//! An audit's evidence: what is in it, and how it is checked. `docs/evidence.md` has the format.

mod download;
mod merkle;
mod seal;
mod storage;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolcast_runtime::{Timestamp, Url, Uuid};

pub use download::{describe, router};
pub use seal::seal;
pub use storage::{RETENTION_DAYS, Stored, keep_artefacts};

use super::rules::RuleResult;
use crate::evidence::{Bundle, FileEntry, canonical};
use merkle::{Step, Tree};

/// Audit's members of the manifest.
#[derive(Serialize, Deserialize)]
struct Details {
    audit_id: Uuid,
    site_url: Url,
    root_hash: String,
    pages: Vec<ProvenPage>,
}

#[derive(Serialize, Deserialize)]
struct ProvenPage {
    url: Url,
    /// The path of its [`Observation`].
    observation: String,
    page_hash: String,
    merkle_proof: Vec<Step>,
}

/// One captured page, which is one leaf of the tree.
#[derive(Serialize, Deserialize)]
struct Observation {
    id: Uuid,
    audit_id: Uuid,
    url: Url,
    captured_at: Timestamp,
    response: Value,
    artefacts: Vec<FileEntry>,
    rule_results: Vec<RuleResult>,
}

/// Audit's part of `ironfang verify`: every page leads to the root.
pub fn check(bundle: &Bundle) -> Result<String> {
    let Details { audit_id, site_url, root_hash, pages } = bundle.details()?;
    let mut leaves = Vec::new();
    for page in &pages {
        let document: Value = bundle.json(&page.observation)?;
        leaves.push(merkle::leaf(&canonical(&document)?));
        let Observation { url, artefacts, .. } = serde_json::from_value(document)?;
        ensure!(url == page.url, "{} is of another page", page.observation);
        for artefact in artefacts {
            ensure!(
                *bundle.entry(&artefact.path)? == artefact,
                "{} is not what was captured",
                artefact.path
            );
        }
    }
    let (tree, count) = (Tree::new(leaves), pages.len());
    ensure!(tree.root() == root_hash, "the pages do not give the Merkle root");
    for (index, ProvenPage { url, page_hash, merkle_proof, .. }) in pages.into_iter().enumerate() {
        ensure!(
            tree.prove(index) == (page_hash, merkle_proof),
            "the inclusion proof of {url} is wrong"
        );
    }
    let pages = if count == 1 { "page" } else { "pages" };
    Ok(format!("audit {audit_id} of {site_url}, {count} {pages} under root {root_hash}"))
}
