//! English text as the stems that search compares.

use std::sync::LazyLock;

use foldhash::HashMap;
use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

const FILLERS: &str = "a an and any are as at be by can do does for from has have how in into is it its of on one or \
    please s so some that the their them there these this to want what which with";

const MIN_PREFIX: usize = 3;

/// Words that people and API authors use for the same thing.
const RELATED: [&str; 13] = [
    "create add new make open start post submit report",
    "get show fetch read view retrieve see download",
    "list show all every",
    "search find look query filter",
    "update edit change modify set rename patch",
    "delete remove drop destroy erase revoke",
    "cancel stop abort",
    "upload attach",
    "add give grant assign invite share",
    "access permission right role",
    "user person people someone somebody member collaborator",
    "issue bug problem ticket incident",
    "my me i mine own current authenticated",
];

/// Each related word's stem, with one bit for each group that it is in.
static GROUPS: LazyLock<HashMap<String, u16>> = LazyLock::new(|| {
    let mut groups: HashMap<String, u16> = HashMap::default();
    for (bit, group) in RELATED.iter().enumerate() {
        of(group).into_iter().for_each(|word| *groups.entry(word).or_default() |= 1 << bit);
    }
    groups
});

/// The stems of the words in `text`, with names such as `listOrders` taken apart.
pub fn of(text: &str) -> Vec<String> {
    let (stemmer, text) = (Stemmer::create(Algorithm::English), text.to_snake_case());
    let words = text
        .split('_')
        .filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word));
    words.map(|word| stemmer.stem(word).into_owned()).collect()
}

/// Whether `text` speaks of several things, as "open orders" does and "order status" does not.
pub fn has_plural(text: &str) -> bool {
    text.to_snake_case().split('_').any(|word| {
        word.ends_with('s') && of(word).first().is_some_and(|stem| !stem.ends_with('s'))
    })
}

pub fn are_related(a: &str, b: &str) -> bool {
    match (GROUPS.get(a), GROUPS.get(b)) {
        (Some(a), Some(b)) => a & b != 0,
        // APIs shorten words, as in `spec` and `org`.
        (None, None) => shortens(a, b) || shortens(b, a),
        // The table's words are whole: `add` is not short for `address`, nor `star` for `start`.
        _ => false,
    }
}

fn shortens(short: &str, long: &str) -> bool {
    short.len() >= MIN_PREFIX && long.starts_with(short)
}
