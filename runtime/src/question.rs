//! Questions for the client, and the rounds in which they are answered.

use std::{
    marker::PhantomData,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use toolcast_manifest::{Ask, AskKind, RuntimeCode};

use crate::{
    Call, Error, Result,
    arguments::{Checker, Source},
    error::Interruption,
};

/// The key of a tool's `confirm` question. No question in a catalog can have a dot in its name.
const CONFIRM: &str = "toolcast.confirm";

/// One of the catalog's `asks`, whose answer is an `A`. Generated code makes these.
#[derive(Debug)]
pub struct Question<A> {
    product: &'static str,
    name: &'static str,
    message: Option<String>,
    answer: PhantomData<fn() -> A>,
}

/// What the person did with a form.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "action", content = "content")]
pub enum Answer<T> {
    /// They filled it in.
    #[serde(rename = "accept")]
    Accepted(T),
    /// They said no.
    #[serde(rename = "decline")]
    Declined,
    /// They closed it without choosing.
    #[serde(rename = "cancel")]
    Cancelled,
}

/// What the client's model said.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Sampled {
    /// The text of its answer.
    pub text: String,
    /// The model's name.
    pub model: String,
}

/// The folders that the client works in.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Roots {
    /// The folders.
    pub roots: Vec<Root>,
}

/// One of the client's folders.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Root {
    /// Its `file:` URI.
    pub uri: String,
    /// What the client calls it.
    pub name: Option<String>,
}

impl<A> Question<A> {
    /// The question `name` of `product`.
    pub fn declared(product: &'static str, name: &'static str) -> Self {
        Self { product, name, message: None, answer: PhantomData }
    }

    /// Replaces the catalog's wording.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    pub(crate) fn declaration<'c>(&self, call: &'c Call) -> Result<&'c Asked> {
        let found = call.loaded.ask(self.product, self.name);
        found.ok_or_else(|| Error::internal(format!("the catalog has no question `{}`", self.name)))
    }

    pub(crate) fn put(self, call: &Call) -> Result<A>
    where
        A: DeserializeOwned,
    {
        Ok(serde_json::from_value(self.declaration(call)?.put(
            call,
            self.message.as_deref(),
            false,
        )?)?)
    }
}

/// Asks the person whether a call should go ahead.
pub(crate) fn confirm(call: &Call, message: String) -> Result<()> {
    let schema = json!({ "type": "object", "properties": {} });
    let kind = AskKind::Form { checked_schema: schema.clone(), schema };
    match Asked::new(Ask { name: CONFIRM.into(), message, kind }).put(call, None, true)?["action"]
        .as_str()
    {
        Some("accept") => Ok(()),
        _ => Err(Error::of(
            RuntimeCode::Declined,
            "The person did not confirm this call, so nothing was done.",
        )),
    }
}

/// A declared question, ready to be put and to read its answer.
pub(crate) struct Asked {
    pub ask: Ask,
    form: Option<Checker>,
}

impl Asked {
    pub fn new(ask: Ask) -> Self {
        let form = match &ask.kind {
            AskKind::Form { checked_schema, .. } => {
                Some(Checker::new(checked_schema.clone().into()))
            }
            _ => None,
        };
        Self { ask, form }
    }

    pub fn missing_capability(&self, call: &Call) -> Option<&'static str> {
        let (name, declared) = match self.ask.kind {
            AskKind::Form { .. } => ("elicitation", call.capabilities.forms()),
            AskKind::Sample { .. } => ("sampling", call.capabilities.sampling.is_some()),
            AskKind::Roots => ("roots", call.capabilities.roots.is_some()),
        };
        (!declared || !call.revision.is_modern()).then_some(name)
    }

    /// The request that the client is sent.
    pub fn request(&self, message: Option<&str>) -> Value {
        let message = message.unwrap_or(&self.ask.message);
        let (method, params) = match &self.ask.kind {
            AskKind::Form { schema, .. } => (
                "elicitation/create",
                json!({ "mode": "form", "message": message, "requestedSchema": schema }),
            ),
            AskKind::Sample { max_tokens } => {
                let turn =
                    json!({ "role": "user", "content": { "type": "text", "text": message } });
                ("sampling/createMessage", json!({ "messages": [turn], "maxTokens": max_tokens }))
            }
            AskKind::Roots => ("roots/list", json!({})),
        };
        json!({ "method": method, "params": params })
    }

    /// A client's response in the shape of [`Answer`], [`Sampled`] or [`Roots`], if it is a valid one.
    pub fn read(&self, response: &Value) -> Option<Value> {
        match (&self.form, &self.ask.kind) {
            (Some(form), _) => match response["action"].as_str()? {
                "accept" => {
                    let mut content = response["content"].as_object().cloned().unwrap_or_default();
                    content.retain(|name, _| form.has_field(name));
                    Some(
                        json!({ "action": "accept", "content": form.accept(content.into(), Source::Json).ok()? }),
                    )
                }
                action @ ("decline" | "cancel") => Some(json!({ "action": action })),
                _ => None,
            },
            (None, AskKind::Roots) => {
                Roots::deserialize(response).ok().map(|_| json!({ "roots": response["roots"] }))
            }
            (None, _) => {
                let content = response.get("content")?;
                let blocks =
                    content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
                let text: String =
                    blocks.iter().filter_map(|block| block["text"].as_str()).collect();
                Some(json!({ "text": text, "model": response["model"].as_str()? }))
            }
        }
    }

    /// The answer, or the error that ends this round. With `must_have_asked`, a response counts
    /// only beside request state that shows this very call put the question.
    fn put(&self, call: &Call, message: Option<&str>, must_have_asked: bool) -> Result<Value> {
        let cannot = |why: &str| {
            Error::of(
                RuntimeCode::ClientCannotAnswer,
                format!("This call has a question, but {why}."),
            )
        };
        if let Some(capability) = self.missing_capability(call) {
            let error = cannot(&format!(
                "only a 2026-07-28 client with the `{capability}` capability can answer it"
            ));
            return Err(error.interrupting(Interruption::MissingCapability(capability)));
        }
        let round = call.round.as_deref().ok_or_else(|| cannot("its method has no way to ask"))?;
        let name = &self.ask.name;
        let is_expected = !must_have_asked || round.earlier.asked.contains(name);
        let fresh = || self.read(round.responses.get(name).filter(|_| is_expected)?);
        let answer = round.earlier.answers.get(name).cloned().or_else(fresh);
        let mut next = round.next();
        let Some(answer) = answer else {
            next.requests.insert(name.clone(), self.request(message));
            return Err(Error::new("input_required", "The client must answer first.")
                .interrupting(Interruption::InputRequired));
        };
        next.answers.insert(name.clone(), answer.clone());
        Ok(answer)
    }
}

/// One round of a call that may ask questions.
#[derive(Default)]
pub(crate) struct Round {
    /// What ties request state to this caller, operation and arguments.
    pub binding: Vec<u8>,
    pub earlier: Carried,
    pub responses: Map<String, Value>,
    pub next: Mutex<NextRound>,
}

/// What request state carries from one round to the next.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Carried {
    pub answers: Map<String, Value>,
    pub asked: Vec<String>,
}

#[derive(Default)]
pub(crate) struct NextRound {
    pub answers: Map<String, Value>,
    pub requests: Map<String, Value>,
}

impl Round {
    pub fn next(&self) -> MutexGuard<'_, NextRound> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
