//! Where operations are sent, and with which credential.

use std::cmp::Reverse;

use toolcast_manifest::PublicUrl;

use super::{
    convert::Converter,
    names::{self, Taken},
    yaml::{Yaml, entry},
};
use crate::openapi::{Api, Credential, Location, Operation, SecurityScheme};

const USUAL_TOTAL: &str = "X-Total-Count";

pub struct Upstream {
    /// `api` for the usual one.
    pub anchor: String,
    /// What the environment must hold, and whether `serve` needs a URL.
    pub advice: Vec<String>,
    pub yaml: Yaml,
}

/// The upstreams that the operations so far need.
pub struct Upstreams<'a> {
    pub all: Vec<Upstream>,
    keys: Vec<(Option<&'a str>, Option<&'a str>)>,
    anchors: Taken,
    api: &'a Api,
    /// The scheme that most operations take.
    usual: Option<&'a SecurityScheme>,
    env_prefix: String,
    total_header: &'a str,
}

impl<'a> Upstreams<'a> {
    pub fn new(api: &'a Api, server_name: &str) -> Self {
        let usual = api.security_schemes.iter().min_by_key(|scheme| {
            let takes_it =
                |it: &&Operation| it.security.iter().flatten().any(|name| *name == scheme.name);
            (Reverse(api.operations.iter().filter(takes_it).count()), rank(scheme))
        });
        let responses = api.operations.iter().flat_map(|operation| &operation.responses);
        let total_header = responses.flat_map(|it| &it.headers).find(|name| {
            let names = ["x-total-count", "x-total", "total-count", "x-pagination-total-count"];
            names.contains(&&*name.to_lowercase())
        });
        let mut anchors = Taken::default();
        anchors.take("api");
        Self {
            all: Vec::new(),
            keys: Vec::new(),
            anchors,
            api,
            usual,
            env_prefix: server_name.replace('-', "_").to_uppercase(),
            total_header: total_header.map_or(USUAL_TOTAL, String::as_str),
        }
    }

    /// The position of an operation's upstream.
    pub fn of(&mut self, cx: &mut Converter, operation: &'a Operation) -> usize {
        let server =
            operation.server.as_deref().filter(|own| Some(*own) != self.api.server.as_deref());
        let scheme = self.scheme(cx, operation);
        let other =
            scheme.filter(|it| Some(&it.credential) != self.usual.map(|usual| &usual.credential));
        let key = (server, other.map(|scheme| scheme.name.as_str()));
        self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            let upstream = self.describe(server, other);
            self.all.push(upstream);
            self.keys.push(key);
            self.all.len() - 1
        })
    }

    fn scheme(&self, cx: &mut Converter, operation: &Operation) -> Option<&'a SecurityScheme> {
        let named = |name: &String| self.api.security_schemes.iter().find(|it| it.name == *name);
        let options = operation.security.iter().flat_map(|together| {
            let schemes = together.iter().filter_map(named);
            schemes.clone().map(move |scheme| {
                (schemes.clone().any(|other| other.credential != scheme.credential), scheme)
            })
        });
        let is_usual =
            |scheme: &SecurityScheme| self.usual.is_some_and(|it| it.name == scheme.name);
        let (needs_more, scheme) =
            options.min_by_key(|(more, it)| (*more, !is_usual(it), rank(it)))?;
        if needs_more {
            cx.warn(scheme.place, "some operations need another credential beside this one, and only this one is sent");
        }
        Some(scheme)
    }

    fn describe(&mut self, server: Option<&str>, other: Option<&SecurityScheme>) -> Upstream {
        let host = server.map(|url| url.split("://").last().unwrap_or(url));
        let host = host.map(|host| names::words(host).into_iter().next().unwrap_or("root".into()));
        let scheme = other.map(|scheme| names::words(&scheme.name).join("_"));
        let anchor = match Vec::from_iter(host.into_iter().chain(scheme.clone())).join("_") {
            _ if server.is_none() && other.is_none() => "api".into(),
            name => {
                self.anchors.first_of(&[if name.is_empty() { "api".into() } else { name }], "_")
            }
        };
        let (mut keys, mut advice) = (Vec::new(), Vec::new());
        let url = server.or(self.api.server.as_deref()).unwrap_or_default();
        if let Ok(url) = url.parse::<PublicUrl>() {
            keys.push(entry("url", Yaml::Text(url.to_string())));
        } else {
            advice.push("The description gives no usable URL: add `url`, or pass --upstream-url to `serve`.".into());
            let path = url
                .split_once("://")
                .map_or(url, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
            let path = format!("/{}", path.trim_start_matches('.').trim_matches('/'));
            if path != "/" && format!("http://host{path}").parse::<PublicUrl>().is_ok() {
                keys.push(entry("base_path", Yaml::Text(path)));
            }
        }
        let credential = other.or(self.usual).map_or(&Credential::Bearer, |it| &it.credential);
        let (suffix, holds, how) = match credential {
            Credential::Bearer => ("TOKEN", "a bearer token".into(), vec![]),
            Credential::Basic => {
                ("CREDENTIALS", "user:password".into(), vec![entry("basic", true)])
            }
            Credential::Http(word) => {
                let how = vec![
                    entry("header", "Authorization"),
                    entry("prefix", Yaml::Text(format!("{word} "))),
                ];
                ("TOKEN", "a token".into(), how)
            }
            Credential::Key(location, name) => {
                let part = match location {
                    Location::Query => "query",
                    Location::Cookie => "cookie",
                    _ => "header",
                };
                let legal = String::from_iter(
                    name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)),
                );
                (
                    "API_KEY",
                    format!("the whole value of `{legal}`"),
                    vec![entry(part, Yaml::Text(legal))],
                )
            }
        };
        let suffix =
            scheme.filter(|it| !it.is_empty()).map_or(suffix.into(), |it| it.to_uppercase());
        let env = format!("{}_{suffix}", self.env_prefix);
        advice.push(format!("{env} holds {holds}."));
        let auth =
            [vec![entry("env", Yaml::Text(env))], how, vec![entry("optional", true)]].concat();
        let mut totals = vec![entry("total", self.total_header)];
        // An API may declare one name on a few lists, and send the usual one undeclared on the rest.
        if !self.total_header.eq_ignore_ascii_case(USUAL_TOTAL) {
            totals.push(entry("total_count", USUAL_TOTAL));
        }
        keys.extend([
            entry("auth", Yaml::Map(auth)),
            entry("next_page", "link"),
            entry("reply_headers", Yaml::Map(totals)),
        ]);
        Upstream { anchor, advice, yaml: Yaml::Block(keys) }
    }
}

/// Tokens before passwords, and headers before what ends up in logs.
fn rank(scheme: &SecurityScheme) -> u8 {
    match &scheme.credential {
        Credential::Bearer => 0,
        Credential::Http(_) => 1,
        Credential::Key(Location::Header, name) if name.eq_ignore_ascii_case("authorization") => 1,
        Credential::Key(Location::Header, _) => 2,
        Credential::Basic => 3,
        Credential::Key(..) => 4,
    }
}
