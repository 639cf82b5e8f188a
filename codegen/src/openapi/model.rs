//! What a description says, whichever version it was written in.

use std::ops::Index;

use super::{Flaws, Node, Place, Places, Schema, SchemaId, Warning};

/// An API.
#[derive(Debug)]
pub struct Api {
    /// Its name.
    pub title: Option<String>,
    /// Its own version, as written.
    pub version: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    /// The first server's base URL, with its variables at their defaults. It may be only a path.
    pub server: Option<String>,
    /// The tags that are declared. An operation may use others.
    pub tags: Vec<Tag>,
    /// The ways to authenticate.
    pub security_schemes: Vec<SecurityScheme>,
    /// The operations, in the order written.
    pub operations: Vec<Operation>,
    /// How many more could not be read.
    pub skipped: usize,
    /// The flaws that were met.
    pub warnings: Vec<Warning>,
    pub(super) schemas: Vec<Schema>,
    pub(super) places: Places,
}

impl Api {
    /// Its own warnings together with `more`, in order.
    pub(crate) fn warnings_with(&self, more: &Flaws) -> Vec<Warning> {
        let mut warnings = [self.warnings.clone(), more.locate(&self.places)].concat();
        warnings.sort();
        warnings
    }
}

impl Index<SchemaId> for Api {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.schemas[id.0]
    }
}

/// A group of operations.
#[derive(Debug)]
pub struct Tag {
    /// What operations call it.
    pub name: String,
    /// What it covers.
    pub description: Option<String>,
}

/// One method on one path.
#[derive(Debug)]
pub struct Operation {
    /// In capitals.
    pub method: &'static str,
    /// The template as written, with a leading slash.
    pub path: String,
    /// Its `operationId`.
    pub id: Option<String>,
    /// A line about it.
    pub summary: Option<String>,
    /// More about it.
    pub description: Option<String>,
    /// Its tags.
    pub tags: Vec<String>,
    /// Whether it should no longer be used.
    pub deprecated: bool,
    /// Its base URL, if it has its own.
    pub server: Option<String>,
    /// Its own parameters and its path's. Swagger's `body` and `formData` are in `body`.
    pub parameters: Vec<Parameter>,
    /// What it takes as a body.
    pub body: Option<Body>,
    /// What it answers.
    pub responses: Vec<Response>,
    /// Alternatives, each naming the security schemes that are needed together.
    pub security: Vec<Vec<String>>,
    /// Where it is written.
    pub place: Place,
}

impl Operation {
    /// `GET /orders/{id}`.
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// The responses with a 2xx status, or else the default one.
    pub fn successes(&self) -> Vec<&Response> {
        let with = |start| self.responses.iter().filter(move |it| it.status.starts_with(start));
        let successes = Vec::from_iter(with("2"));
        if successes.is_empty() { with("default").collect() } else { successes }
    }
}

/// A value in a request's path, query, headers or cookies.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name on the wire.
    pub name: String,
    /// Where it goes.
    pub location: Location,
    /// What it means.
    pub description: Option<String>,
    /// Whether every request has it.
    pub required: bool,
    /// Its type.
    pub schema: SchemaId,
    /// How a list or an object is written.
    pub encoding: Encoding,
    /// Whether, in a path, it may span segments.
    pub has_slashes: bool,
    /// Where it is written.
    pub place: Place,
}

/// A part of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A variable of the path.
    Path,
    /// The query string.
    Query,
    /// A header.
    Header,
    /// A cookie.
    Cookie,
}

/// OpenAPI 3's `style` and `explode`, which Swagger's collection formats are turned into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    /// The delimiters.
    pub style: Style,
    /// Whether each item or member stands by itself.
    pub explode: bool,
}

/// How the list `[1, 2]` named `a` is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// `a=1,2`, or `a=1&a=2` exploded.
    Form,
    /// `1,2`.
    Simple,
    /// `.1,2`.
    Label,
    /// `;a=1,2`.
    Matrix,
    /// With a space between.
    Space,
    /// `1|2`.
    Pipe,
    /// With a tab between.
    Tab,
    /// `a[0]=1&a[1]=2`.
    Deep,
    /// `[1,2]`.
    Json,
}

/// A request's body.
#[derive(Debug)]
pub struct Body {
    /// What it means.
    pub description: Option<String>,
    /// Whether every request has it, if the description says.
    pub required: Option<bool>,
    /// The forms that it may take. There is at least one.
    pub content: Vec<Content>,
    /// Where it is written.
    pub place: Place,
}

/// A body in one media type.
#[derive(Debug)]
pub struct Content {
    /// As written, such as `application/json; charset=utf-8`.
    pub media_type: String,
    /// Its type.
    pub schema: Option<SchemaId>,
    /// The first example beside the schema.
    pub example: Option<Node>,
    /// How the members of a form are written, for those that say.
    pub encodings: Vec<(String, Encoding)>,
}

impl Content {
    /// The media type in lower case, without its parameters.
    pub fn essence(&self) -> String {
        self.media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// Whether it is `application/json` or a type that ends in `+json`.
    pub fn is_json(&self) -> bool {
        let essence = self.essence();
        essence == "application/json" || essence.ends_with("+json")
    }
}

/// An answer.
#[derive(Debug)]
pub struct Response {
    /// `200`, `4XX` or `default`.
    pub status: String,
    /// The names of its headers.
    pub headers: Vec<String>,
    /// The forms of its body. Empty if it has none.
    pub content: Vec<Content>,
}

/// A way to authenticate.
#[derive(Debug)]
pub struct SecurityScheme {
    /// What operations call it.
    pub name: String,
    /// What the description says about it.
    pub description: Option<String>,
    /// What a request carries.
    pub credential: Credential,
    /// Where it is written.
    pub place: Place,
}

/// What a request carries to authenticate.
#[derive(Clone, Debug, PartialEq)]
pub enum Credential {
    /// A bearer token, including one from OAuth or OpenID Connect.
    Bearer,
    /// A user and a password.
    Basic,
    /// `Authorization`, with this other scheme before the secret.
    Http(String),
    /// A secret in the parameter of this name.
    Key(Location, String),
}
