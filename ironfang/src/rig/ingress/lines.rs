//! Requests that reach a run while it is busy wait in line, and then share one commit.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::sync::oneshot;
use toolcast_runtime::{Error, Result, Uuid};

use super::{
    Reply,
    admission::{Intake, unless_broken},
};
use crate::rig::{Rig, payload::Payload, resources::Resource};

/// Bounds how long one commit holds the organisation.
const MAX_GROUP: usize = 64;

/// A run has a line for as long as a task is working through it.
#[derive(Default)]
pub struct Lines(Mutex<HashMap<Uuid, Vec<Arrival>>>);

type Arrival = ((Resource, Payload), oneshot::Sender<Reply>);

impl Lines {
    /// Returns whether the line is new.
    fn join(&self, run: Uuid, arrival: Arrival) -> bool {
        let mut lines = self.locked();
        let is_new = !lines.contains_key(&run);
        lines.entry(run).or_default().push(arrival);
        is_new
    }

    /// The first in line. A line that has none is closed.
    fn next_group(&self, run: Uuid) -> Option<Vec<Arrival>> {
        let mut lines = self.locked();
        let mut group = lines.remove(&run).filter(|line| !line.is_empty())?;
        lines.insert(run, group.split_off(group.len().min(MAX_GROUP)));
        Some(group)
    }

    fn locked(&self) -> MutexGuard<'_, HashMap<Uuid, Vec<Arrival>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Rig {
    /// All that the request causes is durable before this returns.
    pub(super) async fn take_request(&self, resource: Resource, request: Payload) -> Result<Reply> {
        let (run, (sender, reply)) = (resource.run_id, oneshot::channel());
        if self.lines.join(run, ((resource, request), sender)) {
            let rig = self.clone();
            tokio::spawn(async move {
                while let Some(group) = rig.lines.next_group(run) {
                    // A task of its own, so that a panic cannot leave the line unattended.
                    _ = tokio::spawn(rig.clone().answer(group)).await;
                }
            });
        }
        reply.await.map_err(Error::internal)
    }

    async fn answer(self, group: Vec<Arrival>) {
        let (requests, senders): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let replies = self.take_together(requests).await;
        let replies = replies.unwrap_or_else(|error| vec![Reply::refusal(error); senders.len()]);
        for (sender, reply) in senders.into_iter().zip(replies) {
            _ = sender.send(reply);
        }
    }

    async fn take_together(&self, requests: Vec<(Resource, Payload)>) -> Result<Vec<Reply>> {
        let mut intake = Intake::begin(self, &requests[0].0, requests.len()).await?;
        let mut replies = Vec::with_capacity(requests.len());
        for (resource, request) in requests {
            let reply = unless_broken(intake.take_request(&resource, request).await)?;
            replies.push(reply.unwrap_or_else(Reply::refusal));
        }
        intake.commit().await?;
        Ok(replies)
    }
}
