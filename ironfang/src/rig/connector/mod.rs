//! Callbacks reach a machine behind a firewall because its [`client`] dials the [`gateway`], which
//! hands it the run's [`deliveries`] one at a time.

mod client;
mod deliveries;
mod frames;
pub mod gateway;
mod registry;
mod target;

pub use client::Command;
pub use deliveries::Parcel;
