//! Real Chromium, against servers that each test starts on loopback.

mod content;
mod guard;
mod lifecycle;
mod pdf;
mod screenshot;
mod site;
