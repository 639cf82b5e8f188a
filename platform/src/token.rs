//! The `token` command.

use anyhow::{Result, bail};
use clap::Args;
use toolcast_runtime::{Clock, Duration};

use crate::{
    access::Issuer,
    admin::{plain_name, require_known},
    cli::Usage,
    store::{Event, KEY_RETENTION_SECS, NewGrant, Store, StoreOptions, SubjectKind},
};

/// Which token to make.
#[derive(Debug, Args)]
pub struct TokenOptions {
    /// The organisation that the token acts for, which is created if need be
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = plain_name)]
    org: String,
    /// A scope to hold; repeat it for more [default: every scope]
    #[arg(long, value_name = "SCOPE")]
    scope: Vec<String>,
    /// How long the token works, up to 30d
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = life_secs)]
    ttl: i64,
    /// Where the server's data is.
    #[command(flatten)]
    pub store: StoreOptions,
}

/// An access token for the operator, who is whoever can open the store.
pub async fn token(options: TokenOptions, clock: Clock) -> Result<String> {
    let (store, deployment) = Store::open(&options.store, clock).await?;
    if let Some(outside) = &deployment.outside_issuer {
        bail!(Usage(format!("this server takes tokens only from {outside}")));
    }
    let declared = deployment.scope_names();
    options.scope.iter().try_for_each(|scope| require_known("scope", scope, &declared))?;
    let scopes = if options.scope.is_empty() { declared } else { options.scope };
    let new = NewGrant {
        kind: SubjectKind::Operator,
        subject: "operator",
        organisation_id: &store.ensure_organisation(&options.org).await?.id,
        client_id: "command-line",
        client_name: "The token command",
        scopes: &scopes,
        life_secs: options.ttl,
    };
    let grant = store.add_grant(new).await?;
    store
        .record(Event::OperatorTokenIssued { connection: &grant.connection, scopes: &scopes })
        .await?;
    Issuer::new(store, deployment)?.issue(&grant, scopes, options.ttl).await
}

/// Reads a token's life from the command line.
pub fn life_secs(text: &str) -> Result<i64, String> {
    let secs = i64::try_from(text.parse::<Duration>()?.as_millis() / 1000).unwrap_or(i64::MAX);
    if (1..=KEY_RETENTION_SECS).contains(&secs) {
        Ok(secs)
    } else {
        Err("expected 1s to 30d".into())
    }
}
