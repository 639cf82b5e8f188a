//! Reading a caller from an outside issuer's claims.

use clap::Args;
use serde_json::{Value, json};
use toolcast_runtime::{Caller, Denial, Organisation};

use crate::{cli::SETTINGS, jwt::strings, secret, store::words};

/// Where an issuer puts each fact.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct ClaimNames {
    /// The claim that names the subject
    #[arg(long, value_name = "NAME", default_value = "sub", requires = "issuer")]
    subject_claim: String,
    /// The claim that holds scopes [default: scope, then scp]
    #[arg(long, value_name = "NAME", requires = "issuer")]
    scope_claim: Option<String>,
    /// The claim that names the client [default: client_id, then azp]
    #[arg(long, value_name = "NAME", requires = "issuer")]
    client_claim: Option<String>,
    /// The claim that names the organisation [default: each subject is its own]
    #[arg(long, value_name = "NAME", requires = "issuer")]
    org_claim: Option<String>,
}

impl ClaimNames {
    pub fn caller(&self, issuer: &str, claims: &Value) -> Result<Caller, Denial> {
        let claim = |chosen: &Option<String>, usual: [&str; 2]| match chosen {
            Some(name) => find(claims, name),
            None => {
                let mut found = usual.iter().map(|name| strings(&claims[name]));
                found.find(|found| !found.is_empty()).unwrap_or_default()
            }
        };
        let client = only(claim(&self.client_claim, ["client_id", "azp"])).unwrap_or_default();
        // RFC 9068 gives a client's own token its id as the subject. The others are common issuers' marks.
        let is_clients_own = claims["sub"] == client
            || claims["gty"] == "client-credentials"
            || claims["idtyp"] == "app";
        // People who lack the chosen claim must not all become their client, and share its data.
        let subject = only(find(claims, &self.subject_claim))
            .or_else(|| (is_clients_own || claims["sub"].is_null()).then(|| client.clone()))
            .filter(|subject| !subject.is_empty())
            .ok_or(Denial::invalid("The access token names no subject"))?;
        let organisation = match &self.org_claim {
            Some(name) => only(find(claims, name))
                .ok_or(Denial::invalid("The access token must name one organisation"))?,
            None => subject.clone(),
        };
        Ok(Caller {
            connection: secret::hash(&json!([issuer, subject, organisation, client]).to_string()),
            is_person: !is_clients_own && subject != client,
            organisation: Organisation { id: organisation.clone(), name: organisation },
            scopes: words(&claim(&self.scope_claim, ["scope", "scp"]).join(" ")),
            subject,
            client,
            ..Caller::default()
        })
    }
}

/// A claim by its whole name, which may be a URL, or else by a dotted path.
fn find(claims: &Value, name: &str) -> Vec<String> {
    let by_path = || name.split('.').fold(claims, |value, step| &value[step]);
    strings(claims.get(name).unwrap_or_else(by_path))
}

fn only(mut values: Vec<String>) -> Option<String> {
    values.pop().filter(|_| values.is_empty())
}
