//! Multi round-trip requests: questions go out in a result, and answers come back in a retry.

use serde_json::{Map, Value, json, value::RawValue};
use toolcast_manifest::{Duration, Operation};

use super::{Reply, Request, RpcError, envelope};
use crate::{
    Call, Error,
    error::Interruption,
    question::{Carried, Round},
    route::Route,
    seal,
};

const STATE_LIFE: Duration = Duration::from_secs(600);

/// The round that this request begins or continues, if its operation can have questions.
pub fn round(
    route: &Route,
    operation: &Operation,
    arguments: &Value,
    request: &Request,
) -> Result<Option<Box<Round>>, RpcError> {
    if !route.may_ask || !request.revision.is_modern() {
        return Ok(None);
    }
    let server = request.exchange.server;
    let handler = (&operation.product, &operation.name, &operation.handler);
    let binding =
        seal::binding(&("request state", &request.exchange.caller.connection, handler, arguments));
    let earlier = match request.params.request_state.as_deref() {
        None => Carried::default(),
        Some(state) => server.0.sealer.open(&binding, state, server.now()).ok_or_else(|| {
            RpcError::invalid_params(
                "The request state has expired, or is not this call's; call again without it",
            )
        })?,
    };
    let responses: Option<Map<String, Value>> =
        envelope::read("inputResponses", request.params.input_responses)?;
    Ok(Some(Box::new(Round {
        binding,
        earlier,
        responses: responses.unwrap_or_default(),
        ..Round::default()
    })))
}

/// The reply to a call that ended for want of an answer, or of a client that can give one.
pub fn interrupted(id: &RawValue, call: &Call, error: &Error) -> Option<Reply> {
    match error.interruption().filter(|_| call.revision.is_modern())? {
        Interruption::MissingCapability(name) => Some(Reply::error(
            Some(id),
            call.revision,
            &RpcError::missing_capability(json!({ name: {} })),
        )),
        Interruption::InputRequired => {
            let round = call.round.as_deref()?;
            let next = std::mem::take(&mut *round.next());
            let carried =
                Carried { answers: next.answers, asked: next.requests.keys().cloned().collect() };
            let state =
                call.server.0.sealer.seal(&round.binding, &carried, call.server.now(), STATE_LIFE);
            let result = json!({ "inputRequests": next.requests, "requestState": state });
            Some(Reply::result(id, call.revision.frame(&call.loaded, "input_required", result)))
        }
    }
}
