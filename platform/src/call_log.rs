//! The call record.

use toolcast_runtime::{Gate, Record};

/// Logs one line for each call.
pub struct CallLog;

impl Gate for CallLog {
    fn record(&self, record: &Record) {
        let (call, caller) = (record.call, record.call.caller());
        tracing::info!(
            request_id = %call.request_id(),
            connection = caller.connection,
            organisation = caller.organisation.id,
            method = call.method(),
            name = record.name,
            outcome = record.outcome,
            micros = record.latency.as_micros(),
            bytes = call.request_bytes(),
            "call"
        );
    }
}
