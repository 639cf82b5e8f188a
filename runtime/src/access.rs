//! The two seams through which a deployment controls calls.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use futures_util::future::BoxFuture;
use hyper::{HeaderMap, StatusCode, header::AUTHORIZATION};
use serde::{Deserialize, Serialize};
use toolcast_manifest::{Manifest, Operation};

use crate::{Arrival, Call, Error, Result, Server, Trace, product::Output};

/// Who is calling. A handler gets this, and never the token.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// One subject, in one organisation, through one client. Tasks and request state are bound to it.
    pub connection: String,
    /// The person, or the client if it acts for itself.
    pub subject: String,
    /// Whether the subject is a person.
    pub is_person: bool,
    /// The organisation that the connection acts for.
    pub organisation: Organisation,
    /// The OAuth client's id.
    pub client: String,
    /// The scopes that it holds.
    pub scopes: Vec<String>,
    /// Scopes of its token that no longer count, because the subject has lost their permission.
    pub withdrawn: Vec<String>,
    /// What the [`Authenticator`] needs again in `exchange`, as a type that only it can name.
    pub proof: Option<Arc<dyn Any + Send + Sync>>,
    /// What the [`Gate`] keeps about this caller, so that it need not look it up for each call.
    pub account: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// The tenant that a caller acts for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Organisation {
    /// Its stable id.
    pub id: String,
    /// The name people see.
    pub name: String,
}

impl Organisation {
    /// The id and the name of the organisation of a caller who has no token.
    pub const DEFAULT: &str = "default";
}

impl Caller {
    /// The caller of a server without authentication, and over stdio.
    pub(crate) fn local(scopes: Vec<String>) -> Self {
        let local = || "local".to_owned();
        let organisation =
            Organisation { id: Organisation::DEFAULT.into(), name: Organisation::DEFAULT.into() };
        Self {
            connection: local(),
            subject: local(),
            is_person: true,
            organisation,
            client: local(),
            scopes,
            ..Self::default()
        }
    }

    /// Whether a list or a search shows it `operation`.
    pub(crate) fn may_see(&self, operation: &Operation, manifest: &Manifest) -> bool {
        let is_granted = || operation.scopes.iter().all(|scope| self.scopes.contains(scope));
        (self.is_person || !operation.people_only)
            && (!manifest.server.lists_granted_only || is_granted())
    }
}

/// Turns a bearer token into a caller.
pub trait Authenticator: Send + Sync + 'static {
    /// Checks a token's signature, issuer, audience and expiry.
    fn authenticate<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Result<Arc<Caller>, Denial>>;

    /// A short-lived token with which the upstream at `audience` can act for `caller`.
    fn exchange<'a>(
        &'a self,
        caller: &'a Caller,
        audience: &'a str,
    ) -> BoxFuture<'a, Result<String>>;

    /// The issuer that the resource metadata names.
    fn issuer(&self) -> &str;
}

/// Checks a request's bearer token.
pub(crate) async fn authenticate(
    authenticator: &dyn Authenticator,
    headers: &HeaderMap,
) -> Result<Arc<Caller>, Denial> {
    let credentials = headers
        .get(AUTHORIZATION)
        .and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
    match credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        Some((_, token)) => authenticator.authenticate(token.trim_ascii_start()).await,
        None => Err(Denial::invalid("An access token is required")),
    }
}

/// Why a token is refused: a stable code, and a message for the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// 401: the client should get another token.
    Unauthorized(&'static str, &'static str),
    /// 403: the token is genuine, but policy refuses it.
    Forbidden(&'static str, &'static str),
    /// 503: the token cannot be checked just now.
    Unavailable,
}

impl Denial {
    /// A 401 with the code `invalid_token`.
    pub const fn invalid(message: &'static str) -> Self {
        Self::Unauthorized("invalid_token", message)
    }
}

/// Admits and records every call of a tool, resource or prompt, tasks' calls included.
pub trait Gate: Send + Sync + 'static {
    /// Starts a span for a request, if the deployment records traces. It is dropped with the [`Call`].
    fn trace(&self, _arrival: &Arrival) -> Option<Trace> {
        None
    }

    /// Runs after the scope check and before validation. An error is the call's answer.
    fn admit(&self, _call: &Call, _operation: &Operation, _now: Instant) -> Result<()> {
        Ok(())
    }

    /// Runs around the handler of a write that has an idempotency key, and of a metered HTTP binding,
    /// once its arguments are valid. A typed handler counts its own usage.
    fn account<'a>(
        &'a self,
        _entry: Entry<'a>,
        work: BoxFuture<'a, Result<Outcome>>,
    ) -> BoxFuture<'a, Result<Outcome>> {
        work
    }

    /// Runs when a call fails, and may give a better account of it, such as of a database that is down.
    fn explain(&self, error: Error, _repeats_safely: bool) -> Error {
        error
    }

    /// Runs once when a call has ended, however it ended.
    fn record(&self, record: &Record);

    /// Runs when the endpoint answers a request with an HTTP error.
    fn refused(&self, _status: StatusCode) {}
}

impl Server {
    /// Tells the gate of `status`, if it is an error.
    pub(crate) fn note_refusal(&self, status: StatusCode) {
        if let (400.., Some(gate)) = (status.as_u16(), &self.0.settings.gate) {
            gate.refused(status);
        }
    }
}

/// A call that a [`Gate`] must account for.
#[derive(Debug)]
pub struct Entry<'a> {
    /// The caller and the request.
    pub call: &'a Call,
    /// The tool.
    pub operation: &'a Operation,
    /// The meters on each of which a success counts one unit.
    pub meters: &'a [String],
    /// Present if the client may send this call again.
    pub repeat: Option<Repeat>,
}

/// What makes a call the same as an earlier one.
#[derive(Debug)]
pub struct Repeat {
    /// The client's idempotency key.
    pub key: String,
    /// A digest of the arguments.
    pub fingerprint: String,
}

/// A successful result, which a [`Gate`] may store as JSON and give again.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome(pub(crate) Output);

/// What happened to a call. It has no arguments, results or tokens.
#[derive(Debug)]
pub struct Record<'a> {
    /// The caller and the request.
    pub call: &'a Call,
    /// The name of the tool, resource or prompt.
    pub name: &'a str,
    /// `ok`, `cancelled`, `input_required`, `insufficient_scope` or an error code.
    pub outcome: &'a str,
    /// How long it ran.
    pub latency: Duration,
    /// Whether [`Gate::admit`] let it in, so that what it took there can be given back.
    pub was_admitted: bool,
}
