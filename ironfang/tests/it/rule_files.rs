//! `ironfang finance index` and `serve --finance-rules`, on invented Schematron files.

use std::{fs, path::Path, process::Stdio};

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Server, column, ironfang, stdout};

const EN16931_FILE: &str = "EN16931-UBL-validation-preprocessed.sch";
const PEPPOL_FILE: &str = "PEPPOL-EN16931-UBL.sch";

const EN16931_ASSERTS: &str = r#"
    <assert id="BR-CO-10" flag="fatal" test="a &lt; b">[BR-CO-10]-BT-131 &amp; BT-9 (BG-25)
        <!-- BT-1 --> make   <emph>Σ</emph> BT-9, not DEBT-4 or BT-x.</assert>
    <!-- <assert id="BR-11" flag="fatal" test="true()">Withdrawn.</assert> -->
    <assert id="BR-100" flag="warning" test="true()">A hundred.</assert>
    <assert id="BR-20" flag="fatal" test="true()">Twenty.</assert>
    <assert xmlns="urn:other" id="BR-12" flag="fatal">Not Schematron.</assert>"#;
const PEPPOL_ASSERTS: &str = r#"<assert id="GR-R-001-2" flag="warning" test="1">Δύο.</assert>"#;
const IDS: [&str; 4] = ["BR-20", "BR-100", "BR-CO-10", "GR-R-001-2"];

/// A file as a Windows editor saves it, with a BOM and CRLF.
fn schematron(asserts: &str) -> String {
    format!(
        "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <schema xmlns=\"http://purl.oclc.org/dsdl/schematron\"><pattern><rule context=\"/\">\n\
         {asserts}\n</rule></pattern></schema>\n"
    )
    .replace('\n', "\r\n")
}

/// Both files, and the `releases.yaml` that describes them.
fn folder(peppol_asserts: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let artifact = |file: &str, release: &str, asserts: &str| {
        let text = schematron(asserts);
        fs::write(folder.path().join(file), &text).unwrap();
        let sum = digest(&SHA256, text.as_bytes());
        let sha256: String = sum.as_ref().iter().map(|byte| format!("{byte:02X}")).collect();
        json!({
            "release": release, "file": file, "sha256": sha256,
            "licence": "MIT", "source_url": format!("https://example.com/{file}"),
        })
    };
    let releases = json!({
        "published_on": "2030-01-02",
        "valid_from": "2030-03-04",
        "en16931": artifact(EN16931_FILE, "8.1", EN16931_ASSERTS),
        "peppol": artifact(PEPPOL_FILE, "9.2-RC", peppol_asserts),
    });
    fs::write(folder.path().join("releases.yaml"), releases.to_string()).unwrap();
    folder
}

/// Neither the indexer nor the server accepts the folder, and both say why.
#[track_caller]
fn assert_refused(folder: &Path, expected: &str) {
    for arguments in [&["finance", "index"][..], &["serve", "--stdio", "--finance-rules"]] {
        let mut command = ironfang();
        let output = command.args(arguments).arg(folder).stdin(Stdio::null()).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.contains(expected), "{arguments:?} did not say `{expected}`: {error}");
        assert!(error.contains(folder.to_str().unwrap()), "{error}");
        assert_eq!((output.status.code(), output.stdout), (Some(1), Vec::new()), "{error}");
    }
}

#[test]
fn the_indexer_prints_facts_in_natural_order_and_no_wording() {
    let index = stdout(ironfang().args(["finance", "index"]).arg(folder(PEPPOL_ASSERTS).path()));
    let rules: Vec<Value> = index.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(column(&rules, "id"), IDS);
    assert_eq!(column(&rules, "family"), ["core", "core", "calculations", "national"]);
    assert_eq!(column(&rules, "severity"), ["fatal", "warning", "fatal", "warning"]);
    assert_eq!(
        rules[2],
        json!({
            "id": "BR-CO-10", "layer": "en16931", "family": "calculations", "severity": "fatal",
            "business_terms": ["BG-25", "BT-9", "BT-131"],
            "official_url": "https://docs.peppol.eu/poacc/billing/3.0/rules/ubl-tc434/BR-CO-10/",
        })
    );
}

#[tokio::test]
async fn supplied_files_add_the_official_wording() {
    let folder = folder(PEPPOL_ASSERTS);
    let server = Server::start_with(|command| command.arg("--finance-rules").arg(folder.path()));
    let client = server.client().await;
    let cases = [
        ("br-co-10", "[BR-CO-10]-BT-131 & BT-9 (BG-25) make Σ BT-9, not DEBT-4 or BT-x."),
        ("gr-r-001-2", "Δύο."),
    ];
    for (id, text) in cases {
        assert_eq!(client.rule(id).await.unwrap()["official_text"], text);
    }
}

#[tokio::test]
async fn another_release_is_served_with_nothing_of_the_embedded_one() {
    let folder = folder(PEPPOL_ASSERTS);
    let server = Server::start_with(|command| command.env("IRONFANG_FINANCE_RULES", folder.path()));
    let client = server.client().await;
    assert_eq!(column(&client.rules(json!({ "set": "official" })).await, "id"), IDS);
    assert_eq!(client.rule("BR-CO-10").await.unwrap().get("explanation"), None);

    let list = client.call("finance.ruleset.list", json!({})).await.unwrap();
    let ruleset = &list["rulesets"][0];
    assert_eq!(ruleset["id"], "fwrs_bis3_billing_invoice_9_2_rc_en16931_8_1");
    assert_eq!(ruleset["published_on"], "2030-01-02");
    assert_eq!(ruleset["artifacts"][0]["rules"], 3);
}

#[test]
fn files_that_are_not_the_stated_release_are_refused() {
    let folder = folder(PEPPOL_ASSERTS);
    fs::write(folder.path().join(PEPPOL_FILE), "abc").unwrap();
    assert_refused(folder.path(), "is not release 9.2-RC: its SHA-256 is ba7816bf8f01cfea");

    fs::remove_file(folder.path().join("releases.yaml")).unwrap();
    assert_refused(folder.path(), &format!("{EN16931_FILE} is not release 1.3.16"));
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = folder(PEPPOL_ASSERTS);
    assert_refused(&folder.path().join("absent"), "not a folder");

    let file = folder.path().join(PEPPOL_FILE);
    fs::write(&file, b"\xff\xfe<\0").unwrap();
    assert_refused(folder.path(), "valid UTF-8");
    fs::remove_file(&file).unwrap();
    assert_refused(folder.path(), &format!("cannot read {}", file.display()));

    fs::write(folder.path().join("releases.yaml"), "published: 2030-01-02").unwrap();
    assert_refused(folder.path(), "unknown field `published`");
}

#[test]
fn schematron_that_cannot_be_indexed_is_refused() {
    let cases = [
        ("<assert>", "not well-formed XML"),
        ("", "it has no Schematron asserts"),
        (r#"<include href="more.sch"/>"#, "it includes other files"),
        (r#"<assert flag="fatal"/>"#, "line 3: an assert has no `id`"),
        (r#"<assert id="NL-R-001" flag="info"/>"#, "`NL-R-001` must be `fatal` or `warning`"),
        (r#"<assert id="CII-SR-001" flag="fatal"/>"#, "`CII-SR-001` is not an EN 16931 or Peppol"),
        (r#"<assert id="NL-R-1/../x" flag="fatal"/>"#, "`NL-R-1/../x` is not an EN 16931"),
        (r#"<assert id="BR-20" flag="fatal"/>"#, "repeats the id `BR-20`, first used in EN16931"),
    ];
    for (asserts, expected) in cases {
        assert_refused(folder(asserts).path(), expected);
    }
}
