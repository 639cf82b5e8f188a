//! A request's named values: their sources, their styles and the names that they may not take.

use toolcast_manifest::{Carrier, Claim, Credential, Parameter, Source, Style};

use crate::{
    diagnostic::{Located, Names},
    lower::{
        Context,
        operation::Draft,
        read::{Keys, Reader},
    },
    yaml::{Entry, Node},
};

pub type Written = Located<Parameter>;

/// Headers that carry credentials or frame the message.
const RESERVED_HEADERS: &[&str] = &[
    "authorization",
    "proxy-authorization",
    "cookie",
    "host",
    "connection",
    "content-length",
    "content-type",
    "transfer-encoding",
    "accept-encoding",
    "upgrade",
    "te",
    "trailer",
    "expect",
];
const SOURCES: [&str; 3] = ["field", "value", "caller"];
const CLAIMS: &[(&str, Claim)] = &[
    ("subject", Claim::Subject),
    ("organisation", Claim::Organisation),
    ("organisation_name", Claim::OrganisationName),
    ("client", Claim::Client),
    ("connection", Claim::Connection),
];
/// The styles of every place that holds text.
const STYLES: [(&str, Style); 4] =
    [("space", Style::Space), ("pipe", Style::Pipe), ("tab", Style::Tab), ("json", Style::Json)];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    /// A member of a form or of a multipart body.
    Form,
    /// A member of a JSON body.
    Json,
}

impl Place {
    pub fn key(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "headers",
            Self::Cookie => "cookies",
            Self::Form | Self::Json => "body",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Path => "path variable",
            Self::Query => "query parameter",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Form | Self::Json => "body member",
        }
    }

    fn styles(self) -> Vec<(&'static str, Style)> {
        let own: &[_] = match self {
            Self::Path => {
                &[("simple", Style::Comma), ("label", Style::Label), ("matrix", Style::Matrix)]
            }
            Self::Header => &[("simple", Style::Comma)],
            _ => &[("repeat", Style::Repeat), ("comma", Style::Comma), ("deep", Style::Deep)],
        };
        [own, &STYLES].concat()
    }

    /// `name` as a server compares it.
    fn folded(self, name: &str) -> String {
        if self == Self::Header { name.to_ascii_lowercase() } else { name.into() }
    }
}

/// Reads a mapping from wire names to sources. An upstream's has no `input` to take fields from.
pub fn read_all(
    read: Reader,
    entries: &[Entry],
    place: Place,
    input: Option<(&Context, &Draft)>,
) -> Vec<Written> {
    Vec::from_iter(entries.iter().filter_map(|Entry { key, value }| {
        if place == Place::Header {
            read.spelling(key, "a header's name", "-_.");
        }
        let field = |node: &Node| {
            let Some((cx, draft)) = input else {
                let help = "write `{ value: … }` or `{ caller: … }`";
                return read.refuse(node.span, "an upstream has no input fields", help);
            };
            let name = read.text(node)?;
            draft.field(cx, &name, &format!("{} value", place.noun()));
            Some(Source::Field(name.value))
        };
        let (source, (style, explode)) = match value.as_map() {
            None => (field(value)?, (None, false)),
            Some(_) => {
                let keys = read.keys(value, &[&SOURCES[..], &["style", "explode"]].concat());
                let manner = manner(read, &keys, place);
                let source = match SOURCES.map(|key| keys.get(key)) {
                    [Some(node), None, None] => field(node),
                    [None, Some(node), None] => constant(read, node, place),
                    [None, None, Some(node)] => {
                        read.choice(node, "claim", CLAIMS).map(Source::Caller)
                    }
                    _ => {
                        let help = "give exactly one of `field`, `value` or `caller`";
                        read.refuse(value.span, "this value needs one source", help)
                    }
                };
                (source?, manner)
            }
        };
        let parameter = Parameter { name: key.value.clone(), source, style, explode };
        Some(Written { value: parameter, span: key.span })
    }))
}

fn manner(read: Reader, keys: &Keys, place: Place) -> (Option<Style>, bool) {
    if place == Place::Json {
        keys.forbid(&["style", "explode"], "does not apply to a JSON body");
        return (None, false);
    }
    if !matches!(place, Place::Path | Place::Header) {
        keys.forbid(&["explode"], "applies only to a path or a header; here `style` says it all");
    }
    let style = keys.get("style").and_then(|node| read.choice(node, "style", &place.styles()));
    (style, keys.flag("explode"))
}

/// Outside JSON a constant is the text that was written, so version `1.10` does not become `1.1`.
fn constant(read: Reader, node: &Node, place: Place) -> Option<Source> {
    let text = node.as_text().filter(|_| place != Place::Json);
    if place == Place::Header && text.is_some_and(|text| text.contains(char::is_control)) {
        let message = "a header's value cannot hold control characters";
        return read.refuse(node.span, message, "write it on one line");
    }
    Some(Source::Value(text.map_or_else(|| node.to_json(), Into::into)))
}

/// Adds the upstream's hidden parameters. A binding may replace one, but not with an argument.
pub fn inherit(read: Reader, own: &mut Vec<Written>, shared: &[Written], place: Place) {
    for inherited in shared {
        let name = place.folded(&inherited.value.name);
        match own.iter().find(|it| place.folded(&it.value.name) == name) {
            Some(Written { value, span }) if value.field().is_some() => {
                let message =
                    format!("an argument cannot set `{}`, which the upstream sets", value.name);
                read.error(*span, message, "remove it here, or from the upstream");
            }
            Some(_) => {}
            None => own.push(inherited.clone()),
        }
    }
}

/// Checks that each name is used once, and is not one that only the server may set.
pub fn check_names(
    read: Reader,
    parameters: &[Written],
    place: Place,
    credential: Option<&Credential>,
) {
    let carriers = credential.map(Credential::carriers).unwrap_or_default();
    let secrets =
        Vec::from_iter(carriers.into_iter().filter_map(|carrier| match (carrier, place) {
            (Carrier::Header { name, .. }, Place::Header)
            | (Carrier::Query(name), Place::Query)
            | (Carrier::Cookie(name), Place::Cookie) => Some(place.folded(name)),
            _ => None,
        }));
    let (mut names, noun) = (Names::default(), place.noun());
    for Written { value: Parameter { name, .. }, span } in parameters {
        let folded = place.folded(name);
        let is_reserved = place == Place::Header && RESERVED_HEADERS.contains(&folded.as_str());
        if is_reserved || secrets.contains(&folded) {
            let help = match folded.as_str() {
                "content-type" => "write `content_type`",
                "cookie" => "write `cookies`",
                it if is_reserved && !it.ends_with("authorization") => "the server sets it",
                _ => "credentials go under the upstream's `auth`",
            };
            read.error(*span, format!("a binding cannot set the `{name}` {noun}"), help);
        }
        names.claim(&folded, *span, &read, || {
            (format!("two values go to the {noun} `{name}`"), "rename the field, or remove one")
        });
    }
}
