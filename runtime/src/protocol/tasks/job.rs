//! A product's job, read through the catalog's `jobs` mapping.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::{Value, value::RawValue};
use toolcast_manifest::{Jobs, RuntimeCode};

use crate::{Error, Result, json::Json, product::Output};

pub struct Job<'j> {
    mapping: &'j Jobs,
    json: Json,
    value: Value,
}

pub enum State {
    Working,
    InputRequired,
    Completed,
    /// It ended in a tool error.
    Failed,
    /// It ended in a fault of the server's own.
    Crashed,
    Cancelled,
}

impl State {
    pub fn has_ended(&self) -> bool {
        !matches!(self, Self::Working | Self::InputRequired)
    }
}

impl<'j> Job<'j> {
    pub fn read(mapping: &'j Jobs, output: Output) -> Result<Self> {
        let Output::Json(json) = output else {
            let message = "The API accepted the request, but its reply is not a job in JSON.";
            return Err(Error::of(RuntimeCode::UpstreamInvalidReply, message));
        };
        Ok(Self { mapping, value: serde_json::from_str(json.get())?, json })
    }

    /// Its id as text, whether it is a string or a number.
    pub fn id(&self) -> Option<String> {
        self.text(&self.mapping.id)
    }

    pub fn state(&self) -> State {
        let (states, state) =
            (&self.mapping.states, self.text(&self.mapping.state).unwrap_or_default());
        match state {
            _ if states.completed.contains(&state) => State::Completed,
            _ if states.cancelled.contains(&state) => State::Cancelled,
            _ if states.input_required.contains(&state) => State::InputRequired,
            _ if !states.failed.contains(&state) => State::Working,
            _ if self.error().is(RuntimeCode::Internal) => State::Crashed,
            _ => State::Failed,
        }
    }

    pub fn time(&self, path: Option<&str>) -> Option<Timestamp> {
        self.text(path?)?.parse().ok()
    }

    pub fn message(&self) -> Option<String> {
        self.text(self.mapping.message.as_deref()?)
    }

    pub fn questions(&self) -> impl Iterator<Item = &str> {
        let names = self.mapping.questions.as_deref().and_then(|path| self.at(path).as_array());
        names.into_iter().flatten().filter_map(Value::as_str)
    }

    /// The result, cut from the job's own text so that its digits are unchanged.
    pub fn result(&self) -> Json {
        let mut steps = self.mapping.result.iter().flat_map(|path| path.split('.'));
        let found = steps.try_fold(self.json.raw(), |raw, step| {
            serde_json::from_str::<HashMap<String, &RawValue>>(raw.get()).ok()?.remove(step)
        });
        found.unwrap_or(RawValue::NULL).to_owned().into()
    }

    pub fn error(&self) -> Error {
        let error = self.at(&self.mapping.error);
        let message = error.as_str().or(error["message"].as_str()).unwrap_or("The job failed.");
        let code = error["code"].as_str().unwrap_or(RuntimeCode::JobFailed.as_str());
        Error::new(code.to_owned(), message).retryable(error["retryable"] == true)
    }

    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(&self.value, |value, step| &value[step])
    }

    fn text(&self, path: &str) -> Option<String> {
        match self.at(path) {
            Value::String(text) => Some(text.clone()),
            scalar @ (Value::Number(_) | Value::Bool(_)) => Some(scalar.to_string()),
            _ => None,
        }
    }
}
