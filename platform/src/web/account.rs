//! A person's connected clients.

use axum::{extract::State, response::Response};
use serde_json::{Value, json};

use super::{Browser, PageError, Submitted};
use crate::{oauth::Shared, store::Event};

pub async fn show(State(authority): Shared, browser: Browser) -> Result<Response, PageError> {
    let Some(person) = &browser.person else { return browser.sign_in_page("", None) };
    let day = |time: i64| {
        jiff::Timestamp::from_second(time).unwrap_or_default().strftime("%-d %b %Y").to_string()
    };
    let deployment = &authority.issuer.deployment;
    let connections = authority.store.connections(Some(&person.id)).await?.into_iter().map(|connection| {
        json!({
            "id": connection.id,
            "client": connection.client_name,
            "organisation": connection.organisation,
            "scopes": Vec::from_iter(connection.scopes.iter().filter_map(|name| deployment.scope(name))),
            "since": day(connection.created_at),
            "active": day(connection.used_at),
        })
    });
    browser.page("account.html", json!({ "connections": Value::from_iter(connections), "endpoint": authority.issuer.url.endpoint() }))
}

pub async fn disconnect(
    State(authority): Shared,
    Submitted { browser, form }: Submitted,
) -> Result<Response, PageError> {
    let connection = form.field("connection");
    if let Some(person) = &browser.person
        && authority.store.revoke_connection(connection, Some(&person.id)).await?
    {
        authority.access.forget();
        authority.store.record(Event::ConnectionRevoked { connection, by: &person.login }).await?;
    }
    Ok(browser.go_on(&browser.cookie, ""))
}
