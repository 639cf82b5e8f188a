//! `POST /mcp`: the checks before a message is read, and the reply as an HTTP response.

use std::{convert::Infallible, sync::Arc};

use axum::response::{
    IntoResponse, Response,
    sse::{Event, KeepAlive, Sse},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hyper::{
    HeaderMap, Method, Request, StatusCode,
    body::Incoming,
    header::{self, HeaderName, HeaderValue},
};
use uuid::Uuid;

use super::{
    body::{Unread, discard},
    guard,
};
use crate::{
    Caller, Denial, Server, access,
    loaded::Loaded,
    protocol::{self, Body, Exchange, MAX_MESSAGE_BYTES, Reply, Revision, RpcError},
};

/// How many seconds a client is asked to wait when the server cannot take its request.
const RETRY_AFTER: &str = "5";

/// A response that turns a request away. Boxed, because the path that succeeds carries its size too.
type Refusal = Box<Response>;

pub async fn answer(
    server: &Server,
    loaded: &Arc<Loaded>,
    request_id: Uuid,
    request: Request<Incoming>,
) -> Response {
    let (request, mut body) = request.into_parts();
    if let Err(error) = guard::check(&request.headers, &server.0.settings) {
        discard(body);
        return respond(Reply::refusal(&error));
    }
    let outcome = match request.method {
        Method::POST => post(server, loaded, request_id, &request.headers, &mut body).await,
        Method::OPTIONS => Ok(guard::preflight(&request.headers, "POST")),
        _ => {
            let message = format!(
                "This is an MCP endpoint, which takes POST. Its reference is at {}/docs/mcp",
                server.public_url()
            );
            let refusal = refuse(StatusCode::METHOD_NOT_ALLOWED, &message);
            Err(with(refusal, header::ALLOW, "POST, OPTIONS"))
        }
    };
    let mut response = outcome.unwrap_or_else(|refusal| {
        discard(body);
        *refusal
    });
    guard::allow_page(&request.headers, response.headers_mut(), &loaded.published.exposed_headers);
    response
}

/// The answer on a connection that is past the limit.
pub fn shed(request: Request<Incoming>) -> Response {
    discard(request.into_body());
    *unavailable("The server has too many connections")
}

async fn post(
    server: &Server,
    loaded: &Arc<Loaded>,
    request_id: Uuid,
    headers: &HeaderMap,
    body: &mut Incoming,
) -> Result<Response, Refusal> {
    let caller = authenticate(server, loaded, headers).await?;
    let can_stream = check_media_types(headers)?;
    let body = server.0.room.read(body).await.map_err(refuse_body)?;
    let exchange = Exchange {
        server,
        loaded,
        caller: &caller,
        request_id,
        headers: Some(headers),
        share: body.share.as_ref(),
        assumed: Revision::UNSTATED,
        can_stream,
    };
    let mut reply = protocol::respond(exchange, &body.bytes).await;
    match reply.step_up.take() {
        None => Ok(respond(reply)),
        Some(scopes) => Err(challenge(
            server,
            Box::new(respond(reply)),
            ("insufficient_scope", "More scopes are needed"),
            &scopes,
        )),
    }
}

async fn authenticate(
    server: &Server,
    loaded: &Loaded,
    headers: &HeaderMap,
) -> Result<Arc<Caller>, Refusal> {
    let Some(authenticator) = &server.0.settings.authenticator else {
        return Ok(loaded.local_caller.clone());
    };
    let outcome = access::authenticate(&**authenticator, headers).await;
    let coded = |status, code: &str, why: &str| {
        let error = RpcError::refused(status, why).with(serde_json::json!({ "error": code }));
        Box::new(respond(Reply::refusal(&error)))
    };
    outcome.map_err(|denial| match denial {
        Denial::Unauthorized(code, why) => {
            let scopes = loaded.manifest().first_scopes().collect::<Vec<_>>().join(" ");
            challenge(
                server,
                coded(StatusCode::UNAUTHORIZED, code, why),
                ("invalid_token", why),
                &scopes,
            )
        }
        Denial::Forbidden(code, why) => coded(StatusCode::FORBIDDEN, code, why),
        Denial::Unavailable => unavailable("The access token cannot be checked just now"),
    })
}

fn challenge(
    server: &Server,
    response: Refusal,
    (error, description): (&str, &str),
    scopes: &str,
) -> Refusal {
    let metadata = server.public_url().resource_metadata();
    let parameters = [
        ("error", error),
        ("error_description", description),
        ("resource_metadata", &metadata),
        ("scope", scopes),
    ];
    let written = parameters
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}={value:?}"));
    with(
        response,
        header::WWW_AUTHENTICATE,
        &format!("Bearer {}", written.collect::<Vec<_>>().join(", ")),
    )
}

/// Checks `Content-Type` and `Accept`, and says whether the client takes an event stream.
fn check_media_types(headers: &HeaderMap) -> Result<bool, Refusal> {
    let listed = |name: HeaderName| {
        let values = headers
            .get_all(name)
            .into_iter()
            .flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
        values.map(|item| item.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii())
    };
    let is_any = |item: &[u8], wanted: &[&str]| {
        wanted.iter().any(|name| item.eq_ignore_ascii_case(name.as_bytes()))
    };
    if !listed(header::CONTENT_TYPE).next().is_some_and(|item| is_any(item, &["application/json"]))
    {
        return Err(refuse(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "Content-Type must be application/json",
        ));
    }
    let (mut takes_json, mut takes_stream) = (false, false);
    for item in listed(header::ACCEPT) {
        takes_json |= is_any(item, &["application/json", "application/*", "*/*"]);
        takes_stream |= is_any(item, &["text/event-stream"]);
    }
    if !takes_json && headers.contains_key(header::ACCEPT) {
        return Err(refuse(
            StatusCode::NOT_ACCEPTABLE,
            "Accept must list application/json and text/event-stream",
        ));
    }
    Ok(takes_stream)
}

fn refuse_body(why: Unread) -> Refusal {
    match why {
        Unread::TooLarge => refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            &format!("The body is over the limit of {} MiB", MAX_MESSAGE_BYTES >> 20),
        ),
        Unread::TooSlow => refuse(StatusCode::REQUEST_TIMEOUT, "The body took too long to arrive"),
        Unread::EndedEarly => refuse(StatusCode::BAD_REQUEST, "The body ended early"),
        Unread::NoRoom => unavailable("The server has too many large requests under way"),
    }
}

fn unavailable(why: &str) -> Refusal {
    with(refuse(StatusCode::SERVICE_UNAVAILABLE, why), header::RETRY_AFTER, RETRY_AFTER)
}

fn respond(reply: Reply) -> Response {
    let mut response = match reply.body {
        Body::Empty => return reply.status.into_response(),
        Body::Message(message) => Response::new(message.into()),
        Body::Shared(start, end) => {
            let length = start.len() + end.len();
            let parts = stream::iter([start.into(), end].map(Ok::<Bytes, Infallible>));
            ([(header::CONTENT_LENGTH, length)], axum::body::Body::from_stream(parts))
                .into_response()
        }
        Body::Stream(messages) => {
            let events = messages.map(|message| {
                Ok::<_, Infallible>(Event::default().data(String::from_utf8_lossy(&message)))
            });
            return (
                [("x-accel-buffering", "no")],
                Sse::new(events).keep_alive(KeepAlive::default()),
            )
                .into_response();
        }
    };
    *response.status_mut() = reply.status;
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

fn refuse(status: StatusCode, message: &str) -> Refusal {
    Box::new(respond(Reply::refusal(&RpcError::refused(status, message))))
}

fn with(mut response: Refusal, name: HeaderName, value: &str) -> Refusal {
    response.headers_mut().extend(HeaderValue::from_str(value).ok().map(|value| (name, value)));
    response
}
