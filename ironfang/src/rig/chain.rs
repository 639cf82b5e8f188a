//! The hash chain over a run's events.

use ironfang_generated::types::{EventChain, RunEvent};
use serde::{Deserialize, Serialize};

use crate::{evidence::canonical, hex};

/// An event as it is stored and exported. Its `data` holds no fractions, which JSON could round.
#[derive(Serialize, Deserialize)]
pub struct Link {
    #[serde(flatten)]
    pub event: RunEvent,
    pub hash: String,
}

/// SHA-256 of the hash before, if there is one, followed by the event as canonical JSON.
pub fn hash(previous: Option<&str>, event: &RunEvent) -> serde_json::Result<String> {
    Ok(hex::sha256([previous.unwrap_or_default().as_bytes(), &canonical(event)?].concat()))
}

/// Hashes a timeline afresh.
pub fn check(links: &[Link]) -> serde_json::Result<EventChain> {
    let (mut head, mut broken_at) = (None, None);
    for (link, sequence) in links.iter().zip(1..) {
        let hash = hash(head.as_deref(), &link.event)?;
        if hash != link.hash || link.event.sequence != sequence {
            broken_at.get_or_insert(sequence);
        }
        head = Some(hash);
    }
    Ok(EventChain { events: links.len() as u64, head, valid: broken_at.is_none(), broken_at })
}
