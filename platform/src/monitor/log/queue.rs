//! Lines on their way to standard error. One thread writes them in batches, so a call makes no
//! system call for its record and never waits for the log's reader.

use std::{
    io::{self, Write},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use tracing::Level;

use super::{Format, Line};

/// Lines that find this much waiting are dropped.
const MAX_WAITING_BYTES: usize = 4 << 20;
/// The pause after a write, in which the next batch gathers.
const PAUSE: Duration = Duration::from_millis(5);
/// How long a stop waits for a reader that has stalled.
const PATIENCE: Duration = Duration::from_secs(5);

static QUEUE: Mutex<Queue> = Mutex::new(Queue { lines: String::new(), dropped: 0, is_idle: true });
/// Signalled when `is_idle` changes.
static CHANGED: Condvar = Condvar::new();

struct Queue {
    lines: String,
    dropped: u64,
    /// Whether everything has been written, and the writer waits to be woken.
    is_idle: bool,
}

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn start(format: Format) -> io::Result<()> {
    thread::Builder::new().name("log".into()).spawn(move || write_for_ever(format)).map(drop)
}

pub fn push(line: &str) {
    let mut queue = queue();
    if queue.lines.len() + line.len() > MAX_WAITING_BYTES {
        queue.dropped += 1;
        return;
    }
    queue.lines.push_str(line);
    if std::mem::take(&mut queue.is_idle) {
        CHANGED.notify_all();
    }
}

pub fn flush() {
    drop(CHANGED.wait_timeout_while(queue(), PATIENCE, |queue| !queue.is_idle));
}

/// How many lines have been lost.
pub fn dropped() -> u64 {
    queue().dropped
}

fn write_for_ever(format: Format) {
    let (mut batch, mut reported) = (String::new(), 0);
    loop {
        let mut waiting = queue();
        if waiting.lines.is_empty() {
            // The memory that a burst took is given back.
            (batch, waiting.lines, waiting.is_idle) = (String::new(), String::new(), true);
            CHANGED.notify_all();
            waiting = CHANGED
                .wait_while(waiting, |it| it.is_idle)
                .unwrap_or_else(PoisonError::into_inner);
        }
        std::mem::swap(&mut batch, &mut waiting.lines);
        let (dropped, own_bytes) = (waiting.dropped, batch.len());
        drop(waiting);
        if dropped > reported {
            let mut notice = Line::start(String::new(), format, Level::WARN);
            notice.text("message", "the log could not be written, so lines were dropped");
            notice.number("lines", dropped - reported);
            batch += &notice.finish();
        }
        match io::stderr().write_all(batch.as_bytes()) {
            Ok(()) => reported = dropped,
            Err(_) => queue().dropped += batch[..own_bytes].lines().count() as u64,
        }
        batch.clear();
        thread::sleep(PAUSE);
    }
}
