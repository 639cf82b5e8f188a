//! The model-written explanations.

use std::collections::HashMap;

use ironfang_generated::types::RuleExplanation;
use serde::Deserialize;

const FILES: [&str; 4] = [
    include_str!("../../data/finance/explanations/br.yaml"),
    include_str!("../../data/finance/explanations/br-co.yaml"),
    include_str!("../../data/finance/explanations/br-s.yaml"),
    include_str!("../../data/finance/explanations/peppol-en16931-r.yaml"),
];

const PROVENANCE: &str = "Model-written. The example was run against this rule's test, and is a \
    fragment, not a whole invoice. The official rule prevails.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    title: String,
    meaning: String,
    fix: String,
    example: String,
}

/// Every explanation, by its rule's id.
pub fn embedded() -> HashMap<String, RuleExplanation> {
    let entries = FILES.into_iter().flat_map(|file| {
        serde_saphyr::from_str::<HashMap<String, Entry>>(file)
            .expect("the embedded explanations are valid")
    });
    entries
        .map(|(id, Entry { title, meaning, fix, example })| {
            (id, RuleExplanation { title, meaning, fix, example, provenance: PROVENANCE.into() })
        })
        .collect()
}
