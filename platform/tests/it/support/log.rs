//! What a test's servers log. They run on the test's own thread.

use std::{cell::RefCell, io, sync::Once};

thread_local! {
    static WRITTEN: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub struct Log;

impl Log {
    /// The subscriber is global, because tracing caches for all threads whether anyone listens.
    pub fn start() -> Self {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(|| tracing_subscriber::fmt().with_writer(|| Self).init());
        WRITTEN.take();
        Self
    }

    pub fn text(&self) -> String {
        WRITTEN.with_borrow(|written| String::from_utf8_lossy(written).into())
    }
}

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        WRITTEN.with_borrow_mut(|written| written.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
