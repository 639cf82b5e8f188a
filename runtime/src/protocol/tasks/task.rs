//! A task: a signed reference to a job, and the calls that it makes on the job's tools.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolcast_manifest::{Jobs, Tool};

use super::job::{Job, State};
use crate::{
    Call, Error, Result,
    arguments::Source,
    product::Output,
    protocol::{RpcError, ToolResult},
    question::Asked,
    route::Route,
    seal,
};

pub struct Task<'c> {
    pub id: String,
    pub jobs: &'c Jobs,
    pub call: &'c Call,
    tool: &'c Tool,
    ticket: Ticket,
}

/// What a task id holds.
#[derive(Serialize, Deserialize)]
struct Ticket {
    tool: String,
    job: String,
    at: Timestamp,
}

impl<'c> Task<'c> {
    /// The task for the job that `tool` has just answered with.
    pub fn issue(call: &'c Call, tool: &'c Tool, job: Output) -> Result<(Self, Job<'c>)> {
        let jobs = jobs_of(call, tool)
            .ok_or_else(|| Error::internal("a task tool's product has no jobs"))?;
        let job = Job::read(jobs, job)?;
        let no_id = || {
            let message =
                format!("The job was started, but its reply has no `{}` to follow it by.", jobs.id);
            Error::of(toolcast_manifest::RuntimeCode::UpstreamInvalidReply, message)
        };
        let now = call.server.now();
        let ticket =
            Ticket { tool: tool.operation.name.clone(), job: job.id().ok_or_else(no_id)?, at: now };
        let id = call.server.0.sealer.seal(&binding(call), &ticket, now, jobs.ttl);
        Ok((Self { id, jobs, call, tool, ticket }, job))
    }

    /// The task with this id, if it is this connection's and has not expired.
    pub fn open(call: &'c Call, id: &str) -> Option<Self> {
        let ticket: Ticket = call.server.0.sealer.open(&binding(call), id, call.server.now())?;
        let (tool, _) = call.loaded.tool(call.loaded.find_tool(&ticket.tool)?);
        Some(Self { id: id.into(), jobs: jobs_of(call, tool)?, call, tool, ticket })
    }

    pub fn time_left(&self) -> std::time::Duration {
        let age = self.call.server.now().duration_since(self.ticket.at).unsigned_abs();
        std::time::Duration::from(self.jobs.ttl).saturating_sub(age)
    }

    pub async fn fetch(&self) -> Result<Job<'c>, RpcError> {
        Ok(Job::read(self.jobs, self.call_tool(&self.jobs.get, Map::new()).await?)?)
    }

    /// Asks the job to stop, if it can be asked. That it has ended meanwhile is no error.
    pub async fn stop(&self) -> Result<(), RpcError> {
        let Some(tool) = &self.jobs.cancel else { return Ok(()) };
        match self.call_tool(tool, Map::new()).await {
            Err(error) if error.step_up.is_some() || !self.fetch().await?.state().has_ended() => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// Calls one of the job's tools as any client would, with the id in its one required field.
    pub async fn call_tool(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
    ) -> Result<Output, RpcError> {
        let index = self
            .call
            .loaded
            .find_tool(name)
            .ok_or_else(|| Error::internal("a job's tool is missing"))?;
        let (Tool { operation, .. }, route) = self.call.loaded.tool(index);
        let id_field = operation.fields().find(|(field, _)| operation.requires(field));
        arguments
            .extend(id_field.map(|(field, _)| (field.clone(), self.ticket.job.clone().into())));
        let authorised = Route::authorise(operation, self.call)?;
        Ok(route.run(authorised, operation, self.call, arguments.into(), Source::Text).await?)
    }

    /// The declared questions that the job waits for.
    pub fn questions(&self, job: &Job) -> impl Iterator<Item = &'c Asked> {
        let waiting = job.questions().filter(|_| matches!(job.state(), State::InputRequired));
        waiting.filter_map(|name| self.call.loaded.ask(&self.tool.operation.product, name))
    }

    /// What the call that made the task would have answered, had it waited.
    pub fn outcome(&self, job: &Job) -> ToolResult {
        match job.state() {
            State::Completed => {
                let json = job.result();
                ToolResult::Json {
                    wrapped: self.call.revision.wraps_results() && !json.is_object(),
                    json,
                }
            }
            _ => ToolResult::failure(&job.error()),
        }
    }

    /// The task object, in the caller's dialect.
    pub fn describe(&self, job: &Job, state: &State) -> Value {
        let is_modern = self.call.revision.is_modern();
        let status = match state {
            State::Working => "working",
            State::InputRequired => "input_required",
            State::Completed => "completed",
            // The extension keeps `failed` for JSON-RPC errors; a tool error is a result like any other.
            State::Failed if is_modern => "completed",
            State::Failed | State::Crashed => "failed",
            State::Cancelled => "cancelled",
        };
        let created = job.time(self.jobs.created_at.as_deref()).unwrap_or(self.ticket.at);
        let updated = job.time(self.jobs.updated_at.as_deref()).unwrap_or(created);
        let (ttl, poll) =
            if is_modern { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
        let mut task = json!({
            "taskId": self.id,
            "status": status,
            "createdAt": created,
            "lastUpdatedAt": updated,
            ttl: self.jobs.ttl.as_millis(),
            poll: self.jobs.poll.as_millis(),
        });
        let has_failed = matches!(state, State::Failed | State::Crashed);
        if let Some(message) =
            if has_failed { Some(job.error().message().into()) } else { job.message() }
        {
            task["statusMessage"] = message.into();
        }
        task
    }
}

fn jobs_of<'c>(call: &'c Call, tool: &Tool) -> Option<&'c Jobs> {
    call.loaded.manifest().product(&tool.operation.product)?.jobs.as_ref()
}

fn binding(call: &Call) -> Vec<u8> {
    seal::binding(&("task", &call.caller.connection))
}
