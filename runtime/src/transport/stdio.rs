//! One message a line, over a pair of byte streams.

use std::{collections::HashMap, io};

use futures_util::{StreamExt, future::BoxFuture};
use hyper::StatusCode;
use serde_json::Value;
use tokio::{
    io::{
        AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt,
        BufReader,
    },
    sync::mpsc,
    task::{AbortHandle, JoinSet},
};
use uuid::Uuid;

use crate::{
    Server,
    protocol::{self, Body, Exchange, MAX_MESSAGE_BYTES, Peek, Reply, Revision, RpcError},
};

/// Reading waits while this many requests are under way.
const MAX_IN_FLIGHT: usize = 256;

type Outbox = mpsc::Sender<Vec<u8>>;

impl Server {
    /// Serves one client until `input` ends and its calls have finished.
    ///
    /// Whoever can start the process already has its credentials, so the caller holds every scope.
    pub async fn serve_stdio(
        &self,
        input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (outbox, mut messages) = mpsc::channel::<Vec<u8>>(MAX_IN_FLIGHT);
        let write = async {
            while let Some(mut message) = messages.recv().await {
                message.push(b'\n');
                output.write_all(&message).await?;
                if messages.is_empty() {
                    output.flush().await?;
                }
            }
            Ok(())
        };
        tokio::try_join!(self.read_requests(BufReader::new(input), outbox), write).map(|_| ())
    }

    async fn read_requests(
        &self,
        mut input: impl AsyncBufRead + Unpin,
        outbox: Outbox,
    ) -> io::Result<()> {
        let mut revision = Revision::UNSTATED;
        let mut running = JoinSet::new();
        let mut by_id: HashMap<String, AbortHandle> = HashMap::new();
        while let Some(line) = read_line(&mut input, &outbox).await? {
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let peek = serde_json::from_slice::<Peek>(text).ok();
            let params = || serde_json::from_str::<Value>(peek.as_ref()?.params?.get()).ok();
            match peek.as_ref().and_then(|peek| peek.method.as_deref()) {
                // The handshake is the one thing that a stdio client says once and never repeats.
                Some("initialize") => {
                    revision = Revision::negotiate(
                        params().unwrap_or_default()["protocolVersion"].as_str(),
                    )
                }
                Some("notifications/cancelled") => {
                    let id = params().unwrap_or_default()["requestId"].to_string();
                    by_id.remove(&id).inspect(|call| call.abort());
                }
                _ => {}
            }
            let id = peek.and_then(|peek| serde_json::from_str::<Value>(peek.id?.get()).ok());
            while running.try_join_next().is_some() {}
            if running.len() >= MAX_IN_FLIGHT {
                running.join_next().await;
            }
            by_id.retain(|_, call| !call.is_finished());
            let call = running.spawn(answer(self.clone(), revision, line, outbox.clone()));
            by_id.extend(id.map(|id| (id.to_string(), call)));
        }
        self.close();
        while running.join_next().await.is_some() {}
        Ok(())
    }
}

/// The next line that is not blank. One over the limit is answered and skipped.
async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    outbox: &Outbox,
) -> io::Result<Option<Vec<u8>>> {
    let mut is_skipping = false;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        let is_cut = line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n");
        if is_cut && !is_skipping {
            let message =
                format!("The message is over the limit of {} MiB", MAX_MESSAGE_BYTES >> 20);
            send(
                Reply::refusal(&RpcError::refused(StatusCode::PAYLOAD_TOO_LARGE, message)),
                outbox,
            )
            .await;
        } else if !is_skipping && !line.trim_ascii().is_empty() {
            return Ok(Some(line));
        }
        is_skipping = is_cut;
    }
}

/// Boxed, so that the path of a call is not compiled again for each pair of streams.
fn answer(
    server: Server,
    assumed: Revision,
    line: Vec<u8>,
    outbox: Outbox,
) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let loaded = server.0.loaded.load_full();
        let exchange = Exchange {
            server: &server,
            loaded: &loaded,
            caller: &loaded.local_caller,
            request_id: Uuid::now_v7(),
            headers: None,
            share: None,
            assumed,
            can_stream: true,
        };
        send(protocol::respond(exchange, &line).await, &outbox).await;
    })
}

async fn send(reply: Reply, outbox: &Outbox) {
    let mut messages = match reply.body {
        Body::Stream(messages) => messages,
        body => futures_util::stream::iter(body.into_message()).boxed(),
    };
    while let Some(message) = messages.next().await {
        _ = outbox.send(message).await;
    }
}
