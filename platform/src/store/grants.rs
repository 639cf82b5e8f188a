//! Connections, the grants made on them, and the codes and refresh tokens that stand for a grant.

use anyhow::{Context, Result};
use sqlx::Row;
use toolcast_runtime::Organisation;

use super::{Permissions, Store, new_id, words};
use crate::secret;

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

/// What an authorization code is bound to.
pub struct PkceCode {
    pub redirect_uri: String,
    pub challenge: String,
}

/// An authorization code or a refresh token that has not expired.
pub struct Voucher {
    pub grant: Grant,
    /// Present for a code.
    pub code: Option<PkceCode>,
}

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
    /// Makes a grant on the subject's live connection, which is made if there is none.
    pub async fn add_grant(&self, new: NewGrant<'_>) -> Result<Grant> {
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

    pub async fn grant(&self, id: &str) -> Result<Option<Grant>> {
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
    pub async fn revoke_grant(&self, id: &str) -> Result<()> {
        let query =
            sqlx::query("UPDATE grants SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL");
        query.bind(id).bind(self.now()).execute(&self.pool).await?;
        Ok(())
    }

    /// Ends a connection, if it is live and, where `subject` is given, theirs.
    pub async fn revoke_connection(&self, id: &str, subject: Option<&str>) -> Result<bool> {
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
    pub async fn connections(&self, subject: Option<&str>) -> Result<Vec<ConnectionRow>> {
        const LIVE: &str = "SELECT c.id, COALESCE(p.login, c.subject), o.name, c.client_id, c.client_name, g.scopes,
                c.created_at, g.used_at
            FROM connections c
            JOIN grants g ON g.connection_id = c.id AND g.revoked_at IS NULL AND g.expires_at > $2
            JOIN organisations o ON o.id = c.organisation_id
            LEFT JOIN people p ON p.id = c.subject
            WHERE c.subject = COALESCE($1, c.subject) AND c.revoked_at IS NULL
            ORDER BY c.id DESC, g.used_at DESC";
        let mut connections: Vec<ConnectionRow> = Vec::new();
        for row in sqlx::query_as(LIVE).bind(subject).bind(self.now()).fetch_all(&self.pool).await?
        {
            let (id, who, organisation, client_id, client_name, scopes, created_at, used_at): (
                String,
                _,
                _,
                _,
                _,
                String,
                _,
                _,
            ) = row;
            let mut scopes = words(&scopes);
            match connections.last_mut().filter(|last| last.id == id) {
                Some(last) => {
                    scopes.retain(|scope| !last.scopes.contains(scope));
                    last.scopes.extend(scopes);
                }
                None => connections.push(ConnectionRow {
                    id,
                    who,
                    organisation,
                    client_id,
                    client_name,
                    scopes,
                    created_at,
                    used_at,
                }),
            }
        }
        Ok(connections)
    }

    /// The secret of a new code, or refresh token if `code` is `None`. Its grant lives as long.
    pub async fn add_voucher(
        &self,
        grant: &Grant,
        code: Option<PkceCode>,
        life_secs: i64,
    ) -> Result<String> {
        let (secret, now) = (secret::random(), self.now());
        let (redirect_uri, challenge) =
            code.map(|code| (code.redirect_uri, code.challenge)).unzip();
        let mut transaction = self.pool.begin().await?;
        let extend = sqlx::query("UPDATE grants SET used_at = $2, expires_at = $3 WHERE id = $1");
        extend.bind(&grant.id).bind(now).bind(now + life_secs).execute(&mut *transaction).await?;
        sqlx::query("INSERT INTO vouchers (hash, grant_id, redirect_uri, code_challenge, expires_at) VALUES ($1, $2, $3, $4, $5)")
            .bind(secret::hash(&secret))
            .bind(&grant.id)
            .bind(redirect_uri)
            .bind(challenge)
            .bind(now + life_secs)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(secret)
    }

    pub async fn voucher(&self, secret: &str) -> Result<Option<Voucher>> {
        const FIND: &str = "SELECT grant_id, redirect_uri, code_challenge FROM vouchers WHERE hash = $1 AND expires_at > $2";
        let query = sqlx::query_as::<_, (String, Option<String>, Option<String>)>(FIND)
            .bind(secret::hash(secret))
            .bind(self.now());
        let Some((grant, redirect_uri, challenge)) = query.fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        let code = redirect_uri
            .zip(challenge)
            .map(|(redirect_uri, challenge)| PkceCode { redirect_uri, challenge });
        Ok(self.grant(&grant).await?.map(|grant| Voucher { grant, code }))
    }

    /// Spends a voucher. `false` if it was first spent `grace_secs` ago or more; with no grace, at all.
    pub async fn spend_voucher(&self, secret: &str, grace_secs: Option<i64>) -> Result<bool> {
        const SPEND: &str = "UPDATE vouchers SET spent_at = COALESCE(spent_at, $2) WHERE hash = $1 AND (spent_at IS NULL OR spent_at > $3)";
        let forgiven_after = grace_secs.map_or(i64::MAX, |grace| self.now() - grace);
        let query =
            sqlx::query(SPEND).bind(secret::hash(secret)).bind(self.now()).bind(forgiven_after);
        Ok(query.execute(&self.pool).await?.rows_affected() == 1)
    }
}
