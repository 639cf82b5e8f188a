//! SQLite's outages. PostgreSQL's are in interop/replicas.

use serde_json::json;
use sqlx::{Connection, SqliteConnection};

use crate::{database::tamper, harness::Server};

const CREATE: &str = "rig.project.create";

#[tokio::test]
async fn a_locked_database_is_worth_retrying_and_a_broken_one_is_not() {
    let server = Server::start();
    let (client, project) = (server.client().await, json!({ "slug": "shop", "name": "Shop" }));
    let url = format!("sqlite:{}", server.path("store.sqlite").display());
    let mut other = SqliteConnection::connect(&url).await.unwrap();
    let lock = other.begin_with("BEGIN IMMEDIATE").await.unwrap();
    let error = client.refused(CREATE, project.clone(), "service_unavailable", "Try again").await;
    assert_eq!(error["retryable"], true);
    lock.rollback().await.unwrap();
    client.ok(CREATE, project.clone()).await;

    tamper(&server, &[], "ALTER TABLE rig_projects RENAME TO elsewhere").await;
    let error = client.refused(CREATE, project, "internal_error", "could not complete").await;
    assert_eq!(error["retryable"], false);
}
