//! HTTP bindings as data.

use serde::{Deserialize, Serialize};

use crate::Template;

/// The API behind a product's bindings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Upstream {
    /// The base URL, with no trailing slash.
    pub url: String,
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
        /// The header that carries it; a bearer token if absent.
        header: Option<String>,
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
    },
    /// With a short-lived token made for the upstream on the caller's behalf.
    TokenExchange,
}

/// How arguments become a request, and its reply a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// The request method.
    pub method: Method,
    /// The path below the upstream's URL, with every query field.
    pub target: Template,
    /// Each header's name, with the field that fills it.
    pub headers: Vec<(String, String)>,
    /// The request body.
    pub body: Body,
    /// A JMESPath expression that reshapes a JSON reply.
    pub select: Option<String>,
}

/// A request method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs, reason = "the variants are the HTTP methods")]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

/// What a request's JSON body is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    /// There is no body.
    None,
    /// An object of the fields that go nowhere else.
    Rest,
    /// The value of this field.
    Field(String),
}
