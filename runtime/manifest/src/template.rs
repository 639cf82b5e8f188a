//! The part of RFC 6570 that resource URIs and upstream paths use.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A URI template: text, `{name}`, `{+name}`, and a closing `{?a,b}`.
///
/// ```
/// let template: toolcast_manifest::Template = "/orders/{id}{?limit}".parse()?;
/// assert_eq!(template.variables().collect::<Vec<_>>(), ["id", "limit"]);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Template {
    /// Everything before the query variables.
    pub path: Vec<Part>,
    /// The query variables.
    pub query: Vec<String>,
}

/// A piece of a template's path.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Fixed text.
    Text(String),
    /// A variable within one segment.
    Segment(String),
    /// A variable that may hold slashes.
    Segments(String),
}

impl Part {
    /// The text, if this is no variable.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Template {
    /// The variables of the path, in order.
    pub fn path_variables(&self) -> impl Iterator<Item = &str> {
        self.path.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Segment(name) | Part::Segments(name) => Some(name.as_str()),
        })
    }

    /// The variables of the path, then those of the query.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.path_variables().chain(self.query.iter().map(String::as_str))
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut template = Self::default();
        while !rest.is_empty() {
            if !template.query.is_empty() {
                return Err("`{?…}` must come last".into());
            }
            let Some(opened) = rest.strip_prefix('{') else {
                let (text, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
                template.path.push(Part::Text(literal(text)?));
                rest = after;
                continue;
            };
            let (expression, after) = opened.split_once('}').ok_or("a `{` is never closed")?;
            rest = after;
            if let Some(names) = expression.strip_prefix('?') {
                template.query = names.split(',').map(variable).collect::<Result<_, _>>()?;
            } else if let Some(name) = expression.strip_prefix('+') {
                template.path.push(Part::Segments(variable(name)?));
            } else {
                template.path.push(Part::Segment(variable(expression)?));
            }
        }
        Ok(template)
    }
}

fn literal(text: &str) -> Result<String, String> {
    match text.chars().find(|c| !c.is_ascii_graphic() || "\"#<>\\^`|}".contains(*c)) {
        Some(c) => Err(format!("{c:?} must be percent-encoded")),
        None => Ok(text.into()),
    }
}

fn variable(name: &str) -> Result<String, String> {
    let plain = name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    if name.is_empty() || name.starts_with('.') || !plain {
        return Err(format!(
            "`{name}` is not a variable; use `{{name}}`, `{{+name}}` or `{{?a,b}}`"
        ));
    }
    Ok(name.into())
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.path {
            match part {
                Part::Text(text) => f.write_str(text)?,
                Part::Segment(name) => write!(f, "{{{name}}}")?,
                Part::Segments(name) => write!(f, "{{+{name}}}")?,
            }
        }
        if self.query.is_empty() { Ok(()) } else { write!(f, "{{?{}}}", self.query.join(",")) }
    }
}

crate::serde_as_text!(Template);
