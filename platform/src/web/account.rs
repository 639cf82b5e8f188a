//! A person's connected clients.

use std::collections::BTreeSet;

use axum::{extract::State, response::Response};
use serde_json::json;

use super::{Browser, PageError, Submitted};
use crate::{
    oauth::{Shared, redirect},
    store::{Event, Store},
};

pub async fn show(State(authority): Shared, browser: Browser) -> Result<Response, PageError> {
    let Some(person) = &browser.person else { return browser.sign_in_page("", None) };
    let day = |time: i64| {
        jiff::Timestamp::from_second(time).unwrap_or_default().strftime("%-d %b %Y").to_string()
    };
    let deployment = authority.issuer.deployment();
    let mut connections = Vec::new();
    for connection in authority.store.connections(Some(&person.id)).await? {
        let scopes = connection.scopes.iter().filter_map(|name| deployment.scope(name));
        connections.push(json!({
            "id": connection.id,
            "client": connection.client_name,
            "hosts": hosts(&authority.store, &connection.client_id).await?,
            "organisation": connection.organisation,
            "scopes": Vec::from_iter(scopes),
            "since": day(connection.created_at),
            "active": day(connection.used_at),
        }));
    }
    let endpoint = authority.issuer.url.endpoint();
    browser.page("account.html", json!({ "connections": connections, "endpoint": endpoint }))
}

/// What tells apart clients of one name: the host of a client's document, or those of its redirects.
async fn hosts(store: &Store, client_id: &str) -> anyhow::Result<BTreeSet<String>> {
    let client = store.client(client_id).await?;
    let uris = client.map_or_else(|| vec![client_id.into()], |client| client.redirect_uris);
    Ok(uris.iter().map(|uri| redirect::destination(uri)).filter(|host| !host.is_empty()).collect())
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
