//! OAuth clients.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::jwt::PublicKeys;

/// How long a client that registered itself may go unused.
const IDLE_SECS: i64 = 30 * 86_400;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
    pub proof: ClientProof,
    /// Whether the operator made it. Any other client chose its own name and redirects.
    pub is_operators: bool,
    pub service: Option<Service>,
}

/// How a client shows that it is itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientProof {
    /// It cannot: it is a public client.
    None,
    SecretHash(String),
    Keys(PublicKeys),
    KeysAt(String),
}

/// What lets an operator's confidential client act for itself and exchange tokens.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Service {
    pub organisation_id: String,
    pub scopes: Vec<String>,
    /// The audiences, besides this server, for which it may exchange a token.
    pub audiences: Vec<String>,
}

impl Store {
    pub(crate) async fn add_client(&self, client: &Client) -> Result<()> {
        let expires_at = (!client.is_operators).then(|| self.now() + IDLE_SECS);
        let query = sqlx::query("INSERT INTO clients VALUES ($1, $2, $3)");
        query
            .bind(&client.id)
            .bind(serde_json::to_string(client)?)
            .bind(expires_at)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub(crate) async fn client(&self, id: &str) -> Result<Option<Client>> {
        const FIND: &str = "SELECT metadata FROM clients WHERE id = $1 AND (expires_at IS NULL OR expires_at > $2)";
        let json: Option<String> =
            sqlx::query_scalar(FIND).bind(id).bind(self.now()).fetch_optional(&self.pool).await?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub(crate) async fn clients(&self) -> Result<Vec<Client>> {
        const ALL: &str =
            "SELECT metadata FROM clients WHERE expires_at IS NULL OR expires_at > $1 ORDER BY id";
        let rows: Vec<String> =
            sqlx::query_scalar(ALL).bind(self.now()).fetch_all(&self.pool).await?;
        Ok(rows.iter().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?)
    }

    /// Starts its idle time again.
    pub(crate) async fn mark_client_used(&self, id: &str) -> Result<()> {
        let query = sqlx::query(
            "UPDATE clients SET expires_at = $2 WHERE id = $1 AND expires_at IS NOT NULL",
        );
        query.bind(id).bind(self.now() + IDLE_SECS).execute(&self.pool).await?;
        Ok(())
    }

    /// Removes a client and revokes its connections. `false` if it had neither a record nor any.
    pub(crate) async fn remove_client(&self, id: &str) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let removed = sqlx::query("DELETE FROM clients WHERE id = $1")
            .bind(id)
            .execute(&mut *transaction)
            .await?;
        let revoke = sqlx::query(
            "UPDATE connections SET revoked_at = $2 WHERE client_id = $1 AND revoked_at IS NULL",
        );
        let revoked = revoke.bind(id).bind(self.now()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(removed.rows_affected() + revoked.rows_affected() > 0)
    }
}
