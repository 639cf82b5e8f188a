//! One call's requests: the first, and those that a redirect or a passing failure leads to.

use std::time::Duration;

use bytes::Bytes;
use hyper::{StatusCode, http::response::Parts};
use serde_json::Value;
use tokio::time::{Instant, sleep};
use toolcast_manifest::RuntimeCode;
use uuid::Uuid;

use super::{
    Bound, MAX_REPLY_BYTES,
    client::Fault,
    credential::Shown,
    failure,
    redirect::{Redirects, Step},
    reply::Reply,
    request::{self, Inputs, Outgoing},
};
use crate::{Call, Error, Result, product::Output};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// An upstream that asks for a longer wait has its failure passed on.
const MAX_PAUSE: Duration = Duration::from_secs(5);
const MAX_FAILURE_BYTES: usize = 1 << 20;

/// A call under way.
pub struct Exchange<'a> {
    pub bound: &'a Bound,
    pub call: &'a Call,
    pub arguments: &'a Value,
    pub shown: Option<&'a Shown>,
    pub repeats_safely: bool,
}

impl Bound {
    /// Sends the request that `arguments` make. Of the caller's own, only the trace context goes with it.
    pub async fn call(
        &self,
        call: &Call,
        arguments: Value,
        repeats_safely: bool,
    ) -> Result<Output> {
        let started = Instant::now();
        let inputs = Inputs { binding: &self.binding, arguments: &arguments, caller: &call.caller };
        let mut request = request::build(self, inputs)?;
        let shown = self.upstream.proof.show(call, &self.upstream).await?;
        let shown = shown.as_deref();
        let exchange = Exchange { bound: self, call, arguments: &arguments, shown, repeats_safely };
        let (mut redirects, mut retries, mut sent) = (Redirects::default(), 0, started);
        loop {
            let outcome = match exchange.send(request).await {
                Ok((head, body)) if is_answer(head.status) => {
                    return Reply { exchange: &exchange, head: &head }.result(body);
                }
                outcome => outcome,
            };
            // Built again, so that a call that succeeds at once copies nothing.
            request = request::build(self, inputs)?;
            redirects.apply(&mut request);
            let head = outcome.as_ref().ok().map(|(head, _)| head);
            let step = head.and_then(|head| redirects.step(&exchange, &request, head));
            match step.or_else(|| redirects.confirmation(&exchange)) {
                Some(Step::Follow) => redirects.apply(&mut request),
                Some(Step::End(outcome)) => return outcome,
                None => {
                    // There must be time for another attempt that takes as long as this one.
                    let left = self.timeout.saturating_sub(started.elapsed() + sent.elapsed());
                    match exchange.pause(&outcome, retries).filter(|pause| *pause < left) {
                        Some(pause) => sleep(pause).await,
                        None => return Err(exchange.failure(outcome).await),
                    }
                    retries += 1;
                }
            }
            sent = Instant::now();
        }
    }
}

fn is_answer(status: StatusCode) -> bool {
    status.is_success() || status == StatusCode::NOT_MODIFIED
}

impl Exchange<'_> {
    async fn send(&self, mut request: Outgoing) -> Result<(Parts, Bytes)> {
        if let Some(shown) = self.shown {
            shown.add_to(&mut request)?;
        }
        self.call.propagate(&mut request.headers);
        let limit = |status| if is_answer(status) { MAX_REPLY_BYTES } else { MAX_FAILURE_BYTES };
        // A request that never left cannot have had an effect.
        let unreachable = |fault: Fault| {
            failure::unreachable(&fault, self.repeats_safely || matches!(fault, Fault::Unsent(_)))
        };
        let reply = self.bound.upstream.client.send(request.finish()?, limit).await;
        let (head, body) = reply.map_err(unreachable)?;
        match body {
            Ok(body) => Ok((head, body)),
            Err(_) if !is_answer(head.status) => Ok((head, Bytes::new())),
            Err(Fault::TooLarge) => {
                let message = format!(
                    "The API accepted the request, but its reply is over {} MiB.",
                    MAX_REPLY_BYTES >> 20
                );
                Err(Error::of(RuntimeCode::ResultTooLarge, message)
                    .with("status", head.status.as_u16()))
            }
            Err(fault) => Err(unreachable(fault)),
        }
    }

    /// How long to wait before another attempt, if there may be one.
    fn pause(&self, outcome: &Result<(Parts, Bytes)>, retries: u32) -> Option<Duration> {
        let (head, may_pass) = match outcome {
            Ok((head, _)) => (Some(head), matches!(head.status.as_u16(), 408 | 429 | 502..=504)),
            Err(error) => (None, error.is(RuntimeCode::UpstreamUnavailable)),
        };
        if !self.repeats_safely || !may_pass || retries >= self.bound.binding.retries {
            return None;
        }
        let now = self.call.server.now();
        let Some(time) = head.and_then(|head| failure::resets_at(head, now)) else {
            // Up to half as long again, so that calls that failed together do not return together.
            let pause = FIRST_PAUSE * 2_u32.pow(retries.min(5));
            return Some(pause + pause * u32::from(Uuid::new_v4().as_bytes()[0]) / 512);
        };
        let seconds = u64::try_from(time.as_second() - now.as_second()).unwrap_or(0);
        Some(Duration::from_secs(seconds)).filter(|pause| *pause <= MAX_PAUSE)
    }

    async fn failure(&self, outcome: Result<(Parts, Bytes)>) -> Error {
        match outcome {
            Ok((head, body)) => {
                if head.status == StatusCode::UNAUTHORIZED {
                    self.bound.upstream.proof.forget().await;
                }
                failure::refused(self, &head, &body)
            }
            Err(error) => error,
        }
    }

    /// `text` without the credential that was sent, which some APIs echo.
    pub fn redacted(&self, text: &str) -> String {
        self.shown.map_or_else(|| text.into(), |shown| shown.redact(text))
    }
}
