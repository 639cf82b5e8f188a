//! Progress notifications on a request's own stream.

use std::future::ready;

use futures_util::{FutureExt, StreamExt, stream};
use serde_json::{Value, json, value::RawValue};
use tokio::sync::mpsc;

use super::{Reply, reply};

/// Notifications that wait for a slow client. Progress past this is dropped; the response never is.
const BACKLOG: usize = 64;

/// The handler's end.
pub struct Progress {
    token: Value,
    sender: mpsc::Sender<Vec<u8>>,
}

/// The client's end.
pub struct ProgressStream {
    sender: mpsc::Sender<Vec<u8>>,
    receiver: mpsc::Receiver<Vec<u8>>,
}

impl Progress {
    pub fn channel(token: &RawValue) -> (Self, ProgressStream) {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let token = serde_json::from_str(token.get()).unwrap_or_default();
        (Self { token, sender: sender.clone() }, ProgressStream { sender, receiver })
    }

    pub fn report(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        if !done.is_finite() {
            return;
        }
        let members = [
            ("progressToken", self.token.clone()),
            ("progress", json!(done)),
            ("total", json!(total)),
            ("message", json!(message)),
        ];
        let params = members.into_iter().filter(|(_, value)| !value.is_null()).collect();
        _ = self.sender.try_send(reply::notification("notifications/progress", params));
    }
}

impl ProgressStream {
    /// The notifications, and then the reply of `work`. Dropping the stream drops the work.
    ///
    /// No stream starts before there is progress, so that an earlier refusal keeps its HTTP status.
    pub async fn until(
        self,
        mut work: impl Future<Output = Reply> + Send + Unpin + 'static,
    ) -> Reply {
        let Self { sender, mut receiver } = self;
        let (first, work) = tokio::select! {
            first = receiver.recv() => (first, work.left_future()),
            reply = &mut work => match receiver.try_recv() {
                Ok(first) => (Some(first), ready(reply).right_future()),
                Err(_) => return reply,
            },
        };
        let driver = work.then(|reply| async move {
            _ = sender.send(reply.body.into_message()?).await;
            None
        });
        let later = stream::poll_fn(move |context| receiver.poll_recv(context));
        let messages = stream::iter(first).chain(later);
        Reply::stream(stream::select(messages, driver.into_stream().filter_map(ready)).boxed())
    }
}
