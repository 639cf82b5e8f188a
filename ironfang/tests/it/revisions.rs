//! The official client, on each protocol revision.

use rmcp::{ServiceError, model::ProtocolVersion};
use serde_json::json;

use crate::harness::Server;

const REVISIONS: [ProtocolVersion; 4] = [
    ProtocolVersion::V_2026_07_28,
    ProtocolVersion::V_2025_11_25,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_03_26,
];

#[tokio::test]
async fn every_revision_lists_fifty_tools_and_explains_a_rule() {
    let server = Server::start();
    for revision in REVISIONS {
        let client = server.connect(revision.clone(), &[]).await;
        assert_eq!(client.tools.len(), 50, "{revision}");

        let rule = client.rule("br-co-10").await.unwrap();
        assert_eq!(rule["id"], "BR-CO-10", "{revision}");
        let explanation = |key: &str| rule["explanation"][key].as_str().unwrap();
        assert!(explanation("meaning").contains("BT-106"), "{revision}: {rule}");
        assert!(explanation("example").contains("<cac:LegalMonetaryTotal>"), "{revision}: {rule}");
        assert_eq!(client.read("ironfang://finance/rules/br-co-10").await.unwrap(), rule);
    }
}

#[tokio::test]
async fn every_revision_receives_errors() {
    let server = Server::start();
    for (revision, code) in REVISIONS.into_iter().zip([-32602, -32002, -32002, -32002]) {
        let client = server.connect(revision.clone(), &[]).await;
        assert_eq!(client.rule("BR-1").await.unwrap_err()["error"], "not_found", "{revision}");
        assert_eq!(client.rule("").await.unwrap_err()["error"], "invalid_arguments", "{revision}");

        let missing = client.read("ironfang://finance/rules/BR-1").await;
        let Err(ServiceError::McpError(error)) = missing else { panic!("{revision}: {missing:?}") };
        assert_eq!(error.code.0, code, "{revision}");
        assert!(error.message.contains("`BR-01`"), "{revision}: {error}");
    }
}

#[tokio::test]
async fn only_tools_resources_and_tasks_are_advertised() {
    let server = Server::start();
    let expected: [&[&str]; 4] = [
        &["io.modelcontextprotocol/tasks", "resources", "tools"],
        &["resources", "tasks", "tools"],
        &["resources", "tools"],
        &["resources", "tools"],
    ];
    for (revision, expected) in REVISIONS.into_iter().zip(expected) {
        let client = server.connect(revision.clone(), &[]).await;
        let capabilities = json!(client.session.peer_info().unwrap().capabilities);
        let sections = [&capabilities, &capabilities["extensions"]];
        let names = sections.iter().filter_map(|section| section.as_object()).flatten();
        let mut names: Vec<_> =
            names.map(|(name, _)| name).filter(|name| *name != "extensions").collect();
        names.sort();
        assert_eq!(names, expected, "{revision}");
    }
}
