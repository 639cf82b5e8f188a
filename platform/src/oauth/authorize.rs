//! The authorization endpoint. The request stays in the URL throughout, so nothing is stored until consent.

use axum::{
    extract::{RawQuery, State},
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use serde_json::json;
use toolcast_runtime::manifest::Scope;

use super::{Authority, OauthError, Params, Peer, Shared, redirect};
use crate::{
    secret,
    store::{Client, Event, Membership, NewGrant, Person, PkceCode, SubjectKind},
    web::{Browser, PageError, Submitted},
};

const CODE_SECS: i64 = 120;
/// The length of a SHA-256 in unpadded base64.
const CHALLENGE_LENGTH: usize = 43;

/// A request whose client and redirect are known to belong together.
struct Asked<'a> {
    authority: &'a Authority,
    params: Params,
    client: Client,
    redirect_uri: String,
}

/// Shows the next page: sign-in, the choice of organisation, or consent.
pub async fn ask(
    State(authority): Shared,
    peer: Peer,
    browser: Browser,
    RawQuery(query): RawQuery,
) -> Result<Response, PageError> {
    let query = query.unwrap_or_default();
    let asked = Asked::read(&authority, &query, &peer).await?;
    let deployment = authority.issuer.deployment();
    let scopes = match asked.check(&deployment.scopes) {
        Ok((_, scopes)) => scopes,
        Err(error) => return asked.refuse(error),
    };
    let here = format!("/oauth/authorize?{query}");
    let Some(person) = &browser.person else {
        return browser.sign_in_page(&here, Some(&asked.client.name));
    };
    let memberships = authority.store.memberships(person).await?;
    let client = json!({
        "name": asked.client.name,
        "is_operators": asked.client.is_operators,
        "published_by": asked.client.id.contains("://").then(|| redirect::destination(&asked.client.id)),
        "destination": redirect::destination(&asked.redirect_uri),
        "is_local": !asked.redirect_uri.starts_with("https:"),
    });
    let Some(membership) = choose(&memberships, asked.params.field("organisation")) else {
        let mut connections = authority.store.connections(Some(&person.id)).await?;
        connections.retain(|connection| connection.client_id == asked.client.id);
        let choices = memberships.iter().map(|Membership { organisation, .. }| {
            json!({
                "name": organisation.name,
                "href": redirect::with_params(&here, &[("organisation", Some(&organisation.id))]),
                "is_connected": connections.iter().any(|it| it.organisation == organisation.name),
            })
        });
        return browser.page(
            "organisation.html",
            json!({ "here": here, "client": client, "organisations": Vec::from_iter(choices) }),
        );
    };
    let (granted, withheld): (Vec<&Scope>, Vec<&Scope>) =
        scopes.into_iter().partition(|scope| membership.permissions.allow(scope));
    let facts = json!({
        "here": here,
        "client": client,
        "organisation": { "id": membership.organisation.id, "name": membership.organisation.name },
        "choose_href": (memberships.len() > 1).then(|| format!("{here}&organisation=other")),
        "shown": asked.digest(&granted),
        "granted": granted,
        "withheld": withheld,
    });
    browser.page("consent.html", facts)
}

/// Takes the person's answer, and sends their browser back to the client.
pub async fn decide(
    State(authority): Shared,
    peer: Peer,
    RawQuery(query): RawQuery,
    submitted: Submitted,
) -> Result<Response, PageError> {
    let (query, Submitted { browser, form }) = (query.unwrap_or_default(), submitted);
    let asked = Asked::read(&authority, &query, &peer).await?;
    let deployment = authority.issuer.deployment();
    let (challenge, scopes) = asked.check(&deployment.scopes)?;
    let Some(person) = &browser.person else {
        return browser
            .sign_in_page(&format!("/oauth/authorize?{query}"), Some(&asked.client.name));
    };
    if form.field("decision") != "allow" {
        authority
            .store
            .record(Event::ConsentRefused { person: &person.login, client: &asked.client.id })
            .await?;
        return Ok(asked.answer(&[("error", Some("access_denied"))]));
    }
    let start_again =
        |why: &str| PageError::new(StatusCode::CONFLICT, "Start again from your client", why);
    let memberships = authority.store.memberships(person).await?;
    let membership = memberships
        .iter()
        .find(|membership| membership.organisation.id == form.field("organisation"));
    let membership =
        membership.ok_or_else(|| start_again("You are not a member of that organisation."))?;
    let granted: Vec<&Scope> =
        scopes.into_iter().filter(|scope| membership.permissions.allow(scope)).collect();
    if form.field("shown") != asked.digest(&granted) {
        return Err(start_again(
            "The client's registration changed after the page was shown, or your permissions did.",
        ));
    }
    let code = asked.grant(person, membership, &granted, challenge).await?;
    Ok(asked.answer(&[("code", Some(&code))]))
}

fn choose<'m>(memberships: &'m [Membership], chosen: &str) -> Option<&'m Membership> {
    match memberships {
        [only] => Some(only),
        all => all.iter().find(|membership| membership.organisation.id == chosen),
    }
}

impl<'a> Asked<'a> {
    async fn read(authority: &'a Authority, query: &str, peer: &Peer) -> Result<Self, OauthError> {
        let params = Params::parse(query.as_bytes());
        let client = authority.client(params.required("client_id")?, peer).await?;
        let redirect_uri = match (params.optional("redirect_uri")?, &client.redirect_uris[..]) {
            (None, [only]) => only.clone(),
            (Some(used), all)
                if all.iter().any(|registered| redirect::matches(registered, used)) =>
            {
                used.into()
            }
            _ => {
                return Err(OauthError::request(
                    "redirect_uri not registered for client; only a loopback port may differ",
                ));
            }
        };
        Ok(Self { authority, params, client, redirect_uri })
    }

    /// The PKCE challenge and the scopes, if the rest of the request is in order.
    fn check<'s>(&self, declared: &'s [Scope]) -> Result<(&str, Vec<&'s Scope>), OauthError> {
        let params = &self.params;
        params.optional("state")?;
        if params.required("response_type")? != "code" {
            return Err(OauthError::new("unsupported_response_type", "response_type must be code"));
        }
        let challenge = params
            .optional("code_challenge")?
            .filter(|challenge| challenge.len() == CHALLENGE_LENGTH);
        let (Some(challenge), Some("S256")) =
            (challenge, params.optional("code_challenge_method")?)
        else {
            return Err(OauthError::request(
                "PKCE is required: send code_challenge, with code_challenge_method S256",
            ));
        };
        self.authority.check_resource(params)?;
        // Clients add scopes of their own, such as `openid`. The token's `scope` says what was granted.
        let asked = params.scopes()?;
        let known: Vec<&Scope> =
            declared.iter().filter(|scope| asked.contains(&scope.name)).collect();
        Ok((
            challenge,
            if known.is_empty() {
                declared.iter().filter(|scope| scope.first).collect()
            } else {
                known
            },
        ))
    }

    /// Anyone can register any https address, so an error is not sent to one that nobody has approved.
    fn refuse(&self, error: OauthError) -> Result<Response, PageError> {
        if !self.client.is_operators && !redirect::is_loopback(&self.redirect_uri) {
            return Err(error.into());
        }
        Ok(self.answer(&[
            ("error", Some(error.code)),
            ("error_description", Some(&error.description)),
        ]))
    }

    fn answer(&self, params: &[(&str, Option<&str>)]) -> Response {
        let always = [
            ("state", self.params.all("state").next()),
            ("iss", Some(self.authority.issuer.url.as_str())),
        ];
        Redirect::to(&redirect::with_params(&self.redirect_uri, &[params, &always].concat()))
            .into_response()
    }

    /// Stands for what the consent page says, so that the person agrees only to what they saw.
    fn digest(&self, scopes: &[&Scope]) -> String {
        secret::hash(&json!([self.client, scopes]).to_string())
    }

    async fn grant(
        &self,
        person: &Person,
        membership: &Membership,
        scopes: &[&Scope],
        challenge: &str,
    ) -> anyhow::Result<String> {
        let (store, organisation) = (&self.authority.store, &membership.organisation);
        let scopes: Vec<String> = scopes.iter().map(|scope| scope.name.clone()).collect();
        let new = NewGrant {
            kind: SubjectKind::Person,
            subject: &person.id,
            organisation_id: &organisation.id,
            client_id: &self.client.id,
            client_name: &self.client.name,
            scopes: &scopes,
            life_secs: CODE_SECS,
        };
        let grant = store.add_grant(new).await?;
        let (person, client, connection) = (&person.login, &self.client.id, &grant.connection);
        store
            .record(Event::ConsentGiven {
                person,
                organisation: &organisation.name,
                client,
                connection,
                scopes: &scopes,
            })
            .await?;
        let code =
            PkceCode { redirect_uri: self.redirect_uri.clone(), challenge: challenge.into() };
        store.add_voucher(&grant, Some(code), CODE_SECS).await
    }
}
