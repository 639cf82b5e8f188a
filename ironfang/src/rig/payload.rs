//! The bytes behind an event.

use std::{collections::HashMap, ops::RangeInclusive};

use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use sqlx::AnyConnection;
use toolcast_runtime::{Result, Uuid};

use super::not_found;

/// A mail message, or an HTTP request, for which the other fields are filled in.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Payload {
    pub method: String,
    /// What follows the resource's URL, still percent-encoded.
    pub path: String,
    pub query: String,
    /// Names are in lower case. Each character of a value stands for one byte.
    pub headers: Vec<(String, String)>,
    #[serde(serialize_with = "encode", deserialize_with = "decode")]
    pub body: Vec<u8>,
}

impl Payload {
    pub async fn read(connection: &mut AnyConnection, run: Uuid, sequence: u64) -> Result<Self> {
        let mut found = Self::read_all(connection, run, sequence..=sequence).await?;
        found.remove(&sequence).ok_or_else(|| not_found("payload"))
    }

    /// Those of the events in a range, by sequence.
    pub async fn read_all(
        connection: &mut AnyConnection,
        run: Uuid,
        sequences: RangeInclusive<u64>,
    ) -> Result<HashMap<u64, Self>> {
        const RANGE: &str = "SELECT sequence, record FROM rig_payloads WHERE run_id = $1 AND sequence BETWEEN $2 AND $3";
        let (first, last) = (i64::try_from(*sequences.start())?, i64::try_from(*sequences.end())?);
        let query = sqlx::query_as(RANGE).bind(run.to_string()).bind(first).bind(last);
        let rows: Vec<(i64, String)> = query.fetch_all(connection).await?;
        rows.iter()
            .map(|(at, record)| Ok((at.unsigned_abs(), serde_json::from_str(record)?)))
            .collect()
    }

    /// A header's values as text, joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let named = self.headers.iter().filter(|(it, _)| it.eq_ignore_ascii_case(name));
        let values = named.map(|(_, it)| String::from_utf8_lossy(&header_bytes(it)).into_owned());
        values.reduce(|all, value| format!("{all}, {value}"))
    }

    pub fn path_or_root(&self) -> &str {
        if self.path.is_empty() { "/" } else { &self.path }
    }
}

pub fn header_text(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

pub fn header_bytes(text: &str) -> Vec<u8> {
    text.chars().filter_map(|character| u8::try_from(character).ok()).collect()
}

fn encode<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64.encode(bytes))
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
