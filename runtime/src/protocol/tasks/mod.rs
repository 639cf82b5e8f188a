//! Tasks in both dialects. Each method calls one of the product's own tools and stores nothing.

mod job;
mod task;

use std::time::Duration;

use hyper::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value, json, value::RawValue};
use toolcast_manifest::{TASKS_EXTENSION, TaskSupport, Tool};

use super::{
    Exchange, MAX_WAIT, Reply, Request, RpcError, ToolResult,
    envelope::{self, required},
};
use crate::{Call, Error, product::Output};
use job::{Job, State};
use task::Task;

/// How long `tasks/cancel` on 2025-11-25 waits for a job to stop, since it answers with the state.
const STOP_WAIT: Duration = Duration::from_secs(5);
const FIRST_POLL: Duration = Duration::from_millis(25);

/// Whether this call of `tool` is to be answered with a task.
pub fn is_wanted(tool: &Tool, request: &Request) -> Result<bool, RpcError> {
    let revision = request.revision;
    let asked = revision.has_task_param()
        && request.params.task.is_some()
        && request.exchange.loaded.listings.offer.tasks;
    let capable = asked || (revision.is_modern() && has_extension(request));
    let refusal = |what: &str| {
        RpcError::new(-32601, StatusCode::OK, format!("{} {what}", tool.operation.name))
    };
    match tool.task {
        TaskSupport::Forbidden if asked => Err(refusal("does not run as a task")),
        TaskSupport::Forbidden => Ok(false),
        TaskSupport::Only if !capable && revision.is_modern() => Err(missing_extension()),
        TaskSupport::Only if !capable => Err(refusal("runs only as a task")),
        _ => Ok(capable),
    }
}

/// The reply to a call that was to make a job.
pub fn created(id: &RawValue, call: &Call, tool: &Tool, outcome: Result<Output, Error>) -> Reply {
    let (task, job) = match outcome.and_then(|output| Task::issue(call, tool, output)) {
        Ok(issued) => issued,
        // A client that asked for a task can read only a task or a JSON-RPC error.
        Err(error) if call.revision.has_task_param() => {
            return Reply::error(Some(id), call.revision, &error.into());
        }
        Err(error) => return ToolResult::failure(&error).reply(id, call),
    };
    let state = job.state();
    if !call.revision.is_modern() {
        // This dialect's tasks must begin as working, whatever the job has already done.
        return Reply::result(id, json!({ "task": task.describe(&job, &State::Working) }));
    }
    match state {
        State::Completed if tool.task == TaskSupport::Optional => {
            task.outcome(&job).reply(id, call)
        }
        _ => Reply::result(
            id,
            call.revision.frame(&call.loaded, "task", task.describe(&job, &state)),
        ),
    }
}

pub async fn get(request: Request<'_>) -> Result<Reply, RpcError> {
    #[derive(Serialize)]
    struct Detailed<'a> {
        #[serde(flatten)]
        task: &'a Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<Box<RawValue>>,
    }

    let call = request.call("tasks/get");
    let task = open(&call, &request)?;
    let job = task.fetch().await?;
    let state = job.state();
    let mut described = task.describe(&job, &state);
    let mut outcome = None;
    match state {
        _ if !call.revision.is_modern() => {}
        State::InputRequired => {
            let requests =
                task.questions(&job).map(|asked| match asked.missing_capability(&call) {
                    Some(name) => Err(RpcError::missing_capability(json!({ name: {} }))),
                    None => Ok((asked.ask.name.clone(), asked.request(None))),
                });
            described["inputRequests"] = requests.collect::<Result<_, _>>()?;
        }
        State::Crashed => described["error"] = json!(RpcError::from(job.error())),
        State::Completed | State::Failed => outcome = Some(task.outcome(&job)),
        State::Working | State::Cancelled => {}
    }
    let result = outcome.map(|outcome| outcome.nested(&call));
    Ok(request.complete(&Detailed { task: &described, result }))
}

/// `tasks/result`, which blocks until the job has ended.
pub async fn result(request: Request<'_>) -> Result<Reply, RpcError> {
    let call = request.call("tasks/result");
    let task = open(&call, &request)?;
    let job = settle(&task, request.exchange, task.time_left().min(MAX_WAIT)).await?;
    match job.state() {
        State::Completed | State::Failed => {
            let meta = json!({ "io.modelcontextprotocol/related-task": { "taskId": task.id } });
            Ok(task.outcome(&job).reply_with(request.id, json!({ "_meta": meta })))
        }
        State::Crashed => Err(job.error().into()),
        State::Cancelled => {
            Err(RpcError::invalid_params("The task was cancelled, so it has no result"))
        }
        State::Working | State::InputRequired => Err(RpcError::new(
            -32603,
            StatusCode::OK,
            "The task has not ended yet; ask again".into(),
        )),
    }
}

pub async fn update(request: Request<'_>) -> Result<Reply, RpcError> {
    let call = request.call("tasks/update");
    let task = open(&call, &request)?;
    let responses: Map<String, Value> =
        envelope::read("inputResponses", request.params.input_responses)?;
    let job = task.fetch().await?;
    let mut answers = Map::new();
    for asked in task.questions(&job) {
        let name = &asked.ask.name;
        let Some(response) = responses.get(name) else { continue };
        let invalid = || {
            RpcError::invalid_params(format!("The response to `{name}` does not fit its question"))
        };
        let mut answer = asked.read(response).ok_or_else(invalid)?;
        match answer["action"].as_str() {
            Some("accept") => answers.insert(name.clone(), answer["content"].take()),
            Some(_) => return task.stop().await.map(|()| request.complete(&json!({}))),
            None => answers.insert(name.clone(), answer),
        };
    }
    if let Some(tool) = task.jobs.update.as_deref().filter(|_| !answers.is_empty()) {
        task.call_tool(tool, answers).await?;
    }
    Ok(request.complete(&json!({})))
}

pub async fn cancel(request: Request<'_>) -> Result<Reply, RpcError> {
    let call = request.call("tasks/cancel");
    let task = open(&call, &request)?;
    let has_ended = task.fetch().await?.state().has_ended();
    if call.revision.is_modern() {
        if !has_ended {
            task.stop().await?;
        }
        return Ok(request.complete(&json!({})));
    }
    let too_late = || RpcError::invalid_params("The task has already ended");
    if has_ended {
        return Err(too_late());
    }
    if task.jobs.cancel.is_none() {
        return Err(RpcError::invalid_params("This task cannot be cancelled"));
    }
    task.stop().await?;
    let job = settle(&task, request.exchange, STOP_WAIT).await?;
    match job.state() {
        State::Completed | State::Failed | State::Crashed => Err(too_late()),
        state => Ok(request.complete(&task.describe(&job, &state))),
    }
}

/// Polls until the job has ended, `patience` has run out, the server is stopping or the token is refused.
async fn settle<'c>(
    task: &Task<'c>,
    exchange: Exchange<'_>,
    patience: Duration,
) -> Result<Job<'c>, RpcError> {
    let (started, mut pause) = (tokio::time::Instant::now(), FIRST_POLL);
    loop {
        let job = task.fetch().await?;
        let gives_up = started.elapsed() >= patience || task.call.server.is_closing();
        if job.state().has_ended() || gives_up {
            return Ok(job);
        }
        tokio::time::sleep(pause).await;
        if !exchange.still_stands().await {
            return Ok(job);
        }
        pause = (pause * 2).min(task.jobs.poll.into()).max(FIRST_POLL);
    }
}

/// Refuses a 2026-07-28 client that has not declared the extension.
pub fn require_extension(request: &Request) -> Result<(), RpcError> {
    let lacks_it = request.revision.is_modern() && !has_extension(request);
    if lacks_it { Err(missing_extension()) } else { Ok(()) }
}

fn open<'c>(call: &'c Call, request: &Request) -> Result<Task<'c>, RpcError> {
    require_extension(request)?;
    let task = Task::open(call, required("taskId", &request.params.task_id)?);
    task.ok_or_else(|| {
        RpcError::invalid_params("Unknown task: it has expired, or is not this connection's")
    })
}

fn has_extension(request: &Request) -> bool {
    request.params.meta.capabilities.is_some_and(super::Capabilities::tasks)
}

fn missing_extension() -> RpcError {
    RpcError::missing_capability(json!({ "extensions": { TASKS_EXTENSION: {} } }))
}
