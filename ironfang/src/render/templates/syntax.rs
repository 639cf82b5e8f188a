//! `{{name}}`, and the escaping that keeps its value text wherever it stands.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::places::{self, Language, Place};

const MAX_NAME_BYTES: usize = 64;

/// The names in a template, in the order of their first use.
pub fn variables(html: &str) -> Vec<String> {
    let (mut names, mut rest) = (Vec::new(), html);
    while let Some((_, name, after)) = next_variable(rest) {
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
        rest = after;
    }
    names
}

/// Fails, whatever the values, if a variable stands where it could not stay text.
pub fn fill(html: &str, values: &BTreeMap<String, String>) -> Result<String> {
    let mut filled = String::with_capacity(html.len());
    for (part, place) in places::split(html) {
        let (mut text, mut rest) = (String::new(), part);
        while let Some((before, name, after)) = next_variable(rest) {
            let value = values.get(name).map_or("", String::as_str);
            text += before;
            text += &match place {
                Place::Content(language) | Place::Value { language, .. } => escape(value, language),
                Place::Markup => bail!(
                    "{{{{{name}}}}} is in a tag's or attribute's name, or in an attribute of an \
                     element that loads code, where it could not stay text"
                ),
            };
            rest = after;
        }
        text += rest;
        // Without quotes, a value would end at its first space, and an empty one take the next attribute.
        if matches!(place, Place::Value { is_quoted: false, .. }) && rest != part {
            text = format!("\"{}\"", text.replace('"', "&quot;"));
        }
        filled += &text;
    }
    Ok(filled)
}

/// What is before the first variable, its name, and what is after it.
fn next_variable(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(at, _)| {
        let inside = text[at..].strip_prefix("{{")?.trim_start_matches(' ');
        let end =
            inside.find(|next: char| !next.is_ascii_alphanumeric() && !"_-.".contains(next))?;
        let (name, after) = inside.split_at(end);
        let after = after.trim_start_matches(' ').strip_prefix("}}")?;
        (1..=MAX_NAME_BYTES).contains(&name.len()).then_some((&text[..at], name, after))
    })
}

/// No result holds a quote or an angle bracket, so each is also safe in the HTML around it.
fn escape(value: &str, language: Language) -> String {
    let mut escaped = String::with_capacity(value.len());
    for character in value.chars() {
        let code = u32::from(character);
        match language {
            _ if character.is_ascii_alphanumeric() || !character.is_ascii() => {
                escaped.push(character)
            }
            Language::Text => escaped += &format!("&#{code};"),
            // Colours and lengths stay usable outside a string.
            Language::Css if "#%-.".contains(character) => escaped.push(character),
            Language::Css => escaped += &format!("\\{code:x} "),
            Language::Script => escaped += &format!("\\u{code:04x}"),
        }
    }
    escaped
}
