//! Grants: one consent each, from which a family of tokens descends.

use anyhow::{Context, Result};
use sqlx::Row;
use toolcast_runtime::Organisation;

use super::{Permissions, Store, new_id, words};

/// Who a connection acts for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubjectKind {
    Person,
    /// A client that acts for itself.
    Client,
    /// Whoever can read the data folder.
    Operator,
}

impl SubjectKind {
    fn as_str(self) -> &'static str {
        ["person", "client", "operator"][self as usize]
    }

    fn parse(text: &str) -> Result<Self> {
        [Self::Person, Self::Client, Self::Operator]
            .into_iter()
            .find(|kind| kind.as_str() == text)
            .context("unknown kind of connection")
    }
}

pub struct NewGrant<'a> {
    pub kind: SubjectKind,
    pub subject: &'a str,
    pub organisation_id: &'a str,
    pub client_id: &'a str,
    pub client_name: &'a str,
    pub scopes: &'a [String],
    pub life_secs: i64,
}

/// A grant as it stands now.
#[derive(Debug)]
pub struct Grant {
    pub id: String,
    pub connection: String,
    pub kind: SubjectKind,
    pub subject: String,
    pub organisation: Organisation,
    pub client_id: String,
    pub scopes: Vec<String>,
    /// Whether it, or its connection, has been revoked.
    pub is_revoked: bool,
    /// The subject's permissions today. `None` if a person is no longer a member.
    pub permissions: Option<Permissions>,
}

impl Store {
    /// Makes a grant on the subject's live connection, which is made if there is none.
    pub(crate) async fn add_grant(&self, new: NewGrant<'_>) -> Result<Grant> {
        const CONNECT: &str = "INSERT INTO connections (id, kind, subject, organisation_id, client_id, client_name, created_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (subject, organisation_id, client_id) WHERE revoked_at IS NULL DO UPDATE SET client_name = $6
            RETURNING id";
        let (id, now) = (new_id(), self.now());
        let mut transaction = self.pool.begin().await?;
        let connection: String = sqlx::query_scalar(CONNECT)
            .bind(new_id())
            .bind(new.kind.as_str())
            .bind(new.subject)
            .bind(new.organisation_id)
            .bind(new.client_id)
            .bind(new.client_name)
            .bind(now)
            .fetch_one(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO grants (id, connection_id, scopes, used_at, expires_at) VALUES ($1, $2, $3, $4, $5)")
            .bind(&id)
            .bind(connection)
            .bind(new.scopes.join(" "))
            .bind(now)
            .bind(now + new.life_secs)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        self.grant(&id).await?.context("a new grant has vanished")
    }

    pub(crate) async fn grant(&self, id: &str) -> Result<Option<Grant>> {
        const FIND: &str = "SELECT c.id, c.kind, c.subject, o.id, o.name, c.client_id, g.scopes,
                COALESCE(g.revoked_at, c.revoked_at), m.permissions
            FROM grants g
            JOIN connections c ON c.id = g.connection_id
            JOIN organisations o ON o.id = c.organisation_id
            LEFT JOIN memberships m ON m.person_id = c.subject AND m.organisation_id = o.id
            WHERE g.id = $1";
        let Some(row) = sqlx::query(FIND).bind(id).fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        let kind = SubjectKind::parse(row.try_get(1)?)?;
        let held = row.try_get::<Option<String>, _>(8)?.map(|text| Permissions::parse(&text));
        Ok(Some(Grant {
            id: id.into(),
            connection: row.try_get(0)?,
            kind,
            subject: row.try_get(2)?,
            organisation: Organisation { id: row.try_get(3)?, name: row.try_get(4)? },
            client_id: row.try_get(5)?,
            scopes: words(row.try_get(6)?),
            is_revoked: row.try_get::<Option<i64>, _>(7)?.is_some(),
            permissions: if kind == SubjectKind::Person { held } else { Some(Permissions::All) },
        }))
    }

    /// Ends a grant's whole family of tokens.
    pub(crate) async fn revoke_grant(&self, id: &str) -> Result<()> {
        let query =
            sqlx::query("UPDATE grants SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL");
        query.bind(id).bind(self.now()).execute(&self.pool).await?;
        Ok(())
    }
}
