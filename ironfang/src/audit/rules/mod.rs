//! A site's rules. An edit adds a revision to a rule's lineage, and changes none before it.

mod check;
mod command;
mod judge;

use anyhow::Result;
use ironfang_generated::types::{
    AuditRule, AuditRuleConfiguration, AuditRuleType as Type, FindingSeverity as Severity,
};
use sqlx::AnyConnection;
use toolcast_runtime::{Timestamp, Uuid};

pub use command::Command;
pub use judge::{Judge, RuleResult, Verdict};

use super::{documents::select, sites::Site};

const STARTERS: [(&str, Type, Severity); 5] = [
    ("status", Type::StatusRequired, Severity::Critical),
    ("links", Type::NoBrokenLinks, Severity::Failure),
    ("title", Type::TitleRequired, Severity::Failure),
    ("description", Type::DescriptionRequired, Severity::Warning),
    ("image-alt", Type::ImageAltRequired, Severity::Warning),
];

/// The latest revision of each of a site's rules that is not retired, oldest rule first.
pub async fn of_site(connection: &mut AnyConnection, site: Uuid) -> Result<Vec<AuditRule>> {
    const LATEST: &str = "SELECT document FROM audit_rules AS one WHERE site_id = $1
        AND version = (SELECT MAX(version) FROM audit_rules WHERE lineage_id = one.lineage_id)
        ORDER BY lineage_id";
    let mut rules: Vec<AuditRule> = select(connection, LATEST, &[&site.to_string()]).await?;
    rules.retain(|rule| rule.retired_at.is_none());
    Ok(rules)
}

pub async fn latest(
    connection: &mut AnyConnection,
    organisation: &str,
    lineage: Uuid,
) -> Result<Option<AuditRule>> {
    const LATEST: &str = "SELECT document FROM audit_rules
        WHERE lineage_id = $1 AND organisation_id = $2 ORDER BY version DESC LIMIT 1";
    Ok(select(connection, LATEST, &[&lineage.to_string(), organisation]).await?.pop())
}

pub async fn add_starters(connection: &mut AnyConnection, site: &Site) -> Result<()> {
    for (name, rule_type, severity) in STARTERS {
        let mut rule = AuditRule { severity, ..first(site, name, rule_type, site.created_at) };
        rule.configuration.statuses = (rule_type == Type::StatusRequired).then(|| vec![200]);
        insert(connection, &rule).await?;
    }
    Ok(())
}

fn first(site: &Site, name: &str, rule_type: Type, now: Timestamp) -> AuditRule {
    AuditRule {
        lineage_id: Uuid::now_v7(),
        id: Uuid::now_v7(),
        organisation_id: site.organisation_id.clone(),
        site_id: site.id,
        name: name.into(),
        description: None,
        rule_type,
        configuration: AuditRuleConfiguration {
            text: None,
            pattern: None,
            selector: None,
            header: None,
            statuses: None,
            href: None,
        },
        severity: Severity::Failure,
        version: 1,
        supersedes_rule_id: None,
        enabled: true,
        retired_at: None,
        created_at: now,
    }
}

fn revised(old: &AuditRule, now: Timestamp) -> AuditRule {
    AuditRule {
        id: Uuid::now_v7(),
        version: old.version + 1,
        supersedes_rule_id: Some(old.id),
        created_at: now,
        ..old.clone()
    }
}

async fn insert(connection: &mut AnyConnection, rule: &AuditRule) -> Result<()> {
    sqlx::query("INSERT INTO audit_rules VALUES ($1, $2, $3, $4, $5)")
        .bind(rule.lineage_id.to_string())
        .bind(i64::try_from(rule.version)?)
        .bind(&rule.organisation_id)
        .bind(rule.site_id.to_string())
        .bind(serde_json::to_string(rule)?)
        .execute(connection)
        .await?;
    Ok(())
}
