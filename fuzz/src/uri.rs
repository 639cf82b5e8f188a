//! A URI that a template expands to is matched, and what is matched accounts for all of the URI.

#[expect(dead_code, reason = "it also ranks templates")]
#[path = "../../runtime/src/protocol/uri.rs"]
mod subject;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use toolcast_manifest::{Part, Template};

/// Well within the matcher's bounds on length and on backtracking.
const MAX_URI: usize = 80;
const MAX_VARIABLES: usize = 3;

/// A template, then a value for each variable, between spaces.
pub fn seeds() -> Vec<Vec<u8>> {
    crate::lines(
        "shop://orders/{id} 7
shop://orders/{id}/lines/{line}{?page,size} a/b é?
file:///{+path}/raw docs/a.md
shop://{a}.{b}-{c} x.y 注文 1-2
shop://images/{name}/2x{size} logo 100%",
    )
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (written, rest) = text.split_once(' ').unwrap_or((&text, ""));
    let Ok(template) = written.parse::<Template>() else { return false };
    assert_eq!(template.to_string(), written);
    subject::variables(&template, rest);

    let mut values =
        rest.split(' ').filter(|value| !value.is_empty()).chain(std::iter::repeat("x"));
    let uri = expand(&template, |_| {
        utf8_percent_encode(values.next().unwrap_or_default(), NON_ALPHANUMERIC).to_string()
    });
    if uri.len() > MAX_URI || !is_plain(&template) {
        return false;
    }
    let found = subject::variables(&template, &uri).unwrap_or_else(|| panic!("{uri} does not fit"));
    let decoded = expand(&template, |name| found[name].as_str().unwrap().into());
    assert_eq!(decoded, percent_decode_str(&uri).decode_utf8_lossy(), "{uri} gave {found:?}");
    true
}

fn expand(template: &Template, mut value: impl FnMut(&str) -> String) -> String {
    String::from_iter(template.path.iter().map(|part| match part {
        Part::Text(text) => text.clone(),
        Part::Segment(name) | Part::Segments(name) => value(name),
    }))
}

/// Whether it has a few distinct variables with text between them, and no escape or query in that.
fn is_plain(template: &Template) -> bool {
    let names = Vec::from_iter(template.path_variables());
    names.len() <= MAX_VARIABLES
        && names.iter().enumerate().all(|(at, name)| !names[..at].contains(name))
        && template.path.windows(2).all(|pair| pair.iter().any(|part| part.text().is_some()))
        && !template.path.iter().filter_map(Part::text).any(|text| text.contains(['%', '?']))
}
