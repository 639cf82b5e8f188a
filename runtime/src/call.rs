//! What a handler knows about the call it is serving.

use std::{fmt, sync::Arc};

use hyper::HeaderMap;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::{
    Caller, Question, Result, Server, Trace,
    loaded::Loaded,
    protocol::{Capabilities, Progress, Revision},
    question::Round,
    transport::Share,
};

/// One call of a tool, resource or prompt.
pub struct Call {
    pub(crate) server: Server,
    /// The catalog as it was when the request came, even if it is replaced meanwhile.
    pub(crate) loaded: Arc<Loaded>,
    pub(crate) caller: Arc<Caller>,
    pub(crate) request_id: Uuid,
    pub(crate) method: &'static str,
    pub(crate) request_bytes: usize,
    pub(crate) revision: Revision,
    pub(crate) capabilities: Capabilities,
    /// Present if the operation may ask questions.
    pub(crate) round: Option<Box<Round>>,
    pub(crate) progress: Option<Progress>,
    /// Present on a write that the client may send again.
    pub(crate) idempotency_key: Option<String>,
    pub(crate) _share: Option<Share>,
    pub(crate) trace: Option<Box<Trace>>,
}

impl Call {
    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The id in the response's request-id header.
    pub fn request_id(&self) -> Uuid {
        self.request_id
    }

    /// The protocol method that led here, such as `tools/call` or `tasks/get`.
    pub fn method(&self) -> &'static str {
        self.method
    }

    /// The size of the request's body.
    pub fn request_bytes(&self) -> usize {
        self.request_bytes
    }

    /// The trace that this call is part of, if the caller sent one or the server records them.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_deref()
    }

    /// Continues the call's trace in a request to another service, unless that names its own.
    pub fn propagate(&self, headers: &mut HeaderMap) {
        if let Some(trace) = &self.trace {
            trace.context.add_to(headers);
        }
    }

    /// The server that is running this call.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Reports progress, if the tool declares `progress` and the client asked. `done` must grow.
    pub fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        if let Some(progress) = &self.progress {
            progress.report(done, total, message);
        }
    }

    /// Whether this client can answer `question`.
    pub fn can_ask<A>(&self, question: &Question<A>) -> bool {
        question.declaration(self).is_ok_and(|asked| asked.missing_capability(self).is_none())
    }

    /// The client's answer. Until there is one this is an error, which `?` turns into the question.
    ///
    /// The handler then runs again from the top, so ask before you act.
    pub fn ask<A: DeserializeOwned>(&self, question: Question<A>) -> Result<A> {
        question.put(self)
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Call");
        fields
            .field("request_id", &self.request_id)
            .field("caller", &self.caller)
            .finish_non_exhaustive()
    }
}
