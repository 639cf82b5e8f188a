//! The log: each `tracing` event becomes one line on standard error.

mod line;
mod queue;

use std::{backtrace::Backtrace, cell::Cell, fmt};

use anyhow::{Context, Result};
use tracing::{
    Event, Metadata, Subscriber,
    field::{Field, Visit},
    level_filters::LevelFilter,
    span,
};

pub use line::{Format, Line};
pub use queue::dropped;

/// Writes out the waiting lines when it is dropped.
pub struct Flush;

impl Drop for Flush {
    fn drop(&mut self) {
        queue::flush();
    }
}

/// Does nothing in a program that has set its own subscriber.
pub fn start(level: LevelFilter, format: Format) -> Result<Flush> {
    if level != LevelFilter::OFF
        && tracing::subscriber::set_global_default(Log { level, format }).is_ok()
    {
        queue::start(format).context("cannot start the log")?;
        // A panic's message may quote a caller's text, which the usual hook prints as it is.
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = Backtrace::capture();
            let is_wanted = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
            tracing::error!(
                cause = panic.payload_as_str(),
                location = panic.location().map(tracing::field::display),
                backtrace = is_wanted.then(|| backtrace.to_string()),
                "panic"
            );
        }));
    }
    Ok(Flush)
}

struct Log {
    level: LevelFilter,
    format: Format,
}

impl Subscriber for Log {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.level
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level)
    }

    fn event(&self, event: &Event<'_>) {
        thread_local!(static SPARE: Cell<String> = const { Cell::new(String::new()) });
        let spare = SPARE.try_with(Cell::take).unwrap_or_default();
        let mut line = Line::start(spare, self.format, *event.metadata().level());
        event.record(&mut line);
        let text = line.finish();
        queue::push(&text);
        _ = SPARE.try_with(|spare| spare.set(text));
    }

    // No span is enabled, so these never run.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.text(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.number(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.number(field.name(), value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.formatted(field.name(), value);
    }
}
