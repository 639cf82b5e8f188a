//! Signing in and out, and setting a password.

use std::ops::RangeInclusive;

use axum::{
    extract::{RawQuery, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::{Browser, PageError, Submitted, password};
use crate::{
    oauth::{Authority, Params, Peer, Shared},
    secret,
    store::{Event, Person},
};

const WINDOW_SECS: i64 = 15 * 60;
const PASSWORD_LENGTH: RangeInclusive<usize> = 12..=256;

pub async fn sign_in(
    State(authority): Shared,
    peer: Peer,
    Submitted { browser, form }: Submitted,
) -> Result<Response, PageError> {
    let (store, login) = (&authority.store, form.field("login").trim().to_lowercase());
    let again = |problem: String| {
        browser.page("sign_in.html", json!({ "next": form.field("next"), "client": form.field("client"), "typed": login, "problem": problem }))
    };
    // The tight limit is per address too, so that one stranger cannot lock a person out.
    let limits = [
        (format!("sign-in {peer} {login}"), 5),
        (format!("sign-in-from {peer}"), 50),
        (format!("sign-in-as {login}"), 100),
    ];
    for (what, limit) in &limits {
        if let Some(wait) = store.throttle(what, *limit, WINDOW_SECS).await? {
            let page = again(format!("Too many attempts. Try again in {} min.", (wait + 59) / 60))?;
            return Ok((StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, wait)], page)
                .into_response());
        }
    }
    let person = store.person(&login).await?;
    let stored = person.as_ref().and_then(|person| person.password_hash.as_deref());
    let (true, Some(person)) = (password::check(form.field("password"), stored).await?, &person)
    else {
        // An unknown login may be a password that was typed in the wrong field.
        if let Some(Person { login, .. }) = &person {
            store.record(Event::SignInFailed { person: login, from: &peer.to_string() }).await?;
        }
        return Ok((
            StatusCode::BAD_REQUEST,
            again("That login and password do not match.".into())?,
        )
            .into_response());
    };
    for (what, _) in &limits {
        store.forgive(what).await?;
    }
    admit(&authority, &browser, person, form.field("next")).await
}

pub async fn sign_out(
    State(authority): Shared,
    Submitted { browser, form }: Submitted,
) -> Result<Response, PageError> {
    authority.store.end_session(&browser.cookie).await?;
    Ok(browser.go_on(&secret::random(), form.field("next")))
}

/// Opening the link spends nothing, since mail scanners and chat previews open links too.
pub async fn password_form(
    State(authority): Shared,
    browser: Browser,
    RawQuery(query): RawQuery,
) -> Result<Response, PageError> {
    let params = Params::parse(query.unwrap_or_default().as_bytes());
    let person =
        authority.store.password_link(params.field("link")).await?.ok_or_else(spent_link)?;
    password_page(&browser, &person, params.field("link"), None)
}

pub async fn set_password(
    State(authority): Shared,
    Submitted { browser, form }: Submitted,
) -> Result<Response, PageError> {
    let (store, link, password) = (&authority.store, form.field("link"), form.field("password"));
    let person = store.password_link(link).await?.ok_or_else(spent_link)?;
    let problem = if !PASSWORD_LENGTH.contains(&password.chars().count()) {
        Some(format!("Use {} to {} characters.", PASSWORD_LENGTH.start(), PASSWORD_LENGTH.end()))
    } else {
        (password != form.field("repeated")).then(|| "The two passwords differ.".into())
    };
    if problem.is_some() {
        return Ok((StatusCode::BAD_REQUEST, password_page(&browser, &person, link, problem)?)
            .into_response());
    }
    if !store.set_password(&person, link, &password::hash(password).await?).await? {
        return Err(spent_link());
    }
    store.record(Event::PasswordSet { person: &person.login }).await?;
    admit(&authority, &browser, &person, "").await
}

/// The session gets a new cookie, so that one planted beforehand is worth nothing.
async fn admit(
    authority: &Authority,
    browser: &Browser,
    person: &Person,
    next: &str,
) -> Result<Response, PageError> {
    authority.store.end_session(&browser.cookie).await?;
    authority.store.record(Event::SignedIn { person: &person.login }).await?;
    Ok(browser.go_on(&authority.store.start_session(person).await?, next))
}

fn password_page(
    browser: &Browser,
    person: &Person,
    link: &str,
    problem: Option<String>,
) -> Result<Response, PageError> {
    browser.page("password.html", json!({ "link": link, "owner": person.login, "shortest": PASSWORD_LENGTH.start(), "problem": problem }))
}

fn spent_link() -> PageError {
    PageError::new(
        StatusCode::GONE,
        "This link no longer works",
        "It has been used, has expired or was replaced. Ask the server's operator for another.",
    )
}
