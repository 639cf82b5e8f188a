//! Arguments as a request.

use std::borrow::Cow;

use bytes::Bytes;
use hyper::{
    HeaderMap, Request,
    header::{self, HeaderName, HeaderValue},
};
use serde_json::Value;
use toolcast_manifest::{Binding, Carrier, Claim, Method, Parameter, Part, Source, Style};

use super::{
    Bound, body,
    style::{Given, Pairs, percent_encoded},
};
use crate::{Caller, Result, arguments::invalid_field};

/// A request that has no credential yet.
pub struct Outgoing {
    pub method: hyper::Method,
    pub url: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// What one call's request is made from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub binding: &'a Binding,
    pub arguments: &'a Value,
    pub caller: &'a Caller,
}

pub fn build(bound: &Bound, inputs: Inputs) -> Result<Outgoing> {
    let (binding, upstream) = (inputs.binding, &*bound.upstream);
    let mut headers = HeaderMap::new();
    headers.insert(header::ACCEPT, bound.accept.clone());
    headers.insert(header::USER_AGENT, upstream.user_agent.clone());
    for given in inputs.given(&binding.headers) {
        if let Some(text) = given.header()? {
            let value = text.parse().map_err(|_| given.refuse("must not hold control characters"));
            headers.insert(given.name.parse::<HeaderName>()?, value?);
        }
    }
    if let Some(cookies) = cookies(inputs, &upstream.carriers)? {
        headers.insert(header::COOKIE, cookies);
    }
    let mut bytes = Bytes::new();
    if let Some((media_type, content)) = body::write(inputs)? {
        headers.insert(header::CONTENT_TYPE, media_type);
        bytes = content.into();
    }
    if bytes.is_empty() && binding.method.expects_body() {
        // Some servers answer 411 to these methods without it.
        headers.insert(header::CONTENT_LENGTH, HeaderValue::from_static("0"));
    }
    let url = url(&upstream.url, inputs, &upstream.carriers)?;
    Ok(Outgoing { method: method(binding.method), url, headers, body: bytes })
}

fn method(method: Method) -> hyper::Method {
    match method {
        Method::Get => hyper::Method::GET,
        Method::Head => hyper::Method::HEAD,
        Method::Options => hyper::Method::OPTIONS,
        Method::Post => hyper::Method::POST,
        Method::Put => hyper::Method::PUT,
        Method::Patch => hyper::Method::PATCH,
        Method::Delete => hyper::Method::DELETE,
    }
}

fn url(base: &str, inputs: Inputs, carriers: &[Carrier]) -> Result<String> {
    let binding = inputs.binding;
    let mut url = String::with_capacity(base.len() + 128) + base;
    let mut variables = binding.path.iter();
    for part in &binding.target.path {
        if let Part::Text(fixed) = part {
            url += fixed;
        } else if let Some(variable) = variables.next() {
            let absent = || invalid_field(variable.field().unwrap_or_default(), "is required");
            let given = inputs.value_of(variable).ok_or_else(absent)?;
            given.push_to_path(&mut url, matches!(part, Part::Segments(_)))?;
        }
    }
    let is_reserved = |name: &str| {
        let fixed = binding.target.path.last().and_then(|part| match part {
            Part::Text(text) => Some(text.split_once('?')?.1),
            _ => None,
        });
        let mut fixed = url::form_urlencoded::parse(fixed.unwrap_or_default().as_bytes());
        is_hidden(&binding.query, name)
            || fixed.any(|(fixed, _)| overrides(name, &fixed))
            || carriers
                .iter()
                .any(|it| matches!(it, Carrier::Query(secret) if overrides(name, secret)))
    };
    let emit = &mut |name: &str, value: &str| push_query(&mut url, name, value);
    let mut pairs = Pairs { escape: percent_encoded, is_reserved: &is_reserved, emit };
    inputs.given(&binding.query).try_for_each(|given| pairs.add(&given, Style::Repeat))?;
    for other in inputs.others().filter(|_| binding.members().is_none()) {
        other.check_name(other.name, &is_reserved)?;
        pairs.add(&other, Style::Repeat)?;
    }
    Ok(url)
}

/// Appends a parameter whose value is already escaped.
pub fn push_query(url: &mut String, name: &str, value: &str) {
    url.push(if url.contains('?') { '&' } else { '?' });
    url.extend([&*percent_encoded(name), "=", value]);
}

fn cookies(inputs: Inputs, carriers: &[Carrier]) -> Result<Option<HeaderValue>> {
    let declared = &inputs.binding.cookies;
    let is_reserved = |name: &str| {
        is_hidden(declared, name)
            || carriers
                .iter()
                .any(|it| matches!(it, Carrier::Cookie(secret) if overrides(name, secret)))
    };
    let mut cookies = Vec::new();
    let emit = &mut |name: &str, value: &str| {
        cookies.push(format!("{}={value}", percent_encoded(name)));
    };
    let mut pairs = Pairs { escape: percent_encoded, is_reserved: &is_reserved, emit };
    inputs.given(declared).try_for_each(|given| pairs.add(&given, Style::Repeat))?;
    Ok((!cookies.is_empty()).then(|| cookies.join("; ").parse()).transpose()?)
}

/// Whether a server could read `name` as one of the `parameters` that no argument fills.
pub fn is_hidden(parameters: &[Parameter], name: &str) -> bool {
    parameters.iter().any(|it| it.field().is_none() && overrides(name, &it.name))
}

/// Some servers ignore case, and some read `a[]` as `a`.
fn overrides(name: &str, reserved: &str) -> bool {
    name.split_at_checked(reserved.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(reserved) && (rest.is_empty() || rest.starts_with('['))
    })
}

impl<'a> Inputs<'a> {
    /// Each of `parameters` that has a value.
    pub fn given(self, parameters: &'a [Parameter]) -> impl Iterator<Item = Given<'a>> {
        parameters.iter().filter_map(move |parameter| self.value_of(parameter))
    }

    /// The arguments of an open input that no parameter names.
    pub fn others(self) -> impl Iterator<Item = Given<'a>> {
        let all = self.arguments.as_object().filter(|_| self.binding.sends_others);
        let others = all.into_iter().flatten().filter(move |(name, _)| !self.binding.places(name));
        others.map(|(name, value)| plain(name, name, value))
    }

    fn value_of(self, parameter: &'a Parameter) -> Option<Given<'a>> {
        let value = match &parameter.source {
            Source::Field(name) => Cow::Borrowed(self.arguments.get(name)?),
            Source::Value(constant) => Cow::Borrowed(constant),
            Source::Caller(claim) => Cow::Owned(Value::String(self.claim(*claim).into())),
        };
        let Parameter { name, style, explode, .. } = parameter;
        let field = parameter.field().unwrap_or_default();
        Some(Given { name, field, value, style: *style, explode: *explode })
    }

    fn claim(self, claim: Claim) -> &'a str {
        match claim {
            Claim::Subject => &self.caller.subject,
            Claim::Organisation => &self.caller.organisation.id,
            Claim::OrganisationName => &self.caller.organisation.name,
            Claim::Client => &self.caller.client,
            Claim::Connection => &self.caller.connection,
        }
    }
}

/// A value from the argument `field`, in the style that is usual in its place.
pub fn plain<'a>(name: &'a str, field: &'a str, value: &'a Value) -> Given<'a> {
    Given { name, field, value: Cow::Borrowed(value), style: None, explode: false }
}

impl Outgoing {
    pub fn finish(self) -> Result<Request<Bytes>> {
        let mut request = Request::new(self.body);
        *request.uri_mut() =
            self.url.try_into().map_err(|_| invalid_field("", "makes a URL that is too long"))?;
        *request.method_mut() = self.method;
        *request.headers_mut() = self.headers;
        Ok(request)
    }
}
