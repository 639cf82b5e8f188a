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
    keys: Vec<(Option<&'a str>, Vec<&'a str>)>,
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
        let mut others = self.schemes(cx, operation);
        if let ([only], Some(usual)) = (&others[..], self.usual)
            && only.credential == usual.credential
        {
            others.clear();
        }
        let key = (server, Vec::from_iter(others.iter().map(|scheme| scheme.name.as_str())));
        self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            let upstream = self.describe(server, &others);
            self.all.push(upstream);
            self.keys.push(key);
            self.all.len() - 1
        })
    }

    /// The smallest set of schemes that the operation takes together.
    fn schemes(&self, cx: &mut Converter, operation: &Operation) -> Vec<&'a SecurityScheme> {
        let named = |name: &String| self.api.security_schemes.iter().find(|it| it.name == *name);
        let options = operation.security.iter().map(|together| {
            let mut schemes = Vec::from_iter(together.iter().filter_map(named));
            schemes.sort_by_key(|scheme| (!self.is_usual(scheme), rank(scheme)));
            schemes
        });
        let options = options.filter(|schemes| !schemes.is_empty());
        let best = options.min_by_key(|it| (it.len(), !self.is_usual(it[0]), rank(it[0])));
        let mut sent: Vec<&SecurityScheme> = Vec::new();
        for scheme in best.unwrap_or_default() {
            match sent.iter().find(|other| place(other) == place(scheme)) {
                None => sent.push(scheme),
                Some(other) if other.credential == scheme.credential => {}
                Some(_) => cx.warn(scheme.place, "some operations need this credential in the same place as another, so it is not sent"),
            }
        }
        sent
    }

    fn is_usual(&self, scheme: &SecurityScheme) -> bool {
        self.usual.is_some_and(|usual| usual.name == scheme.name)
    }

    fn describe(&mut self, server: Option<&str>, others: &[&SecurityScheme]) -> Upstream {
        let host = server.map(|url| url.split("://").last().unwrap_or(url));
        let host = host.map(|host| names::words(host).into_iter().next().unwrap_or("root".into()));
        let scheme = others.iter().flat_map(|scheme| names::words(&scheme.name));
        let anchor = match Vec::from_iter(host.into_iter().chain(scheme)).join("_") {
            _ if server.is_none() && others.is_empty() => "api".into(),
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
        let auth = match others {
            [] => self.secret(self.usual, &mut advice),
            [only] => self.secret(Some(only), &mut advice),
            all => Yaml::List(all.iter().map(|it| self.secret(Some(it), &mut advice)).collect()),
        };
        let mut totals = vec![entry("total", self.total_header)];
        // An API may declare one name on a few lists, and send the usual one undeclared on the rest.
        if !self.total_header.eq_ignore_ascii_case(USUAL_TOTAL) {
            totals.push(entry("total_count", USUAL_TOTAL));
        }
        keys.extend([
            entry("auth", auth),
            entry("next_page", "link"),
            entry("reply_headers", Yaml::Map(totals)),
        ]);
        Upstream { anchor, advice, yaml: Yaml::Block(keys) }
    }

    /// One entry of `auth`. With no scheme, it is a bearer token.
    fn secret(&self, scheme: Option<&SecurityScheme>, advice: &mut Vec<String>) -> Yaml {
        let credential = scheme.map_or(&Credential::Bearer, |it| &it.credential);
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
                (
                    "API_KEY",
                    format!("the whole value of `{name}`"),
                    vec![entry(part, name.as_str())],
                )
            }
        };
        let own = scheme.filter(|it| !self.is_usual(it)).map(|it| names::words(&it.name).join("_"));
        let suffix = own.filter(|it| !it.is_empty()).map_or(suffix.into(), |it| it.to_uppercase());
        let env = format!("{}_{suffix}", self.env_prefix);
        advice.push(format!("{env} holds {holds}."));
        Yaml::Map(
            [vec![entry("env", Yaml::Text(env))], how, vec![entry("optional", true)]].concat(),
        )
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

/// Where in a request a scheme's secret goes.
fn place(scheme: &SecurityScheme) -> (Location, String) {
    match &scheme.credential {
        Credential::Key(location, name) => (*location, name.to_lowercase()),
        _ => (Location::Header, "authorization".into()),
    }
}
