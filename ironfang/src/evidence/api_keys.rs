//! The keys that download evidence. An agent's MCP token never does.

use anyhow::{Result, bail};
use axum::{
    Json,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use clap::Subcommand;
use serde_json::json;
use toolcast_platform::{
    Platform, Store,
    admin::{plain_name, require_known, table, time},
    cli::Usage,
};
use toolcast_runtime::Error;

use crate::hex;

const PREFIX: &str = "if_key_";

/// The id of the organisation whose API key is a request's bearer token. [`refusal`] answers an error.
pub async fn organisation(store: &Store, headers: &HeaderMap) -> Result<String, Error> {
    let given = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    let key =
        given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).unwrap_or_default().1;
    let query = sqlx::query_scalar("SELECT organisation_id FROM api_keys WHERE hash = $1");
    query.bind(hex::sha256(key.trim())).fetch_optional(store.pool()).await?.ok_or_else(|| {
        let message = "This needs an API key as the bearer token, and an MCP token is not one. \
            The operator makes a key with `ironfang admin api-keys add NAME`.";
        Error::new("invalid_api_key", message)
    })
}

/// The answer to a download that has failed.
pub fn refusal(error: Error) -> Response {
    let error = toolcast_platform::outage::explain(error, true);
    if let Some(cause) = error.cause() {
        tracing::error!(cause, "cannot answer a download");
    }
    let status = match error.code() {
        "invalid_api_key" => StatusCode::UNAUTHORIZED,
        "not_found" => StatusCode::NOT_FOUND,
        "evidence_not_final" | "conflict" => StatusCode::CONFLICT,
        "evidence_expired" => StatusCode::GONE,
        "service_unavailable" => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let body = json!({ "error": { "code": error.code(), "message": error.message() } });
    let mut response = (status, Json(body)).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

#[derive(Subcommand)]
pub enum Command {
    /// List the keys
    List,
    /// Make a key and print it, this once
    Add {
        /// What or whom it is for
        #[arg(value_parser = plain_name)]
        name: String,
    },
    /// Revoke a key
    Remove {
        /// Its name
        name: String,
    },
}

impl Command {
    pub async fn run(self, platform: &Platform, organisation: &str) -> Result<String> {
        const LIST: &str =
            "SELECT name, created_at FROM api_keys WHERE organisation_id = $1 ORDER BY name";
        let mut transaction = platform.store.begin_for(organisation).await?;
        let all: Vec<(String, i64)> =
            sqlx::query_as(LIST).bind(organisation).fetch_all(&mut *transaction).await?;
        let names = Vec::from_iter(all.iter().map(|(name, _)| name.clone()));
        let output = match self {
            Self::List => {
                table(["NAME", "CREATED"], all.into_iter().map(|(name, at)| [name, time(at)]))
            }
            Self::Add { name } => {
                if names.contains(&name) {
                    bail!(Usage(format!("there is already an API key named `{name}`")));
                }
                let mut random = [0; 32];
                aws_lc_rs::rand::fill(&mut random)?;
                let key = format!("{PREFIX}{}", hex::encode(random));
                let query = sqlx::query("INSERT INTO api_keys VALUES ($1, $2, $3, $4)");
                let query = query.bind(hex::sha256(&key)).bind(organisation).bind(name);
                query.bind(platform.store.now()).execute(&mut *transaction).await?;
                key
            }
            Self::Remove { name } => {
                require_known("API key", &name, &names)?;
                let query =
                    sqlx::query("DELETE FROM api_keys WHERE organisation_id = $1 AND name = $2");
                query.bind(organisation).bind(&name).execute(&mut *transaction).await?;
                format!("Revoked {name}.")
            }
        };
        transaction.commit().await?;
        Ok(output)
    }
}
