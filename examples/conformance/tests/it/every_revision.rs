//! What works on all four revisions, over both transports.

use anyhow::Result;
use serde_json::{from_value, json};

use crate::session::{MODERN, Session, Transport, understood};

/// Runs `check` on a new session for each revision and transport.
async fn everywhere(check: impl AsyncFn(&mut Session, &str) -> Result<()>) -> Result<()> {
    for revision in [MODERN, "2025-11-25", "2025-06-18", "2025-03-26"] {
        for transport in [Transport::Http, Transport::Stdio] {
            println!("{revision} over {transport:?}");
            check(&mut Session::open(revision, transport, json!({})).await?, revision).await?;
        }
    }
    Ok(())
}

#[tokio::test]
async fn tools_are_listed_and_called() -> Result<()> {
    everywhere(async |session, _| {
        let tools = session.client.list_all_tools().await?;
        assert!(tools.iter().any(|tool| tool.name == "get_planet"));
        let result = session.call("get_planet", json!({ "name": "Mars" })).await?;
        assert_eq!(result["content"][0]["text"], r#"{"name":"Mars","order":4}"#);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn an_error_from_a_tool_with_an_output_schema_is_a_result() -> Result<()> {
    everywhere(async |session, _| {
        let result = session.call("get_planet", json!({ "name": "Pluto" })).await?;
        assert_eq!(result["isError"], true);
        assert!(result["content"][0]["text"].to_string().contains("Pluto is not a planet."));
        Ok(())
    })
    .await
}

#[tokio::test]
async fn an_array_is_wrapped_for_older_revisions() -> Result<()> {
    everywhere(async |session, revision| {
        let result = session.call("list_planets", json!({ "limit": 1 })).await?;
        let planets = json!([{ "name": "Mercury", "order": 1 }]);
        let expected = if revision == MODERN { planets } else { json!({ "result": planets }) };
        assert_eq!(result["structuredContent"], expected);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_resource_is_read() -> Result<()> {
    everywhere(async |session, _| {
        let request = from_value(json!({ "uri": "test://planets/Earth" }))?;
        let read = understood(session.client.read_resource(request).await?);
        assert_eq!(read["contents"][0]["text"], r#"{"name":"Earth","order":3}"#);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn progress_is_reported() -> Result<()> {
    everywhere(async |session, _| {
        session.call("test_tool_with_progress", json!({})).await?;
        let mut reports = Vec::new();
        for _ in 0..3 {
            reports.extend(session.progress.recv().await);
        }
        // rmcp hands each notification to a task of its own.
        reports.sort_by(f64::total_cmp);
        assert_eq!(reports, [0.0, 50.0, 100.0]);
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_client_without_tasks_drives_a_job_through_its_tools() -> Result<()> {
    everywhere(async |session, _| {
        let job_of = async |tool, arguments| -> Result<serde_json::Value> {
            let result = session.call(tool, arguments).await?;
            Ok(serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or_default())?)
        };
        let id = job_of("multi_input", json!({})).await?["job_id"].take();
        let job =
            job_of("answer_job", json!({ "job_id": id, "approval": { "confirm": true } })).await?;
        assert_eq!(job["questions"], json!(["signature"]));
        assert_eq!(job_of("cancel_job", json!({ "job_id": id })).await?["status"], "cancelled");
        let job =
            job_of("answer_job", json!({ "job_id": id, "signature": { "name": "late" } })).await?;
        assert_eq!(job["status"], "cancelled");
        Ok(())
    })
    .await
}
