//! The catalog's types as the store and the command line hold them.

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sqlx::{AnyConnection, SqlSafeStr};
use toolcast_runtime::{Date, Timestamp};

/// The JSON documents that a query selects.
pub async fn select<T: DeserializeOwned>(
    connection: &mut AnyConnection,
    sql: impl SqlSafeStr,
    parameters: &[&str],
) -> Result<Vec<T>> {
    let query = parameters.iter().fold(sqlx::query_scalar(sql), |query, it| query.bind(*it));
    let rows: Vec<String> = query.fetch_all(connection).await?;
    rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}

/// The catalog's word for a member of an enumeration.
pub fn word(member: impl Serialize) -> String {
    serde_json::json!(member).as_str().unwrap_or_default().into()
}

/// Reads one from the command line.
pub fn from_word<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    serde_json::from_value(Value::from(word))
        .map_err(|error| error.to_string().replace("unknown variant", "unknown value"))
}

/// The start of a day in UTC.
pub fn midnight(date: Date) -> Result<Timestamp, jiff::Error> {
    format!("{date}T00:00:00Z").parse()
}
