//! The arguments that reach the next page, or the rows that a cut left out.

use hyper::{HeaderMap, header};
use serde_json::{Map, Value};
use toolcast_manifest::{Binding, NextPage, Operation};
use url::form_urlencoded;

use super::{cut::Cut, style};

/// What APIs call their paging parameters, in lower case and without punctuation.
const SIZES: &[&str] =
    &["limit", "perpage", "pagesize", "pagelimit", "pagelen", "maxresults", "top", "take"];
const OFFSETS: &[&str] = &["offset", "skip", "pageoffset", "startat"];
const PAGES: &[&str] = &["page", "pagenumber"];

/// Arguments to change.
pub type Changes = Map<String, Value>;

/// The input fields that hold one value, which are all that paging can change.
pub struct Paging(Vec<Scalar>);

struct Scalar {
    field: String,
    /// Its name in the query or the body, if it goes there.
    wire: Option<String>,
    /// Its JSON type.
    kind: String,
    max: Option<u64>,
}

impl Paging {
    pub fn new(operation: &Operation, binding: &Binding) -> Self {
        let scalars = operation.fields().filter_map(|(field, schema)| {
            let schema = schema["anyOf"].get(0).unwrap_or(schema);
            let kind = schema["type"].as_str().unwrap_or("string");
            let mut sent = binding.query.iter().chain(binding.members().unwrap_or_default());
            (kind != "array" && kind != "object").then(|| Scalar {
                field: field.clone(),
                wire: sent.find(|it| it.field() == Some(field)).map(|it| it.name.clone()),
                kind: kind.into(),
                max: schema["maximum"].as_u64(),
            })
        });
        Self(scalars.collect())
    }

    /// What the reply says of its next page. `selected` is what a `select` marker found. The
    /// changes are empty if there is a next page that no argument reaches.
    pub fn next(
        &self,
        marker: &NextPage,
        headers: &HeaderMap,
        selected: Option<&Value>,
        arguments: &Value,
    ) -> Option<Changes> {
        let found = match marker {
            NextPage::Link => {
                let values = headers.get_all(header::LINK).iter();
                let link = values.filter_map(|value| value.to_str().ok()).find_map(next_link)?;
                let query = link.split('#').next()?.split_once('?').unwrap_or_default().1;
                Vec::from_iter(form_urlencoded::parse(query.as_bytes()).filter_map(
                    |(name, text)| {
                        let scalar = self.0.iter().find(|it| it.wire.as_deref() == Some(&name))?;
                        Some(scalar.change(&text))
                    },
                ))
            }
            NextPage::Header { name, field } => {
                let text = headers.get(name)?.to_str().ok().filter(|text| !text.is_empty())?;
                vec![self.change(field, text.into())]
            }
            NextPage::Select { field, .. } => {
                let value = selected.filter(|it| !it.is_null() && *it != false && *it != "")?;
                vec![self.change(field, value.clone())]
            }
        };
        Some(found.into_iter().filter(|(field, value)| arguments[field] != *value).collect())
    }

    fn change(&self, field: &str, value: Value) -> (String, Value) {
        match self.0.iter().find(|scalar| scalar.field == field) {
            Some(scalar) => scalar.change(&style::text(&value)),
            None => (field.into(), value),
        }
    }

    /// The changes that ask for the same page at a size that fits.
    pub fn smaller(&self, cut: &Cut) -> Option<Changes> {
        let size = self.named(SIZES)?;
        let rows = (cut.kept as u64).min(size.max.unwrap_or(u64::MAX)).max(1);
        Some(Changes::from_iter([size.change(&rows.to_string())]))
    }

    /// The changes that go on from the last row kept, where that can be worked out. The page they
    /// reach may repeat some rows, and skips none. `next` is the API's own next page.
    pub fn resume(&self, cut: &Cut, next: Option<&Changes>, arguments: &Value) -> Option<Changes> {
        let (kept, total) = (cut.kept as u64, cut.total as u64);
        let given =
            |scalar: &Scalar, usual| arguments.get(&scalar.field).map_or(Some(usual), whole);
        // An offset that is text is a cursor, which cannot be counted on from.
        if let Some(offset) = self.named(OFFSETS).filter(|offset| offset.kind == "integer") {
            let start = given(offset, 0)?.checked_add(kept)?;
            return Some(Changes::from_iter([offset.change(&start.to_string())]));
        }
        let (page, size) = (self.named(PAGES)?, self.named(SIZES)?);
        let number = given(page, 1)?;
        // The API's next page shows that pages are numbered as assumed, and that this one is full.
        let is_numbered = whole(next?.get(&page.field)?) == number.checked_add(1);
        if !is_numbered || given(size, total)? < total {
            return None;
        }
        let seen = number.checked_sub(1)?.checked_mul(total)?.checked_add(kept)?;
        let mut changes = self.smaller(cut)?;
        let number = seen / whole(&changes[&size.field])? + 1;
        changes.extend([page.change(&number.to_string())]);
        Some(changes)
    }

    fn named(&self, names: &[&str]) -> Option<&Scalar> {
        self.0.iter().find(|scalar| {
            let wire = scalar.wire.as_deref().unwrap_or_default();
            names.contains(&&*wire.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase())
        })
    }
}

impl Scalar {
    /// `text` as a value of this field's type.
    fn change(&self, text: &str) -> (String, Value) {
        let parsed = serde_json::from_str(text).ok().filter(|_| self.kind != "string");
        (self.field.clone(), parsed.unwrap_or_else(|| text.into()))
    }
}

fn whole(value: &Value) -> Option<u64> {
    style::text(value).parse().ok()
}

/// The target of the RFC 8288 link whose relation is `next`.
fn next_link(header: &str) -> Option<&str> {
    header.split('<').skip(1).find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        let (_, relations) = parameters
            .split(';')
            .filter_map(|parameter| parameter.split_once('='))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        let mut relations = relations.split([' ', '"', ',']);
        relations.any(|relation| relation.eq_ignore_ascii_case("next")).then_some(target)
    })
}
