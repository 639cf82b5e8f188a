//! The security log: who was let in, and who was shut out.

use anyhow::Result;
use serde::Serialize;

use super::{Store, new_id};

/// A change in who has access. It holds ids and names, never a secret.
#[derive(Serialize)]
#[serde(tag = "kind", content = "details", rename_all = "snake_case")]
pub enum Event<'a> {
    SignedIn {
        person: &'a str,
    },
    SignInFailed {
        person: &'a str,
        from: &'a str,
    },
    PasswordSet {
        person: &'a str,
    },
    PasswordLinkMade {
        person: &'a str,
    },
    PersonRemoved {
        person: &'a str,
    },
    MembershipChanged {
        person: &'a str,
        organisation: &'a str,
        permissions: Option<String>,
    },
    ClientRegistered {
        client: &'a str,
        name: &'a str,
        by: &'a str,
    },
    ClientRemoved {
        client: &'a str,
    },
    ConsentGiven {
        person: &'a str,
        organisation: &'a str,
        client: &'a str,
        connection: &'a str,
        scopes: &'a [String],
    },
    ConsentRefused {
        person: &'a str,
        client: &'a str,
    },
    OperatorTokenIssued {
        connection: &'a str,
        scopes: &'a [String],
    },
    GrantRevoked {
        connection: &'a str,
        reason: &'a str,
    },
    ConnectionRevoked {
        connection: &'a str,
        by: &'a str,
    },
    KeyRotated {
        key: &'a str,
        revoked_others: bool,
    },
    TermsChanged {
        organisation: Option<&'a str>,
        term: &'a str,
        value: Option<i64>,
    },
    ToolSwitched {
        tool: &'a str,
        enabled: bool,
    },
}

impl Store {
    pub(crate) async fn record(&self, event: Event<'_>) -> Result<()> {
        let event = serde_json::to_value(event)?;
        let (kind, details) =
            (event["kind"].as_str().unwrap_or_default(), event["details"].to_string());
        tracing::info!(kind, %details, "security event");
        let query = sqlx::query("INSERT INTO security_events VALUES ($1, $2, $3, $4)");
        query.bind(new_id()).bind(self.now()).bind(kind).bind(details).execute(&self.pool).await?;
        Ok(())
    }

    /// The latest events' times, kinds and details, newest first.
    pub(crate) async fn events(&self, limit: i64) -> Result<Vec<(i64, String, String)>> {
        let query = sqlx::query_as(
            "SELECT happened_at, kind, details FROM security_events ORDER BY id DESC LIMIT $1",
        );
        Ok(query.bind(limit).fetch_all(&self.pool).await?)
    }
}
