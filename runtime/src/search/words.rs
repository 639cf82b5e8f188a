//! English text as the stems that search compares.

use std::sync::LazyLock;

use foldhash::HashMap;
use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

const FILLERS: &str = "a an and any are as at be by can do does for from has have how in into is it its of on one or \
    please s so some that the their them there these this to want what which with";

/// Words that people and API authors use for the same thing.
const RELATED: [&str; 9] = [
    "create add new make open start post submit",
    "get show fetch read view retrieve see download",
    "list show all every",
    "search find look query filter",
    "update edit change modify set rename patch",
    "delete remove drop destroy erase revoke",
    "cancel stop abort",
    "upload attach",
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

pub fn are_related(a: &str, b: &str) -> bool {
    GROUPS.get(a).is_some_and(|a| GROUPS.get(b).is_some_and(|b| a & b != 0))
}
