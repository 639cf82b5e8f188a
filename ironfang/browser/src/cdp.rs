//! The DevTools protocol over a pair of pipes: JSON messages, each ended by a zero byte.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::unix::pipe,
    sync::{mpsc, oneshot},
};

use crate::Error;

type Reply = Result<Box<RawValue>, Box<RawValue>>;

pub(crate) struct Event {
    pub method: String,
    pub params: Box<RawValue>,
}

/// A line to the browser itself, or to one of its pages.
#[derive(Clone)]
pub(crate) struct Session {
    id: Option<String>,
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Arc<Mutex<Routes>>,
}

#[derive(Default)]
struct Routes {
    closed: bool,
    last_call: u64,
    calls: HashMap<u64, oneshot::Sender<Reply>>,
    pages: HashMap<String, mpsc::UnboundedSender<Event>>,
}

impl Session {
    pub fn connect(mut writer: pipe::Sender, reader: pipe::Receiver) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let routes = Arc::new(Mutex::default());
        tokio::spawn(read(reader, routes.clone()));
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && writer.write_all(&message).await.is_ok()
            {}
        });
        Self { id: None, outgoing, routes }
    }

    /// Ends every call and page now, as the pipe's closing would later.
    pub fn close(&self) {
        lock(&self.routes).close();
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.routes).closed
    }

    /// The session of an attached page, and its events, which end when the page or the browser does.
    pub fn page(&self, id: String) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (sender, events) = mpsc::unbounded_channel();
        let mut routes = lock(&self.routes);
        // A page that has gone never answers, so what was left waiting is cleared here.
        routes.calls.retain(|_, call| !call.is_closed());
        routes.pages.retain(|_, page| !page.is_closed());
        if !routes.closed {
            routes.pages.insert(id.clone(), sender);
        }
        (Self { id: Some(id), ..self.clone() }, events)
    }

    /// Sends a command at once, so that several can be under way before any is awaited.
    pub fn call<T: DeserializeOwned>(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<T, Failure>> + use<T> {
        let (sender, reply) = oneshot::channel();
        let mut routes = lock(&self.routes);
        routes.last_call += 1;
        let id = routes.last_call;
        if !routes.closed {
            routes.calls.insert(id, sender);
        }
        drop(routes);

        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if let Some(session) = &self.id {
            message["sessionId"] = session.as_str().into();
        }
        // If the writer has gone then so has Chromium, and the reader fails the call.
        let _ = self.outgoing.send(format!("{message}\0").into_bytes());
        async move {
            let failure = |cause: &str| Failure::Protocol(format!("{method}: {cause}"));
            let reply = reply.await.map_err(|_| failure("Chromium has gone"))?;
            let result = reply.map_err(|error| failure(error.get()))?;
            serde_json::from_str(result.get()).map_err(|error| failure(&error.to_string()))
        }
    }

    /// [`Self::call`] for a command whose answer holds nothing. It runs even if it is not awaited.
    pub fn run(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<IgnoredAny, Failure>> + use<> {
        self.call(method, params)
    }

    /// Sends a command whose outcome changes nothing for us.
    pub fn send(&self, method: &'static str, params: Value) {
        drop(self.run(method, params));
    }
}

/// A failed step. A navigation under way also fails commands, so these are not logged until final.
pub(crate) enum Failure {
    Protocol(String),
    Known(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Known(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Protocol(cause) => Self::ours(cause),
            Failure::Known(error) => error,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
    session_id: Option<String>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
}

async fn read(reader: pipe::Receiver, routes: Arc<Mutex<Routes>>) {
    let mut reader = BufReader::with_capacity(64 << 10, reader);
    loop {
        let mut bytes = Vec::new();
        if reader.read_until(0, &mut bytes).await.is_err() || bytes.pop() != Some(0) {
            break;
        }
        match serde_json::from_slice(&bytes) {
            Ok(message) => lock(&routes).deliver(message),
            Err(error) => tracing::warn!(%error, "Chromium sent an unreadable message"),
        }
    }
    lock(&routes).close();
}

impl Routes {
    fn close(&mut self) {
        *self = Self { closed: true, ..Self::default() };
    }

    fn deliver(&mut self, message: Message) {
        if let Some(call) = message.id.and_then(|id| self.calls.remove(&id)) {
            let _ = call.send(message.result.ok_or_else(|| message.error.unwrap_or_default()));
        } else if let Some(page) = message.session_id.and_then(|id| self.pages.get(&id))
            && let (Some(method), Some(params)) = (message.method, message.params)
        {
            let _ = page.send(Event { method, params });
        }
    }
}

fn lock(routes: &Mutex<Routes>) -> MutexGuard<'_, Routes> {
    routes.lock().unwrap_or_else(PoisonError::into_inner)
}
