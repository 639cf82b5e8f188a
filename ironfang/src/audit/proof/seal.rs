//! Writes an audit's bundle, one page at a time.

use std::fs::File;

use anyhow::Result;
use ironfang_generated::types::SiteAudit;
use serde_json::json;

use super::{
    Details, Observation, ProvenPage, Stored,
    merkle::{self, Tree},
    storage::{self, ARTEFACTS},
};
use crate::{
    audit::{
        visits::{self, Outcome},
        worker::{Auditor, Plan},
    },
    evidence::{BundleWriter, canonical},
};

pub async fn seal(auditor: &Auditor, audit: &SiteAudit, plan: &Plan) -> Result<Stored> {
    let Auditor { platform, signer, .. } = auditor;
    let mut writer = BundleWriter::<File>::new(tempfile::tempfile()?);
    let (mut pages, mut leaves, mut uncaptured) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0.. {
        let visit =
            visits::get(&mut *platform.store.pool().acquire().await?, audit.id, number).await?;
        let Some(visit) = visit else { break };
        match visit.outcome {
            Outcome::Captured(page) => {
                let (folder, mut artefacts) = (format!("pages/{:04}", pages.len() + 1), Vec::new());
                for name in ARTEFACTS {
                    let bytes = storage::artefact(platform, visit.id, name).await?;
                    artefacts.push(writer.add(&format!("{folder}/{name}"), &bytes)?);
                }
                let observation = canonical(&Observation {
                    id: visit.id,
                    audit_id: audit.id,
                    url: visit.url.clone(),
                    captured_at: visit.at,
                    response: page.facts,
                    artefacts,
                    rule_results: visit.results,
                })?;
                leaves.push(merkle::leaf(&observation));
                let entry = writer.add(&format!("{folder}/observation.json"), &observation)?;
                pages.push((visit.url, entry.path));
            }
            Outcome::Failed { reason, .. } => uncaptured.push(
                json!({ "id": visit.id, "url": visit.url, "reason": reason, "rule_results": visit.results }),
            ),
            Outcome::Redirected(_) | Outcome::Skipped(_) => {}
        }
    }
    let summary = json!({
        "id": audit.id,
        "reason": audit.reason,
        "started_at": audit.started_at,
        "page_bound": audit.page_bound,
        "compliance_state": audit.compliance_state,
        "site": plan.site,
        "rules": plan.rules,
        "uncaptured": uncaptured,
    });
    writer.add("audit.json", &canonical(&summary)?)?;

    let tree = Tree::new(leaves);
    let pages = pages.into_iter().enumerate().map(|(index, (url, observation))| {
        let (page_hash, merkle_proof) = tree.prove(index);
        ProvenPage { url, observation, page_hash, merkle_proof }
    });
    let details = Details {
        audit_id: audit.id,
        site_url: plan.site.primary_url.clone(),
        root_hash: tree.root(),
        pages: pages.collect(),
    };
    let sealed = writer.seal(signer, "audit", &details, platform.store.time())?;
    Stored::keep(platform, sealed, details.root_hash).await
}
