//! Reading a request's body, within the limits on size, time and memory.

use std::{sync::Arc, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::FutureExt;
use http_body_util::{BodyExt, Limited};
use hyper::body::{Body as _, Incoming};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout, timeout_at},
};

use crate::protocol::MAX_MESSAGE_BYTES;

/// How long a client may take to send a body.
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_DISCARDED_BYTES: usize = 64 << 20;
/// The limit on connections bounds bodies up to this size. Larger ones share [`ROOM_BYTES`].
const UNCOUNTED_BYTES: usize = 64 << 10;
const ROOM_BYTES: usize = 256 << 20;
/// The most that is set aside for bytes that are only promised.
const RESERVED_BYTES: usize = 512 << 10;

/// The memory that large bodies may take, from when they arrive to the end of their calls.
pub struct Room(Arc<Semaphore>);

/// A part of the [`Room`]. A call holds a clone, since it may outlive its request.
pub type Share = Arc<OwnedSemaphorePermit>;

pub struct Received {
    pub bytes: Bytes,
    pub share: Option<Share>,
}

pub enum Unread {
    TooLarge,
    TooSlow,
    EndedEarly,
    NoRoom,
}

impl Room {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(ROOM_BYTES)))
    }

    pub async fn read(&self, body: &mut Incoming) -> Result<Received, Unread> {
        let (mut whole, mut share, mut deadline) = (BytesMut::new(), None, None);
        let declared = body.size_hint().exact().map(|size| size.try_into().unwrap_or(usize::MAX));
        if declared.is_some_and(|size| size > MAX_MESSAGE_BYTES) {
            return Err(Unread::TooLarge);
        }
        while !body.is_end_stream() {
            // Most bodies come with their headers, and need no timer.
            let frame = match body.frame().now_or_never() {
                Some(frame) => frame,
                None => {
                    let deadline = *deadline.get_or_insert_with(|| Instant::now() + TIMEOUT);
                    timeout_at(deadline, body.frame()).await.map_err(|_| Unread::TooSlow)?
                }
            };
            let Some(frame) = frame else { break };
            let Ok(bytes) = frame.map_err(|_| Unread::EndedEarly)?.into_data() else { continue };
            self.admit(whole.len() + bytes.len(), &mut share)?;
            if declared == Some(bytes.len()) {
                return Ok(Received { bytes, share: share.map(Arc::new) });
            }
            whole.reserve(
                declared.map_or(0, |size| size.min(RESERVED_BYTES).saturating_sub(whole.len())),
            );
            whole.extend_from_slice(&bytes);
        }
        Ok(Received { bytes: whole.freeze(), share: share.map(Arc::new) })
    }

    /// Checks a body that has grown to `size`, and grows its `share` with it.
    fn admit(&self, size: usize, share: &mut Option<OwnedSemaphorePermit>) -> Result<(), Unread> {
        if size > MAX_MESSAGE_BYTES {
            return Err(Unread::TooLarge);
        }
        let held = share.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        if size > UNCOUNTED_BYTES.max(held) {
            let more = self
                .0
                .clone()
                .try_acquire_many_owned((size - held) as u32)
                .map_err(|_| Unread::NoRoom)?;
            match share {
                Some(share) => share.merge(more),
                None => *share = Some(more),
            }
        }
        Ok(())
    }
}

/// Reads the rest of a refused body while the refusal goes out. Closing with bytes unread resets
/// the connection, and a client that is still sending would never see its 401 or 413.
pub fn discard(body: Incoming) {
    if !body.is_end_stream() {
        let mut body = Limited::new(body, MAX_DISCARDED_BYTES);
        let read_to_end = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(TIMEOUT, read_to_end));
    }
}
