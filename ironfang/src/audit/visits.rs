//! What an unfinished audit has seen. Visits are numbered from 0, and read one at a time.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::AnyConnection;
use toolcast_runtime::{Timestamp, Url, Uuid};

use super::rules::RuleResult;

/// One address, and what came of it.
#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub id: Uuid,
    pub url: Url,
    pub depth: u64,
    pub at: Timestamp,
    pub outcome: Outcome,
    pub results: Vec<RuleResult>,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Captured(Page),
    /// A page that could not be captured.
    Failed {
        reason: String,
        link: Link,
    },
    Redirected(Url),
    /// There is no page here to audit.
    Skipped(Link),
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    /// How it was served and captured, for the evidence.
    pub facts: Value,
    /// Its links within the crawl's scope, normalised, each once.
    pub links: Vec<Url>,
}

/// What a visitor who follows a link would find.
#[derive(Clone, Serialize, Deserialize)]
pub enum Link {
    Works,
    Broken(String),
    Unknown,
}

pub async fn get(
    connection: &mut AnyConnection,
    audit: Uuid,
    number: i64,
) -> Result<Option<Visit>> {
    const GET: &str = "SELECT document FROM audit_visits WHERE audit_id = $1 AND number = $2";
    let query = sqlx::query_scalar::<_, String>(GET).bind(audit.to_string()).bind(number);
    Ok(query.fetch_optional(connection).await?.as_deref().map(serde_json::from_str).transpose()?)
}

/// Fails if another attempt has taken the number, so two can never both record a page.
pub async fn add(
    connection: &mut AnyConnection,
    audit: Uuid,
    number: i64,
    visit: &Visit,
) -> Result<()> {
    write(connection, "INSERT INTO audit_visits VALUES ($1, $2, $3)", audit, number, visit).await
}

pub async fn update(
    connection: &mut AnyConnection,
    audit: Uuid,
    number: i64,
    visit: &Visit,
) -> Result<()> {
    const UPDATE: &str =
        "UPDATE audit_visits SET document = $3 WHERE audit_id = $1 AND number = $2";
    write(connection, UPDATE, audit, number, visit).await
}

pub async fn clear(connection: &mut AnyConnection, audit: Uuid) -> Result<()> {
    let query = sqlx::query("DELETE FROM audit_visits WHERE audit_id = $1").bind(audit.to_string());
    query.execute(connection).await?;
    Ok(())
}

async fn write(
    connection: &mut AnyConnection,
    statement: &'static str,
    audit: Uuid,
    number: i64,
    visit: &Visit,
) -> Result<()> {
    let query = sqlx::query(statement).bind(audit.to_string()).bind(number);
    query.bind(serde_json::to_string(visit)?).execute(connection).await?;
    Ok(())
}
