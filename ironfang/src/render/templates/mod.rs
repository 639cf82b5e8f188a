//! An organisation's image templates.

mod command;
mod places;
mod syntax;

use std::collections::BTreeMap;

use aws_lc_rs::digest;
use ironfang_generated::{
    errors::ErrorCode,
    types::{self, ImageFormat},
};
use toolcast_platform::Store;
use toolcast_runtime::{Error, Result, Uuid};

pub use command::Command;

use super::work::{Page, Source, View, Work};
use crate::paging;

/// The name of the template that every organisation has, until the operator writes over it.
const SAMPLE: &str = "sample";
const MAX_FILLED_BYTES: usize = 4 << 20;

pub struct Template {
    id: Uuid,
    name: String,
    html: String,
    width: u32,
    height: u32,
    revision: i64,
}

type Row = (String, String, String, i64, i64, i64);

impl Template {
    fn from_row((id, name, html, width, height, revision): Row) -> Option<Self> {
        let (width, height) = (width.try_into().ok()?, height.try_into().ok()?);
        Some(Self { id: id.parse().ok()?, name, html, width, height, revision })
    }

    pub fn describe(&self) -> types::Template {
        types::Template {
            id: self.id,
            name: self.name.clone(),
            width: self.width,
            height: self.height,
            variables: syntax::variables(&self.html),
        }
    }

    /// The work of drawing it with these values. A variable that is left out is empty.
    pub fn work(&self, values: &BTreeMap<String, String>, format: ImageFormat) -> Result<Work> {
        let known = syntax::variables(&self.html);
        if let Some(unknown) = values.keys().find(|name| !known.contains(name)) {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            let message = format!("The template has no variable `{unknown}`. It takes: {known}.");
            return Err(ErrorCode::InvalidArguments.error(message));
        }
        let html = syntax::fill(&self.html, values).map_err(Error::internal)?;
        if html.len() > MAX_FILLED_BYTES {
            return Err(ErrorCode::InvalidArguments.error("The filled template is over 4 MiB."));
        }
        let options = View {
            width: Some(self.width),
            height: Some(self.height),
            format,
            // The operator meant all of it to show.
            block_ads: false,
            block_cookie_banners: false,
            ..View::default()
        };
        Ok(Work::Image(Page { source: Source::Html(html), options }, self.revision))
    }
}

pub struct Templates<'a> {
    store: &'a Store,
    organisation: &'a str,
}

impl<'a> Templates<'a> {
    pub fn of(store: &'a Store, organisation: &'a str) -> Self {
        Self { store, organisation }
    }

    /// Newest first, and the sample last.
    pub async fn list(&self, page: paging::Page) -> sqlx::Result<Vec<Template>> {
        const PAGE: &str = "SELECT id, name, html, width, height, revision FROM render_templates
            WHERE organisation_id = $1 AND id < $2 AND name <> $3 ORDER BY id DESC LIMIT $4";
        let query = sqlx::query_as(PAGE).bind(self.organisation).bind(page.before());
        let rows = query.bind(SAMPLE).bind(page.rows()).fetch_all(self.store.pool()).await?;
        let mut templates = Vec::from_iter(rows.into_iter().filter_map(Template::from_row));
        templates.extend(self.named(SAMPLE).await?);
        Ok(templates)
    }

    pub async fn get(&self, id: Uuid) -> Result<Template> {
        const GET: &str = "SELECT id, name, html, width, height, revision FROM render_templates
            WHERE organisation_id = $1 AND id = $2";
        let stored = self.stored(GET, &id.to_string()).await?;
        stored.or_else(|| Some(self.sample()).filter(|it| it.id == id)).ok_or_else(|| {
            ErrorCode::NotFound.error(format!("The organisation has no template {id}."))
        })
    }

    async fn named(&self, name: &str) -> sqlx::Result<Option<Template>> {
        const NAMED: &str = "SELECT id, name, html, width, height, revision FROM render_templates
            WHERE organisation_id = $1 AND name = $2";
        Ok(self.stored(NAMED, name).await?.or_else(|| (name == SAMPLE).then(|| self.sample())))
    }

    async fn stored(&self, statement: &'static str, key: &str) -> sqlx::Result<Option<Template>> {
        let query = sqlx::query_as(statement).bind(self.organisation).bind(key);
        Ok(query.fetch_optional(self.store.pool()).await?.and_then(Template::from_row))
    }

    /// It is not stored, so it exists even for an organisation that only an outside issuer knows.
    fn sample(&self) -> Template {
        let hash = digest::digest(&digest::SHA256, self.organisation.as_bytes());
        let id = uuid::Builder::from_random_bytes(std::array::from_fn(|at| hash.as_ref()[at]));
        let html = include_str!("sample.html").into();
        Template {
            id: id.into_uuid(),
            name: SAMPLE.into(),
            html,
            width: 1200,
            height: 630,
            revision: 0,
        }
    }

    async fn save(&self, template: &Template) -> anyhow::Result<()> {
        const SAVE: &str = "INSERT INTO render_templates VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (id) DO UPDATE
            SET html = $4, width = $5, height = $6, revision = $7";
        let mut transaction = self.store.begin().await?;
        sqlx::query(SAVE)
            .bind(template.id.to_string())
            .bind(self.organisation)
            .bind(&template.name)
            .bind(&template.html)
            .bind(i64::from(template.width))
            .bind(i64::from(template.height))
            .bind(template.revision)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }

    async fn remove(&self, id: Uuid) -> anyhow::Result<()> {
        let mut transaction = self.store.begin().await?;
        let query = sqlx::query("DELETE FROM render_templates WHERE id = $1").bind(id.to_string());
        query.execute(&mut *transaction).await?;
        transaction.commit().await
    }
}
