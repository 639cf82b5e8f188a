//! The model-written explanations.

use std::{collections::HashSet, fs, path::Path};

use serde_json::{Map, Value, json};

use crate::harness::{Server, column};

#[tokio::test]
async fn exactly_the_rules_in_the_data_files_are_explained() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/finance/explanations");
    let mut written = Vec::new();
    for file in fs::read_dir(folder).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let entries: Map<String, Value> = serde_saphyr::from_str(&text).unwrap();
        written.extend(entries.into_iter().map(|(id, _)| id));
    }
    written.sort();

    let server = Server::start();
    let rows = server.client().await.rules(json!({})).await;
    let mut served = column(&rows, "id");
    served.sort_unstable();
    assert_eq!(served, written);

    let series = ["BR-", "BR-CO-", "BR-S-", "PEPPOL-EN16931-R"].map(|prefix| {
        served.iter().filter(|id| id.trim_end_matches(char::is_numeric) == prefix).count()
    });
    assert_eq!((series, served.len()), ([58, 23, 10, 28], 119));
}

#[tokio::test]
async fn each_explanation_is_its_own_and_has_a_well_formed_example() {
    let server = Server::start();
    let client = server.client().await;
    let rows = client.rules(json!({})).await;
    let mut explanations = Vec::new();
    for id in column(&rows, "id") {
        explanations.push(client.rule(id).await.unwrap()["explanation"].take());
    }

    assert_eq!(column(&explanations, "title"), column(&rows, "title"));
    for key in ["title", "meaning", "fix", "example"] {
        let distinct: HashSet<_> = column(&explanations, key).into_iter().collect();
        assert_eq!(distinct.len(), 119, "two rules share their {key}");
    }
    for provenance in column(&explanations, "provenance") {
        assert!(provenance.starts_with("Model-written."), "{provenance}");
    }
    for example in column(&explanations, "example") {
        let xml = format!(r#"<Invoice xmlns:cac="cac" xmlns:cbc="cbc">{example}</Invoice>"#);
        let document = roxmltree::Document::parse(&xml).expect(example);
        assert!(document.root_element().first_element_child().is_some(), "{example}");
    }
}
