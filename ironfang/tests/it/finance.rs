//! The Finance tools, over the embedded index.

use std::collections::HashSet;

use serde_json::json;

use crate::harness::{Server, column};

const FAMILIES: [(&str, usize); 9] = [
    ("core", 58),
    ("calculations", 8),
    ("conditions", 15),
    ("vat-categories", 98),
    ("code-lists", 29),
    ("decimals", 21),
    ("ubl-syntax", 756),
    ("peppol-rules", 50),
    ("national", 100),
];

#[tokio::test]
async fn a_rule_is_found_in_any_case_and_holds_only_facts() {
    let server = Server::start();
    let client = server.client().await;
    let pages = "https://docs.peppol.eu/poacc/billing/3.0/rules";
    let cases = [
        ("br-dec-01", "en16931", "decimals", "fatal", json!(["BT-92"]), "ubl-tc434"),
        ("Ubl-Cr-001", "en16931", "ubl-syntax", "warning", json!([]), "ubl-tc434"),
        ("DE-R-001", "peppol", "national", "fatal", json!(["BG-16"]), "ubl-peppol"),
    ];
    for (written, layer, family, severity, terms, folder) in cases {
        let id = written.to_uppercase();
        let expected = json!({
            "id": id, "layer": layer, "family": family, "severity": severity,
            "business_terms": terms, "official_url": format!("{pages}/{folder}/{id}/"),
        });
        assert_eq!(client.rule(written).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn an_unknown_id_is_not_found_and_near_ones_are_suggested() {
    let server = Server::start();
    let client = server.client().await;
    let cases: [(&str, &[&str]); 10] = [
        ("BR-1", &["BR-01"]),
        ("[BR-CO-10]", &["BR-CO-10"]),
        (" br_co_010 ", &["BR-CO-10"]),
        ("brco10", &["BR-CO-10"]),
        ("BR-OC-16", &["BR-CO-16"]),
        ("r120", &["PEPPOL-EN16931-R120"]),
        ("DE-R-023", &["DE-R-023-1", "DE-R-023-2"]),
        ("BR-S", &["BR-S-01", "BR-S-02", "BR-S-03", "BR-S-04", "BR-S-05"]),
        ("BR-99999999999999999999999999", &[]),
        ("Σ — é", &[]),
    ];
    for (id, suggestions) in cases {
        let error = client.rule(id).await.unwrap_err();
        assert_eq!(error["error"], "not_found", "{id}");
        assert_eq!(error["suggestions"], json!(suggestions), "{id}");
    }
    assert_eq!(
        client.rule("DE-R-023").await.unwrap_err()["message"],
        "There is no rule `DE-R-023` in EN 16931 1.3.16 or Peppol BIS Billing 3.0.19. \
         Did you mean `DE-R-023-1` or `DE-R-023-2`?"
    );
}

#[tokio::test]
async fn paging_covers_every_rule_once() {
    let server = Server::start();
    let client = server.client().await;
    let rows = client.rules(json!({ "set": "official" })).await;
    let ids = column(&rows, "id");
    assert_eq!(ids.len(), 1135);
    assert_eq!(ids.iter().map(|id| id.to_uppercase()).collect::<HashSet<_>>().len(), 1135);
    assert_eq!(rows.iter().filter(|row| row["severity"] == "fatal").count(), 416);
    assert_eq!(client.rules(json!({ "set": "official", "limit": 200 })).await, rows);

    let landmarks = ["BR-01", "BR-65", "BR-AE-01", "UBL-SR-56", "DE-R-001", "SE-R-013"];
    let found: Vec<_> = ids.into_iter().filter(|id| landmarks.contains(id)).collect();
    assert_eq!(found, landmarks);
}

#[tokio::test]
async fn the_last_page_has_no_next_offset() {
    let server = Server::start();
    let client = server.client().await;
    for (offset, rows, next) in [(3, 4, Some(7)), (4, 4, None), (7, 1, None), (100_000, 0, None)] {
        let arguments = json!({ "family": "calculations", "limit": 4, "offset": offset });
        let page = client.call("finance.rule.list", arguments).await.unwrap();
        let found = (page["rules"].as_array().unwrap().len(), page["next_offset"].as_u64());
        assert_eq!(found, (rows, next), "from {offset}");
        assert_eq!(page["total"], 8);
    }
}

#[tokio::test]
async fn filters_narrow_the_list_together() {
    let server = Server::start();
    let client = server.client().await;
    let families = FAMILIES.map(|(family, count)| (json!({ "family": family }), count));
    let others = [
        (json!({ "layer": "en16931" }), 979),
        (json!({ "layer": "peppol" }), 156),
        (json!({ "layer": "xml" }), 0),
        (json!({ "severity": "warning" }), 719),
        (json!({ "layer": "peppol", "family": "code-lists" }), 6),
        (json!({ "layer": "en16931", "family": "ubl-syntax", "severity": "fatal" }), 59),
    ];
    for (filters, count) in families.into_iter().chain(others) {
        let mut arguments = filters.clone();
        arguments["set"] = "official".into();
        arguments["limit"] = 200.into();
        let rows = client.rules(arguments).await;
        assert_eq!(rows.len(), count, "{filters}");
        for (key, wanted) in filters.as_object().unwrap() {
            assert!(rows.iter().all(|row| row[key] == *wanted), "{filters}");
        }
    }
}

#[tokio::test]
async fn an_unknown_family_is_refused_with_the_ones_that_the_tool_describes() {
    let server = Server::start();
    let client = server.client().await;
    let error = client.call("finance.rule.list", json!({ "family": "sums" })).await.unwrap_err();
    assert_eq!(error["error"], "invalid_arguments");
    assert_eq!(error["fields"][0]["field"], "family");

    let tool = client.tools.iter().find(|tool| tool.name == "finance.rule.list").unwrap();
    let description = &tool.input_schema["properties"]["family"]["description"];
    for text in [&error["fields"][0]["problem"], description] {
        let quoted: Vec<_> = text.as_str().unwrap().split('`').skip(1).step_by(2).collect();
        assert_eq!(quoted, FAMILIES.map(|(family, _)| family));
    }
}

#[tokio::test]
async fn rulesets_name_the_indexed_releases_and_claim_no_more() {
    let server = Server::start();
    let list = server.client().await.call("finance.ruleset.list", json!({})).await.unwrap();
    let note = list["note"].as_str().unwrap();
    assert!(note.contains("newer ones may exist") && note.contains("not an official pair"));

    let rulesets = list["rulesets"].as_array().unwrap();
    assert_eq!(column(rulesets, "document_type"), ["invoice", "credit_note"]);
    assert_eq!(rulesets[0]["id"], "fwrs_bis3_billing_invoice_3_0_19_en16931_1_3_16");
    for ruleset in rulesets {
        assert_eq!(ruleset["en16931_release"], "1.3.16");
        assert_eq!(ruleset["bis_release"], "3.0.19");
        assert_eq!(ruleset["valid_from"], "2025-08-25T00:00:00Z");
        let artifacts = ruleset["artifacts"].as_array().unwrap();
        assert_eq!(column(artifacts, "licence"), ["EUPL-1.2", "NOASSERTION"]);
        assert_eq!([&artifacts[0]["rules"], &artifacts[1]["rules"]], [979, 156]);
    }
}
