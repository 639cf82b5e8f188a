//! The server's end of a connector's WebSocket.

use std::{
    io,
    time::{Duration, Instant},
};

use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};
use tokio_tungstenite::tungstenite::{handshake::derive_accept_key, protocol::Role};
use toolcast_runtime::{Error, Result};

use super::{
    deliveries::{self, Delivery},
    frames::{FromConnector, FromGateway, HEARTBEAT, SILENCE, Socket},
    registry::Registered,
};
use crate::rig::{Rig, log};

pub const PATH: &str = "/v1/connect";

pub(in crate::rig) async fn accept(rig: &Rig, mut stream: TcpStream, key: &[u8]) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\
         sec-websocket-accept: {}\r\n\r\n",
        derive_accept_key(key)
    );
    stream.write_all(head.as_bytes()).await?;
    let mut socket = Socket::new(stream, Role::Server).await;
    let FromConnector::Hello { token, routes, client } =
        timeout(HEARTBEAT, socket.receive()).await??
    else {
        return Ok(());
    };
    let (peer, session) = match rig.sign_on(token, &routes, &client).await {
        Ok(admitted) => admitted,
        Err(error) => return part(&mut socket, &error).await,
    };
    let mut link = Link { rig, socket, peer, out: None };
    let Err(error) = link.serve(session).await;
    let signed_off = async {
        let mut open = rig.open_for(&link.peer).await?;
        open.sign_off(&mut link.peer).await?;
        open.commit().await
    };
    if let Err(error) = signed_off.await {
        log(&error);
    }
    part(&mut link.socket, &error).await
}

/// Tells a connector why it should not come back. Told nothing, it dials again.
async fn part(socket: &mut Socket<TcpStream>, error: &Error) -> io::Result<()> {
    log(error);
    let frame = match error.code() {
        "run_not_active" => FromGateway::RunEnded,
        code if code == LOST || error.is_retryable() || error.cause().is_some() => return Ok(()),
        _ => FromGateway::Refused { message: error.message().into() },
    };
    socket.send(frame).await
}

const LOST: &str = "connection_lost";

fn lost(error: io::Error) -> Error {
    Error::new(LOST, error.to_string())
}

struct Link<'a> {
    rig: &'a Rig,
    socket: Socket<TcpStream>,
    peer: Registered,
    /// Only one delivery is out at a time, so that they arrive in order.
    out: Option<Delivery>,
}

impl Link<'_> {
    async fn serve(&mut self, session: String) -> Result<std::convert::Infallible> {
        let routes = self.peer.serving.clone();
        self.socket.send(FromGateway::Welcome { session, routes }).await.map_err(lost)?;
        let mut watch = self.rig.signals.watch(self.peer.connector.run_id);
        let (mut heard, mut heartbeat) = (Instant::now(), tokio::time::interval(HEARTBEAT));
        while heard.elapsed() < SILENCE {
            let rest = self.offer().await?;
            tokio::select! {
                frame = self.socket.receive() => {
                    heard = Instant::now();
                    self.hear(frame.map_err(lost)?).await?;
                }
                _ = heartbeat.tick() => self.socket.send(FromGateway::Ping).await.map_err(lost)?,
                changed = watch.changed(rest) => changed?,
            }
        }
        Err(lost(io::ErrorKind::TimedOut.into()))
    }

    /// Sends a delivery if one is due, and returns how long it is until another may be.
    async fn offer(&mut self) -> Result<Duration> {
        let (rig, run) = (self.rig, self.peer.connector.run_id);
        rig.state(&self.peer.organisation, run).await?.require_active()?;
        if self.out.is_some() {
            return Ok(Duration::MAX);
        }
        let (now, mut reader) = (rig.now().as_millisecond(), rig.reader().await?);
        if deliveries::next(&mut reader, &self.peer, now).await?.is_none() {
            let due = deliveries::next_due(&mut reader, run, now).await?;
            return Ok(due
                .checked_sub(now.unsigned_abs())
                .map_or(Duration::MAX, Duration::from_millis));
        }
        drop(reader);
        let mut open = rig.open_for(&self.peer).await?;
        if let Some((delivery, request)) = open.claim(&self.peer).await? {
            open.commit().await?;
            let (delivery_id, route) = (delivery.id, delivery.parcel.route.clone());
            self.out = Some(delivery);
            self.socket
                .send(FromGateway::Deliver { delivery_id, route, request })
                .await
                .map_err(lost)?;
        }
        Ok(Duration::ZERO)
    }

    async fn hear(&mut self, frame: FromConnector) -> Result<()> {
        let mut open = self.rig.open_for(&self.peer).await?;
        if let FromConnector::Answer { delivery_id, outcome } = frame
            && let Some(delivery) = self.out.take_if(|delivery| delivery.id == delivery_id)
        {
            open.complete(&delivery, outcome).await?;
        }
        self.peer.connector.last_seen_at = Some(open.now);
        open.save_connector(&self.peer).await?;
        open.commit().await.map(drop)
    }
}
