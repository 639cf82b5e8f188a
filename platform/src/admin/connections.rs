//! `admin connections`.

use anyhow::{Result, bail};
use clap::Subcommand;

use super::{table, time};
use crate::{
    cli::Usage,
    store::{Event, Store},
};

#[derive(Debug, Subcommand)]
pub enum Connections {
    /// Show the live connections
    List,
    /// End a connection and all its tokens
    Revoke {
        /// Its id
        id: String,
    },
}

pub async fn connections(store: &Store, command: Connections) -> Result<String> {
    let Connections::Revoke { id } = command else {
        let rows = store.connections(None).await?.into_iter();
        let rows = rows.map(|it| {
            [
                it.id,
                it.who,
                it.organisation,
                it.client_name,
                it.client_id,
                time(it.used_at),
                it.scopes.join(" "),
            ]
        });
        return Ok(table(
            ["ID", "SUBJECT", "ORGANISATION", "CLIENT", "CLIENT ID", "LAST TOKEN", "SCOPES"],
            rows,
        ));
    };
    if !store.revoke_connection(&id, None).await? {
        bail!(Usage(format!("no live connection has the id `{id}`; see `admin connections list`")));
    }
    store.record(Event::ConnectionRevoked { connection: &id, by: "operator" }).await?;
    Ok(format!("Revoked {id}."))
}
