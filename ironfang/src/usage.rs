//! The ledger's statement, in the forms that every product's `usage.get` shares.

use ironfang_generated::types::{AccountMode, MeterUsage};
use toolcast_platform::{Platform, usage::Statement};
use toolcast_runtime::{Call, Error, Result, manifest::Meter};

pub const CURRENCY: &str = "GBP";

/// This month's usage, of the caller's organisation and connection.
pub async fn statement(platform: &Platform, call: &Call) -> Result<Statement> {
    platform.ledger.statement(&call.caller().into()).await.map_err(Error::internal)
}

pub fn mode(statement: &Statement) -> AccountMode {
    match (statement.terms.pays_as_it_goes(), statement.terms.is_paused()) {
        (false, _) => AccountMode::Free,
        (true, false) => AccountMode::Enabled,
        (true, true) => AccountMode::Paused,
    }
}

pub fn of_meter(statement: &Statement, meter: &Meter) -> MeterUsage {
    let (terms, name) = (&statement.terms, &meter.name);
    let tally = statement.organisation.get(name).copied().unwrap_or_default();
    MeterUsage {
        id: name.clone(),
        unit: meter.unit.clone(),
        free_allowance: terms.allowance(name),
        used: tally.used,
        reserved: tally.reserved,
        remaining_free: terms.allowance(name).map(|free| free.saturating_sub(tally.total())),
        billable: terms.billable(name, tally.used),
        charge: terms.charge(name, tally.used).to_string(),
    }
}
