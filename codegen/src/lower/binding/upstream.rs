//! A product's `upstream`.

use toolcast_manifest::{Carrier, Credential, NextPage, PublicUrl, Upstream};

use super::{
    parameter::{self, Place, Written},
    reply,
};
use crate::{
    diagnostic::Names,
    lower::read::{Keys, MAX_LISTED, Reader},
    yaml::{Kind, Node},
};

const KEYS: &[&str] =
    &["url", "base_path", "auth", "headers", "query", "reply_headers", "next_page", "max_result"];
/// The keys that say where a secret goes.
const CARRIERS: [&str; 4] = ["header", "query", "cookie", "basic"];

/// What an upstream gives each of its bindings.
#[derive(Default)]
pub struct Shared {
    pub(super) headers: Vec<Written>,
    pub(super) query: Vec<Written>,
    pub(super) reply_headers: Vec<(String, String)>,
    pub(super) next_page: Option<NextPage>,
    pub(super) max_result: Option<usize>,
}

pub fn upstream(read: Reader, node: &Node) -> Option<(Upstream, Shared)> {
    let keys = read.keys(node, KEYS);
    let credential =
        keys.get("auth").map_or(Some(Credential::None), |node| credentials(read, node));
    let hidden = |place: Place| {
        let entries = read.at_most(MAX_LISTED, keys.entries(place.key()), |it| it.key.span);
        parameter::read_all(read, entries, place, None)
    };
    let shared = Shared {
        headers: hidden(Place::Header),
        query: hidden(Place::Query),
        reply_headers: reply::headers(read, &keys),
        next_page: reply::next_page(read, &keys).map(|(next_page, _)| next_page),
        max_result: reply::max_result(read, &keys),
    };
    let url = keys.parse::<PublicUrl>("url").map(|url| url.to_string());
    let base_path = keys.get("base_path").and_then(|node| base_path(read, node));
    Some((Upstream { url, base_path, credential: credential? }, shared))
}

fn base_path(read: Reader, node: &Node) -> Option<String> {
    let path = read.text(node)?.value;
    if !path.starts_with('/') || format!("http://host{path}").parse::<PublicUrl>().is_err() {
        return read.expected(node, "a plain path such as `/api/v1`");
    }
    Some(path.trim_end_matches('/').into())
}

fn credentials(read: Reader, node: &Node) -> Option<Credential> {
    let Kind::List(items) = &node.kind else { return credential(read, node) };
    let secrets = items.iter().filter_map(|item| match credential(read, item)? {
        secret @ Credential::Secret { .. } => Some(secret),
        _ => {
            let help = "write `{ env: NAME, header: NAME }`, or give this one alone";
            read.refuse(item.span, "only plain secrets can be sent together", help)
        }
    });
    let several = Credential::Several(secrets.collect());
    let mut places = Names::default();
    for carrier in several.carriers() {
        let place = match carrier {
            Carrier::Header { name, .. } => format!("`{}` header", name.to_ascii_lowercase()),
            Carrier::Basic => "`authorization` header".into(),
            Carrier::Query(name) => format!("`{name}` query parameter"),
            Carrier::Cookie(name) => format!("`{name}` cookie"),
        };
        let clash = || (format!("two secrets go in the {place}"), "give each a place of its own");
        places.claim(&place, node.span, &read, clash);
    }
    Some(several)
}

fn credential(read: Reader, node: &Node) -> Option<Credential> {
    match node.as_text() {
        Some("none") => return Some(Credential::None),
        Some("token-exchange") => return Some(Credential::TokenExchange),
        Some(_) => {
            let help = "write `none`, `token-exchange` or `{ env: NAME }`; a secret never goes in the catalog";
            return read.refuse(node.span, "unknown kind of `auth`", help);
        }
        None => {}
    }
    let others = ["env", "prefix", "optional", "token_url", "client_id", "scope"];
    let keys = read.keys(node, &[&CARRIERS[..], &others].concat());
    let env =
        read.text(keys.required("env", "name the environment variable that holds the secret")?)?;
    read.spelling(&env, "an environment variable", "_");
    let (env, optional) = (env.value, keys.flag("optional"));
    if keys.lacks("token_url") {
        keys.forbid(&["client_id", "scope"], "needs a `token_url`");
        return Some(Credential::Secret { env, carrier: carrier(read, &keys)?, optional });
    }
    keys.forbid(&[&CARRIERS[..], &["prefix"]].concat(), "cannot stand beside `token_url`");
    let client_id = keys.required_text("client_id", "give the id that the token endpoint knows");
    let scope = keys.text("scope");
    keys.parse::<PublicUrl>("token_url")?;
    // As written, since a trailing slash matters to some servers.
    let token_url = keys.text("token_url")?;
    Some(Credential::Client { token_url, client_id, env, scope, optional })
}

fn carrier(read: Reader, keys: &Keys) -> Option<Carrier> {
    let is_given = |key: &&str| keys.get(key).is_some_and(|node| node.to_json() != false);
    let given = Vec::from_iter(CARRIERS.into_iter().filter(is_given));
    if let [first, more @ ..] = &given[..] {
        let prefix = if *first == "header" { &[][..] } else { &["prefix"] };
        keys.forbid(&[more, prefix].concat(), &format!("cannot stand beside `{first}`"));
    }
    let name = |key: &str| {
        let name = keys.located(key)?;
        read.spelling(&name, &format!("a {key}'s name"), "-_.");
        Some(name.value)
    };
    // As written, since its last character is usually a space.
    let prefix = keys.get("prefix").and_then(|node| {
        let text = node.as_text().filter(|text| !text.contains(char::is_control));
        text.map(String::from).or_else(|| read.expected(node, "one line of text"))
    });
    Some(match (given.first().copied(), prefix) {
        (Some("query"), _) => Carrier::Query(keys.text("query")?),
        (Some("cookie"), _) => Carrier::Cookie(name("cookie")?),
        (Some("basic"), _) => keys.flag("basic").then_some(Carrier::Basic)?,
        (Some(_), prefix) => {
            Carrier::Header { name: name("header")?, prefix: prefix.unwrap_or_default() }
        }
        (None, Some(prefix)) => Carrier::Header { name: "Authorization".into(), prefix },
        (None, None) => Carrier::bearer(),
    })
}
