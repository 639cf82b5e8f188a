//! `admin keys`.

use anyhow::Result;
use clap::Subcommand;

use super::{table, time};
use crate::store::{Event, Store};

#[derive(Debug, Subcommand)]
pub enum Keys {
    /// Show the keys
    List,
    /// Sign with a new key from now on
    Rotate {
        /// Also refuse every access token that an earlier key signed
        #[arg(long)]
        revoke: bool,
    },
}

pub async fn keys(store: &Store, command: Keys) -> Result<String> {
    let Keys::Rotate { revoke } = command else {
        let state = |retired: Option<i64>| {
            retired.map_or("signing".into(), |at| format!("retired {}", time(at)))
        };
        let rows = store
            .key_history()
            .await?
            .into_iter()
            .map(|(id, made, retired)| [id, time(made), state(retired)]);
        return Ok(table(["KEY", "MADE", "STATE"], rows));
    };
    let key = store.rotate_key().await?.id;
    if revoke {
        store.delete_keys_retired_by(i64::MAX).await?;
    }
    store.record(Event::KeyRotated { key: &key, revoked_others: revoke }).await?;
    Ok(format!(
        "Signing with {key}. Access tokens from earlier keys {}.",
        if revoke { "are refused" } else { "work until they expire" }
    ))
}
