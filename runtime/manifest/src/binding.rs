//! HTTP bindings as data.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Template;

/// The API behind a product's bindings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upstream {
    /// The base URL, with no trailing slash. If absent, the operator must give one.
    pub url: Option<String>,
    /// What is appended to an operator's URL that has no path.
    pub base_path: Option<String>,
    /// What the upstream is shown in place of the caller's token.
    pub credential: Credential,
}

/// How the server proves itself to an upstream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// It does not.
    None,
    /// With a secret from the environment.
    Secret {
        /// The variable that holds it.
        env: String,
        /// Where it goes in a request.
        carrier: Carrier,
        /// Whether the server starts without it.
        optional: bool,
    },
    /// With a token from an OAuth client credentials grant.
    Client {
        /// The token endpoint.
        token_url: String,
        /// The client's id.
        client_id: String,
        /// The variable that holds the client's secret.
        env: String,
        /// The scopes to ask for, separated by spaces.
        scope: Option<String>,
        /// Whether the server starts without the secret.
        optional: bool,
    },
    /// With a short-lived token made for the upstream on the caller's behalf.
    TokenExchange,
    /// With each of these secrets at once.
    Several(Vec<Credential>),
}

impl Credential {
    /// Where its secrets go.
    pub fn carriers(&self) -> Vec<&Carrier> {
        match self {
            Self::Secret { carrier, .. } => vec![carrier],
            Self::Several(secrets) => secrets.iter().flat_map(Self::carriers).collect(),
            _ => Vec::new(),
        }
    }
}

/// Where a secret goes in a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Carrier {
    /// In a header.
    Header {
        /// The header's name.
        name: String,
        /// What stands before the secret.
        prefix: String,
    },
    /// In `Authorization: Basic`. The secret is `user:password`.
    Basic,
    /// In the query parameter of this name.
    Query(String),
    /// In the cookie of this name.
    Cookie(String),
}

impl Carrier {
    /// `Authorization: Bearer`.
    pub fn bearer() -> Self {
        Self::Header { name: "Authorization".into(), prefix: "Bearer ".into() }
    }
}

/// How arguments become a request, and its reply a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    /// The request method.
    pub method: Method,
    /// The path below the upstream's URL.
    pub target: Template,
    /// What fills each of the target's variables, in their order.
    #[serde(skip_serializing_if = "is_default")]
    pub path: Vec<Parameter>,
    /// The query parameters.
    #[serde(skip_serializing_if = "is_default")]
    pub query: Vec<Parameter>,
    /// The request headers.
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<Parameter>,
    /// The cookies.
    #[serde(skip_serializing_if = "is_default")]
    pub cookies: Vec<Parameter>,
    /// The request body.
    #[serde(skip_serializing_if = "is_default")]
    pub body: Option<Body>,
    /// Whether arguments that no parameter names join the body's members, or else the query.
    #[serde(skip_serializing_if = "is_default")]
    pub sends_others: bool,
    /// The `Accept` header, if it is not the usual one.
    #[serde(skip_serializing_if = "is_default")]
    pub accept: Option<String>,
    /// A JMESPath expression that reshapes a JSON reply.
    #[serde(skip_serializing_if = "is_default")]
    pub select: Option<String>,
    /// Members of the result, each with the reply header that fills it.
    #[serde(skip_serializing_if = "is_default")]
    pub reply_headers: Vec<(String, String)>,
    /// How a reply says that there is more.
    #[serde(skip_serializing_if = "is_default")]
    pub next_page: Option<NextPage>,
    /// Whether the reply stands under `result` even if there is nothing to put beside it.
    #[serde(skip_serializing_if = "is_default")]
    pub always_wraps: bool,
    /// The bytes beyond which a tool's result is cut. If absent, it never is.
    pub max_result: Option<usize>,
    /// How often a failed request is sent again, where repeating is safe.
    pub retries: u32,
}

impl Binding {
    /// The members of an object body.
    pub fn members(&self) -> Option<&[Parameter]> {
        match &self.body.as_ref()?.content {
            Content::Members(members) => Some(members),
            Content::Field(_) => None,
        }
    }

    /// Whether this input field goes anywhere in the request.
    pub fn places(&self, field: &str) -> bool {
        let places = [&self.path, &self.query, &self.headers, &self.cookies].into_iter().flatten();
        places.chain(self.members().unwrap_or_default()).any(|it| it.field() == Some(field))
            || matches!(&self.body, Some(Body { content: Content::Field(name), .. }) if name == field)
    }
}

/// A request method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs, reason = "the variants are the HTTP methods")]
pub enum Method {
    #[default]
    Get,
    Head,
    Options,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    /// Whether it only reads.
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Get | Self::Head | Self::Options)
    }

    /// Whether a request usually has a body.
    pub fn expects_body(self) -> bool {
        matches!(self, Self::Post | Self::Put | Self::Patch)
    }
}

/// One named value of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name on the wire.
    pub name: String,
    /// Where its value comes from.
    #[serde(flatten)]
    pub source: Source,
    /// How a list or an object is written, if not as is usual in its place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: Option<Style>,
    /// RFC 6570's explode modifier, in a path or a header.
    #[serde(default, skip_serializing_if = "is_default")]
    pub explode: bool,
}

impl Parameter {
    /// An input field under its own name.
    pub fn of_field(name: &str) -> Self {
        Self { name: name.into(), source: Source::Field(name.into()), style: None, explode: false }
    }

    /// The input field that fills it. A hidden parameter has none.
    pub fn field(&self) -> Option<&str> {
        if let Source::Field(name) = &self.source { Some(name) } else { None }
    }
}

/// Where a parameter's value comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The input field of this name.
    Field(String),
    /// A constant.
    Value(Value),
    /// A fact about the caller.
    Caller(Claim),
}

/// A fact about the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// The person, or the client if it acts for itself.
    Subject,
    /// The organisation's id.
    Organisation,
    /// The organisation's name.
    OrganisationName,
    /// The OAuth client's id.
    Client,
    /// The connection's id.
    Connection,
}

/// How a list or an object is written as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// `a=1&a=2`. An object's members become parameters.
    Repeat,
    /// `1,2`.
    Comma,
    /// `1 2`.
    Space,
    /// `1|2`.
    Pipe,
    /// Items with tabs between them.
    Tab,
    /// `a[0][b]=1`.
    Deep,
    /// The value as JSON.
    Json,
    /// `.1,2`.
    Label,
    /// `;a=1,2`.
    Matrix,
}

/// A request's body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Its `Content-Type`, as declared.
    pub media_type: String,
    /// How it is written.
    pub encoding: Encoding,
    /// What it is made of.
    pub content: Content,
}

/// How a body is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// As JSON.
    Json,
    /// As `application/x-www-form-urlencoded`.
    Form,
    /// As `multipart/form-data`.
    Multipart {
        /// The members that hold a file or a list of files.
        files: Vec<String>,
    },
    /// As the bytes of one file or string.
    Raw,
}

/// What a body is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// The value of this field.
    Field(String),
    /// An object with these members.
    Members(Vec<Parameter>),
}

/// How a reply says that there is a next page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextPage {
    /// With a `Link` header whose relation is `next`.
    Link,
    /// With a header.
    Header {
        /// The header's name.
        name: String,
        /// The input field that takes its value.
        field: String,
    },
    /// With a value in its JSON.
    Select {
        /// The JMESPath expression that finds it.
        expression: String,
        /// The input field that takes it.
        field: String,
    },
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
