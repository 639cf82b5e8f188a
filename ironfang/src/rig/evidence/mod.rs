//! A run's receipt, and the manifest of its bundle.

mod download;
mod verify;

use ironfang_generated::{
    errors::ErrorCode,
    rig::{EvidenceExportOutput, EvidenceReceiptOutput},
    types::{
        EventChain, EvidenceCounts, EvidenceFile, Receipt, RunManifest, RunSummary,
        SuiteDefinition, VerdictState,
    },
};
use serde_json::json;
use toolcast_runtime::{Result, Uuid};

pub(super) use download::router;
pub use verify::{check_bundle, check_receipt};

use super::{
    Rig,
    chain::{self, Link},
    faults::Armed,
    resources::Resource,
    sql::sql,
    suites,
    timeline::State,
};
use crate::{evidence::canonical, hex};

const PRODUCT: &str = "rig";
const RECEIPT: &str = "receipt";
const EVENTS: &str = "events.json";
const MAX_EVENTS: usize = 10_000;
/// A little under what `ironfang verify` will read.
const MAX_EVENT_BYTES: usize = 60 << 20;
const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// A run, with its timeline hashed afresh.
struct Record {
    state: State,
    summary: RunSummary,
    definition: SuiteDefinition,
    links: Vec<Link>,
    chain: EventChain,
}

/// What a bundle holds.
struct Contents {
    manifest: RunManifest,
    documents: Vec<(&'static str, Vec<u8>)>,
    /// Each by its event's sequence.
    payloads: Vec<(u64, EvidenceFile)>,
}

impl Rig {
    pub(super) async fn receipt(
        &self,
        organisation: &str,
        id: Uuid,
    ) -> Result<EvidenceReceiptOutput> {
        let Record { state, summary, definition, chain, .. } =
            self.record(organisation, id).await?;
        if let Some(sequence) = chain.broken_at {
            return Err(
                ErrorCode::ChainBroken.error(format!("The chain breaks at event {sequence}."))
            );
        }
        let verdict = |id: String| {
            let verdict = match state.verdicts.iter().find(|verdict| verdict.id == id) {
                Some(verdict) if verdict.passed => VerdictState::Passed,
                Some(_) => VerdictState::Failed,
                None => VerdictState::Unjudged,
            };
            (id, verdict)
        };
        let receipt = Receipt {
            receipt_version: 1,
            generated_at: self.now(),
            run: summary,
            events: chain.events,
            chain_head: chain.head,
            verdicts: definition
                .expectations
                .map(|all| all.into_iter().map(|it| verdict(it.id)).collect()),
        };
        let signature = self.signer.sign(RECEIPT, &canonical(&receipt)?, receipt.generated_at);
        Ok(EvidenceReceiptOutput { receipt, signature: serde_json::from_value(json!(signature))? })
    }

    pub(super) async fn export(
        &self,
        organisation: &str,
        id: Uuid,
    ) -> Result<EvidenceExportOutput> {
        let manifest = self.contents(organisation, id).await?.manifest;
        let path = download::PATH.replace("{run}", &id.to_string());
        Ok(EvidenceExportOutput {
            manifest,
            download: format!("{}{path}", self.platform.url).parse()?,
        })
    }

    async fn record(&self, organisation: &str, id: Uuid) -> Result<Record> {
        const LINKS: &str =
            "SELECT record FROM rig_events WHERE run_id = $1 AND sequence <= $2 ORDER BY sequence";
        let state = self.state(organisation, id).await?;
        let (run, mut reader) = (&state.run, self.reader().await?);
        let links: Vec<Link> =
            sql(LINKS).text(id).number(state.last_sequence).all(&mut reader).await?;
        let mut chain = chain::check(&links)?;
        // A timeline that has lost its end is still a chain, but not this run's.
        if chain.valid && chain.head != state.chain_head {
            (chain.valid, chain.broken_at) =
                (false, Some(state.last_sequence.min(chain.events + 1)));
        }
        let version = suites::version(&mut reader, run.suite_version_id).await?;
        let summary = RunSummary {
            id,
            organisation_id: organisation.into(),
            project: suites::project(&mut reader, organisation, run.project_id).await?.slug,
            suite: suites::current(&mut reader, organisation, run.suite_id).await?.0.slug,
            suite_version: version.version,
            status: run.status,
            outcome: run.outcome,
            external_id: run.external_id.clone(),
            started_at: run.started_at,
            finished_at: run.finished_at,
        };
        Ok(Record { state, summary, definition: version.definition, links, chain })
    }

    async fn contents(&self, organisation: &str, id: Uuid) -> Result<Contents> {
        let Record { state, summary, definition, mut links, chain } =
            self.record(organisation, id).await?;
        links.truncate(within_caps(&links)?);
        let mut reader = self.reader().await?;
        let faults =
            Vec::from_iter(Armed::all(&mut reader, id).await?.into_iter().map(|it| it.fault));
        let resources = Resource::all(&mut reader, id).await?;
        let resources: Vec<_> =
            resources.iter().map(|it| self.describe(&state.run, it)).collect::<Result<_>>()?;
        let documents = vec![
            (EVENTS, canonical(&links)?),
            ("expectations.json", canonical(&state.verdicts)?),
            ("faults.json", canonical(&faults)?),
            ("resources.json", canonical(&resources)?),
            ("definition.json", canonical(&definition)?),
        ];
        let mut files = Vec::from_iter(documents.iter().map(|(path, bytes)| EvidenceFile {
            path: (*path).into(),
            bytes: bytes.len() as u64,
            sha256: hex::sha256(bytes),
        }));
        let payloads = Vec::from_iter(
            links.iter().filter_map(|it| Some((it.event.sequence, payload_file(it)?))),
        );
        files.extend(payloads.iter().map(|(_, file)| file.clone()));
        let manifest = RunManifest {
            manifest_version: 1,
            generated_at: self.now(),
            run: summary,
            counts: EvidenceCounts {
                events: links.len() as u64,
                resources: resources.len() as u64,
                faults: faults.len() as u64,
                expectations: definition.expectations.map_or(0, |all| all.len() as u64),
                payloads: payloads.len() as u64,
            },
            files,
            truncated: (links.len() as u64) < chain.events,
            chain,
            signing_key_id: Some(self.signer.public_key().id()),
        };
        Ok(Contents { manifest, documents, payloads })
    }
}

/// What an event says that its payload is.
fn payload_file(Link { event, .. }: &Link) -> Option<EvidenceFile> {
    Some(EvidenceFile {
        path: event.blob_ref.clone()?,
        bytes: event.data.get("body_bytes")?.as_u64()?,
        sha256: event.data.get("body_sha256")?.as_str()?.into(),
    })
}

/// How many events, from the first, a bundle has room for.
fn within_caps(links: &[Link]) -> Result<usize> {
    let (mut event_bytes, mut payload_bytes) = (0, 0);
    for (index, link) in links.iter().enumerate() {
        event_bytes += serde_json::to_vec(link)?.len();
        payload_bytes += payload_file(link).map_or(0, |file| file.bytes);
        if index == MAX_EVENTS || event_bytes > MAX_EVENT_BYTES || payload_bytes > MAX_PAYLOAD_BYTES
        {
            return Ok(index);
        }
    }
    Ok(links.len())
}
