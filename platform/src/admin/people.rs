//! `admin people`, `admin organisations` and `admin members`.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use toolcast_runtime::Organisation;

use super::{organisation, plain_name, require_known, table};
use crate::{
    access::Issuer,
    cli::Usage,
    store::{Event, Permissions, Person, Store},
    web,
};

#[derive(Debug, Subcommand)]
pub enum People {
    /// Show everyone
    List,
    /// Add a person to an organisation, and print the link with which they set a password
    Add {
        /// What they sign in as, such as an email address
        #[arg(value_parser = plain_name)]
        login: String,
        #[command(flatten)]
        role: Role,
    },
    /// Print a new link with which a person sets their password
    Link {
        /// Their login
        login: String,
    },
    /// Remove a person, which ends all their access
    Remove {
        /// Their login
        login: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum Organisations {
    /// Show every organisation
    List,
    /// Add an organisation
    Add {
        /// Its name
        #[arg(value_parser = plain_name)]
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum Members {
    /// Show every membership
    List,
    /// Show the permissions that exist, and the scopes that each allows
    Permissions,
    /// Make a person a member with exactly these permissions
    Set {
        /// Their login
        login: String,
        #[command(flatten)]
        role: Role,
    },
    /// Take a person out of an organisation, which ends their access there
    Remove {
        /// Their login
        login: String,
        /// The organisation
        #[arg(long, value_name = "NAME", default_value = "default")]
        org: String,
    },
}

#[derive(Debug, Args)]
pub struct Role {
    /// The organisation
    #[arg(long, value_name = "NAME", default_value = "default")]
    org: String,
    /// A permission to hold; repeat it for more [default: those of a first connection's scopes]
    #[arg(long, value_name = "NAME")]
    permission: Vec<String>,
    /// Hold every permission, including those of later catalogs
    #[arg(long, conflicts_with = "permission")]
    all: bool,
}

pub async fn people(issuer: &Issuer, command: People) -> Result<String> {
    let store = &issuer.store;
    let link = async |person: &Person| {
        let url = web::password_link(issuer, person).await?;
        anyhow::Ok(format!(
            "Send {} this link to set a password. It works once, for 24 hours:\n{url}",
            person.login
        ))
    };
    match command {
        People::List => {
            let row = |person: Person| {
                [
                    person.login,
                    if person.password_hash.is_some() { "set" } else { "not set" }.into(),
                    person.id,
                ]
            };
            Ok(table(["LOGIN", "PASSWORD", "ID"], store.people().await?.into_iter().map(row)))
        }
        People::Add { login, role } => {
            let (organisation, permissions) = role.resolve(issuer).await?;
            let taken = || {
                Usage(format!(
                    "`{login}` already exists; use `members set` to change what they may do"
                ))
            };
            let person = store.add_person(&login).await?.ok_or_else(taken)?;
            Ok(format!(
                "{}\n{}",
                join(store, &person, &organisation, &permissions).await?,
                link(&person).await?
            ))
        }
        People::Link { login } => link(&person(store, &login).await?).await,
        People::Remove { login } => {
            store.remove_person(&person(store, &login).await?).await?;
            store.record(Event::PersonRemoved { person: &login }).await?;
            Ok(format!("Removed {login}."))
        }
    }
}

pub async fn organisations(store: &Store, command: Organisations) -> Result<String> {
    match command {
        Organisations::List => Ok(table(
            ["NAME", "ID"],
            store.organisations().await?.into_iter().map(|it| [it.name, it.id]),
        )),
        Organisations::Add { name } => {
            Ok(format!("{name} has the id {}.", store.ensure_organisation(&name).await?.id))
        }
    }
}

pub async fn members(issuer: &Issuer, command: Members) -> Result<String> {
    let store = &issuer.store;
    match command {
        Members::List => {
            let rows = store.all_memberships().await?.into_iter();
            let rows = rows.map(|(login, org, permissions)| [login, org, permissions.to_string()]);
            Ok(table(["LOGIN", "ORGANISATION", "PERMISSIONS"], rows))
        }
        Members::Permissions => {
            let deployment = issuer.deployment();
            let scopes = deployment.scopes.iter();
            Ok(table(
                ["PERMISSION", "SCOPE", "ALLOWS"],
                scopes.map(|it| {
                    [Permissions::needed_for(it).into(), it.name.clone(), it.description.clone()]
                }),
            ))
        }
        Members::Set { login, role } => {
            let (organisation, permissions) = role.resolve(issuer).await?;
            join(store, &person(store, &login).await?, &organisation, &permissions).await
        }
        Members::Remove { login, org } => {
            if !store
                .remove_membership(&person(store, &login).await?, &organisation(store, &org).await?)
                .await?
            {
                bail!(Usage(format!("`{login}` is not in {org}")));
            }
            store
                .record(Event::MembershipChanged {
                    person: &login,
                    organisation: &org,
                    permissions: None,
                })
                .await?;
            Ok(format!("{login} is no longer in {org}."))
        }
    }
}

impl Role {
    async fn resolve(self, issuer: &Issuer) -> Result<(Organisation, Permissions)> {
        let behind = |first_only: bool| {
            let deployment = issuer.deployment();
            let scopes = deployment.scopes.iter().filter(|scope| scope.first || !first_only);
            let names = scopes
                .map(Permissions::needed_for)
                .chain([Permissions::MEMBERSHIP])
                .map(String::from);
            Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>())
        };
        self.permission
            .iter()
            .try_for_each(|name| require_known("permission", name, &behind(false)))?;
        let permissions = match self.permission.is_empty() {
            _ if self.all => Permissions::All,
            true => Permissions::Only(behind(true)),
            false => Permissions::Only(self.permission),
        };
        Ok((organisation(&issuer.store, &self.org).await?, permissions))
    }
}

async fn join(
    store: &Store,
    person: &Person,
    organisation: &Organisation,
    permissions: &Permissions,
) -> Result<String> {
    store.set_membership(person, organisation, permissions).await?;
    let (login, name) = (&person.login, &organisation.name);
    store
        .record(Event::MembershipChanged {
            person: login,
            organisation: name,
            permissions: Some(permissions.to_string()),
        })
        .await?;
    Ok(format!("{login} is in {name} with the permissions: {permissions}"))
}

async fn person(store: &Store, login: &str) -> Result<Person> {
    Ok(store
        .person(login)
        .await?
        .ok_or_else(|| Usage(format!("nobody signs in as `{login}`; see `admin people list`")))?)
}
