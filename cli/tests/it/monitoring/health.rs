//! Probes and `/version`.

use serde_json::{Value, json};

use super::{Peer, Watched};
use crate::project::Project;

#[tokio::test]
async fn version_names_the_program_its_commit_and_the_catalog() {
    let (project, peer) = (Project::empty(), Peer::start().await);
    let server = Watched::start(peer.serve(&project, "--no-auth"), &[]);
    let commit: Option<&str> = toolcast_platform::commit!();
    assert_eq!(
        server.get("/version").await.json::<Value>().await.unwrap(),
        json!({
            "name": "toolcast", "version": env!("CARGO_PKG_VERSION"), "commit": commit,
            "server": { "name": "shop", "version": "3.1.4" },
        })
    );
}

#[tokio::test]
async fn a_stopping_server_is_not_ready_but_serves_out_its_delay() {
    let (project, peer) = (Project::empty(), Peer::start().await);
    let server = Watched::start(peer.serve(&project, "--no-auth --stop-delay 1h"), &[]);
    assert_eq!(server.get("/readyz").await.status(), 200);
    assert!(!project.path(".toolcast").exists());

    server.terminate();
    let turned = async { while server.get("/readyz").await.status() != 503 {} };
    // Only so that a failure ends.
    tokio::time::timeout(std::time::Duration::from_secs(60), turned).await.unwrap();
    assert_eq!(server.get("/healthz").await.status(), 200);
    assert_eq!(server.call(json!({ "name": "look" }), &[]).await.status(), 200);
}
