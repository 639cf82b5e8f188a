//! Splits a template's HTML by the language that a browser reads each part as.

/// Elements whose attributes load code or another document, or rewrite other attributes.
const ACTIVE_ELEMENTS: [&str; 10] =
    ["animate", "base", "embed", "frame", "iframe", "link", "meta", "object", "script", "set"];

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Text,
    Css,
    Script,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Between tags.
    Content(Language),
    /// An attribute's value.
    Value { language: Language, is_quoted: bool },
    /// Where no escaping could keep a variable from acting: a name, or an active element's attribute.
    Markup,
}

/// The whole of `html`, in order.
pub fn split(html: &str) -> Vec<(&str, Place)> {
    let mut scanner = Scanner { rest: html, parts: Vec::new() };
    while !scanner.rest.is_empty() {
        let rest = scanner.rest;
        let opens_tag = |at: &usize| {
            rest[at + 1..]
                .starts_with(|next: char| next.is_ascii_alphabetic() || "/!{".contains(next))
        };
        let tag = rest.match_indices('<').map(|(at, _)| at).find(opens_tag);
        scanner.take(tag, Place::Content(Language::Text));
        if scanner.rest.starts_with("<!--") {
            scanner.take(scanner.rest.find("-->"), Place::Content(Language::Text));
        } else {
            scanner.element();
        }
    }
    scanner.parts
}

struct Scanner<'h> {
    rest: &'h str,
    parts: Vec<(&'h str, Place)>,
}

impl<'h> Scanner<'h> {
    /// A tag, and what follows it if that is not HTML.
    fn element(&mut self) {
        let name = self.markup_until(|next| next.is_ascii_whitespace() || next == '>');
        let name = name.trim_start_matches('<').trim_end_matches('/').to_ascii_lowercase();
        loop {
            self.markup_until(|next| !next.is_ascii_whitespace() && next != '/');
            if self.rest.is_empty() || self.rest.starts_with('>') {
                break;
            }
            self.attribute(&name);
        }
        let language = match name.as_str() {
            "script" => Language::Script,
            "style" => Language::Css,
            _ => return,
        };
        let end = self.rest.to_ascii_lowercase().find(&format!("</{name}"));
        self.take(end, Place::Content(language));
    }

    fn attribute(&mut self, element: &str) {
        let name = self.markup_until(|next| next.is_ascii_whitespace() || "=>/".contains(next));
        self.markup_until(|next| !next.is_ascii_whitespace());
        if !self.rest.starts_with('=') {
            return;
        }
        self.take(Some(1), Place::Markup);
        self.markup_until(|next| !next.is_ascii_whitespace());
        let quote = self.rest.chars().next().filter(|first| matches!(first, '"' | '\''));
        let end = match quote {
            Some(quote) => self.rest[1..].find(quote).map(|at| at + 2),
            None => self.rest.find(|next: char| next.is_ascii_whitespace() || next == '>'),
        };
        let language = match name.to_ascii_lowercase().as_str() {
            "style" => Language::Css,
            name if name.starts_with("on") => Language::Script,
            _ => Language::Text,
        };
        let value = Place::Value { language, is_quoted: quote.is_some() };
        self.take(end, if ACTIVE_ELEMENTS.contains(&element) { Place::Markup } else { value });
    }

    fn markup_until(&mut self, ends: impl Fn(char) -> bool) -> &'h str {
        self.take(self.rest.find(ends), Place::Markup)
    }

    /// Takes `length` bytes, or else all that is left.
    fn take(&mut self, length: Option<usize>, place: Place) -> &'h str {
        let (part, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        self.parts.push((part, place));
        part
    }
}
