//! Statements on rows that hold a JSON record.

use serde::{Serialize, de::DeserializeOwned};
use sqlx::{
    Any, AnyConnection, Row,
    any::{AnyArguments, AnyRow},
    query::Query,
};
use toolcast_runtime::Result;

pub struct Sql(Query<'static, Any, AnyArguments>);

pub fn sql(statement: &'static str) -> Sql {
    Sql(sqlx::query(statement))
}

impl Sql {
    pub fn text(self, value: impl ToString) -> Self {
        Self(self.0.bind(value.to_string()))
    }

    pub fn number(self, value: impl TryInto<i64>) -> Self {
        Self(self.0.bind(value.try_into().unwrap_or(i64::MAX)))
    }

    pub fn record(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.text(serde_json::to_string(value)?))
    }

    /// Returns whether any row changed.
    pub async fn run(self, connection: &mut AnyConnection) -> Result<bool> {
        Ok(self.0.execute(connection).await?.rows_affected() > 0)
    }

    pub async fn all<T: DeserializeOwned>(self, connection: &mut AnyConnection) -> Result<Vec<T>> {
        let read = |row: &AnyRow| Ok(serde_json::from_str(&row.try_get::<String, _>(0)?)?);
        self.0.fetch_all(connection).await?.iter().map(read).collect()
    }

    pub async fn one<T: DeserializeOwned>(
        self,
        connection: &mut AnyConnection,
    ) -> Result<Option<T>> {
        Ok(self.all(connection).await?.pop())
    }

    pub async fn count(self, connection: &mut AnyConnection) -> Result<u64> {
        Ok(self.0.fetch_one(connection).await?.try_get::<i64, _>(0)?.unsigned_abs())
    }
}
