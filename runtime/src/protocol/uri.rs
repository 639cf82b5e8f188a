//! Matching a URI against a resource's template.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use toolcast_manifest::{Part, Template};

/// Bounds the backtracking of a template with several variables.
const MAX_URI: usize = 2048;
const MAX_STEPS: usize = 100_000;

/// The variables of `uri`, as text, if it fits `template`. The input schema judges the query's names.
pub fn variables(template: &Template, uri: &str) -> Option<Map<String, Value>> {
    let (path, query) = uri.split_once('?').unwrap_or((uri, ""));
    let mut found = Vec::new();
    if uri.len() > MAX_URI || !fits(&template.path, path, &mut found, &mut 0) {
        return None;
    }
    let mut variables: Map<String, Value> = url::form_urlencoded::parse(query.as_bytes())
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    for (name, text) in found {
        variables.insert(name.into(), percent_decode_str(text).decode_utf8().ok()?.into());
    }
    Some(variables)
}

/// How much of a template is fixed text. Where two fit a URI, the more specific wins.
pub fn specificity(template: &Template) -> usize {
    template.path.iter().map(|part| if let Part::Text(text) = part { text.len() } else { 0 }).sum()
}

fn fits<'a>(
    parts: &'a [Part],
    text: &'a str,
    found: &mut Vec<(&'a str, &'a str)>,
    steps: &mut usize,
) -> bool {
    *steps += 1;
    let (name, limit, rest) = match parts {
        [] => return text.is_empty(),
        _ if *steps > MAX_STEPS => return false,
        [Part::Text(fixed), rest @ ..] => {
            return text
                .strip_prefix(fixed.as_str())
                .is_some_and(|text| fits(rest, text, found, steps));
        }
        [Part::Segment(name), rest @ ..] => (name, text.find('/').unwrap_or(text.len()), rest),
        [Part::Segments(name), rest @ ..] => (name, text.len(), rest),
    };
    let splits_escape = |end: usize| text.as_bytes()[end.saturating_sub(2)..end].contains(&b'%');
    let can_end =
        |end: &usize| *end == limit || (text.is_char_boundary(*end) && !splits_escape(*end));
    let mut ends = (1..=limit).rev().filter(can_end);
    let end = ends.find(|end| fits(rest, &text[*end..], found, steps));
    found.extend(end.map(|end| (name.as_str(), &text[..end])));
    end.is_some()
}
