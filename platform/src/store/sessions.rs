//! Signing in: browser sessions, and links that set a password.

use anyhow::Result;

use super::{Person, Store, directory::PersonRow};
use crate::secret;

const SESSION_SECS: i64 = 12 * 3600;
const LINK_SECS: i64 = 24 * 3600;

impl Store {
    /// The secret of a new session.
    pub(crate) async fn start_session(&self, person: &Person) -> Result<String> {
        let secret = secret::random();
        let query = sqlx::query("INSERT INTO sessions VALUES ($1, $2, $3)");
        query
            .bind(secret::hash(&secret))
            .bind(&person.id)
            .bind(self.now() + SESSION_SECS)
            .execute(&self.pool)
            .await?;
        Ok(secret)
    }

    pub(crate) async fn session(&self, secret: &str) -> Result<Option<Person>> {
        const FIND: &str = "SELECT id, login, password_hash FROM sessions JOIN people ON id = person_id WHERE hash = $1 AND expires_at > $2";
        self.holder(FIND, secret).await
    }

    pub(crate) async fn end_session(&self, secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM sessions WHERE hash = $1")
            .bind(secret::hash(secret))
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// The secret of a link that sets this person's password once. It replaces any earlier one.
    pub(crate) async fn new_password_link(&self, person: &Person) -> Result<String> {
        const UPSERT: &str = "INSERT INTO password_links VALUES ($1, $2, $3) ON CONFLICT (person_id) DO UPDATE SET hash = $2, expires_at = $3";
        let secret = secret::random();
        sqlx::query(UPSERT)
            .bind(&person.id)
            .bind(secret::hash(&secret))
            .bind(self.now() + LINK_SECS)
            .execute(&self.pool)
            .await?;
        Ok(secret)
    }

    pub(crate) async fn password_link(&self, secret: &str) -> Result<Option<Person>> {
        const FIND: &str = "SELECT id, login, password_hash FROM password_links JOIN people ON id = person_id WHERE hash = $1 AND expires_at > $2";
        self.holder(FIND, secret).await
    }

    /// Spends the link and ends the person's sessions. `false` if it was spent meanwhile.
    pub(crate) async fn set_password(
        &self,
        person: &Person,
        link: &str,
        password_hash: &str,
    ) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let spend = sqlx::query("DELETE FROM password_links WHERE hash = $1 AND person_id = $2");
        if spend
            .bind(secret::hash(link))
            .bind(&person.id)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 0
        {
            return Ok(false);
        }
        let set = sqlx::query("UPDATE people SET password_hash = $2 WHERE id = $1");
        set.bind(&person.id).bind(password_hash).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM sessions WHERE person_id = $1")
            .bind(&person.id)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(true)
    }

    async fn holder(&self, query: &'static str, secret: &str) -> Result<Option<Person>> {
        let query =
            sqlx::query_as::<_, PersonRow>(query).bind(secret::hash(secret)).bind(self.now());
        Ok(query.fetch_optional(&self.pool).await?.map(Person::from))
    }
}
