//! Which releases of the rule files are indexed: the facts that the files themselves do not state.

use std::{fmt, fs, io::ErrorKind, path::Path};

use anyhow::{Context, ensure};
use ironfang_generated::types::{
    DocumentType, FinanceRule, RuleLayer, Ruleset, RulesetArtifact, RulesetList,
};
use jiff::tz::TimeZone;
use serde::Deserialize;
use toolcast_runtime::{Date, Result, Url};

const EMBEDDED: &str = include_str!("../../data/finance/releases.yaml");
const FILE_NAME: &str = "releases.yaml";

const NOTE: &str = "These are the releases indexed on this server, and newer ones may exist. They \
    are not an official pair: Peppol bundles an EN 16931 release of its own choice. The dates are \
    those of the Peppol release.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Releases {
    published_on: Date,
    valid_from: Date,
    en16931: Artifact,
    peppol: Artifact,
}

/// One layer's Schematron file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    release: String,
    pub file: String,
    sha256: String,
    licence: String,
    source_url: Url,
}

impl Releases {
    pub fn embedded() -> Self {
        serde_saphyr::from_str(EMBEDDED).expect("the embedded releases are valid")
    }

    /// What the folder says that it holds. One that says nothing must hold the embedded releases.
    pub fn of_folder(folder: &Path) -> anyhow::Result<Self> {
        ensure!(folder.is_dir(), "cannot read rule files from {}: not a folder", folder.display());
        let path = folder.join(FILE_NAME);
        let context = || format!("cannot read {}", path.display());
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::embedded()),
            text => serde_saphyr::from_str(&text.with_context(context)?).with_context(context),
        }
    }

    pub fn artifacts(&self) -> [(RuleLayer, &Artifact); 2] {
        [(RuleLayer::En16931, &self.en16931), (RuleLayer::Peppol, &self.peppol)]
    }

    /// The layers for which both name the very same file.
    pub fn layers_shared_with(&self, other: &Self) -> Vec<RuleLayer> {
        let pairs = self.artifacts().into_iter().zip(other.artifacts());
        pairs
            .filter(|((_, ours), (_, theirs))| ours.has_digest(&theirs.sha256))
            .map(|((layer, _), _)| layer)
            .collect()
    }

    /// One ruleset for each type of document. The same two files apply to both.
    pub fn rulesets(&self, rules: &[FinanceRule]) -> Result<RulesetList> {
        let artifacts = self.artifacts().map(|(layer, artifact)| RulesetArtifact {
            layer,
            release: artifact.release.clone(),
            rules: rules.iter().filter(|rule| rule.layer == layer).count() as u64,
            sha256: artifact.sha256.to_ascii_lowercase(),
            licence: artifact.licence.clone(),
            source_url: artifact.source_url.clone(),
        });
        let valid_from = self.valid_from.to_zoned_datetime(TimeZone::UTC)?.timestamp();
        let versions = format!("{}_en16931_{}", self.peppol.release, self.en16931.release)
            .to_ascii_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let ruleset = |document_type, name| Ruleset {
            schema: "financewolf/einvoice/ruleset/v1".into(),
            id: format!("fwrs_bis3_billing_{name}_{versions}"),
            latest: true,
            profile_family: "peppol-bis-billing-3".into(),
            document_type,
            syntax: "UBL 2.1".into(),
            en16931_release: self.en16931.release.clone(),
            bis_release: self.peppol.release.clone(),
            valid_from,
            published_on: self.published_on,
            sources: artifacts.iter().map(|artifact| artifact.source_url.clone()).collect(),
            artifacts: artifacts.to_vec(),
        };
        Ok(RulesetList {
            schema: "financewolf/einvoice/ruleset-list/v1".into(),
            note: NOTE.into(),
            rulesets: vec![
                ruleset(DocumentType::Invoice, "invoice"),
                ruleset(DocumentType::CreditNote, "credit_note"),
            ],
        })
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EN 16931 {} or Peppol BIS Billing {}", self.en16931.release, self.peppol.release)
    }
}

impl Artifact {
    /// The text at `path`, provided that it is this release.
    pub fn read(&self, path: &Path) -> anyhow::Result<String> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let found = crate::hex::sha256(&text);
        ensure!(
            self.has_digest(&found),
            "{} is not release {}: its SHA-256 is {found}, not {}\n\
             Take an unchanged copy from {}, or describe your release in a {FILE_NAME} beside it.",
            path.display(),
            self.release,
            self.sha256,
            self.source_url,
        );
        Ok(text)
    }

    fn has_digest(&self, sha256: &str) -> bool {
        self.sha256.eq_ignore_ascii_case(sha256)
    }
}
