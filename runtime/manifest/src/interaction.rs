//! Tasks and questions: calls that take more than one exchange.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Duration;

/// Whether a tool runs as a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskSupport {
    /// It answers in the request.
    Forbidden,
    /// A client with tasks may get one; others poll.
    Optional,
    /// A 2026-07-28 client with tasks always gets one; others may poll.
    Required,
    /// Clients without tasks are refused.
    Only,
}

/// How a product's jobs appear as tasks. Fields of a job are dotted paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Jobs {
    /// The name of the tool that returns a job.
    pub get: String,
    /// The name of the tool that stops a job.
    pub cancel: Option<String>,
    /// The name of the tool that takes answers to a job's questions.
    pub update: Option<String>,
    /// The job's id.
    pub id: String,
    /// The job's state.
    pub state: String,
    /// What each state means.
    pub states: JobStates,
    /// When the job was made.
    pub created_at: Option<String>,
    /// When the job last changed.
    pub updated_at: Option<String>,
    /// A line about progress.
    pub message: Option<String>,
    /// The task's result; the whole job if absent.
    pub result: Option<String>,
    /// Why the job failed.
    pub error: String,
    /// The names of the questions that the job waits for.
    pub questions: Option<String>,
    /// How long a task id works.
    pub ttl: Duration,
    /// The polling interval to suggest.
    pub poll: Duration,
}

/// A product's job states, by meaning. Any other state is still working.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobStates {
    /// The job has its result.
    pub completed: Vec<String>,
    /// The job ended without a result.
    pub failed: Vec<String>,
    /// The job was stopped.
    pub cancelled: Vec<String>,
    /// The job waits for answers.
    pub input_required: Vec<String>,
}

/// A question for the client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    /// Its key in requests and responses.
    pub name: String,
    /// What the person or the model is asked.
    pub message: String,
    /// Who answers it.
    pub kind: AskKind,
}

/// Who answers a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AskKind {
    /// The person, in a form.
    Form {
        /// The schema that the client is sent.
        schema: Value,
        /// The stricter schema that an answer must pass.
        checked_schema: Value,
    },
    /// The client's model.
    Sample {
        /// The longest answer.
        max_tokens: u64,
    },
    /// The client, with its root folders.
    Roots,
}
