//! A question to the store that anyone may cause, and that is put at most once a second.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result};
use futures_util::{FutureExt, future::Shared};
use toolcast_runtime::BoxFuture;

use crate::Store;

const TIMEOUT: Duration = Duration::from_secs(2);

type Answer<T> = Shared<BoxFuture<'static, Option<T>>>;

pub struct Recent<T> {
    /// What the log says when there is no answer.
    failure: &'static str,
    ask: fn(Store) -> BoxFuture<'static, Result<T>>,
    /// The latest answer, which may be on its way, and the second in which it was asked for.
    latest: Mutex<Option<(Answer<T>, i64)>>,
}

impl<T: Clone + Send + Sync + 'static> Recent<T> {
    pub fn new(failure: &'static str, ask: fn(Store) -> BoxFuture<'static, Result<T>>) -> Self {
        Self { failure, ask, latest: Mutex::default() }
    }

    /// `None` if the store failed, or took too long.
    pub fn get(&self, store: &Store) -> Answer<T> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let now = store.now();
        if let Some((answer, asked)) = &*latest
            && (*asked == now || answer.peek().is_none())
        {
            return answer.clone();
        }
        let (failure, asking) = (self.failure, (self.ask)(store.clone()));
        let answer = async move {
            let outcome = tokio::time::timeout(TIMEOUT, asking).await.context("it took too long");
            let warn = |error: &_| tracing::warn!(cause = format!("{error:#}"), "{failure}");
            outcome.flatten().inspect_err(warn).ok()
        };
        let answer = answer.boxed().shared();
        // It runs to its end even if whoever asked hangs up.
        tokio::spawn(answer.clone());
        latest.insert((answer, now)).0.clone()
    }
}
