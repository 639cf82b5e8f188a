//! Reads rules from the asserts of a Schematron file.

use anyhow::{Context, bail, ensure};
use ironfang_generated::types::{FinanceRule, RuleLayer, RuleSeverity};
use roxmltree::{Document, Node};
use toolcast_runtime::Url;

use super::{family::Family, rule_id};

const NAMESPACE: &str = "http://purl.oclc.org/dsdl/schematron";

/// Peppol publishes a page for each rule of both layers.
const RULE_PAGES: &str = "https://docs.peppol.eu/poacc/billing/3.0/rules";

/// Every rule in `xml`, with its official text.
pub fn rules(xml: &str, layer: RuleLayer) -> anyhow::Result<Vec<FinanceRule>> {
    let document = Document::parse(xml).context("it is not well-formed XML")?;
    let elements =
        |name| document.descendants().filter(move |node| node.has_tag_name((NAMESPACE, name)));
    ensure!(
        elements("include").next().is_none(),
        "it includes other files; use the preprocessed Schematron, which is self-contained"
    );
    ensure!(elements("assert").next().is_some(), "it has no Schematron asserts");
    let line = |node: Node| document.text_pos_at(node.range().start).row;
    elements("assert")
        .map(|assert| rule(assert, layer).with_context(|| format!("line {}", line(assert))))
        .collect()
}

fn rule(assert: Node, layer: RuleLayer) -> anyhow::Result<FinanceRule> {
    let id = assert.attribute("id").context("an assert has no `id`")?;
    let family = Family::of(id)
        .filter(|_| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
        .with_context(|| format!("`{id}` is not an EN 16931 or Peppol rule id"))?;
    let severity = match assert.attribute("flag") {
        Some("fatal") => RuleSeverity::Fatal,
        Some("warning") => RuleSeverity::Warning,
        _ => bail!("the `flag` of `{id}` must be `fatal` or `warning`"),
    };
    let folder = if layer == RuleLayer::Peppol { "ubl-peppol" } else { "ubl-tc434" };
    let message = message(assert);
    Ok(FinanceRule {
        id: id.into(),
        layer,
        family: family.name().into(),
        severity,
        business_terms: business_terms(&message),
        official_url: Url::parse(&format!("{RULE_PAGES}/{folder}/{id}/"))?,
        official_text: Some(message),
        explanation: None,
    })
}

fn message(assert: Node) -> String {
    let text: String =
        assert.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The terms (`BT-106`) and groups (`BG-25`) that a message names, once each.
fn business_terms(message: &str) -> Vec<String> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut terms: Vec<String> = words
        .flat_map(|word| word.split('-').zip(word.split('-').skip(1)))
        .filter(|(kind, number)| ["BT", "BG"].contains(kind) && number.parse::<u16>().is_ok())
        .map(|(kind, number)| format!("{kind}-{number}"))
        .collect();
    terms.sort_by_cached_key(|term| rule_id::natural_key(term));
    terms.dedup();
    terms
}
