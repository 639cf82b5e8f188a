//! The pages that people see. They need no script, and load nothing from anywhere.

mod account;
mod browser;
mod page;
mod password;
mod sign_in;

use std::sync::Arc;

use axum::{
    Router,
    routing::{get, post},
};

pub use browser::{Browser, Submitted};
pub use page::{PageError, show_error};

use crate::oauth::Authority;

/// The page that a link for setting a password opens.
pub const PASSWORD_ROUTE: &str = "/account/password";

pub fn routes() -> Router<Arc<Authority>> {
    Router::new()
        .route("/account", get(account::show))
        .route("/account/disconnect", post(account::disconnect))
        .route("/account/sign-in", post(sign_in::sign_in))
        .route("/account/sign-out", post(sign_in::sign_out))
        .route(PASSWORD_ROUTE, get(sign_in::password_form).post(sign_in::set_password))
}

/// A link with which `person` sets their password, once.
pub async fn password_link(
    issuer: &crate::access::Issuer,
    person: &crate::store::Person,
) -> anyhow::Result<String> {
    let secret = issuer.store.new_password_link(person).await?;
    issuer.store.record(crate::store::Event::PasswordLinkMade { person: &person.login }).await?;
    Ok(format!("{}{PASSWORD_ROUTE}?link={secret}", issuer.url))
}
