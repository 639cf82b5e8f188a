//! People, organisations and what each person may do in each.

use anyhow::Result;
use toolcast_runtime::Organisation;

use super::{Permissions, Store, new_id};

/// The login that a first start creates.
const OWNER: &str = "owner";

#[derive(Clone, Debug)]
pub struct Person {
    pub id: String,
    pub login: String,
    pub password_hash: Option<String>,
}

pub(super) type PersonRow = (String, String, Option<String>);

impl From<PersonRow> for Person {
    fn from((id, login, password_hash): PersonRow) -> Self {
        Self { id, login, password_hash }
    }
}

#[derive(Debug)]
pub struct Membership {
    pub organisation: Organisation,
    pub permissions: Permissions,
}

impl Store {
    /// The owner, who is created on a store's first start and never again.
    pub(crate) async fn owner(&self) -> Result<Option<Person>> {
        if self.setting("owner").await?.is_none() {
            let (id, organisation) =
                (new_id(), self.ensure_organisation(Organisation::DEFAULT).await?);
            let mut transaction = self.pool.begin().await?;
            const CLAIM: &str = "INSERT INTO settings VALUES ('owner', $1) ON CONFLICT DO NOTHING";
            if sqlx::query(CLAIM).bind(&id).execute(&mut *transaction).await?.rows_affected() == 1 {
                sqlx::query("INSERT INTO people (id, login) VALUES ($1, $2)")
                    .bind(&id)
                    .bind(OWNER)
                    .execute(&mut *transaction)
                    .await?;
                sqlx::query("INSERT INTO memberships VALUES ($1, $2, '*')")
                    .bind(&id)
                    .bind(organisation.id)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
        }
        const FIND: &str = "SELECT id, login, password_hash FROM people JOIN settings ON value = id AND name = 'owner'";
        Ok(sqlx::query_as::<_, PersonRow>(FIND).fetch_optional(&self.pool).await?.map(Person::from))
    }

    /// Adds a person with no password. `None` if the login is taken. Logins ignore case.
    pub(crate) async fn add_person(&self, login: &str) -> Result<Option<Person>> {
        let person = Person { id: new_id(), login: login.to_lowercase(), password_hash: None };
        const INSERT: &str =
            "INSERT INTO people (id, login) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        let added =
            sqlx::query(INSERT).bind(&person.id).bind(&person.login).execute(&self.pool).await?;
        Ok((added.rows_affected() == 1).then_some(person))
    }

    pub(crate) async fn person(&self, login: &str) -> Result<Option<Person>> {
        let query = sqlx::query_as::<_, PersonRow>(
            "SELECT id, login, password_hash FROM people WHERE login = $1",
        );
        Ok(query.bind(login.to_lowercase()).fetch_optional(&self.pool).await?.map(Person::from))
    }

    pub(crate) async fn people(&self) -> Result<Vec<Person>> {
        let query = sqlx::query_as::<_, PersonRow>(
            "SELECT id, login, password_hash FROM people ORDER BY login",
        );
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(Person::from).collect())
    }

    /// Their connections end, and their memberships and sessions go too.
    pub(crate) async fn remove_person(&self, person: &Person) -> Result<()> {
        const REVOKE: &str =
            "UPDATE connections SET revoked_at = $2 WHERE subject = $1 AND revoked_at IS NULL";
        sqlx::query(REVOKE).bind(&person.id).bind(self.now()).execute(&self.pool).await?;
        sqlx::query("DELETE FROM people WHERE id = $1")
            .bind(&person.id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub(crate) async fn ensure_organisation(&self, name: &str) -> Result<Organisation> {
        const UPSERT: &str = "INSERT INTO organisations VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = $2 RETURNING id";
        // A server without tokens acts for the default one, and its data must stay that organisation's.
        let fresh = if name == Organisation::DEFAULT { name.into() } else { new_id() };
        let id =
            sqlx::query_scalar(UPSERT).bind(fresh).bind(name).fetch_all(&self.pool).await?.pop();
        Ok(Organisation { id: id.unwrap_or_default(), name: name.into() })
    }

    pub(crate) async fn find_organisation(&self, name: &str) -> Result<Option<Organisation>> {
        let query = sqlx::query_scalar("SELECT id FROM organisations WHERE name = $1").bind(name);
        Ok(query.fetch_optional(&self.pool).await?.map(|id| Organisation { id, name: name.into() }))
    }

    pub(crate) async fn organisations(&self) -> Result<Vec<Organisation>> {
        let rows = sqlx::query_as("SELECT id, name FROM organisations ORDER BY name")
            .fetch_all(&self.pool)
            .await?;
        Ok(rows.into_iter().map(|(id, name)| Organisation { id, name }).collect())
    }

    /// Makes the person a member with exactly these permissions.
    pub(crate) async fn set_membership(
        &self,
        person: &Person,
        organisation: &Organisation,
        permissions: &Permissions,
    ) -> Result<()> {
        const UPSERT: &str = "INSERT INTO memberships VALUES ($1, $2, $3) ON CONFLICT (person_id, organisation_id) DO UPDATE SET permissions = $3";
        sqlx::query(UPSERT)
            .bind(&person.id)
            .bind(&organisation.id)
            .bind(permissions.to_string())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Whether there was one.
    pub(crate) async fn remove_membership(
        &self,
        person: &Person,
        organisation: &Organisation,
    ) -> Result<bool> {
        let query =
            sqlx::query("DELETE FROM memberships WHERE person_id = $1 AND organisation_id = $2");
        Ok(query.bind(&person.id).bind(&organisation.id).execute(&self.pool).await?.rows_affected()
            == 1)
    }

    /// Each login, with an organisation's name and the permissions there.
    pub(crate) async fn all_memberships(&self) -> Result<Vec<(String, String, Permissions)>> {
        const ALL: &str = "SELECT login, name, permissions FROM memberships
            JOIN people ON people.id = person_id JOIN organisations ON organisations.id = organisation_id
            ORDER BY login, name";
        let rows: Vec<(String, String, String)> = sqlx::query_as(ALL).fetch_all(&self.pool).await?;
        let rows = rows.into_iter();
        Ok(rows.map(|(login, name, held)| (login, name, Permissions::parse(&held))).collect())
    }

    pub(crate) async fn memberships(&self, person: &Person) -> Result<Vec<Membership>> {
        const FIND: &str = "SELECT id, name, permissions FROM memberships JOIN organisations ON id = organisation_id
            WHERE person_id = $1 ORDER BY name";
        let rows: Vec<(String, String, String)> =
            sqlx::query_as(FIND).bind(&person.id).fetch_all(&self.pool).await?;
        Ok(Vec::from_iter(rows.into_iter().map(|(id, name, permissions)| Membership {
            organisation: Organisation { id, name },
            permissions: Permissions::parse(&permissions),
        })))
    }
}
