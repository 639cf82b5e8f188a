//! What a server records about itself, and the operator's switches.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolcast_runtime::{
    PublicUrl,
    manifest::{Manifest, Meter, Scope},
};

use super::Store;
use crate::secret;

/// What the server last started as. With it, `token` and `admin` need no catalog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deployment {
    pub name: String,
    pub title: String,
    pub public_url: String,
    /// The outside authorization server, if there is one.
    pub outside_issuer: Option<String>,
    pub scopes: Vec<Scope>,
    pub meters: Vec<Meter>,
    pub tools: Vec<String>,
}

impl Deployment {
    pub fn new(manifest: &Manifest, url: &PublicUrl, outside_issuer: Option<String>) -> Self {
        // A calling tool of search mode only passes a call on, so it has no switch of its own.
        let own_tools = manifest.tools.iter().filter(|tool| !tool.is_search());
        Self {
            name: manifest.server.name.clone(),
            title: manifest.server.title.clone(),
            public_url: url.to_string(),
            outside_issuer,
            scopes: manifest.scopes.clone(),
            meters: manifest.meters.clone(),
            tools: own_tools.map(|tool| tool.operation.name.clone()).collect(),
        }
    }

    pub fn url(&self) -> Result<PublicUrl> {
        self.public_url.parse().map_err(anyhow::Error::msg)
    }

    pub fn scope(&self, name: &str) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.name == name)
    }

    pub fn scope_names(&self) -> Vec<String> {
        self.scopes.iter().map(|scope| scope.name.clone()).collect()
    }

    pub fn first_scopes(&self) -> Vec<String> {
        self.scopes.iter().filter(|scope| scope.first).map(|scope| scope.name.clone()).collect()
    }
}

impl Store {
    pub(crate) async fn deployment(&self) -> Result<Option<Deployment>> {
        Ok(self.setting("deployment").await?.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub(crate) async fn record_deployment(&self, deployment: &Deployment) -> Result<()> {
        self.put_setting("deployment", &serde_json::to_string(deployment)?).await
    }

    /// Writes only if it has changed, so that most starts write nothing.
    pub(super) async fn put_setting(&self, name: &str, value: &str) -> Result<()> {
        const UPSERT: &str =
            "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        if self.setting(name).await?.as_deref() != Some(value) {
            sqlx::query(UPSERT).bind(name).bind(value).execute(&self.pool).await?;
        }
        Ok(())
    }

    /// The random key for `purpose`. It is made on first use, and every replica shares it.
    pub async fn secret(&self, purpose: &str) -> Result<Vec<u8>> {
        let name = format!("{purpose}_secret");
        loop {
            if let Some(encrypted) = self.setting(&name).await? {
                return self.vault.decrypt(&encrypted);
            }
            let query = sqlx::query("INSERT INTO settings VALUES ($1, $2) ON CONFLICT DO NOTHING");
            query
                .bind(&name)
                .bind(self.vault.encrypt(secret::random().as_bytes())?)
                .execute(&self.pool)
                .await?;
        }
    }

    pub(super) async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT value FROM settings WHERE name = $1")
            .bind(name)
            .fetch_optional(&self.pool)
            .await?)
    }

    pub(crate) async fn disabled_tools(&self) -> Result<HashSet<String>> {
        Ok(sqlx::query_scalar("SELECT name FROM disabled_tools")
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .collect())
    }

    pub(crate) async fn set_tool_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let statement = match disabled {
            true => "INSERT INTO disabled_tools VALUES ($1) ON CONFLICT DO NOTHING",
            false => "DELETE FROM disabled_tools WHERE name = $1",
        };
        sqlx::query(statement).bind(name).execute(&self.pool).await?;
        Ok(())
    }
}
