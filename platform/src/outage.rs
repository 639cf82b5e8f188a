//! Telling a database or a file store that is out of service from a fault in the code.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use toolcast_runtime::{Error, manifest::RuntimeCode};

/// How long the record of finished work is offered to a database that is out, and how often.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(250);
/// How long a finished call waits for its record before it answers.
const ANSWER_WITHIN: Duration = Duration::from_secs(1);

/// The connection broke between a commit and its answer.
#[derive(Debug, thiserror::Error)]
#[error("a commit went unanswered")]
pub(crate) struct CommitUnknown;

/// Turns an `internal_error` that an outage caused into `service_unavailable`. Calls of tools pass
/// through it already; use it in routes of your own.
///
/// It is retryable unless a commit went unanswered, so a write should commit once, and last.
pub fn explain(error: Error, repeats_safely: bool) -> Error {
    let wrapped = error.original::<anyhow::Error>();
    if !wrapped.is_some_and(is_outage) && !error.original().is_some_and(is_database_out) {
        return error;
    }
    let is_uncertain = !repeats_safely && wrapped.is_some_and(anyhow::Error::is::<CommitUnknown>);
    let message = match is_uncertain {
        true => {
            "The server lost its storage during the call. It may have taken effect, so check before repeating it."
        }
        false => "The server cannot use its storage just now. Try again shortly.",
    };
    let explained = Error::of(RuntimeCode::Unavailable, message).retryable(!is_uncertain);
    explained.caused_by(error.cause().unwrap_or_default())
}

fn is_outage(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        #[cfg(feature = "files")]
        if cause.is::<object_store::Error>() {
            return true;
        }
        cause.downcast_ref().is_some_and(is_database_out)
    })
}

fn is_database_out(error: &sqlx::Error) -> bool {
    is_disconnection(error)
        || matches!(error, sqlx::Error::PoolTimedOut)
        || code(error).is_some_and(|code| match code.parse::<u16>() {
            // SQLite's: busy, locked, read-only, an I/O error, full, and cannot be opened.
            Ok(extended) if code.len() < 5 => matches!(extended & 0xff, 5 | 6 | 8 | 10 | 13 | 14),
            // PostgreSQL's: read-only, rolled back, out of resources, cancelled, and a system error.
            _ => ["25006", "40", "53", "57", "58"].iter().any(|class| code.starts_with(class)),
        })
}

pub(crate) fn is_disconnection(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Io(_) | sqlx::Error::Tls(_))
        || code(error)
            .is_some_and(|code| ["08", "25P03", "57P"].iter().any(|it| code.starts_with(it)))
}

fn code(error: &sqlx::Error) -> Option<std::borrow::Cow<'_, str>> {
    error.as_database_error()?.code()
}

/// Stores the record of finished work in a task of its own, which a call's timeout cannot cut short.
pub(crate) async fn record(storing: impl Future<Output = ()> + Send + 'static) {
    _ = timeout(ANSWER_WITHIN, tokio::spawn(storing)).await;
}

/// Paces the tries at storing something that must not be lost.
pub(crate) struct Patience(Instant);

impl Patience {
    pub fn new() -> Self {
        Self(Instant::now() + PATIENCE)
    }

    /// Whether to try again after `error`. If so, it has paused.
    pub async fn outlasts(&self, error: &anyhow::Error) -> bool {
        let is_worth_it = is_outage(error) && Instant::now() < self.0;
        if is_worth_it {
            sleep(PAUSE).await;
        }
        is_worth_it
    }
}
