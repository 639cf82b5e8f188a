//! The one path that every call takes: scopes, admission, arguments, handler, record.

use std::{panic::AssertUnwindSafe, pin::pin, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{FutureExt, TryFutureExt};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use toolcast_manifest::{Handler, Operation, RuntimeCode, Search, Sentence, Tool};

use crate::{
    Block, Call, Caller, Completion, Entry, Error, Gate, Message, Outcome, Record, Repeat, Result,
    arguments::{Checker, Source},
    product::{IntoOutput, Method, Output},
    question, seal, search, upstream,
};

/// How to serve one operation.
pub struct Route {
    arguments: Checker,
    target: Target,
    confirm: Option<Sentence>,
    repeats_safely: bool,
    /// The meters of an HTTP binding.
    meters: Vec<String>,
    /// Whether a call may end in questions for the client.
    pub may_ask: bool,
}

pub enum Target {
    Typed {
        method: Arc<dyn Method>,
        completer: Option<Arc<dyn Method>>,
    },
    Http(Box<upstream::Bound>),
    /// The answer is in the manifest.
    Fixed,
    NotEnabled,
}

/// The caller lacks a scope. Holds the scopes to ask for.
pub struct StepUp(pub Vec<String>);

/// A call that has passed the scope check. Only [`Route::authorise`] makes one.
pub struct Authorised(());

impl Route {
    pub fn new(
        operation: &Operation,
        tool: Option<&Tool>,
        target: Target,
        product_asks: bool,
    ) -> Self {
        let confirm = tool.and_then(|tool| tool.confirm.clone());
        Self {
            arguments: Checker::new(
                operation.checked_schema.as_ref().unwrap_or(&operation.input_schema).clone(),
            ),
            may_ask: confirm.is_some() || (product_asks && matches!(target, Target::Typed { .. })),
            repeats_safely: tool.is_none_or(|tool| tool.idempotent),
            meters: tool
                .filter(|_| matches!(target, Target::Http(_)))
                .map(|tool| tool.meters.clone())
                .unwrap_or_default(),
            target,
            confirm,
        }
    }

    pub fn is_enabled(&self) -> bool {
        !matches!(self.target, Target::NotEnabled)
    }

    /// Checks the scopes. It is a step of its own so that a refusal can be a 403 before any stream starts.
    pub fn authorise(operation: &Operation, call: &Call) -> Result<Authorised, StepUp> {
        let held = &call.caller.scopes;
        let mut missing = operation.scopes.iter().filter(|scope| !held.contains(scope)).peekable();
        // What no new token could cure is no step-up. `admit` refuses it, as the call's own error.
        if missing.peek().is_none() || check_standing(operation, &call.caller).is_err() {
            return Ok(Authorised(()));
        }
        Recorder::start(call, operation).end("insufficient_scope");
        // Some clients replace their scopes with a challenge's, so it names the held ones too.
        let declared = &call.loaded.manifest().scopes;
        let kept = held.iter().filter(|scope| declared.iter().any(|known| known.name == **scope));
        Err(StepUp(kept.chain(missing).cloned().collect()))
    }

    pub async fn run(
        &self,
        _: Authorised,
        operation: &Operation,
        call: &Call,
        arguments: Value,
        source: Source,
    ) -> Result<Output> {
        let work = pin!(async {
            let arguments = self.arguments.accept(arguments, source)?;
            if let (Some(sentence), true) = (&self.confirm, self.is_enabled()) {
                question::confirm(call, sentence.fill(&arguments))?;
            }
            match call.server.0.settings.gate.as_deref().filter(|_| self.is_accounted(call)) {
                None => self.handle(operation, call, arguments).await,
                Some(gate) => {
                    let fingerprint = || BASE64_STANDARD.encode(seal::binding(&arguments));
                    let repeat = call
                        .idempotency_key
                        .clone()
                        .map(|key| Repeat { key, fingerprint: fingerprint() });
                    let work = Box::pin(self.handle(operation, call, arguments).map_ok(Outcome));
                    Ok(gate
                        .account(Entry { call, operation, meters: &self.meters, repeat }, work)
                        .await?
                        .0)
                }
            }
        });
        self.guarded(operation, call, work).await
    }

    /// The tool and the arguments that a call of one of search mode's calling tools stands for.
    /// If it stands for none, running it as it is gives the error.
    pub fn passed_on(
        &self,
        operation: &Operation,
        call: &Call,
        arguments: &Value,
    ) -> Option<(usize, Value)> {
        let Handler::Search(Search::Call(effect)) = operation.handler else { return None };
        let mut outer = self.arguments.accept(arguments.clone(), Source::Json).ok()?;
        let index = search::target(effect, call, &outer).ok()?;
        Some((index, outer.get_mut("arguments").map_or_else(|| json!({}), Value::take)))
    }

    /// Whether the gate keeps this call's result or counts its usage.
    pub fn is_accounted(&self, call: &Call) -> bool {
        call.idempotency_key.is_some() || !self.meters.is_empty()
    }

    async fn handle(&self, operation: &Operation, call: &Call, arguments: Value) -> Result<Output> {
        match &self.target {
            Target::Typed { method, .. } => method.call(call, arguments).await,
            Target::Http(bound) => Box::pin(bound.call(call, arguments, self.repeats_safely)).await,
            Target::Fixed => fixed(&operation.handler, call, &arguments),
            Target::NotEnabled => Err(not_enabled(operation)),
        }
    }

    /// The values that a typed handler suggests for an argument, if it suggests any.
    pub async fn complete(
        &self,
        _: Authorised,
        operation: &Operation,
        call: &Call,
        request: Completion,
    ) -> Result<Vec<String>> {
        let Target::Typed { completer: Some(completer), .. } = &self.target else {
            return Ok(Vec::new());
        };
        match self.guarded(operation, call, completer.call(call, json!(request))).await? {
            Output::Json(values) => Ok(serde_json::from_str(values.get())?),
            _ => Ok(Vec::new()),
        }
    }

    /// Runs `work` if the gate admits it, within the time limit, and so that a panic fails only this call.
    async fn guarded(
        &self,
        operation: &Operation,
        call: &Call,
        work: impl Future<Output = Result<Output>> + Unpin,
    ) -> Result<Output> {
        let mut recorder = Recorder::start(call, operation);
        let deadline = recorder.started + operation.timeout.into();
        let outcome = {
            let admitted = AssertUnwindSafe(async {
                recorder.admit(operation)?;
                work.await
            });
            match timeout_at(deadline, admitted.catch_unwind()).await {
                Ok(Ok(Ok(output))) => Ok(output),
                Ok(Ok(Err(error))) => Err(match &call.server.0.settings.gate {
                    Some(gate) => gate.explain(error, self.repeats_safely),
                    None => error,
                }),
                Ok(Err(_panic)) => Err(Error::internal("the handler panicked")),
                Err(_elapsed) => Err(self.timed_out(operation)),
            }
        };
        if let Some(cause) = outcome.as_ref().err().and_then(Error::cause) {
            tracing::error!(request_id = %call.request_id, name = operation.name, cause, "call failed");
        }
        recorder.end(outcome.as_ref().map_or_else(Error::code, |_| "ok"));
        outcome
    }

    fn timed_out(&self, operation: &Operation) -> Error {
        let caution = if self.repeats_safely {
            ""
        } else {
            " It may have taken effect, so check before repeating it."
        };
        let message = format!("The call did not finish within {}.{caution}", operation.timeout);
        Error::of(RuntimeCode::Timeout, message).retryable(self.repeats_safely)
    }
}

/// Refuses a caller whom no choice of scopes would let in.
pub fn check_standing(operation: &Operation, caller: &Caller) -> Result<()> {
    if operation.people_only && !caller.is_person {
        return Err(Error::of(
            RuntimeCode::PersonRequired,
            "This is reserved for connections that act for a person.",
        ));
    }
    match operation.scopes.iter().find(|scope| caller.withdrawn.contains(scope)) {
        Some(scope) => {
            let message =
                format!("The permission behind `{scope}` has been withdrawn in this organisation.");
            Err(Error::of(RuntimeCode::TenantAccessLost, message))
        }
        None => Ok(()),
    }
}

fn fixed(handler: &Handler, call: &Call, arguments: &Value) -> Result<Output> {
    let block = match handler {
        Handler::Text(text) => Block::text(text),
        Handler::Base64(encoded) => {
            Block::bytes("application/octet-stream", BASE64_STANDARD.decode(encoded)?)
        }
        Handler::Sentence(sentence) => {
            return crate::Messages::from(Message::user(sentence.fill(arguments))).into_output();
        }
        Handler::Search(role) => return search::answer(*role, call, arguments),
        Handler::Typed(_) | Handler::Http(_) => {
            return Err(Error::internal("this handler has no fixed answer"));
        }
    };
    Ok(Output::Content(vec![block]))
}

fn not_enabled(operation: &Operation) -> Error {
    let message = format!("This server has no handler for {}.", operation.name);
    Error::of(RuntimeCode::ProductNotEnabled, message)
}

/// Records a call exactly once. One that is dropped before it ends was cancelled.
struct Recorder<'a> {
    gate: Option<&'a dyn Gate>,
    started: Instant,
    call: &'a Call,
    name: &'a str,
    was_admitted: bool,
}

impl<'a> Recorder<'a> {
    fn start(call: &'a Call, operation: &'a Operation) -> Self {
        let gate = call.server.0.settings.gate.as_deref();
        Self { gate, started: Instant::now(), call, name: &operation.name, was_admitted: false }
    }

    fn admit(&mut self, operation: &Operation) -> Result<()> {
        check_standing(operation, &self.call.caller)?;
        self.gate.map_or(Ok(()), |gate| gate.admit(self.call, operation, self.started.into()))?;
        self.was_admitted = true;
        Ok(())
    }

    fn end(mut self, outcome: &str) {
        self.record(outcome);
    }

    fn record(&mut self, outcome: &str) {
        if let Some(gate) = self.gate.take() {
            gate.record(&Record {
                call: self.call,
                name: self.name,
                outcome,
                latency: self.started.elapsed(),
                was_admitted: self.was_admitted,
            });
        }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.record("cancelled");
    }
}
