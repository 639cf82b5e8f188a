//! Chains of agents that act for one subject.

use clap::Args;
use serde::{Deserialize, Serialize};
use toolcast_runtime::{Denial, Duration};

use crate::cli::SETTINGS;

const TOO_DEEP: Denial = Denial::Forbidden(
    "delegation_too_deep",
    "Too many agents stand between the person and this server",
);
const TOO_OLD: Denial =
    Denial::Forbidden("delegation_too_old", "This chain of agents began too long ago");

/// The chain of agents, and when it began.
#[derive(Clone)]
pub struct Delegation {
    pub actor: Actor,
    pub began: i64,
}

/// Limits on a chain of agents that act for one person.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct DelegationLimits {
    /// How many agents may stand between a person and this server
    #[arg(long, value_name = "N", default_value = "2")]
    pub max_delegation_depth: usize,
    /// How long ago a chain of agents may have begun
    #[arg(long, value_name = "DURATION", default_value = "10m")]
    pub max_delegation_age: Duration,
}

/// RFC 8693's `act` claim: who acts, and on whose behalf in turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Actor {
    #[serde(default)]
    pub sub: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub act: Option<Box<Actor>>,
}

impl DelegationLimits {
    /// Refuses a chain that is too long or too old.
    pub fn check(&self, chain: Option<&Delegation>, now: i64) -> Result<(), Denial> {
        let Some(Delegation { actor, began }) = chain else { return Ok(()) };
        let depth = std::iter::successors(Some(actor), |actor| actor.act.as_deref()).count();
        let age = Duration::from_secs(now.saturating_sub(*began).max(0).unsigned_abs());
        if depth > self.max_delegation_depth {
            return Err(TOO_DEEP);
        }
        if age > self.max_delegation_age { Err(TOO_OLD) } else { Ok(()) }
    }
}
