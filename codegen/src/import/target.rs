//! A description's path, taken apart into what a binding needs.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::lower::colon_variable;

/// What a template's fixed text may not hold.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'|')
    .add(b'}');

pub enum Piece<'a> {
    Text(String),
    /// A name, and whether it may hold slashes.
    Variable(&'a str, bool),
}

pub struct Target<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// The query parameters that the path fixes.
    pub constants: Vec<(String, String)>,
}

/// Descriptions add a fragment or a query to a path, to give it several operations of one method.
pub fn parse(path: &str) -> Result<Target<'_>, &'static str> {
    let path = path.split('#').next().unwrap_or_default();
    let path = path.split("{?").next().unwrap_or_default();
    let (mut rest, query) = path.split_once('?').unwrap_or((path, ""));
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let Some(opened) = rest.strip_prefix('{') else {
            let (text, after) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            let mut segments = text.match_indices('/').map(|(at, _)| at + 1);
            let colon = segments.find_map(|at| Some((at, colon_variable(&text[at..])?)));
            let text = colon.map_or(text, |(at, _)| &text[..at]);
            pieces.push(Piece::Text(utf8_percent_encode(text, UNSAFE).to_string()));
            pieces.extend(colon.map(|(_, name)| Piece::Variable(name, false)));
            rest = colon.map_or(after, |(at, name)| &rest[at + 1 + name.len()..]);
            continue;
        };
        // Variables with no text between them, as in `{id}{extension}`, are taken as one.
        let mut ends = opened.match_indices('}').map(|(at, _)| at);
        let end = ends.find(|at| !opened[at + 1..].starts_with('{'));
        let end = end.ok_or("a `{` in its path is never closed")?;
        let (expression, after) = (&opened[..end], &opened[end + 1..]);
        let (name, pattern) = expression.split_once(['=', ':']).unwrap_or((expression, ""));
        let bare = name.trim_matches(['+', '*', ' ']);
        pieces.push(Piece::Variable(
            bare,
            bare != name.trim() || pattern.contains('/') || pattern.ends_with("**"),
        ));
        rest = after;
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = query.split('&').filter(|pair| !pair.is_empty() && !pair.contains('{'));
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    Ok(Target {
        pieces,
        constants: pairs.map(|(name, value)| (decoded(name), decoded(value))).collect(),
    })
}

/// A method and a path, without the query and the variables' names, which a person may change.
pub fn outline(route: &str) -> String {
    let (method, path) = route.trim().split_once(char::is_whitespace).unwrap_or_default();
    let pieces = parse(path.trim()).map(|target| target.pieces).unwrap_or_default();
    pieces.iter().fold(format!("{method} "), |outline, piece| match piece {
        Piece::Text(text) => outline + text,
        Piece::Variable(..) => outline + "{}",
    })
}
