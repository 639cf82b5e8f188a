//! Questions and tasks, which rmcp has on 2026-07-28.

use std::time::Duration;

use anyhow::{Result, bail};
use rmcp::model::{CallToolResponse, GetTaskParams};
use serde_json::{Value, from_value, json};

use crate::session::{MODERN, Session, Transport, request, understood};

#[tokio::test]
async fn a_form_is_filled_in() -> Result<()> {
    for transport in [Transport::Http, Transport::Stdio] {
        let session = Session::open(MODERN, transport, json!({ "elicitation": {} })).await?;
        let result = session.call("test_input_required_result_elicitation", json!({})).await?;
        assert_eq!(result["content"][0]["text"], "Hello, tester!");
    }
    Ok(())
}

#[tokio::test]
async fn a_tool_with_confirm_runs_only_if_the_person_agrees() -> Result<()> {
    let session = Session::open(MODERN, Transport::Http, json!({ "elicitation": {} })).await?;
    let agreed = session.call("demote_planet", json!({ "name": "Pluto" })).await?;
    assert_eq!(agreed["content"][0]["text"], "Pluto is now a dwarf planet.");
    let refused = session.call("demote_planet", json!({ "name": "Earth" })).await?;
    assert_eq!(refused["structuredContent"]["error"], "declined");
    Ok(())
}

#[tokio::test]
async fn a_task_asks_its_question_and_then_completes() -> Result<()> {
    let (session, id) = start("confirm_delete", json!({ "filename": "draft.txt" })).await?;
    let waiting = settled(&session, &id).await?;
    assert_eq!(waiting["inputRequests"]["approval"]["params"]["message"], "Go ahead?");

    let answers = json!({ "approval": { "action": "accept", "content": { "confirm": true } } });
    let update = from_value(json!({ "taskId": id, "inputResponses": answers }))?;
    session.client.update_task(update).await?;
    assert_eq!(
        settled(&session, &id).await?["result"]["structuredContent"],
        json!({ "summary": "Deleting draft.txt is approved." })
    );
    Ok(())
}

#[tokio::test]
async fn a_task_is_cancelled() -> Result<()> {
    let (session, id) = start("slow_compute", json!({ "seconds": 600 })).await?;
    session.client.cancel_task(from_value(json!({ "taskId": id }))?).await?;
    assert_eq!(settled(&session, &id).await?["status"], "cancelled");
    Ok(())
}

/// A new session, and the id of the task that `tool` makes in it.
async fn start(tool: &str, arguments: Value) -> Result<(Session, String)> {
    let capabilities =
        json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let session = Session::open(MODERN, Transport::Http, capabilities).await?;
    match session.client.call_tool_once(request(tool, arguments)?).await? {
        CallToolResponse::Task(created) => Ok((session, created.task.task_id)),
        other => bail!("expected a task, not {other:?}"),
    }
}

/// The task, once it is no longer working.
async fn settled(session: &Session, id: &str) -> Result<Value> {
    for _ in 0..1000 {
        let task = understood(session.client.get_task(GetTaskParams::new(id)).await?);
        if task["status"] != "working" {
            return Ok(task);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    bail!("the task is still working")
}
