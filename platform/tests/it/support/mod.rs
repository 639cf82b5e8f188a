//! A server under test, and the parties that talk to it.

mod app;
mod browser;
mod key;
mod log;
mod mock;
mod reply;
mod running;
mod shop;
mod store;

pub use app::{App, EXCHANGE, REDIRECT, VERIFIER};
pub use browser::{Browser, PASSWORD};
pub use key::{Key, claims_of, unsigned};
pub use log::Log;
pub use mock::Mock;
pub use reply::Reply;
pub use running::Running;
pub use store::Store;

pub const DAY: i64 = 86_400;
/// How long a server believes a token that it has checked.
pub const RECHECK: i64 = 5;
/// A public URL, for servers that must share one. Requests for it are sent to loopback.
pub const PUBLIC: &str = "https://mcp.shop.test";

pub type Fields<'a> = &'a [(&'a str, &'a str)];

/// Makes two tests of each `async fn(Store)`.
macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::support::Store;

            #[tokio::test]
            async fn sqlite() {
                super::$test(Store::sqlite()).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL; scripts/test runs it"]
            async fn postgres() {
                Store::with_postgres(super::$test).await;
            }
        }
    )*};
}

/// `usual`, with each of `changes` in place of its namesake. An empty value only removes.
fn changed<'a>(usual: Fields<'a>, changes: Fields<'a>) -> Vec<(&'a str, &'a str)> {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(other, _)| other != name));
    kept.chain(changes).filter(|(_, value)| !value.is_empty()).copied().collect()
}

/// `usual`, with the fields of `changes`. A null removes.
pub fn merged(mut usual: serde_json::Value, changes: &serde_json::Value) -> serde_json::Value {
    let fields = usual.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    usual
}
