//! The platform, in process and over loopback HTTP.

#[macro_use]
mod support;

mod admin;
mod backup;
mod consent;
mod deployment;
mod documents;
mod egress;
mod exchange;
mod monitoring;
mod outside;
mod policy;
mod refusals;
mod registration;
mod releases;
mod revocation;
mod sign_in;
mod storage;
mod sweep;
