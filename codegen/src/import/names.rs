//! Readable names for the server, its products, tools, arguments and types.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::openapi::Operation;

const MAX_ARGUMENT: usize = 64;
const MAX_SERVER: usize = 16;
const MAX_PRODUCT: usize = 32;
const MAX_TOOL: usize = 80;

const ARTICLES: &[&str] = &["a", "an", "the"];
/// Words that a name can do without when it is too long.
const FILLERS: &[&str] = &["for", "of", "in", "on", "with", "using"];
/// Verbs that can start a product's name too, as `post` does `posts`.
const VERBS: &str = "get put post patch delete head list update set add check search";

/// Names that must differ.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    /// The last number given to each name, so that many clashes do not take quadratic time.
    numbers: HashMap<String, usize>,
}

impl Taken {
    /// Takes `name` if it is free.
    pub fn take(&mut self, name: &str) -> bool {
        self.names.insert(name.into())
    }

    /// Takes the first free candidate, or else the last with `separator` and a number.
    pub fn first_of(&mut self, candidates: &[String], separator: &str) -> String {
        if let Some(free) = candidates.iter().find(|name| self.take(name)) {
            return free.clone();
        }
        let last = candidates.last().map_or("", String::as_str);
        let number = self.numbers.entry(last.into()).or_insert(1);
        loop {
            *number += 1;
            let numbered = format!("{last}{separator}{number}");
            if self.names.insert(numbered.clone()) {
                return numbered;
            }
        }
    }

    /// Takes `wire` as an argument's name, if it can be one and is free.
    pub fn keep(&mut self, wire: &str) -> bool {
        is_argument(wire) && self.take(wire)
    }

    /// Takes a name for an argument that `part` of the request calls `wire`.
    pub fn argument(&mut self, wire: &str, part: &str) -> String {
        if self.keep(wire) {
            return wire.into();
        }
        let mut spelt = wire.to_owned();
        for (sign, word) in
            [("<=", "_lte"), (">=", "_gte"), ("<", "_lt"), (">", "_gt"), ("!", "_not")]
        {
            spelt = spelt.replace(sign, word);
        }
        let pieces = spelt.split(|c| !is_argument_char(c)).filter(|piece| !piece.is_empty());
        let plain = Vec::from_iter(pieces).join("_");
        let plain = plain.trim_start_matches('.');
        let plain =
            if plain.is_empty() { "value" } else { &plain[..plain.len().min(MAX_ARGUMENT - 14)] };
        self.first_of(&[plain.into(), format!("{part}_{plain}")], "_")
    }
}

/// Whether every client takes this as an argument's name, and a template as a variable's.
pub fn is_argument(name: &str) -> bool {
    (1..=MAX_ARGUMENT).contains(&name.len())
        && !name.starts_with('.')
        && name.chars().all(is_argument_char)
}

fn is_argument_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

/// A short name from an API's title: `GitHub v3 REST API` gives `github`.
pub fn server(title: &str) -> String {
    const NOISE: &str = "api apis rest restful http openapi swagger the official spec \
        specification description documentation reference";
    let title = title.split('(').next().unwrap_or_default().to_lowercase().replace("'s ", " ");
    let words = words(&title);
    let is_noise =
        |word: &&String| NOISE.split(' ').any(|noise| noise == *word) || is_version(word);
    let words =
        words.iter().skip_while(|word| is_noise(word) || word.starts_with(char::is_numeric));
    let name = within(words.take_while(|word| !is_noise(word)), MAX_SERVER);
    if name.is_empty() { "api".into() } else { name.replace('_', "-") }
}

/// The operation's first tag, or else the first segment of its path that says something.
pub fn product(operation: &Operation) -> String {
    let segments = operation.path.split(['/', '#', '?']).filter(|segment| {
        !segment.contains('{') && !is_version(segment) && !["api", "rest"].contains(segment)
    });
    let segments = segments.map(|segment| segment.split('.').next().unwrap_or_default());
    let sources = operation.tags.iter().take(1).map(String::as_str).chain(segments);
    let mut names = sources.map(|source| {
        let mut words = words(source);
        words.pop_if(|last| ["api", "controller"].contains(&last.as_str()));
        within(words.iter(), MAX_PRODUCT)
    });
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "api".into())
}

/// Keys for an operation's tool under `product`, best first. The best fit in `room` characters.
pub fn tool(operation: &Operation, product: &str, room: usize) -> Vec<String> {
    let method = operation.method.to_lowercase();
    let segments = operation.path.split('/').filter(|it| !is_version(it) && *it != "api");
    let by_path = |with_variables: bool| {
        let last = operation.path.trim_end_matches('/').rsplit('/').next();
        let named = segments
            .clone()
            .filter(|it| with_variables || !it.starts_with('{') || Some(*it) == last);
        let named = named.map(|segment| segment.replace('{', " by "));
        Vec::from_iter([method.clone()].into_iter().chain(named.flat_map(|it| words(&it))))
    };
    let by_id = operation.id.as_deref().map(words).filter(|words| !words.is_empty());
    let whole = by_id.unwrap_or_else(|| by_path(false));
    let mut short = without(&whole, product);
    if short.is_empty() {
        short.push(method.clone());
    }
    let mut shortest = short.clone();
    if short.join("_").len() > room && short.len() > 2 {
        let verb = shortest.remove(0);
        shortest.retain(|word| !ARTICLES.iter().chain(FILLERS).any(|filler| filler == word));
        shortest.insert(0, verb);
    }
    let with_method = [&short[..], std::slice::from_ref(&method)].concat();
    let mut candidates = vec![shortest, short.clone(), whole];
    candidates.extend((!short.contains(&method)).then_some(with_method));
    candidates.push(if operation.id.is_some() { short } else { without(&by_path(true), product) });
    candidates.iter().map(|words| within(words.iter(), MAX_TOOL)).collect()
}

/// `words` without what only repeats `product`, which a tool's name already starts with.
fn without(words: &[String], product: &str) -> Vec<String> {
    let run = Vec::from_iter(product.split('_'));
    let is_verb = |word: &str| VERBS.split(' ').any(|verb| verb == word);
    let opens = |words: &[String]| {
        words.len() >= run.len() && words.iter().zip(&run).all(|(a, b)| is_same_noun(a, b))
    };
    let first = words.first().map_or("", String::as_str);
    // As `repo` is for `repository`.
    let is_short_form = run.len() == 1 && first.len() > 2 && product.starts_with(first);
    let leading = match (is_verb(first), opens(words)) {
        (true, _) => 0,
        (_, true) => run.len(),
        _ => usize::from(is_short_form && words.len() > 1),
    };
    let mut rest = words[leading..].to_vec();
    let exact = rest.windows(run.len()).position(|window| window == run).filter(|_| leading == 0);
    let again = (rest.len() > run.len() && opens(&rest) && !is_verb(&rest[0])).then_some(0);
    let object = (1..rest.len()).find(|at| !ARTICLES.contains(&rest[*at].as_str()));
    if let Some(start) = exact.or(again).or(object.filter(|at| opens(&rest[*at..]))) {
        let articles = rest[..start].iter().skip(1).rev();
        let articles = articles.take_while(|word| ARTICLES.contains(&word.as_str())).count();
        rest.drain(start - articles..start + run.len());
    }
    rest
}

/// Whether two words differ at most by an English plural.
fn is_same_noun(a: &str, b: &str) -> bool {
    let (one, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let has_ies = one.strip_suffix('y').is_some_and(|stem| many.strip_suffix("ies") == Some(stem));
    has_ies || many.strip_prefix(one).is_some_and(|ending| ["", "s", "es"].contains(&ending))
}

/// A name for `types`.
pub fn type_name(name: &str) -> String {
    let camel = within(words(name).iter(), MAX_TOOL).to_upper_camel_case();
    if camel.starts_with(char::is_alphabetic) { camel } else { format!("Type{camel}") }
}

/// Lower-case ASCII words.
pub fn words(text: &str) -> Vec<String> {
    const ACCENTED: &str = "àáâãäåçèéêëìíîïñòóôõöøùúûüýÿ";
    const PLAIN: &[u8] = b"aaaaaaceeeeiiiinoooooouuuuyy";
    let unaccented = |c| ACCENTED.chars().position(|it| it == c).map(|at| char::from(PLAIN[at]));
    let is_silent = |c| matches!(c, '\'' | '’' | '\u{300}'..='\u{36f}');
    let snake = text.replace("OAuth", "Oauth").replace(is_silent, "").to_snake_case();
    let ascii = snake.chars().map(|c| if c.is_ascii() { c } else { unaccented(c).unwrap_or('_') });
    String::from_iter(ascii).split('_').filter(|word| !word.is_empty()).map(String::from).collect()
}

/// As many whole words as fit, joined by underscores.
fn within<'w>(words: impl Iterator<Item = &'w String>, most: usize) -> String {
    let mut name = String::new();
    for word in words {
        match name.len() {
            0 => name.push_str(&word[..word.len().min(most)]),
            length if length + 1 + word.len() <= most => name.extend(["_", word]),
            _ => break,
        }
    }
    name
}

fn is_version(word: &str) -> bool {
    let number = word.strip_prefix(['v', 'V']).unwrap_or(word);
    number.starts_with(char::is_numeric) && (number != word || !word.contains(char::is_alphabetic))
}
