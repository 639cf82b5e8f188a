//! An organisation's destinations, in the store.

use anyhow::Result;
use ironfang_generated::types::{self, DestinationType};
use serde::{Deserialize, Serialize};
use toolcast_platform::{Store, Transaction, jobs::Failure};
use toolcast_runtime::{Timestamp, Uuid};

use super::{attempt::Refusal, bucket::Bucket, webhook::Webhook};
use crate::paging::Page;

/// This many failed deliveries in a row switch a destination off.
const MAX_FAILURES: i64 = 10;

type Row = (String, String, String, i64, i64);

pub struct Destination {
    pub id: Uuid,
    pub name: String,
    pub target: Target,
    pub is_enabled: bool,
    created_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub enum Target {
    Webhook(Webhook),
    Bucket(Bucket),
}

impl Destination {
    pub fn describe(&self) -> types::Destination {
        let (r#type, url) = match &self.target {
            Target::Webhook(webhook) => (DestinationType::Webhook, Some(webhook.url.clone())),
            Target::Bucket(_) => (DestinationType::S3, None),
        };
        let (name, enabled) = (self.name.clone(), self.is_enabled);
        types::Destination { id: self.id, r#type, name, url, enabled, created_at: self.created_at }
    }
}

pub struct Destinations<'a> {
    store: &'a Store,
    organisation: &'a str,
}

impl<'a> Destinations<'a> {
    pub fn of(store: &'a Store, organisation: &'a str) -> Self {
        Self { store, organisation }
    }

    /// Newest first.
    pub async fn list(&self, page: Page) -> Result<Vec<Destination>> {
        const PAGE: &str = "SELECT id, name, target, failures, created_at FROM render_destinations
            WHERE organisation_id = $1 AND id < $2 AND target IS NOT NULL ORDER BY id DESC LIMIT $3";
        let query = sqlx::query_as(PAGE).bind(self.organisation).bind(page.before());
        let rows = query.bind(page.rows()).fetch_all(self.store.pool()).await?;
        rows.into_iter().map(|row| self.open(row)).collect()
    }

    pub async fn get(&self, id: Uuid) -> Result<Option<Destination>> {
        const GET: &str = "SELECT id, name, target, failures, created_at FROM render_destinations
            WHERE organisation_id = $1 AND id = $2 AND target IS NOT NULL";
        let query = sqlx::query_as(GET).bind(self.organisation).bind(id.to_string());
        query.fetch_optional(self.store.pool()).await?.map(|row| self.open(row)).transpose()
    }

    /// Where a queued delivery goes, unless its destination has since been deleted or switched off.
    pub async fn target(&self, id: Uuid) -> Result<Target, Failure> {
        let problem = match self.get(id).await? {
            Some(destination) if destination.is_enabled => return Ok(destination.target),
            Some(_) => "The destination is switched off.",
            None => "The destination has been deleted.",
        };
        Err(Refusal::for_good(problem).into_failure())
    }

    fn open(&self, (id, name, target, failures, created_at): Row) -> Result<Destination> {
        Ok(Destination {
            id: id.parse()?,
            name: serde_json::from_str(&name)?,
            target: serde_json::from_slice(&self.store.vault().decrypt(&target)?)?,
            is_enabled: failures < MAX_FAILURES,
            created_at: Timestamp::from_second(created_at)?,
        })
    }

    pub async fn add(&self, name: String, target: Target) -> Result<Destination> {
        let (id, now) = (Uuid::now_v7(), self.store.now());
        let mut transaction = self.store.begin().await?;
        sqlx::query("INSERT INTO render_destinations VALUES ($1, $2, $3, $4, 0, $5)")
            .bind(id.to_string())
            .bind(self.organisation)
            // As JSON, since PostgreSQL's text cannot hold every character that a caller's can.
            .bind(serde_json::to_string(&name)?)
            .bind(self.store.vault().encrypt(&serde_json::to_vec(&target)?)?)
            .bind(now)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(Destination {
            id,
            name,
            target,
            is_enabled: true,
            created_at: Timestamp::from_second(now)?,
        })
    }

    /// Whether the organisation ever had it. The row stays, so that a repeat has the same answer.
    pub async fn delete(&self, id: Uuid) -> Result<bool> {
        self.update(
            "UPDATE render_destinations SET target = NULL WHERE id = $1 AND organisation_id = $2",
            id,
        )
        .await
    }

    /// Whether the organisation has it.
    pub async fn enable(&self, id: Uuid) -> Result<bool> {
        const ENABLE: &str = "UPDATE render_destinations SET failures = 0
            WHERE id = $1 AND organisation_id = $2 AND target IS NOT NULL";
        self.update(ENABLE, id).await
    }

    async fn update(&self, statement: &'static str, id: Uuid) -> Result<bool> {
        let mut transaction = self.store.begin().await?;
        let query = sqlx::query(statement).bind(id.to_string()).bind(self.organisation);
        let changed = query.execute(&mut *transaction).await?.rows_affected();
        transaction.commit().await.map(|()| changed == 1)
    }
}

/// Counts a delivery that has ended towards switching its destination off, or clears the count.
pub async fn record(transaction: &mut Transaction, id: Uuid, is_delivered: bool) -> Result<()> {
    let statement = match is_delivered {
        true => "UPDATE render_destinations SET failures = 0 WHERE id = $1",
        false => "UPDATE render_destinations SET failures = failures + 1 WHERE id = $1",
    };
    sqlx::query(statement).bind(id.to_string()).execute(&mut **transaction).await?;
    Ok(())
}
