//! `admin rules`.

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand, value_parser};
use ironfang_browser::{Browser, Error, Request, Settings, Source};
use ironfang_generated::types::{AuditRule, AuditRuleType, FindingSeverity};
use toolcast_platform::{
    Store,
    admin::{plain_name, require_known, table},
    cli::Usage,
};

use super::{check::Check, first, insert, of_site, revised};
use crate::audit::{
    documents::{from_word, word},
    sites,
};

const MAX_RULES: usize = 100;

#[derive(Subcommand)]
pub enum Command {
    /// List a site's rules
    List {
        /// The site's name
        site: String,
    },
    /// Add a rule or revise the one of that name, and print its id
    Set {
        /// The site's name
        site: String,
        /// The rule's name
        #[arg(value_parser = plain_name)]
        name: String,
        #[command(flatten)]
        changes: Box<Changes>,
    },
    /// Retire a rule for good. Its findings stay
    Retire {
        /// The site's name
        site: String,
        /// The rule's name
        name: String,
    },
}

#[derive(Args)]
pub struct Changes {
    /// text_required, text_forbidden, pattern_required, pattern_forbidden, element_required,
    /// element_forbidden, header_required, status_required, link_required, no_broken_links,
    /// title_required, description_required or image_alt_required
    #[arg(long = "type", value_name = "TYPE", value_parser = from_word::<AuditRuleType>)]
    rule_type: Option<AuditRuleType>,
    /// info, warning, failure or critical [default: as it is, or failure]
    #[arg(long, value_parser = from_word::<FindingSeverity>)]
    severity: Option<FindingSeverity>,
    /// Why the rule exists
    #[arg(long)]
    description: Option<String>,
    /// Whether audits apply it [default: as it is, or true]
    #[arg(long, value_name = "BOOL")]
    enabled: Option<bool>,
    /// Words in the page's text, whatever their case and spacing
    #[arg(long)]
    text: Option<String>,
    /// A regular expression for the page's text, or for the header's value
    #[arg(long)]
    pattern: Option<String>,
    /// A CSS selector
    #[arg(long)]
    selector: Option<String>,
    /// A response header's name
    #[arg(long)]
    header: Option<String>,
    /// A status that passes
    #[arg(long, value_parser = value_parser!(u32).range(100..=599))]
    status: Option<Vec<u32>>,
    /// The address to link to, which may be relative to the site's
    #[arg(long)]
    href: Option<String>,
}

impl Command {
    pub async fn run(self, store: &Store, organisation: &str) -> Result<String> {
        if let Self::Set { changes, .. } = &self
            && let Some(selector) = &changes.selector
        {
            check_selector(selector).await?;
        }
        let (Self::List { site } | Self::Set { site, .. } | Self::Retire { site, .. }) = &self;
        let mut transaction = store.begin_for(organisation).await?;
        let site = sites::named(&mut transaction, organisation, site).await?;
        let (all, now) = (of_site(&mut transaction, site.id).await?, store.time());
        let next = |name: &str| all.iter().find(|it| it.name == name).map(|old| revised(old, now));
        let (rule, output) = match self {
            Self::List { .. } => {
                let rows = all.iter().map(|it| {
                    let expected =
                        Check::of(it, &site.primary_url).map(|it| it.1).unwrap_or_default();
                    let severity = if it.enabled { word(it.severity) } else { "disabled".into() };
                    [
                        it.lineage_id.into(),
                        it.name.clone(),
                        it.version.to_string(),
                        severity,
                        expected,
                    ]
                });
                return Ok(table(["ID", "NAME", "VERSION", "SEVERITY", "EXPECTS"], rows));
            }
            Self::Set { name, changes, .. } => {
                let blank = changes.rule_type.map(|kind| first(&site, &name, kind, now));
                let rule = match (next(&name), blank) {
                    (Some(rule), Some(blank)) => AuditRule {
                        rule_type: blank.rule_type,
                        configuration: blank.configuration,
                        ..rule
                    },
                    (Some(rule), None) => rule,
                    (None, Some(blank)) if all.len() < MAX_RULES => blank,
                    (None, Some(_)) => bail!(Usage(format!("a site may have {MAX_RULES} rules"))),
                    (None, None) => {
                        bail!(Usage(format!("`{name}` is a new rule, so it needs --type")))
                    }
                };
                let rule = changes.over(rule);
                Check::of(&rule, &site.primary_url).map_err(|error| Usage(format!("{error:#}")))?;
                let id = rule.lineage_id.into();
                (rule, id)
            }
            Self::Retire { name, .. } => {
                require_known(
                    "rule",
                    &name,
                    &Vec::from_iter(all.iter().map(|it| it.name.clone())),
                )?;
                let rule = next(&name).context("the rule has gone")?;
                (
                    AuditRule { enabled: false, retired_at: Some(now), ..rule },
                    format!("Retired {name}."),
                )
            }
        };
        insert(&mut transaction, &rule).await?;
        transaction.commit().await?;
        Ok(output)
    }
}

impl Changes {
    fn over(self, mut rule: AuditRule) -> AuditRule {
        rule.severity = self.severity.unwrap_or(rule.severity);
        rule.description = self.description.or(rule.description);
        rule.enabled = self.enabled.unwrap_or(rule.enabled);
        let it = &mut rule.configuration;
        it.text = self.text.or(it.text.take());
        it.pattern = self.pattern.or(it.pattern.take());
        it.selector = self.selector.or(it.selector.take());
        it.header = self.header.or(it.header.take());
        it.statuses = self.status.or(it.statuses.take());
        it.href = self.href.or(it.href.take());
        rule
    }
}

/// Only Chromium knows what it accepts. Where there is none, the first audit reports the fault.
async fn check_selector(selector: &str) -> Result<()> {
    let blank = Request::new(Source::Html("<p>".into()));
    let request = Request { selectors: vec![selector.into()], ..blank };
    match Browser::new(Settings::default()).capture(&request).await {
        Err(error @ Error::BadSelector(_)) => bail!(Usage(error.to_string())),
        _ => Ok(()),
    }
}
