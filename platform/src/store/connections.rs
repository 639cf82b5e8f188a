//! Connections: one subject, in one organisation, through one client.

use anyhow::Result;
use sqlx::{AssertSqlSafe, Row};

use super::{Store, words};

/// A connection with a live grant, as people and operators see it.
#[derive(Debug)]
pub struct ConnectionRow {
    pub id: String,
    /// A person's login, or else the subject.
    pub who: String,
    pub organisation: String,
    pub client_id: String,
    pub client_name: String,
    pub scopes: Vec<String>,
    pub created_at: i64,
    pub used_at: i64,
}

impl Store {
    /// Ends a connection, if it is live and, where `subject` is given, theirs.
    pub(crate) async fn revoke_connection(&self, id: &str, subject: Option<&str>) -> Result<bool> {
        const REVOKE: &str = "UPDATE connections SET revoked_at = $3 WHERE id = $1 AND subject = COALESCE($2, subject) AND revoked_at IS NULL";
        Ok(sqlx::query(REVOKE)
            .bind(id)
            .bind(subject)
            .bind(self.now())
            .execute(&self.pool)
            .await?
            .rows_affected()
            == 1)
    }

    /// The connections that still have a live grant, newest first: one subject's, or all.
    pub(crate) async fn connections(&self, subject: Option<&str>) -> Result<Vec<ConnectionRow>> {
        let live = format!(
            "SELECT c.id, COALESCE(p.login, c.subject), o.name, c.client_id, c.client_name, g.scopes,
                c.created_at, g.used_at
            FROM connections c
            JOIN grants g ON g.connection_id = c.id AND g.revoked_at IS NULL AND g.expires_at > $2
            JOIN organisations o ON o.id = c.organisation_id
            LEFT JOIN people p ON p.id = c.subject
            WHERE {whose} AND c.revoked_at IS NULL
            ORDER BY c.id DESC, g.used_at DESC",
            // No index serves a condition that stands for both cases.
            whose = if subject.is_some() { "c.subject = $1" } else { "$1 IS NULL" },
        );
        let query = sqlx::query(AssertSqlSafe(live)).bind(subject).bind(self.now());
        let mut connections: Vec<ConnectionRow> = Vec::new();
        for row in query.fetch_all(&self.pool).await? {
            let connection = ConnectionRow {
                id: row.try_get(0)?,
                who: row.try_get(1)?,
                organisation: row.try_get(2)?,
                client_id: row.try_get(3)?,
                client_name: row.try_get(4)?,
                scopes: words(row.try_get(5)?),
                created_at: row.try_get(6)?,
                used_at: row.try_get(7)?,
            };
            match connections.last_mut().filter(|last| last.id == connection.id) {
                Some(last) => {
                    let mut scopes = connection.scopes;
                    scopes.retain(|scope| !last.scopes.contains(scope));
                    last.scopes.extend(scopes);
                }
                None => connections.push(connection),
            }
        }
        Ok(connections)
    }
}
