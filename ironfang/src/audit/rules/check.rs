//! A rule's configuration, validated and ready to apply.

use anyhow::{Context, Result, bail, ensure};
use ironfang_generated::types::{AuditRule, AuditRuleType as Type};
use regex::Regex;
use reqwest::header::{HeaderName, SET_COOKIE};
use toolcast_runtime::Url;

use crate::audit::documents::word;

/// An empty `alt` is how a page says that an image is decoration.
const IMAGES_WITHOUT_ALT: &str =
    "img:not([alt], [role=presentation], [role=none], [aria-hidden=true])";

pub enum Check {
    Text { pattern: Regex, is_wanted: bool },
    Element { selector: String, is_wanted: bool },
    Header { name: HeaderName, pattern: Option<Regex> },
    Status(Vec<u32>),
    Link(Url),
    NoBrokenLinks,
    Title,
    Description,
}

impl Check {
    /// The check, and what it expects in words. `base` completes a relative link.
    pub fn of(rule: &AuditRule, base: &Url) -> Result<(Self, String)> {
        let (kind, mut rest) = (rule.rule_type, rule.configuration.clone());
        let needs = |option: &str| format!("a {} rule needs --{option}", word(kind));
        let take = |field: &mut Option<String>, option: &str| {
            field.take().filter(|it| !it.trim().is_empty()).with_context(|| needs(option))
        };
        let is_wanted =
            matches!(kind, Type::TextRequired | Type::PatternRequired | Type::ElementRequired);
        let has = if is_wanted { "has" } else { "has no" };
        let made = match kind {
            Type::TextRequired | Type::TextForbidden => {
                let text = take(&mut rest.text, "text")?;
                let words = Vec::from_iter(text.split_whitespace().map(regex::escape));
                let pattern = Regex::new(&format!("(?i){}", words.join(r"\s+")))?;
                (Self::Text { pattern, is_wanted }, format!("The page {has} text \"{text}\"."))
            }
            Type::PatternRequired | Type::PatternForbidden => {
                let pattern = Regex::new(&take(&mut rest.pattern, "pattern")?)?;
                let expected = format!("The page {has} text that matches /{pattern}/.");
                (Self::Text { pattern, is_wanted }, expected)
            }
            Type::ElementRequired | Type::ElementForbidden => {
                let selector = take(&mut rest.selector, "selector")?;
                let expected = format!("The page {has} elements that match `{selector}`.");
                (Self::Element { selector, is_wanted }, expected)
            }
            Type::HeaderRequired => {
                let name: HeaderName = take(&mut rest.header, "header")?.parse()?;
                ensure!(
                    name != SET_COOKIE,
                    "a rule cannot see Set-Cookie, which holds credentials"
                );
                let pattern = rest.pattern.take().as_deref().map(Regex::new).transpose()?;
                let value =
                    pattern.as_ref().map(|it| format!(", matching /{it}/")).unwrap_or_default();
                let expected = format!("The response has the header {name}{value}.");
                (Self::Header { name, pattern }, expected)
            }
            Type::StatusRequired => {
                let statuses = rest.statuses.take().with_context(|| needs("status"))?;
                let listed = Vec::from_iter(statuses.iter().map(u32::to_string)).join(" or ");
                (Self::Status(statuses), format!("The HTTP status is {listed}."))
            }
            Type::LinkRequired => {
                let url =
                    base.join(&take(&mut rest.href, "href")?).context("--href is not a URL")?;
                let expected = format!("The page links to {url}");
                (Self::Link(url), expected)
            }
            Type::NoBrokenLinks => {
                (Self::NoBrokenLinks, "Every link within the site works.".into())
            }
            Type::TitleRequired => (Self::Title, "The page has a title.".into()),
            Type::DescriptionRequired => {
                (Self::Description, "The page has a meta description.".into())
            }
            Type::ImageAltRequired => (
                Self::Element { selector: IMAGES_WITHOUT_ALT.into(), is_wanted: false },
                "Every image has an alt attribute.".into(),
            ),
        };
        ensure!(rest.statuses.is_none(), "a {} rule takes no --status", word(kind));
        if let Some((option, _)) = serde_json::json!(rest).as_object().into_iter().flatten().next()
        {
            bail!("a {} rule takes no --{option}", word(kind));
        }
        Ok(made)
    }
}
