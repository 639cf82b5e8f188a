//! HTTP/1.1 on one connection to an upstream. ureq-proto speaks the protocol and this moves its
//! bytes, in the calling task: hyper's client hands each request and reply to another.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

use axum::BoxError;
use bytes::{Buf, Bytes, BytesMut};
use futures_util::FutureExt;
use hyper::{
    Request, StatusCode,
    header::{CONTENT_LENGTH, TRANSFER_ENCODING},
    http::response::Parts,
};
use hyper_rustls::MaybeHttpsStream;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncReadExt, AsyncWrite},
    net::TcpStream,
};
use ureq_proto::{
    BodyMode,
    client::{
        Call, RecvBodyResult, RecvResponseResult, SendRequestResult,
        state::{Cleanup, RecvBody, RecvResponse},
    },
};

use super::client::Fault;

const READ_BYTES: usize = 32 << 10;
/// The most that a reply's headers, or its trailers, may take.
const MAX_HEAD_BYTES: usize = 256 << 10;
/// Room for the request line and the headers that ureq-proto adds, besides what they repeat of the URL.
const ADDED_BYTES: usize = 128;
const OUT_OF_STEP: &str = "the protocol is out of step";

type Stream = MaybeHttpsStream<TokioIo<TcpStream>>;

pub struct Connection {
    stream: TokioIo<Stream>,
    unsent: Bytes,
    unread: BytesMut,
    /// Whether the last reply was read whole, and lets the connection stay open.
    is_kept: bool,
}

impl Connection {
    pub fn new(stream: Stream) -> Self {
        let stream = TokioIo::new(stream);
        Self { stream, unsent: Bytes::new(), unread: BytesMut::new(), is_kept: false }
    }

    /// Whether the last exchange left nothing behind that the next could mistake for its own.
    pub fn is_reusable(&self) -> bool {
        self.is_kept && self.unsent.is_empty() && self.unread.is_empty()
    }

    /// Whether the upstream has neither closed an idle connection nor sent anything on it.
    pub fn is_quiet(&mut self) -> bool {
        // Unconstrained, or a task that has used its turn would be told that nothing has come.
        tokio::task::unconstrained(self.stream.read_u8()).now_or_never().is_none()
    }

    pub async fn exchange(
        &mut self,
        request: Request<Bytes>,
        limit: impl FnOnce(StatusCode) -> usize,
    ) -> Result<(Parts, Result<Bytes, Fault>), Fault> {
        self.is_kept = false;
        let mut call = self.queue(request).map_err(Fault::Unsent)?;
        let head = self.head(&mut call).await.map_err(Fault::Broken)?;
        let body = match call.proceed() {
            Some(RecvResponseResult::RecvBody(call)) => self.body(call, limit(head.status)).await,
            Some(RecvResponseResult::Redirect(call)) => Ok((Bytes::new(), call.proceed())),
            Some(RecvResponseResult::Cleanup(call)) => Ok((Bytes::new(), call)),
            None => Err(Fault::Broken(OUT_OF_STEP.into())),
        };
        // Two ways to find the end may be an attempt to split the reply (RFC 9112, 6.3).
        let has_two_ends =
            [CONTENT_LENGTH, TRANSFER_ENCODING].iter().all(|it| head.headers.contains_key(it));
        self.is_kept =
            !has_two_ends && body.as_ref().is_ok_and(|(_, call)| !call.must_close_connection());
        Ok((head, body.map(|(body, _)| body)))
    }

    /// Makes `request` the bytes to send.
    fn queue(&mut self, request: Request<Bytes>) -> Result<Call<RecvResponse>, BoxError> {
        let (mut head, body) = request.into_parts();
        if !body.is_empty() {
            head.headers.insert(CONTENT_LENGTH, body.len().into());
        }
        let headers = head.headers.iter().map(|(name, it)| name.as_str().len() + it.len() + 4);
        let room = ADDED_BYTES
            + headers.sum::<usize>()
            + head.uri.path_and_query().map_or(0, |it| it.as_str().len())
            + head.uri.authority().map_or(0, |it| it.as_str().len() * 2);
        let mut call = Call::new(Request::from_parts(head, ()))?;
        call.force_send_body();
        let (mut call, mut bytes) = (call.proceed(), vec![0; room]);
        let written = call.write(&mut bytes)?;
        bytes.truncate(written);
        bytes.extend(&body);
        self.unsent = bytes.into();
        match call.proceed()? {
            Some(SendRequestResult::RecvResponse(call)) => Ok(call),
            Some(SendRequestResult::SendBody(mut call)) => {
                call.consume_direct_write(body.len())?;
                Ok(call.proceed().ok_or(OUT_OF_STEP)?)
            }
            Some(SendRequestResult::Await100(_)) | None => Err(OUT_OF_STEP.into()),
        }
    }

    async fn head(&mut self, call: &mut Call<RecvResponse>) -> Result<Parts, BoxError> {
        let mut used = 0;
        loop {
            // Otherwise an interim reply was skipped, and the final one may be behind it.
            if used == 0 && !self.read().await? {
                return Err("the connection closed before a reply".into());
            }
            let response;
            (used, response) = call.try_response(&self.unread, false)?;
            self.unread.advance(used);
            if let Some(response) = response {
                return Ok(response.into_parts().0);
            }
        }
    }

    async fn body(
        &mut self,
        mut call: Call<RecvBody>,
        limit: usize,
    ) -> Result<(Bytes, Call<Cleanup>), Fault> {
        let ends_with_close = call.body_mode() == BodyMode::CloseDelimited;
        let mut body = Vec::new();
        while ends_with_close || !call.can_proceed() {
            let start = body.len();
            body.resize(start + self.unread.len(), 0);
            let read = call.read(&self.unread, &mut body[start..]);
            let (used, written) = read.map_err(|error| Fault::Broken(error.into()))?;
            body.truncate(start + written);
            self.unread.advance(used);
            if body.len() > limit {
                return Err(Fault::TooLarge);
            }
            if used == 0 && !self.read().await.map_err(Fault::Broken)? {
                break;
            }
        }
        match call.proceed() {
            Some(RecvBodyResult::Redirect(call)) => Ok((body.into(), call.proceed())),
            Some(RecvBodyResult::Cleanup(call)) => Ok((body.into(), call)),
            None => Err(Fault::Broken("the connection closed during the reply".into())),
        }
    }

    /// Reads more, unless the connection has closed, and meanwhile sends what it can. An upstream
    /// may answer before it has taken the whole request, so a failure to send is left to the reply.
    async fn read(&mut self) -> Result<bool, BoxError> {
        if self.unread.len() > MAX_HEAD_BYTES {
            return Err("the reply's headers are too large".into());
        }
        self.unread.reserve(READ_BYTES);
        let read = poll_fn(|context| {
            while !self.unsent.is_empty()
                && let Poll::Ready(Ok(sent @ 1..)) =
                    Pin::new(&mut self.stream).poll_write(context, &self.unsent)
            {
                // Unlike `advance`, this frees the request once all of it has gone.
                self.unsent = self.unsent.slice(sent..);
            }
            _ = Pin::new(&mut self.stream).poll_flush(context);
            pin!(self.stream.read_buf(&mut self.unread)).poll(context)
        });
        Ok(read.await? > 0)
    }
}
