//! `admin clients`.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};

use super::{organisation, plain_name, require_known, table};
use crate::{
    access::Issuer,
    cli::Usage,
    oauth::redirect,
    secret,
    store::{Client, ClientProof, Event, Service},
};

#[derive(Debug, Subcommand)]
pub enum Clients {
    /// Show the clients that you added, and those that registered themselves
    List,
    /// Add a client, and print its id and its secret
    Add(NewClient),
    /// Remove a client, and end its connections
    Remove {
        /// Its id
        id: String,
    },
}

#[derive(Debug, Args)]
pub struct NewClient {
    /// The name that people see
    #[arg(value_parser = plain_name)]
    name: String,
    /// Where it receives a person's consent; repeat it for more
    #[arg(long, value_name = "URI", required_unless_present = "scope", value_parser = |uri: &str| redirect::check(uri).map(|()| uri.to_owned()))]
    redirect_uri: Vec<String>,
    /// It cannot keep a secret, so give it none
    #[arg(long, conflicts_with = "scope")]
    public: bool,
    /// A scope with which it may act for itself and exchange tokens; repeat it for more
    #[arg(long, value_name = "SCOPE")]
    scope: Vec<String>,
    /// The organisation in which it does that
    #[arg(long, value_name = "NAME", default_value = "default", requires = "scope")]
    org: String,
    /// Another service for which it may exchange a token; repeat it for more
    #[arg(long, value_name = "URL", requires = "scope")]
    audience: Vec<String>,
}

pub async fn clients(issuer: &Issuer, command: Clients) -> Result<String> {
    let store = &issuer.store;
    match command {
        Clients::List => {
            let rows = store.clients().await?.into_iter().map(|client| {
                let by = if client.is_operators { "operator" } else { "itself" };
                let scopes =
                    client.service.map(|service| service.scopes.join(" ")).unwrap_or_default();
                [client.id, client.name, by.into(), scopes, client.redirect_uris.join(" ")]
            });
            Ok(table(["ID", "NAME", "ADDED BY", "OWN SCOPES", "REDIRECTS"], rows))
        }
        Clients::Add(new) => add(issuer, new).await,
        Clients::Remove { id } => {
            if !store.remove_client(&id).await? {
                bail!(Usage(format!("no client has the id `{id}`; see `admin clients list`")));
            }
            store.record(Event::ClientRemoved { client: &id }).await?;
            Ok(format!("Removed {id}."))
        }
    }
}

async fn add(issuer: &Issuer, new: NewClient) -> Result<String> {
    new.scope
        .iter()
        .try_for_each(|scope| require_known("scope", scope, &issuer.deployment().scope_names()))?;
    let service = match new.scope.is_empty() {
        true => None,
        false => Some(Service {
            organisation_id: organisation(&issuer.store, &new.org).await?.id,
            scopes: new.scope,
            audiences: new.audience,
        }),
    };
    let client_secret = (!new.public).then(secret::random);
    let client = Client {
        id: uuid::Uuid::now_v7().to_string(),
        name: new.name,
        redirect_uris: new.redirect_uri,
        proof: client_secret
            .as_deref()
            .map(secret::hash)
            .map_or(ClientProof::None, ClientProof::SecretHash),
        is_operators: true,
        service,
    };
    issuer.store.add_client(&client).await?;
    issuer
        .store
        .record(Event::ClientRegistered { client: &client.id, name: &client.name, by: "operator" })
        .await?;
    let secret_line =
        client_secret.map(|secret| format!("\nclient_secret={secret}")).unwrap_or_default();
    Ok(format!("client_id={}{secret_line}", client.id))
}
