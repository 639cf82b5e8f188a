//! The links that the reader of a message could follow.

use std::sync::LazyLock;

use mail_parser::{Message, PartType, decoders::html::html_to_text};
use regex::Regex;

const MAX_LINK_BYTES: usize = 4096;

/// Each piece of HTML in turn. It captures an anchor's target, or text that is shown.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    // What is never closed runs to the end, or each such piece would have the rest searched again.
    let pattern = r#"(?isx) <style.*?(?:</style>|\z) | <script.*?(?:</script>|\z)
        | <(?:a|area)\s (?:[^>]*?\s)? href\s*=\s* (?<target>"[^"]*" | '[^']*' | [^\s>]+) [^>]*>
        | <[^>]*>? | (?<text>[^<]+)"#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The first `most`, each once: those of the plain text, and then those of the HTML.
pub fn links(message: &Message, most: usize) -> Vec<String> {
    let mut links = Vec::new();
    let mut add = |link: String| {
        let is_web = |url: url::Url| matches!(url.scheme(), "http" | "https");
        let is_wanted =
            links.len() < most && link.len() <= MAX_LINK_BYTES && !links.contains(&link);
        if is_wanted && link.parse().is_ok_and(is_web) {
            links.push(link);
        }
    };
    for part in message.text_bodies().chain(message.html_bodies()) {
        match &part.body {
            PartType::Text(text) => in_text(text).map(String::from).for_each(&mut add),
            PartType::Html(html) => {
                for piece in PIECE.captures_iter(html) {
                    if let Some(target) = piece.name("target") {
                        add(unescaped(target.as_str().trim_matches(['"', '\'']).trim()));
                    }
                    if let Some(text) = piece.name("text") {
                        in_text(&html_spaces(text.as_str())).map(unescaped).for_each(&mut add);
                    }
                }
            }
            _ => {}
        }
    }
    links
}

fn in_text(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_whitespace() || "<>\"".contains(it)).filter_map(|word| {
        let start = ["https://", "http://"].iter().filter_map(|scheme| word.find(scheme)).min()?;
        let (before, link) = word.split_at(start);
        Some(match link.split_once('\'') {
            Some((quoted, _)) if before.ends_with('\'') => quoted,
            _ => without_punctuation(link),
        })
    })
}

/// Turns the entities that end a link into spaces.
fn html_spaces(text: &str) -> String {
    ["&nbsp;", "&gt;", "&quot;"].iter().fold(text.into(), |text: String, it| text.replace(it, " "))
}

/// A link without the end of the sentence around it.
fn without_punctuation(link: &str) -> &str {
    let has_bracket = link.contains('(');
    link.trim_end_matches(|it| ".,;:!?]".contains(it) || (it == ')' && !has_bracket))
}

/// Decodes entities one at a time, since a bare `&` is as common in a link as `&amp;`.
fn unescaped(link: &str) -> String {
    let mut pieces = link.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| match piece.split_once(';') {
        Some((name, rest)) if !name.contains('=') => {
            all + html_to_text(&format!("&{name};")).trim() + rest
        }
        _ => all + "&" + piece,
    })
}
